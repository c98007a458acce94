//! A type that implements one of the crate's traits, and logs how it is called.

use super::names::free;
use super::{Reason, Writer};
use crate::api::{DefId, Method, Name, Receiver, Substitution, Ty};
use syn::{Item, TraitItem};

impl Writer<'_> {
    /// Its name.
    pub(super) fn stub(&mut self, of_trait: DefId) -> Result<String, Reason> {
        if self.index.is_clock_trait(of_trait) {
            return self.test_clock(of_trait);
        }
        let name = format!("Logged{}", self.index.name(of_trait));
        if self.plan.items.contains_key(&name) {
            return Ok(name);
        }
        let path = self.path(&Name::Def(of_trait))?;
        // Its own methods may mention it.
        self.plan.items.insert(name.clone(), String::new());
        let mut members = String::new();
        if let Item::Trait(declared) = self.index.item(of_trait) {
            let types = declared
                .items
                .iter()
                .filter_map(|it| if let TraitItem::Type(it) = it { Some(&it.ident) } else { None });
            members.extend(types.map(|name| format!("type {name} = u16;\n")));
        }
        let given =
            Substitution::from([("Self".to_owned(), Ty::Named(Name::Stub(of_trait), Vec::new()))]);
        for (method, is_required) in self.index.methods_of_trait(of_trait) {
            let is_callback = method.output == Ty::unit()
                && method.receiver == Receiver::Mutable
                && method.is_owed();
            match self.stub_method(&method.map_types(&|ty| self.normalise(&ty.substitute(&given))))
            {
                Ok(text) if is_required || is_callback => members += &text,
                _ => {}
            }
        }
        let text = format!(
            "/// Logs how it is called.\n#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]\n\
             struct {name}(Vec<String>);\n\nimpl {path} for {name} {{\n{}}}",
            members.trim_start()
        );
        self.plan.items.insert(name.clone(), text);
        Ok(name)
    }

    fn stub_method(
        &mut self,
        Method { name, receiver, inputs, output, .. }: &Method,
    ) -> Result<String, Reason> {
        let mut parameters = Vec::from_iter(receiver.written().map(str::to_owned));
        let mut logged: Vec<String> = Vec::new();
        for (wish, ty) in inputs {
            let is_printed = !ty.has(&|part| {
                part.def()
                    .is_some_and(|def| !self.index.blocks(def).iter().any(|it| it.is("Debug")))
            });
            let mut variable = "_".to_owned();
            if *receiver == Receiver::Mutable && is_printed {
                let wish = Some(wish.trim_start_matches('_'))
                    .filter(|it| !it.is_empty())
                    .unwrap_or("value");
                variable = free(wish, |name| {
                    logged.iter().any(|it| it == name)
                        || syn::parse_str::<syn::Ident>(name).is_err()
                });
                logged.push(variable.clone());
            }
            parameters.push(format!("{variable}: {}", self.write(ty, "'_")?));
        }
        let log = match (receiver, &logged[..]) {
            (Receiver::Mutable, []) => format!("self.0.push({name:?}.to_owned());"),
            (Receiver::Mutable, [only]) => {
                format!("self.0.push(format!(\"{name}({{:?}})\", {only}));")
            }
            (Receiver::Mutable, all) => {
                format!("self.0.push(format!(\"{name}{{:?}}\", ({})));", all.join(", "))
            }
            _ => String::new(),
        };
        let (arrow, result) = match *output == Ty::unit() {
            true => (String::new(), ""),
            false if output.standard().0 == "Result" => {
                (format!(" -> {}", self.write(output, "'_")?), "Ok(Default::default())")
            }
            false => (format!(" -> {}", self.write(output, "'_")?), "Default::default()"),
        };
        Ok(format!("\nfn {name}({}){arrow} {{ {log} {result} }}\n", parameters.join(", ")))
    }
}
