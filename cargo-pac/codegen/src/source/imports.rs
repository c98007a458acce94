//! Flattens a `use` item into the names that it binds.

use std::ops::Range;
use syn::spanned::Spanned;
use syn::{Ident, ItemUse, UseTree};

/// One name that a `use` item binds.
#[derive(Clone, Default)]
pub struct Import {
    /// `*` for a glob.
    pub name: String,
    /// What the name stands for. A leading `::` is an empty first segment.
    pub path: Vec<String>,
    /// Where each word that it is made of stands in the file.
    pub spans: Vec<Range<usize>>,
}

impl Import {
    /// What would follow `use`, were it alone.
    pub fn text(&self) -> String {
        match self.path.join("::") {
            path if self.name == "*" => format!("{path}::*"),
            path if self.path.last() == Some(&self.name) => path,
            path => format!("{path} as {}", self.name),
        }
    }

    fn through(mut self, segment: &Ident) -> Self {
        self.spans.push(segment.span().byte_range());
        // In braces, `self` stands for the path so far.
        if segment != "self" || self.path.is_empty() {
            self.name = segment.to_string();
            self.path.push(segment.to_string());
        }
        self
    }

    fn named(mut self, name: String, node: &impl Spanned) -> Self {
        self.spans.push(node.span().byte_range());
        Self { name, ..self }
    }
}

pub fn imports(item: &ItemUse) -> Vec<Import> {
    let path = Vec::from_iter(item.leading_colon.map(|_| String::new()));
    flatten(&item.tree, Import { path, ..Import::default() })
}

fn flatten(tree: &UseTree, so_far: Import) -> Vec<Import> {
    match tree {
        UseTree::Path(it) => flatten(&it.tree, so_far.through(&it.ident)),
        UseTree::Group(it) => it.items.iter().flat_map(|it| flatten(it, so_far.clone())).collect(),
        UseTree::Name(it) => vec![so_far.through(&it.ident)],
        UseTree::Rename(it) => {
            vec![so_far.through(&it.ident).named(it.rename.to_string(), &it.rename)]
        }
        UseTree::Glob(it) => vec![so_far.named("*".to_owned(), it)],
    }
}
