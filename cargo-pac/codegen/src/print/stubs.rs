//! Prints a stub: a type, and an `impl` block for each trait that it stands in for.

use super::lines::{Item, Lines};
use super::scope::{Scope, Source};
use super::{Printer, Support};
use crate::api::{Bound, DefId, Found, ModuleId, Name, Space, Substitution};
use crate::plan::{StubImpl, StubMethod, Value};
use crate::source::segments;
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{FnArg, TraitItem};

impl Printer<'_> {
    pub(super) fn stub(&mut self, key: DefId) -> Support {
        let stub = &self.plan.stubs[&key];
        self.support(Item::Stub(key), [stub.name.clone(), String::new()], |printer, named| {
            let name = &named.name;
            let mut text = match stub.is_clock {
                true => format!(
                    "\n/// Reads the test's clock, which stands still until an action advances it.\n\
                     #[derive(Clone, Copy, Debug, Default)]\nstruct {name};\n"
                ),
                false => format!(
                    "\n/// Adds its calls to the reply, and gives the answers that actions have left for it.\n\
                     #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]\nstruct {name}({});\n",
                    printer.runtime("drive::Stub")
                ),
            };
            text.extend(stub.impls.iter().map(|block| printer.stub_impl(name, block)));
            let mut lines = Lines::default();
            lines.write(&printer.owner, &text);
            Support { lines, ..named }
        })
    }

    fn stub_impl(
        &mut self,
        name: &str,
        StubImpl { of_trait, types, constants, methods }: &StubImpl,
    ) -> String {
        let mut members = Vec::from_iter(
            types.iter().map(|(name, ty)| format!("type {name} = {};", self.ty(ty, "'static"))),
        );
        members.extend(constants.iter().map(|(name, ty, value)| {
            format!("const {name}: {} = {};", self.ty(ty, "'static"), self.plain_value(value))
        }));
        if let Some(def) = of_trait.name.def() {
            let given = self.index.generics(def).given(&of_trait.args);
            members
                .extend(methods.iter().filter_map(|method| self.stub_method(def, &given, method)));
        }
        let header = Bound { assoc: Vec::new(), ..of_trait.clone() };
        format!("\nimpl {} for {name} {{\n{}\n}}\n", self.bound(&header, ""), members.join("\n\n"))
    }

    fn plain_value(&mut self, value: &Value) -> String {
        let mut scope = Scope { source: Source::Example, ..Scope::default() };
        let code = self.value(value, &mut scope);
        scope.block(&code)
    }

    /// The signature is the trait's own, lifetimes and all, with paths that the driver can follow.
    fn stub_method(
        &mut self,
        of_trait: DefId,
        given: &Substitution,
        method: &StubMethod,
    ) -> Option<String> {
        let syn::Item::Trait(declared) = self.index.item(of_trait) else { return None };
        let mut signature = declared.items.iter().find_map(|member| match member {
            TraitItem::Fn(it) if it.sig.ident == method.name => Some(it.sig.clone()),
            _ => None,
        })?;
        let typed = signature
            .inputs
            .iter_mut()
            .filter_map(|it| if let FnArg::Typed(it) = it { Some(it) } else { None });
        for (input, name) in typed.zip(&method.params) {
            *input.pat = syn::parse::Parser::parse_str(
                syn::Pat::parse_single,
                name.as_deref().unwrap_or("_"),
            )
            .ok()?;
        }
        let module = self.index.module_of(of_trait);
        let own = Vec::from_iter(signature.generics.type_params().map(|it| it.ident.to_string()));
        Requalified { printer: self, module, given, own }.visit_signature_mut(&mut signature);
        Some(format!("{} {{ {} }}", signature.to_token_stream(), self.plain_value(&method.body)))
    }
}

/// Rewrites the paths in a signature, which were written for another module.
struct Requalified<'r, 'p> {
    printer: &'r mut Printer<'p>,
    module: ModuleId,
    /// What the trait's parameters stand for.
    given: &'r Substitution,
    /// The method's own parameters.
    own: Vec<String>,
}

impl VisitMut for Requalified<'_, '_> {
    fn visit_type_mut(&mut self, ty: &mut syn::Type) {
        let name = if let syn::Type::Path(it) = ty {
            it.path.get_ident().map(ToString::to_string)
        } else {
            None
        };
        match name
            .and_then(|name| self.given.get(&name))
            .map(|it| syn::parse_str(&self.printer.ty(it, "'static")))
        {
            Some(Ok(given)) => *ty = given,
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }

    fn visit_path_mut(&mut self, path: &mut syn::Path) {
        visit_mut::visit_path_mut(self, path);
        let names = segments(path);
        let name = match self.printer.index.resolve(self.module, &names, Space::Types) {
            _ if names[0] == "Self" || self.own.contains(&names[0]) => return,
            Some(Found::Def(def)) => Name::Def(def),
            Some(Found::Foreign(full)) => Name::Foreign(full.join("::")),
            _ => return,
        };
        if let Ok(mut rewritten) = syn::parse_str::<syn::Path>(&self.printer.name(&name))
            && let (Some(new), Some(old)) = (rewritten.segments.last_mut(), path.segments.last())
        {
            new.arguments = old.arguments.clone();
            *path = rewritten;
        }
    }
}
