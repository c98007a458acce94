//! The parsed bodies of all the functions of a crate, for the analyses that need no types.

use super::calls::Callee;
use super::signatures::BODY;
use super::sizes::Sizes;
use super::{CrateId, DefId, Index, Method, ModuleId};
use crate::source::{has_attribute, parameter_name, parameters, segments};
use proc_macro2::{TokenStream, TokenTree};
use std::cell::OnceCell;
use syn::visit::{self, Visit};
use syn::{Block, ImplItem, Item, Signature, Stmt, TraitItem};

/// One function of a crate.
pub struct Function {
    /// The name of its type or its trait. A free function has none.
    pub owner: String,
    /// That type or trait, or the free function itself. It tells apart those that share a name.
    pub def: Option<DefId>,
    pub name: String,
    pub module: ModuleId,
    /// The names of its parameters, `self` aside. A pattern has an empty one.
    pub params: Vec<String>,
    pub has_receiver: bool,
    /// `None` if its body could not be parsed.
    pub statements: Option<Vec<Stmt>>,
}

/// The functions of a crate that people wrote, and so not those that a derive did.
pub struct Bodies {
    pub functions: Vec<Function>,
    pub sizes: OnceCell<Sizes>,
}

impl Function {
    fn new(
        owner: &str,
        def: Option<DefId>,
        module: ModuleId,
        signature: &Signature,
        body: &Block,
    ) -> Self {
        let statements = match &body.stmts[..] {
            [Stmt::Macro(it)] if it.mac.path.is_ident(BODY) => {
                it.mac.parse_body_with(Block::parse_within).ok()
            }
            written => Some(written.to_vec()),
        };
        Self {
            owner: owner.to_owned(),
            def,
            name: signature.ident.to_string(),
            module,
            params: parameters(signature).map(parameter_name).collect(),
            has_receiver: signature.receiver().is_some(),
            statements,
        }
    }

    /// Orders the functions that a name may mean: those of the `caller`'s own type, and then those in its module.
    fn distance_from(&self, caller: &Self) -> (bool, bool) {
        (self.def != caller.def, self.module != caller.module)
    }

    pub fn visit<'f>(&'f self, visitor: &mut impl Visit<'f>) {
        self.statements.iter().flatten().for_each(|it| visitor.visit_stmt(it));
    }

    fn calls(&self, name: &str) -> bool {
        let mut calls = CallsOf { name, is_found: false };
        self.visit(&mut calls);
        calls.is_found
    }

    /// The owner and the name of the function at `path`, as this function writes it.
    pub fn callee(&self, path: &syn::Path) -> (String, String) {
        let mut path = segments(path);
        let name = path.pop().unwrap_or_default();
        let owner = path.pop().filter(|it| it.starts_with(char::is_uppercase)).unwrap_or_default();
        (if owner == "Self" { self.owner.clone() } else { owner }, name)
    }
}

impl Bodies {
    /// The function that `caller` most likely means by `owner::name`.
    pub fn find(
        &self,
        caller: &Function,
        owner: &str,
        name: &str,
        params: usize,
    ) -> Option<&Function> {
        self.functions
            .iter()
            .filter(|it| it.owner == owner && it.name == name && it.params.len() == params)
            .min_by_key(|it| it.distance_from(caller))
    }

    /// The method that `caller` most likely means by `call`. On a field, that is one of another type.
    pub fn find_method(&self, caller: &Function, call: &syn::ExprMethodCall) -> Option<&Function> {
        let fits = |it: &&Function| {
            it.has_receiver && call.method == it.name && it.params.len() == call.args.len()
        };
        self.functions.iter().filter(fits).min_by_key(|it| {
            let (is_of_another, is_elsewhere) = it.distance_from(caller);
            (is_of_another == crate::source::is_self(&call.receiver), is_elsewhere)
        })
    }
}

impl Index {
    pub(super) fn bodies_of(&self, krate: CrateId) -> &Bodies {
        let read = || Bodies { functions: self.functions(krate), sizes: OnceCell::new() };
        self.parsed(krate).bodies.get_or_init(read)
    }

    fn functions(&self, krate: CrateId) -> Vec<Function> {
        let mut all = Vec::new();
        for (scope, it) in self.all_impls(krate) {
            let is_derived = has_attribute(&it.item.attrs, "automatically_derived");
            let def = scope.ty(&it.item.self_ty).without_refs().def();
            let owner = def.map_or("", |def| self.name(def));
            for member in it.item.items.iter().filter(|_| !is_derived) {
                if let ImplItem::Fn(it) = member {
                    all.push(Function::new(owner, def, scope.module, &it.sig, &it.block));
                }
            }
        }
        for def in self.defs(krate) {
            match self.item(def) {
                Item::Fn(it) => {
                    all.push(Function::new("", Some(def), self.module_of(def), &it.sig, &it.block))
                }
                Item::Trait(declared) => all.extend(declared.items.iter().filter_map(|member| {
                    let TraitItem::Fn(it) = member else { return None };
                    Some(Function::new(
                        self.name(def),
                        Some(def),
                        self.module_of(def),
                        &it.sig,
                        it.default.as_ref()?,
                    ))
                })),
                _ => {}
            }
        }
        all
    }

    /// The function that is the body of `method`, with the others of its crate.
    pub(super) fn body(&self, method: &Method) -> Option<(&Bodies, &Function)> {
        let &(Callee::Function(def) | Callee::Method(def, _)) = method.callee.as_ref()? else {
            return None;
        };
        let bodies = self.bodies_of(def.0);
        let fits =
            |it: &&Function| it.name == method.name && it.params.len() == method.inputs.len();
        // A trait may provide it, or `Deref` may lead to it.
        let is_of_a_type = |def| !matches!(self.item(def), Item::Trait(_));
        let distance = |it: &&Function| (it.def != Some(def), it.def.is_some_and(is_of_a_type));
        let found = bodies.functions.iter().filter(fits).min_by_key(distance)?;
        Some((bodies, found))
    }

    /// Whether its own body calls a function with one of these `names`.
    pub fn body_calls(&self, method: &Method, names: &[&str]) -> bool {
        self.body(method).is_some_and(|(_, function)| names.iter().any(|it| function.calls(it)))
    }

    /// The names in the expression that ends the body of `method`, such as `Ok`, `parcel` and `code` in `Ok(parcel.code)`.
    pub fn names_in_result(&self, method: &Method) -> Vec<String> {
        struct Names(Vec<String>);
        impl Visit<'_> for Names {
            fn visit_ident(&mut self, name: &syn::Ident) {
                self.0.push(name.to_string());
            }
        }
        let mut names = Names(Vec::new());
        let last = self.body(method).and_then(|(_, it)| it.statements.as_ref()?.last());
        last.into_iter().for_each(|it| names.visit_stmt(it));
        names.0
    }

    /// Whether only the type's own methods call its method `name`.
    pub(super) fn is_helper(&self, def: DefId, name: &str) -> bool {
        let callers = self.bodies_of(def.0).functions.iter().filter(|it| it.calls(name));
        let owners = Vec::from_iter(callers.map(|it| it.def));
        !owners.is_empty() && owners.iter().all(|it| *it == Some(def))
    }
}

/// Looks for a call of a function or a method of some name.
struct CallsOf<'n> {
    name: &'n str,
    is_found: bool,
}

impl Visit<'_> for CallsOf<'_> {
    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        self.is_found |= call.method == self.name;
        visit::visit_expr_method_call(self, call);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.is_found |=
            path.segments.len() > 1 && path.segments.last().is_some_and(|it| it.ident == self.name);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.is_found |= call.tokens.to_string().contains(&format!(". {} (", self.name));
    }
}

/// Whether it is the path of a function that `panic!` or `assert!` expands to.
pub fn is_panic(path: &[String]) -> bool {
    let is_start =
        |it: &String| ["begin_panic", "panic_fmt", "panic_display"].contains(&it.as_str());
    path.iter().any(|it| it == "panicking" || is_start(it))
}

/// The string and character literals in `tokens`, in order.
pub fn strings_in(tokens: TokenStream) -> Vec<String> {
    let each = |token| match token {
        TokenTree::Group(group) => strings_in(group.stream()),
        TokenTree::Literal(literal) => match syn::Lit::new(literal) {
            syn::Lit::Str(text) => vec![text.value()],
            syn::Lit::Char(letter) => vec![letter.value().to_string()],
            syn::Lit::Byte(byte) => vec![char::from(byte.value()).to_string()],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(each).collect()
}

#[cfg(test)]
mod tests {
    use crate::testing::Library;

    #[test]
    fn a_type_with_no_pub_offers_what_is_not_only_its_own_helper() {
        let library = Library::of(
            "struct App;
            impl App { fn run(&self) { self.step(); self.stop() } fn step(&self) {} fn stop(&self) {} fn idle(&self) {} }
            fn main() { App.run(); App.stop() }",
        );
        assert_eq!(
            Vec::from_iter(library.index.owed_methods(library.def("App"))),
            ["idle", "run", "stop"]
        );
    }
}
