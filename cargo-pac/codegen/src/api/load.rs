//! Reads a crate's files into modules, definitions and `impl` blocks.

use super::bodies::Bodies;
use super::calls::ATTRIBUTE;
use super::signatures::with_bodies_wrapped;
use super::{CrateId, CrateSource, DefId, Expansion, Externs, ModuleId, Space, Visibility};
use crate::source::{Import, ModuleFolders, Presence, arguments, attributes, imports};
use proc_macro2::{LineColumn, TokenStream};
use quote::{ToTokens, quote};
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use syn::spanned::Spanned;
use syn::{Attribute, Ident, Item, ItemImpl};

/// Deeper modules are not read, which also ends a `#[path]` that leads in a circle.
const DEEPEST_MODULE: usize = 32;

/// All the items of one crate.
#[derive(Default)]
pub struct Parsed {
    /// The root is first.
    pub modules: Vec<Module>,
    pub defs: Vec<Def>,
    pub impls: Vec<Impl>,
    /// For each of the `impls`, the type of this crate that it is for. Names are resolved on first use.
    pub owners: OnceCell<Vec<Option<DefId>>>,
    pub initialisers: Vec<Initialiser>,
    /// The items that the crate's docs show, its functions' bodies and its clock traits. Each is found on first use.
    pub documented: OnceCell<BTreeSet<DefId>>,
    pub bodies: OnceCell<Bodies>,
    pub clock_traits: OnceCell<Vec<DefId>>,
    /// The dependencies that the compiler was given, if it expanded the crate.
    pub externs: Option<Externs>,
    /// Why some files were not read.
    pub problems: Vec<String>,
}

pub struct Module {
    pub name: String,
    pub parent: Option<usize>,
    pub file: ModuleFile,
    /// It has `#[cfg(test)]`, or the name of a module that usually has.
    pub is_for_tests: bool,
    pub bindings: Vec<Binding>,
}

/// Whether one of `attributes` is `#[cfg(test)]`.
pub(super) fn is_only_for_tests(attributes: &[syn::Attribute]) -> bool {
    let conditions = attributes.iter().filter(|it| it.path().is_ident("cfg"));
    conditions
        .filter_map(|it| it.meta.require_list().ok())
        .any(|it| it.tokens.to_string() == "test")
}

/// Whether an expanded `module` has the name that `init` gives to a driver's module, and holds a driver's test.
fn is_written_by_init(module: &syn::ItemMod) -> bool {
    let is_test =
        |item: &Item| matches!(item, Item::Fn(it) if it.sig.ident.to_string().ends_with(ATTRIBUTE));
    module.ident.to_string().starts_with("pac_")
        && module.content.as_ref().is_some_and(|(_, items)| items.iter().any(is_test))
}

/// Where a module is written.
pub struct ModuleFile {
    pub path: PathBuf,
    /// Its closing brace, if it is inline.
    pub end: Option<LineColumn>,
    pub folders: ModuleFolders,
}

/// A name that a module defines or imports.
pub struct Binding {
    /// `*` for a glob.
    pub name: String,
    pub target: Target,
    pub visibility: Visibility,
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

/// The value of a static or a constant, which may run where its name is used.
pub struct Initialiser {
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
    presence: Presence,
    within_macro: Option<usize>,
}

struct Loader<'s> {
    krate: CrateId,
    source: &'s CrateSource,
    parsed: Parsed,
}

/// Reads the `expansion` of a crate if there is one, and otherwise its files.
pub fn load(
    krate: CrateId,
    source: &CrateSource,
    expansion: Option<Result<Expansion, String>>,
) -> Parsed {
    let mut loader = Loader { krate, source, parsed: Parsed::default() };
    let folders = ModuleFolders::beside(&source.root);
    let file = ModuleFile { path: source.root.clone(), end: None, folders };
    let root = Module {
        name: String::new(),
        parent: None,
        file,
        is_for_tests: false,
        bindings: Vec::new(),
    };
    loader.parsed.modules.push(root);
    let place = Place { module: 0, depth: 0, presence: Presence::Present, within_macro: None };
    match expansion {
        Some(Ok(Expansion { text, externs })) => {
            loader.parsed.externs = Some(externs);
            // `pin!` expands to a statement that only the compiler can parse.
            let text = text.replace("super let ", "let ");
            loader.text(&text, &format!("`{}` with its macros expanded", source.name), &place);
        }
        Some(Err(problem)) => loader.parsed.problems.push(problem),
        None => loader.file(&source.root, &place),
    }
    loader.parsed
}

/// The visibility of something that is written in `module`. `pub(in path)` is taken for `pub(crate)`.
pub fn visibility(
    module: ModuleId,
    parent: Option<usize>,
    written: &syn::Visibility,
) -> Visibility {
    match written {
        syn::Visibility::Public(_) => Visibility::Public,
        syn::Visibility::Restricted(it) if it.path.is_ident("super") => {
            Visibility::Restricted(ModuleId(module.0, parent.unwrap_or(0)))
        }
        syn::Visibility::Restricted(it) if !it.path.is_ident("self") => {
            Visibility::Restricted(module.0.root())
        }
        _ => Visibility::Private(module),
    }
}

pub fn is_hidden(attributes: &[Attribute]) -> bool {
    let docs = attributes.iter().filter(|it| it.path().is_ident("doc"));
    docs.flat_map(|it| arguments(&it.meta)).any(|it| it.path().is_ident("hidden"))
}

impl Loader<'_> {
    fn file(&mut self, path: &Path, place: &Place) {
        match std::fs::read_to_string(path) {
            // Places are counted as the compiler counts them once it has read a file.
            Ok(text) => {
                let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
                self.text(&text, &path.display().to_string(), place);
            }
            Err(error) => self.parsed.problems.push(format!("{}: {error}", path.display())),
        }
    }

    /// `origin` names the text in an error.
    fn text(&mut self, text: &str, origin: &str, place: &Place) {
        // A driver's body is needed whole, and only the files of a test target can hold one.
        let has_drivers = self.source.externs.is_some() && !self.source.is_expanded;
        let parsed = match text.parse() {
            Ok(tokens) if !has_drivers => syn::parse2(with_bodies_wrapped(tokens)),
            _ => syn::parse_file(text),
        };
        match parsed {
            Ok(syn::File { attrs, items, .. }) => {
                let presence = self.source.conditions.presence(&attrs).within(&place.presence);
                self.items(items, &Place { presence, ..place.clone() });
            }
            Err(error) => {
                let line = error.span().start().line;
                self.parsed.problems.push(format!("{origin}:{line}: {error}"));
            }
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
        let module = ModuleId(self.krate, place.module);
        let bind = |parsed: &mut Parsed, name: String, written: &syn::Visibility, target| {
            let Module { parent, bindings, .. } = &mut parsed.modules[place.module];
            let (visibility, presence) =
                (visibility(module, *parent, written), place.presence.clone());
            bindings.push(Binding { name, target, visibility, is_hidden, presence });
        };
        let (name, visibility, space) = match &item {
            Item::Struct(it) => (&it.ident, &it.vis, Space::Types),
            Item::Enum(it) => (&it.ident, &it.vis, Space::Types),
            Item::Union(it) => (&it.ident, &it.vis, Space::Types),
            Item::Type(it) => (&it.ident, &it.vis, Space::Types),
            Item::Trait(it) => (&it.ident, &it.vis, Space::Types),
            Item::Const(it) => match &*it.expr {
                // A derive macro puts its `impl` blocks in such a constant, to keep its imports apart.
                syn::Expr::Block(inner) if it.ident.to_string().starts_with('_') => {
                    let items = inner.block.stmts.iter().filter_map(|statement| match statement {
                        syn::Stmt::Item(item) => Some(item.clone()),
                        _ => None,
                    });
                    return self.items(items.collect(), place);
                }
                value => {
                    self.keep(&it.ident, value.to_token_stream(), place);
                    (&it.ident, &it.vis, Space::Values)
                }
            },
            Item::Static(it) => {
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
            // Many macros only wrap items, as `pin_project!` does.
            Item::Macro(it) if it.ident.is_none() => {
                let inner = syn::parse2::<syn::File>(it.mac.tokens.clone());
                let within_macro = Some(it.mac.path.span().byte_range().start);
                let place = Place { within_macro, ..place.clone() };
                return self.items(inner.map_or(Vec::new(), |file| file.items), &place);
            }
            Item::Macro(syn::ItemMacro { ident: Some(name), mac, .. }) => {
                return self.keep(format!("{name}!"), mac.tokens.clone(), place);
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

    fn keep(&mut self, name: impl ToString, tokens: TokenStream, place: &Place) {
        self.parsed.initialisers.push(Initialiser {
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
            if let Ok(item) = syn::parse2(
                quote!(#[automatically_derived] impl #parameters ::std::#derived for #name #given { #members }),
            ) {
                self.add_impl(item, place);
            }
        }
    }

    fn module(&mut self, declared: &syn::ItemMod, outer: &Place) -> usize {
        let module = self.parsed.modules.len();
        let attributes = self.source.conditions.effective(&declared.attrs);
        let around = &self.parsed.modules[outer.module].file;
        let (file, folders) = around.folders.enter(declared, &attributes);
        let file = file.unwrap_or_else(|| around.path.clone());
        let end = declared.content.as_ref().map(|(brace, _)| brace.span.close().start());
        // The expansion of a crate no longer has its `cfg`s.
        let name = declared.ident.to_string();
        let is_named_so = ["tests", "test"].contains(&&*name) || is_written_by_init(declared);
        self.parsed.modules.push(Module {
            is_for_tests: is_named_so || is_only_for_tests(&declared.attrs),
            name,
            parent: Some(outer.module),
            file: ModuleFile { path: file.clone(), end, folders },
            bindings: Vec::new(),
        });
        let presence = outer.presence.clone();
        let place = Place { module, depth: outer.depth + 1, presence, within_macro: None };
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
