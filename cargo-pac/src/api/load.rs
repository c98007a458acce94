//! Reads a crate's files into modules, definitions and `impl` blocks.

use super::index::Space;
use super::signatures::with_bodies_wrapped;
use super::{CrateSource, DefId};
use crate::source::{Import, ModuleFolders, Presence, arguments, attributes, imports};
use pac_runtime::__tooling::store::read_text;
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use syn::spanned::Spanned;
use syn::{Attribute, Ident, Item, ItemImpl, Visibility};

/// Deeper modules are not read, which also ends a `#[path]` that leads in a circle.
const DEEPEST_MODULE: usize = 32;

#[derive(Default)]
pub struct Parsed {
    /// The root is first.
    pub modules: Vec<Module>,
    pub defs: Vec<Def>,
    pub impls: Vec<Impl>,
    /// For each of the `impls`, the type of this crate that it is for. Names are resolved on first use.
    pub owners: OnceCell<Vec<Option<DefId>>>,
    pub unparsed: Vec<Unparsed>,
    /// Why some files were not read.
    pub problems: Vec<String>,
}

pub struct Module {
    pub parent: Option<usize>,
    pub file: PathBuf,
    pub bindings: Vec<Binding>,
}

pub struct Binding {
    /// `*` for a glob.
    pub name: String,
    pub target: Target,
    pub is_public: bool,
    pub is_hidden: bool,
    pub presence: Presence,
}

pub enum Target {
    Module(usize),
    Def(usize, Space),
    /// A leading `::` is an empty first segment.
    Import(Vec<String>),
    Crate(String),
}

pub struct Def {
    pub name: String,
    pub module: usize,
    pub item: Item,
    pub presence: Presence,
    /// Where the call of a macro starts, if it is written inside one.
    pub within_macro: Option<usize>,
}

/// Code that runs where its name is used, and that is kept as tokens: the rules of a macro, the value of
/// a static or a constant, or the call of a macro that may define an item of this name.
pub struct Unparsed {
    pub name: String,
    pub module: usize,
    pub tokens: TokenStream,
}

pub struct Impl {
    pub module: usize,
    pub item: ItemImpl,
    pub presence: Presence,
}

/// Where items are being read.
#[derive(Clone)]
struct Place {
    module: usize,
    depth: usize,
    folders: ModuleFolders,
    presence: Presence,
    within_macro: Option<usize>,
}

struct Loader<'s> {
    source: &'s CrateSource,
    parsed: Parsed,
}

pub fn load(source: &CrateSource) -> Parsed {
    let mut loader = Loader { source, parsed: Parsed::default() };
    let root = Module { parent: None, file: source.root.clone(), bindings: Vec::new() };
    loader.parsed.modules.push(root);
    let place = Place {
        module: 0,
        depth: 0,
        folders: ModuleFolders::beside(&source.root),
        presence: Presence::Present,
        within_macro: None,
    };
    loader.file(&source.root, &place);
    loader.parsed
}

pub fn is_hidden(attributes: &[Attribute]) -> bool {
    let docs = attributes.iter().filter(|it| it.path().is_ident("doc"));
    docs.flat_map(|it| arguments(&it.meta)).any(|it| it.path().is_ident("hidden"))
}

impl Loader<'_> {
    fn file(&mut self, path: &Path, place: &Place) {
        let parse = |text: String| {
            let parsed = match (&self.source.externs, text.parse()) {
                (None, Ok(tokens)) => syn::parse2(with_bodies_wrapped(tokens)),
                _ => syn::parse_file(&text),
            };
            parsed.map_err(|it| format!("{}:{}: {it}", path.display(), it.span().start().line))
        };
        match read_text(path).map_err(|error| error.to_string()).and_then(parse) {
            Ok(syn::File { attrs, items, .. }) => {
                let presence = self.source.conditions.presence(&attrs).within(&place.presence);
                self.items(items, &Place { presence, ..place.clone() });
            }
            Err(problem) => self.parsed.problems.push(problem),
        }
    }

    fn items(&mut self, items: Vec<Item>, place: &Place) {
        for item in items {
            let presence =
                self.source.conditions.presence(attributes(&item)).within(&place.presence);
            if presence != Presence::Absent {
                self.item(item, &Place { presence, ..place.clone() });
            }
        }
    }

    fn item(&mut self, item: Item, place: &Place) {
        let is_hidden = is_hidden(attributes(&item));
        let bind = |parsed: &mut Parsed, name: String, visibility: &Visibility, target| {
            let (is_public, presence) =
                (matches!(visibility, Visibility::Public(_)), place.presence.clone());
            parsed.modules[place.module].bindings.push(Binding {
                name,
                target,
                is_public,
                is_hidden,
                presence,
            });
        };
        let (name, visibility, space) = match &item {
            Item::Struct(it) => (&it.ident, &it.vis, Space::Types),
            Item::Enum(it) => (&it.ident, &it.vis, Space::Types),
            Item::Type(it) => (&it.ident, &it.vis, Space::Types),
            Item::Trait(it) => (&it.ident, &it.vis, Space::Types),
            Item::Const(it) => {
                self.keep(&it.ident, it.expr.to_token_stream(), place);
                (&it.ident, &it.vis, Space::Values)
            }
            Item::Fn(it) => (&it.sig.ident, &it.vis, Space::Values),
            Item::Mod(it) => {
                let module = self.module(it, place);
                return bind(
                    &mut self.parsed,
                    it.ident.to_string(),
                    &it.vis,
                    Target::Module(module),
                );
            }
            Item::Use(it) => {
                for Import { name, path, .. } in imports(it) {
                    bind(&mut self.parsed, name, &it.vis, Target::Import(path));
                }
                return;
            }
            Item::ExternCrate(it) => {
                let name = it.rename.as_ref().map_or(&it.ident, |(_, name)| name).to_string();
                return bind(&mut self.parsed, name, &it.vis, Target::Crate(it.ident.to_string()));
            }
            Item::Impl(it) => return self.add_impl(it.clone(), place),
            Item::Macro(syn::ItemMacro { ident: Some(name), mac, .. }) => {
                return self.keep(name, mac.tokens.clone(), place);
            }
            Item::Static(it) => return self.keep(&it.ident, it.expr.to_token_stream(), place),
            // Many macros only wrap items, as `pin_project!` does.
            Item::Macro(it) => {
                let inner = syn::parse2::<syn::File>(it.mac.tokens.clone());
                for token in it.mac.tokens.clone().into_iter().filter(|_| inner.is_err()) {
                    if let TokenTree::Ident(name) = token {
                        self.keep(&name, it.mac.to_token_stream(), place);
                    }
                }
                let within_macro = Some(it.mac.path.span().byte_range().start);
                let place = Place { within_macro, ..place.clone() };
                return self.items(inner.map_or(Vec::new(), |file| file.items), &place);
            }
            _ => return,
        };
        let target = Target::Def(self.parsed.defs.len(), space);
        bind(&mut self.parsed, name.to_string(), visibility, target);
        match &item {
            Item::Struct(it) => self.derives(&it.attrs, name, &it.generics, place),
            Item::Enum(it) => self.derives(&it.attrs, name, &it.generics, place),
            _ => {}
        }
        let (name, presence) = (name.to_string(), place.presence.clone());
        let Place { module, within_macro, .. } = *place;
        self.parsed.defs.push(Def { name, module, item, presence, within_macro });
    }

    fn keep(&mut self, name: &Ident, tokens: TokenStream, place: &Place) {
        self.parsed.unparsed.push(Unparsed {
            name: name.to_string(),
            module: place.module,
            tokens,
        });
    }

    fn add_impl(&mut self, item: ItemImpl, place: &Place) {
        let presence = place.presence.clone();
        self.parsed.impls.push(Impl { module: place.module, item, presence });
    }

    fn derives(
        &mut self,
        attributes: &[Attribute],
        name: &Ident,
        generics: &syn::Generics,
        place: &Place,
    ) {
        let attributes = self.source.conditions.effective(attributes);
        let (parameters, given, _) = generics.split_for_impl();
        for derived in
            attributes.iter().filter(|it| it.path().is_ident("derive")).flat_map(arguments)
        {
            let Some(derived) = derived.path().segments.last().map(|it| &it.ident) else {
                continue;
            };
            let members = match derived.to_string().as_str() {
                "Clone" => quote!(
                    fn clone(&self) -> Self {}
                ),
                "Default" => quote!(
                    fn default() -> Self {}
                ),
                "PartialEq" => quote!(
                    fn eq(&self, other: &Self) -> bool {}
                ),
                _ => quote!(),
            };
            if let Ok(item) =
                syn::parse2(quote!(impl #parameters ::std::#derived for #name #given { #members }))
            {
                self.add_impl(item, place);
            }
        }
    }

    fn module(&mut self, declared: &syn::ItemMod, outer: &Place) -> usize {
        let module = self.parsed.modules.len();
        let attributes = self.source.conditions.effective(&declared.attrs);
        let (file, folders) = outer.folders.enter(declared, &attributes);
        let file = file.unwrap_or_else(|| self.parsed.modules[outer.module].file.clone());
        self.parsed.modules.push(Module {
            parent: Some(outer.module),
            file: file.clone(),
            bindings: Vec::new(),
        });
        let place = Place {
            module,
            depth: outer.depth + 1,
            folders,
            presence: outer.presence.clone(),
            within_macro: None,
        };
        match &declared.content {
            _ if place.depth > DEEPEST_MODULE => (self.parsed.problems)
                .push(format!("{}: modules nest more than {DEEPEST_MODULE} deep", file.display())),
            Some((_, items)) => self.items(items.clone(), &place),
            None if place.presence != Presence::Present && !file.exists() => {}
            None => self.file(&file, &place),
        }
        module
    }
}
