//! Prints paths and types, and the imports that they need.

use super::Printer;
use super::lines::{Item, Lines, Owner};
use crate::api::{Bound, Name, Ty};
use crate::plan::RESERVED;

/// These need no import.
const PRELUDE: [&str; 5] = ["Vec", "String", "Box", "Option", "Result"];
/// The names of the runtime's items that a driver is most likely to use, which users' types give way to.
const RUNTIME_NAMES: [&str; 6] = ["Action", "Reply", "Handles", "Pick", "Debug", "Stub"];

impl Printer<'_> {
    /// The shortest way to write `path`, which is imported if its last segment is free.
    pub(super) fn import(&mut self, path: &str) -> String {
        let is_ours = path.starts_with("pac_runtime::") || path.starts_with("std::");
        let path = match path.strip_prefix("pac_runtime::") {
            Some(rest) => format!("{}::{rest}", self.runtime),
            None => path.to_owned(),
        };
        let Some((_, name)) = path.rsplit_once("::") else { return path };
        self.note_use(&Item::Import(path.clone()));
        // `io::Error` and `fmt::Result` read better with their modules.
        let is_vague = ["Error", "Result"].contains(&name) && path.starts_with("std::");
        let is_reserved = (RESERVED.contains(&name) && !path.contains("::drive::"))
            || (RUNTIME_NAMES.contains(&name) && !is_ours);
        let is_defined = self.defined.contains(name)
            || self.items.iter().any(|(item, it)| {
                !matches!(item, Item::Mirror(_)) && (it.name == name || it.function == name)
            });
        if is_vague
            || is_reserved
            || is_defined
            || *self.imports.entry(name.to_owned()).or_insert(path.clone()) != path
        {
            return path;
        }
        let is_shadowed = self.is_in_drawn && self.plan.mirrors.iter().any(|it| it.name == name);
        if is_shadowed { format!("super::{name}") } else { name.to_owned() }
    }

    /// One of the runtime's items, by its path inside that crate.
    pub(super) fn runtime(&mut self, path: &str) -> String {
        self.import(&format!("pac_runtime::{path}"))
    }

    /// Brings a trait's methods into scope.
    pub(super) fn import_trait(&mut self, path: &str) {
        if self.import(path).contains("::") {
            self.imports.insert(path.to_owned(), format!("{path} as _"));
        }
    }

    pub(super) fn name(&mut self, name: &Name) -> String {
        match name {
            Name::Stub(def) => self.stub(*def).name,
            Name::Foreign(path)
                if name.is_standard()
                    && PRELUDE.contains(&name.word())
                    && !path.contains("io::")
                    && !path.contains("fmt::") =>
            {
                name.word().to_owned()
            }
            _ => self.paths.of(name).map_or("_".to_owned(), |path| self.import(&path)),
        }
    }

    /// A type as it stands before `::`, with no arguments.
    pub(super) fn type_path(&mut self, ty: &Ty) -> String {
        match (self.paths.alias(ty), ty.without_refs()) {
            (Some((alias, _)), _) => self.import(&alias),
            (_, Ty::Named(name, _)) => self.name(name),
            (_, other) => format!("<{}>", self.ty(other, "'_")),
        }
    }

    /// A type in full, with `lifetime` wherever it has one. What has no name is `_`.
    pub(super) fn ty(&mut self, ty: &Ty, lifetime: &str) -> String {
        if let Some((alias, args)) = self.paths.alias(ty) {
            return self.import(&alias) + &angled(&self.types(&args, lifetime));
        }
        match ty {
            Ty::Named(name, args) => {
                let generics = name.def().map(|def| self.index.generics(def)).unwrap_or_default();
                let is_default = |nth: usize| {
                    generics.params.get(nth).is_some_and(|it| {
                        generics.given(&args[..nth]).get(&it.name) == Some(&args[nth])
                    })
                };
                let needed =
                    (0..args.len()).rfind(|&nth| !is_default(nth)).map_or(0, |last| last + 1);
                let mut written =
                    vec![lifetime.to_owned(); generics.lifetimes.len() + usize::from(ty.is("Cow"))];
                written.extend(self.types(&args[..needed], lifetime));
                self.name(name) + &angled(&written)
            }
            Ty::Ref { is_mut, to, .. } => {
                let own = if lifetime == "'_" { String::new() } else { format!("{lifetime} ") };
                format!("&{own}{}{}", if *is_mut { "mut " } else { "" }, self.ty(to, lifetime))
            }
            Ty::Slice(item) => format!("[{}]", self.ty(item, lifetime)),
            Ty::Array(item, len) => {
                format!("[{}; {}]", self.ty(item, lifetime), self.ty(len, lifetime))
            }
            Ty::Tuple(parts) if parts.len() == 1 => format!("({},)", self.ty(&parts[0], lifetime)),
            Ty::Tuple(parts) => format!("({})", self.types(parts, lifetime).join(", ")),
            Ty::Const(text) => text.clone(),
            Ty::Any(bounds) => format!(
                "dyn {}",
                Vec::from_iter(bounds.iter().map(|it| self.bound(it, ""))).join(" + ")
            ),
            _ => "_".to_owned(),
        }
    }

    fn types(&mut self, types: &[Ty], lifetime: &str) -> Vec<String> {
        types.iter().map(|it| self.ty(it, lifetime)).collect()
    }

    /// A trait with its arguments. `fish` goes before those, and is `::` in an expression.
    pub(super) fn bound(&mut self, bound: &Bound, fish: &str) -> String {
        let (name, mut args) = (self.name(&bound.name), self.types(&bound.args, "'_"));
        if let Some(output) = bound.assoc("Output").filter(|_| name.starts_with("Fn")) {
            return format!("{name}({}) -> {}", args.join(", "), self.ty(output, "'_"));
        }
        args.extend(
            bound.assoc.iter().map(|(name, ty)| format!("{name} = {}", self.ty(ty, "'static"))),
        );
        if args.is_empty() { name } else { format!("{name}{fish}{}", angled(&args)) }
    }

    /// The `use` items for all that has been printed, and that the file does not import yet.
    pub(super) fn use_items(&self) -> Lines {
        let new = self
            .imports
            .iter()
            .filter(|(name, _)| !self.imported.contains(name.rsplit(':').next().unwrap_or(name)));
        let mut paths = Vec::from_iter(new.filter_map(|(_, path)| path.rsplit_once("::")));
        paths.sort();
        let mut lines = Lines::default();
        for group in paths.chunk_by(|a, b| a.0 == b.0) {
            let owner = |(module, name): &(&str, &str)| {
                Owner::Item(Item::Import(format!("{module}::{}", name.trim_end_matches(" as _"))))
            };
            let [open, close] = if group.len() > 1 { ["{", "}"] } else { ["", ""] };
            lines.write(&owner(&group[0]), &format!("use {}::{open}", group[0].0));
            for (nth, path) in group.iter().enumerate() {
                lines.write(
                    &owner(path),
                    &format!("{}{}", if nth == 0 { "" } else { ", " }, path.1),
                );
            }
            lines.line(&Owner::Nobody, &format!("{close};"));
        }
        lines
    }
}

fn angled(arguments: &[String]) -> String {
    if arguments.is_empty() { String::new() } else { format!("<{}>", arguments.join(", ")) }
}
