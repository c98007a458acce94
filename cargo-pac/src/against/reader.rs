//! Reads a crate's files into [`Module`]s, whatever `cfg` they are under.

use super::syntax::{Item, Kind, Module};
use crate::api::ATTRIBUTE;
use crate::paths::{folder_of, real};
use crate::source::{self, ModuleFolders, arguments, attributes, imports};
use crate::tokens::identifiers;
use anyhow::{Context, Result, anyhow};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use syn::spanned::Spanned;
use syn::{Attribute, Meta};

/// Reads a crate's root, and the files of its modules.
pub fn read_crate(root: &Path) -> Result<Module> {
    let mut module = Reader::read(root, ModuleFolders::beside(root), Some(&[]))?;
    module.claim_actions(&module.words(false));
    Ok(module)
}

/// Reads one file alone.
pub fn read_file(file: &Path) -> Result<Module> {
    Reader::read(file, ModuleFolders::beside(file), None)
}

/// Turns the items of one module into [`Item`]s.
#[derive(Clone)]
struct Reader<'a> {
    file: &'a Path,
    text: Rc<str>,
    folders: ModuleFolders,
    /// The files that led here, or `None` if modules' files are not read.
    trail: Option<&'a [PathBuf]>,
}

impl Reader<'_> {
    fn read(file: &Path, folders: ModuleFolders, trail: Option<&[PathBuf]>) -> Result<Module> {
        let text = std::fs::read_to_string(file)
            .with_context(|| format!("could not read {}", file.display()))?;
        let parsed = source::parse(&text).map_err(|error| {
            anyhow!("{}:{}: {error}", file.display(), error.span().start().line)
        })?;
        let trail = trail.map(|trail| [trail, &[real(file)]].concat());
        let reader = Reader { file, text: text.into(), folders, trail: trail.as_deref() };
        let module = reader.module(&parsed.items, reader.text.len());
        Ok(Module { is_inline: false, is_test_only: parsed.attrs.iter().any(needs_test), ..module })
    }

    fn module(&self, items: &[syn::Item], end: usize) -> Module {
        let items = items.iter().map(|item| self.item(item)).collect();
        let (file, text) = (real(self.file), Rc::clone(&self.text));
        Module { file, text, items, end, is_inline: true, is_test_only: false }
    }

    fn item(&self, item: &syn::Item) -> Item {
        use syn::Item as It;
        let plain = |kind| self.plain(kind, attributes(item), item);
        let named = |kind, visibility: &syn::Visibility, name: &syn::Ident| Item {
            names: vec![name.to_string()],
            visibility: visibility.to_token_stream().to_string(),
            ..plain(kind)
        };
        let derives_action = attributes(item).iter().any(|it| {
            let words = identifiers(it);
            words.contains("derive") && words.contains("Action")
        });
        let data = Kind::Type { derives_action };
        match item {
            It::Fn(it) => named(Kind::Function { is_method: false }, &it.vis, &it.sig.ident),
            It::Enum(it) => named(data, &it.vis, &it.ident),
            It::Struct(it) => named(data, &it.vis, &it.ident),
            It::Union(it) => named(data, &it.vis, &it.ident),
            It::Type(it) => named(data, &it.vis, &it.ident),
            It::Const(it) => named(Kind::Other, &it.vis, &it.ident),
            It::Static(it) => named(Kind::Other, &it.vis, &it.ident),
            It::Trait(it) => named(Kind::Other, &it.vis, &it.ident),
            It::ExternCrate(it) => {
                named(Kind::Other, &it.vis, it.rename.as_ref().map_or(&it.ident, |(_, name)| name))
            }
            It::Macro(syn::ItemMacro { ident: Some(name), .. }) => Item {
                defines_macros: true,
                ..named(Kind::Other, &syn::Visibility::Inherited, name)
            },
            It::Macro(_) => plain(Kind::MacroCall),
            It::Mod(it) => {
                let inner = self.inner(it);
                let is_test_only = inner.as_ref().is_some_and(|inner| inner.is_test_only);
                let item = named(Kind::Module(inner), &it.vis, &it.ident);
                Item { is_test_only: is_test_only || item.is_test_only, ..item.without_body(None) }
            }
            It::Use(it) => {
                let imports = imports(it);
                let names = imports.iter().map(|it| it.name.clone());
                let names = names.filter(|name| name != "*" && name != "_").collect();
                let keyword = it.use_token.span.byte_range().start;
                let visibility = it.vis.to_token_stream().to_string();
                Item { names, visibility, ..plain(Kind::Use { keyword, imports }) }
            }
            It::Impl(it) => {
                let start = it.impl_token.span.byte_range().start;
                let kind = Kind::Impl {
                    header: start..it.brace_token.span.open().byte_range().start,
                    is_inherent: it.trait_.is_none(),
                    members: it.items.iter().map(|member| self.member(member)).collect(),
                };
                plain(kind).without_body(Some(&it.self_ty))
            }
            _ => plain(Kind::Other),
        }
    }

    fn member(&self, member: &syn::ImplItem) -> Item {
        match member {
            syn::ImplItem::Fn(it) => Item {
                names: vec![it.sig.ident.to_string()],
                visibility: it.vis.to_token_stream().to_string(),
                ..self.plain(
                    Kind::Function { is_method: it.sig.receiver().is_some() },
                    &it.attrs,
                    it,
                )
            },
            syn::ImplItem::Const(it) => {
                Item { names: vec![it.ident.to_string()], ..self.plain(Kind::Other, &it.attrs, it) }
            }
            other => self.plain(Kind::Other, &[], other),
        }
    }

    fn plain(&self, kind: Kind, attributes: &[Attribute], node: &impl ToTokens) -> Item {
        let is_test = attributes.iter().any(|attribute| marks_a_test(&attribute.meta));
        let conditions = attributes
            .iter()
            .filter(|it| it.path().is_ident("cfg"))
            .map(|it| format!("#[{}] ", it.meta.to_token_stream()));
        let folder = folder_of(self.file);
        Item {
            kind,
            range: node.span().byte_range(),
            names: Vec::new(),
            visibility: String::new(),
            conditions: conditions.collect(),
            is_test_only: is_test || attributes.iter().any(needs_test),
            is_test,
            defines_macros: attributes.iter().any(|it| it.path().is_ident("macro_use")),
            words: identifiers(node),
            includes: included(node.to_token_stream())
                .iter()
                .map(|it| real(folder.join(it)))
                .collect(),
        }
    }

    fn inner(&self, declared: &syn::ItemMod) -> Option<Module> {
        let (file, folders) =
            self.folders.enter(declared, declared.attrs.iter().map(|it| &it.meta));
        if let Some((brace, items)) = &declared.content {
            let inline = Reader { folders, ..self.clone() };
            return Some(inline.module(items, brace.span.close().byte_range().start));
        }
        let file = file?;
        let trail = self.trail.filter(|trail| !trail.contains(&real(&file)))?;
        Self::read(&file, folders, Some(trail)).ok()
    }
}

impl Item {
    /// What is inside belongs to its own items, of which some may be test code.
    fn without_body(self, subject: Option<&syn::Type>) -> Self {
        Self { words: identifiers(subject), includes: Vec::new(), ..self }
    }
}

/// Whether this is a `cfg` that holds only in tests.
fn needs_test(attribute: &Attribute) -> bool {
    fn implies_test(condition: &Meta) -> bool {
        let is = |name| condition.path().is_ident(name);
        is("test")
            || is("all") && arguments(condition).iter().any(implies_test)
            || is("any") && {
                let choices = arguments(condition);
                !choices.is_empty() && choices.iter().all(implies_test)
            }
    }
    attribute.path().is_ident("cfg") && arguments(&attribute.meta).iter().any(implies_test)
}

/// Not under `cfg_attr`, where the function is also there without it.
fn marks_a_test(meta: &Meta) -> bool {
    meta.path().segments.last().is_some_and(|last| last.ident == "test" || last.ident == ATTRIBUTE)
}

fn included(tokens: TokenStream) -> Vec<String> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let mut paths = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else { continue };
        match &tokens[..at] {
            [.., TokenTree::Ident(name), TokenTree::Punct(_)]
                if ["include", "include_str", "include_bytes"].iter().any(|it| name == it) =>
            {
                paths.extend(syn::parse2::<syn::LitStr>(group.stream()).map(|path| path.value()));
            }
            _ => paths.extend(included(group.stream())),
        }
    }
    paths
}
