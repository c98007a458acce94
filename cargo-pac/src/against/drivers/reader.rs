//! Reads a crate's files into [`Module`]s, finding each as rustc does.

use super::attributes::{marks_a_test, needs_test};
use super::syntax::{Import, Item, Kind, Module};
use crate::api::text_of;
use crate::paths::{folder_of, real};
use anyhow::{Context, Result, anyhow};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use syn::spanned::Spanned;
use syn::{Attribute, UseTree};

#[derive(Clone)]
pub struct Reader<'a> {
    file: &'a Path,
    text: Rc<str>,
    /// Where the file of `mod name;` is.
    folder: PathBuf,
    /// What `#[path]` starts from.
    base: PathBuf,
    /// The files that led here, or `None` if modules' files are not read.
    trail: Option<&'a [PathBuf]>,
}

impl Reader<'_> {
    pub fn read(file: &Path, folder: &Path, trail: Option<&[PathBuf]>) -> Result<Module> {
        let text = std::fs::read_to_string(file)
            .with_context(|| format!("could not read {}", file.display()))?;
        let parsed: syn::File = syn::parse_str(&without_preamble(&text)).map_err(|error| {
            anyhow!("{}:{}: {error}", file.display(), error.span().start().line)
        })?;
        let trail = trail.map(|trail| [trail, &[real(file)]].concat());
        let (folder, base) = (folder.to_owned(), folder_of(file).to_owned());
        let reader = Reader { file, text: text.into(), folder, base, trail: trail.as_deref() };
        let is_test_only = parsed.attrs.iter().any(needs_test);
        Ok(Module {
            is_inline: false,
            is_test_only,
            ..reader.module(&parsed.items, reader.text.len())
        })
    }

    fn module(&self, items: &[syn::Item], end: usize) -> Module {
        let items = items.iter().map(|item| self.item(item)).collect();
        let (file, text) = (real(self.file), Rc::clone(&self.text));
        Module { file, text, items, end, is_inline: true, is_test_only: false }
    }

    fn item(&self, item: &syn::Item) -> Item {
        use syn::Item as It;
        let named = |kind, attributes, visibility: &syn::Visibility, name: &syn::Ident| Item {
            names: vec![name.to_string()],
            visibility: visibility.to_token_stream().to_string(),
            ..self.plain(kind, attributes, item)
        };
        let data = |attributes: &[Attribute]| {
            let is_derive = |it: &Attribute| {
                let words = words(it.to_token_stream());
                words.contains("derive") && words.contains("Action")
            };
            Kind::Type { derives_action: attributes.iter().any(is_derive) }
        };
        match item {
            It::Fn(it) => {
                named(Kind::Function { is_method: false }, &it.attrs, &it.vis, &it.sig.ident)
            }
            It::Enum(it) => named(data(&it.attrs), &it.attrs, &it.vis, &it.ident),
            It::Struct(it) => named(data(&it.attrs), &it.attrs, &it.vis, &it.ident),
            It::Union(it) => named(data(&it.attrs), &it.attrs, &it.vis, &it.ident),
            It::Type(it) => named(data(&it.attrs), &it.attrs, &it.vis, &it.ident),
            It::Const(it) => named(Kind::Other, &it.attrs, &it.vis, &it.ident),
            It::Static(it) => named(Kind::Other, &it.attrs, &it.vis, &it.ident),
            It::Trait(it) => named(Kind::Other, &it.attrs, &it.vis, &it.ident),
            It::ExternCrate(it) => {
                let name = it.rename.as_ref().map_or(&it.ident, |(_, name)| name);
                named(Kind::Other, &it.attrs, &it.vis, name)
            }
            It::ForeignMod(it) => self.plain(Kind::Other, &it.attrs, item),
            It::Macro(it) => match &it.ident {
                Some(name) => Item {
                    defines_macros: true,
                    ..named(Kind::Other, &it.attrs, &syn::Visibility::Inherited, name)
                },
                None => self.plain(Kind::MacroCall, &it.attrs, item),
            },
            It::Mod(it) => {
                let inner = self.inner(it);
                let is_test_only = inner.as_ref().is_some_and(|inner| inner.is_test_only);
                let item = named(Kind::Module(inner), &it.attrs, &it.vis, &it.ident);
                Item { is_test_only: is_test_only || item.is_test_only, ..item.without_body(None) }
            }
            It::Use(it) => {
                let path = if it.leading_colon.is_some() { "::" } else { "" }.to_owned();
                let imports = imports(&it.tree, Import { path, ..Import::default() });
                let names = imports.iter().map(|it| it.name.clone());
                let names = names.filter(|name| name != "*" && name != "_").collect();
                let keyword = it.use_token.span.byte_range().start;
                let visibility = it.vis.to_token_stream().to_string();
                Item {
                    names,
                    visibility,
                    ..self.plain(Kind::Use { keyword, imports }, &it.attrs, item)
                }
            }
            It::Impl(it) => {
                let start = it.impl_token.span.byte_range().start;
                let kind = Kind::Impl {
                    header: start..it.brace_token.span.open().byte_range().start,
                    is_inherent: it.trait_.is_none(),
                    members: it.items.iter().map(|member| self.member(member)).collect(),
                };
                self.plain(kind, &it.attrs, item).without_body(Some(&it.self_ty))
            }
            _ => self.plain(Kind::Other, &[], item),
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
            words: words(node.to_token_stream()),
            includes: included(node.to_token_stream())
                .iter()
                .map(|it| real(folder.join(it)))
                .collect(),
        }
    }

    fn inner(&self, declared: &syn::ItemMod) -> Option<Module> {
        let name = syn::ext::IdentExt::unraw(&declared.ident).to_string();
        let path = declared
            .attrs
            .iter()
            .find_map(|it| text_of(&it.meta, "path"))
            .map(|it| self.base.join(it));
        let folder = self.folder.join(&name);
        if let Some((brace, items)) = &declared.content {
            let folder = path.unwrap_or(folder);
            let inline = Reader { base: folder.clone(), folder, ..self.clone() };
            return Some(inline.module(items, brace.span.close().byte_range().start));
        }
        let (file, folder) = match path {
            Some(file) => (file.clone(), folder_of(&file).to_owned()),
            None => {
                let files = [self.folder.join(format!("{name}.rs")), folder.join("mod.rs")];
                (files.into_iter().find(|file| file.exists())?, folder)
            }
        };
        let trail = self.trail.filter(|trail| !trail.contains(&real(&file)))?;
        Self::read(&file, &folder, Some(trail)).ok()
    }
}

impl Item {
    /// What is inside belongs to its own items, of which some may be test code.
    fn without_body(self, subject: Option<&syn::Type>) -> Self {
        Self { words: words(subject.to_token_stream()), includes: Vec::new(), ..self }
    }
}

/// Blanks a byte order mark and a shebang. `syn::parse_file` would cut them, and shift every span.
fn without_preamble(text: &str) -> String {
    let rest = text.trim_start_matches('\u{feff}');
    let is_shebang = rest.starts_with("#!") && !rest[2..].trim_start().starts_with('[');
    let rest = if is_shebang { &rest[rest.find('\n').unwrap_or(rest.len())..] } else { rest };
    " ".repeat(text.len() - rest.len()) + rest
}

fn words(tokens: TokenStream) -> BTreeSet<String> {
    let of_token = |token| match token {
        TokenTree::Ident(word) => BTreeSet::from([word.to_string()]),
        TokenTree::Group(group) => words(group.stream()),
        _ => BTreeSet::new(),
    };
    tokens.into_iter().flat_map(of_token).collect()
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

/// `so_far` is named for its last segment, which is what `self` imports.
fn imports(tree: &UseTree, mut so_far: Import) -> Vec<Import> {
    let mut step = |segment: &syn::Ident| {
        so_far.segments.push(segment.span().byte_range());
        if segment != "self" || so_far.name.is_empty() {
            let joint = if so_far.name.is_empty() { "" } else { "::" };
            so_far.path = format!("{}{joint}{segment}", so_far.path);
            so_far.name = segment.to_string();
        }
    };
    match tree {
        UseTree::Path(it) => {
            step(&it.ident);
            return imports(&it.tree, so_far);
        }
        UseTree::Group(it) => {
            return it.items.iter().flat_map(|tree| imports(tree, so_far.clone())).collect();
        }
        UseTree::Name(it) => step(&it.ident),
        UseTree::Rename(it) => {
            step(&it.ident);
            so_far.segments.push(it.rename.span().byte_range());
            so_far.name = it.rename.to_string();
            so_far.path += &format!(" as {}", it.rename);
        }
        UseTree::Glob(it) => {
            so_far.segments.push(it.span().byte_range());
            so_far.name = "*".to_owned();
            so_far.path += "::*";
        }
    }
    vec![so_far]
}
