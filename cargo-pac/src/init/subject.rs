//! Which types a package's tests can drive, and which of them a name means.

use crate::api::{CrateId, DefId, Found, Index, Receiver, Space, Ty};
use anyhow::{Result, bail};
use pac_engine::text::{list, printable};
use std::collections::BTreeMap;
use syn::Item;

pub struct Subject {
    pub def: DefId,
    /// What the alias stands for, if it was named by one.
    pub aliased: Option<Ty>,
    pub path: String,
    /// The paths of all that its crate exports.
    pub exports: BTreeMap<DefId, String>,
}

pub struct Libraries<'i> {
    index: &'i Index,
    /// The package's own first, if it has one.
    all: Vec<(&'i str, CrateId)>,
    has_own: bool,
}

impl<'i> Libraries<'i> {
    pub fn of(index: &'i Index, test: CrateId, package: &cargo_metadata::Package) -> Self {
        let is_own =
            |krate| package.targets.iter().any(|it| it.src_path == index.source(krate).root);
        let mut all = index.externs(test);
        all.sort_by_key(|&(_, krate)| !is_own(krate));
        Self { index, has_own: all.first().is_some_and(|&(_, krate)| is_own(krate)), all }
    }

    fn types(&self, (name, krate): (&str, CrateId)) -> Vec<Subject> {
        let exports = self.index.exports(krate, name);
        let types = exports.iter().filter(|(def, _)| {
            matches!(self.index.item(**def), Item::Struct(_) | Item::Enum(_) | Item::Type(_))
        });
        types
            .map(|(&def, path)| Subject {
                def,
                path: path.clone(),
                exports: BTreeMap::new(),
                aliased: None,
            })
            .collect()
    }

    pub fn holding(&self, def: DefId) -> Option<Subject> {
        let is_near = |&&(_, krate): &&(&str, CrateId)| krate == def.0;
        self.all.iter().filter(is_near).chain(&self.all).find_map(|&(name, krate)| {
            let exports = self.index.exports(krate, name);
            Some(Subject { def, path: exports.get(&def)?.clone(), exports, aliased: None })
        })
    }

    /// A path from a crate's name, or the end of one. The package's own types come first.
    pub fn find(&self, wanted: &str) -> Result<Subject> {
        let segments: Vec<String> = wanted
            .trim_start_matches("::")
            .split("::")
            .map(|it| it.trim().replace('-', "_"))
            .collect();
        let is_start = |&(nth, (name, _)): &(usize, &(&str, CrateId))| {
            *name == segments[0] || (nth == 0 && self.has_own && segments[0] == "crate")
        };
        let start = self
            .all
            .iter()
            .enumerate()
            .find(is_start)
            .map(|(_, it)| *it)
            .filter(|_| segments.len() > 1);
        let (searched, ending) = match start {
            Some((name, krate)) => {
                let found = self.index.resolve(krate.root(), &segments[1..], Space::Types);
                if let Some(Found::Def(def)) = found {
                    return self.checked(def, (name, krate));
                }
                (vec![(name, krate)], format!("::{}", segments[segments.len() - 1]))
            }
            None => (self.all.clone(), format!("::{}", segments.join("::"))),
        };
        let (mut matches, mut others) = (Vec::new(), Vec::new());
        for (nth, &library) in searched.iter().enumerate() {
            let (matching, rest): (Vec<_>, Vec<_>) =
                self.types(library).into_iter().partition(|it| it.path.ends_with(&ending));
            matches.extend(matching.into_iter().map(|it| (it, library)));
            others.extend(rest.into_iter().map(|it| it.path));
            let is_own = nth == 0 && self.has_own && start.is_none();
            let is_private = |def| is_own && format!("::{}", self.index.name(def)) == ending;
            match self.index.defs(library.1).find(|&def| is_private(def)) {
                Some(def) if matches.is_empty() => return self.checked(def, library),
                _ if is_own && !matches.is_empty() => break,
                _ => {}
            }
        }
        // One crate may re-export another's.
        matches.sort_by_key(|(it, _)| (it.def, it.path.len()));
        matches.dedup_by_key(|(it, _)| it.def);
        let wanted = printable(wanted);
        match &matches[..] {
            [(only, library)] => self.checked(only.def, *library),
            [] => {
                let likeness = |path: &String| {
                    strsim::jaro(
                        &path[path.rfind("::").unwrap_or(0)..].to_lowercase(),
                        &ending.to_lowercase(),
                    )
                };
                let closest = others
                    .iter()
                    .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
                    .filter(|it| likeness(it) > 0.85);
                let unread =
                    searched.iter().flat_map(|&(_, krate)| self.index.problems(krate)).next();
                match (closest, unread) {
                    (Some(path), _) => bail!("there is no type `{wanted}`; did you mean `{path}`?"),
                    (_, Some(problem)) => bail!(
                        "no type `{wanted}` was found, but a file could not be read: {problem}"
                    ),
                    _ => bail!(
                        "neither this package's library nor a dependency exports a type `{wanted}`; `cargo pac init` lists those that they do"
                    ),
                }
            }
            several => bail!(
                "`{wanted}` could be {}; give its path",
                list(&Vec::from_iter(several.iter().map(|it| &it.0.path)), 8)
            ),
        }
    }

    fn checked(&self, named: DefId, (name, krate): (&str, CrateId)) -> Result<Subject> {
        let (index, exports) = (self.index, self.index.exports(krate, name));
        let aliased = match index.item(named) {
            Item::Type(alias) => Some(index.type_in(named, &alias.ty)),
            _ => None,
        };
        let def = match index.item(named) {
            Item::Struct(_) | Item::Enum(_) => Some(named),
            _ => aliased.as_ref().and_then(Ty::def),
        };
        let shown = index.name(named);
        let Some(def) = def else { bail!("`{shown}` is no struct or enum of its crate") };
        if let Some(feature) = index.needs(def) {
            bail!(
                "`{shown}` needs the feature `{feature}` of `{name}`; turn that on, and try again"
            );
        }
        let Some(path) = exports.get(&def).cloned() else {
            bail!(
                "`{shown}` is not public, so a test in `tests/` can't reach it; export it, or write its driver by hand beside it"
            )
        };
        Ok(Subject { def, path, exports, aliased })
    }

    /// With their numbers of methods, the most first: the package's own, or else its dependencies'.
    pub fn stateful(&self) -> Vec<(String, usize)> {
        let of = |libraries: &[(&str, CrateId)]| {
            let types = libraries
                .iter()
                .flat_map(|&library| self.types(library))
                .filter(|it| self.is_stateful(it.def));
            let mut found: Vec<_> =
                types.map(|it| (it.path, self.index.owed_methods(it.def).len())).collect();
            found.sort_by(|a, b| (b.1, &a.0).cmp(&(a.1, &b.0)));
            found
        };
        Some(of(&self.all[..usize::from(self.has_own)]))
            .filter(|own| !own.is_empty())
            .unwrap_or_else(|| of(&self.all))
    }

    fn is_stateful(&self, def: DefId) -> bool {
        let (index, ty) = (self.index, Ty::Named(crate::api::Name::Def(def), Vec::new()));
        let changes_within = index.changes_within(&ty);
        let blocks = index.blocks(def);
        let own = || {
            blocks
                .iter()
                .filter(|it| it.of_trait.as_ref().is_none_or(|it| it.name.def().is_some()))
                .flat_map(|it| &it.methods)
                .filter(|it| it.is_owed())
        };
        let is_lent = !index.generics(def).lifetimes.is_empty()
            && !own().any(|it| it.receiver == Receiver::None);
        let changes = own().any(|it| {
            it.receiver == Receiver::Mutable || (changes_within && it.receiver == Receiver::Shared)
        });
        changes && !is_lent && index.needs(def).is_none()
    }
}
