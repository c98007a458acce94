//! Which types a package's tests can drive, and which of them a name means.

use super::project::failure;
use super::sources::{Location, Reading, Sources};
use crate::api::{CrateId, CrateKind, DefId, Found, Index, Paths, Receiver, Space, Ty};
use anyhow::{Result, anyhow, bail};
use pac_engine::text::{list, printable};
use std::collections::BTreeSet;

/// The type that a driver is for.
pub struct Subject {
    /// Where its name is defined, which may be as an alias.
    pub named: Location,
    /// The crate through which the driver names it. For a private type, that is a target's unit tests.
    pub home: CrateId,
    /// The crate that defines the type itself.
    pub origin: CrateId,
    /// As the user would write it.
    pub path: String,
}

/// A type's name, in a crate that a test can reach.
struct Candidate {
    def: DefId,
    home: CrateId,
    path: String,
}

impl Sources {
    /// The crates to look for types in, with their names. The package's own come first, and the number says how many those are.
    fn homes(
        &self,
        Reading { index, outside, tests }: &Reading,
    ) -> (Vec<(String, CrateId)>, usize) {
        let is_own = |krate: &CrateId| {
            self.project.package.targets.iter().any(|it| it.src_path == index.source(*krate).root)
        };
        let (own, others): (Vec<_>, Vec<_>) =
            index.externs(*outside).into_iter().partition(|it| is_own(&it.1));
        let units = tests
            .iter()
            .filter(|&&it| index.source(it).kind != CrateKind::Test)
            .map(|&it| (&*index.source(it).name, it));
        let own = Vec::from_iter(own.into_iter().chain(units));
        (
            own.iter().chain(&others).map(|&(name, krate)| (name.to_owned(), krate)).collect(),
            own.len(),
        )
    }

    /// A path from a crate's name, or the end of one. The package's own types come first.
    pub fn find(&self, wanted: &str) -> Result<Subject> {
        let reading = self.all_expanded();
        let (index, (mut homes, mut own_count)) = (&reading.index, self.homes(&reading));
        let mut segments = Vec::from_iter(
            wanted.trim_start_matches("::").split("::").map(|it| it.trim().replace('-', "_")),
        );
        let is_start = |nth: usize, name: &str| {
            segments.len() > 1 && (name == segments[0] || nth < own_count && segments[0] == "crate")
        };
        let started = Vec::from_iter(
            homes
                .iter()
                .enumerate()
                .filter(|(nth, it)| is_start(*nth, &it.0))
                .map(|it| it.1.clone()),
        );
        if !started.is_empty() {
            segments.remove(0);
            (own_count, homes) = (started.len(), started);
        }
        let (ending, mut matches, mut others) =
            (format!("::{}", segments.join("::")), Vec::new(), Vec::new());
        for (nth, (name, krate)) in homes.iter().enumerate() {
            let all = candidates(&reading, name, *krate);
            // A type may be exported by several paths, of which a candidate has only the shortest.
            let exact = match index.resolve(krate.root(), &segments, Space::Types) {
                Some(Found::Def(def)) => {
                    Some(def).filter(|&def| all.iter().any(|it| it.def == def))
                }
                _ => None,
            };
            let (matching, rest): (Vec<_>, Vec<_>) = all
                .into_iter()
                .partition(|it| exact.map_or(it.path.ends_with(&ending), |def| it.def == def));
            matches.extend(matching);
            others.extend(rest.into_iter().map(|it| it.path));
            if nth < own_count && !matches.is_empty() {
                break;
            }
        }
        // One crate may re-export another's.
        matches.sort_by_key(|it| (it.def, it.path.len()));
        matches.dedup_by_key(|it| it.def);
        match &matches[..] {
            [Candidate { def, home, path }] => {
                let origin = index
                    .unaliased(*def)
                    .ok_or(anyhow!("`{path}` is no struct or enum that can be read"))?;
                Ok(Subject {
                    named: Location::of(index, *def),
                    home: *home,
                    origin: origin.0,
                    path: path.clone(),
                })
            }
            [] => Err(self.not_found(wanted, &ending, &others, index, &homes)),
            several => bail!(
                "`{}` could be {}; give its path",
                printable(wanted),
                list(&Vec::from_iter(several.iter().map(|it| &it.path)), 8)
            ),
        }
    }

    fn not_found(
        &self,
        wanted: &str,
        ending: &str,
        others: &[String],
        index: &Index,
        homes: &[(String, CrateId)],
    ) -> anyhow::Error {
        let (wanted, files) = (printable(wanted), self.files().index);
        let last = |path: &str| path.rsplit(':').next().unwrap_or(path).to_owned();
        for (name, krate) in homes {
            if let Some(problem) = index.problems(*krate).first() {
                return anyhow!(
                    "no type `{wanted}` was found, but some source could not be read: {problem}"
                );
            }
            let mut namesakes = files
                .defs(*krate)
                .filter(|&def| files.name(def) == last(ending) && files.named_type(def).is_some());
            if let Some(def) = namesakes.next() {
                return match files.needs(def) {
                    Some(feature) => anyhow!(
                        "`{wanted}` needs the feature `{feature}` of `{name}`; turn that on, and try again"
                    ),
                    None if index.source(*krate).externs.is_none() && !self.build.has_succeeded => {
                        failure(&self.build)
                    }
                    None => anyhow!(
                        "`{name}` has a `{}`, but no test can reach it by the path `{wanted}`",
                        last(ending)
                    ),
                };
            }
        }
        let likeness = |path: &&String| {
            strsim::jaro_winkler(&last(path).to_lowercase(), &last(ending).to_lowercase())
        };
        match others
            .iter()
            .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
            .filter(|it| likeness(it) > 0.85)
        {
            Some(path) => anyhow!("there is no type `{wanted}`; did you mean `{path}`?"),
            None if ["std::", "core::", "alloc::"].iter().any(|it| wanted.starts_with(it)) => {
                anyhow!(
                    "`init` does not read the standard library, so a driver for `{wanted}` has to be written by hand"
                )
            }
            None if self.project.package.targets.iter().any(|it| it.is_bin() && !it.test) => {
                anyhow!(
                    "no test can reach a type `{wanted}`; if it is in a program with `test = false`, take that setting out of Cargo.toml"
                )
            }
            None => anyhow!(
                "neither this package nor a dependency has a type `{wanted}`; `cargo pac init` lists those that they have"
            ),
        }
    }

    /// The paths of the types that have state, with their numbers of methods, the most first. They are
    /// the package's own, or else its dependencies'.
    pub fn stateful_types(&self) -> Result<Vec<(String, usize)>> {
        let reading = self.all_expanded();
        let (index, (homes, own_count)) = (&reading.index, self.homes(&reading));
        let of = |homes: &[(String, CrateId)]| {
            let all = homes.iter().flat_map(|(name, krate)| candidates(&reading, name, *krate));
            // A type that is hidden from the docs is both the library's and its unit tests'.
            let mut seen = BTreeSet::new();
            let all = all
                .filter(|it| seen.insert((&index.source(it.def.0).root, index.def_path(it.def))));
            let count = |it: Candidate| {
                let ty = index.named_type(it.def).filter(|ty| is_stateful(index, ty))?;
                // An alias of a type of the same crate would list that type twice.
                Some((
                    it.path,
                    index
                        .owed_methods(ty.def().filter(|&def| def == it.def || def.0 != it.def.0)?)
                        .len(),
                ))
            };
            let mut found = Vec::from_iter(all.filter_map(count));
            found.sort_by(|a, b| (b.1, &a.0).cmp(&(a.1, &b.0)));
            found
        };
        let own = of(&homes[..own_count]);
        if let Some(problem) = homes[..own_count].iter().find_map(|it| index.problems(it.1).first())
        {
            bail!("{problem}");
        }
        Ok(if own.is_empty() { of(&homes[own_count..]) } else { own })
    }
}

/// What a library exports; or what only the unit tests of a target can reach.
fn candidates(
    Reading { index, outside, .. }: &Reading,
    name: &str,
    home: CrateId,
) -> Vec<Candidate> {
    let is_type = |def: &DefId| index.named_type(*def).is_some();
    if index.source(home).kind == CrateKind::Library {
        let table = Paths::new(index, outside.root(), home).table(home);
        return table
            .iter()
            .filter(|it| is_type(it.0))
            .map(|(&def, path)| Candidate { def, home, path: path.clone() })
            .collect();
    }
    let is_linked =
        index.externs(*outside).iter().any(|it| index.source(it.1).root == index.source(home).root);
    let private =
        index.defs(home).filter(is_type).filter(|&def| !(is_linked && index.is_exported(def)));
    let own = private.filter(|&def| !index.is_of_tests(def) && !index.name(def).starts_with('_'));
    own.map(|def| Candidate {
        def,
        home,
        path: format!("{name}::{}", index.def_path(def).join("::")),
    })
    .collect()
}

fn is_stateful(index: &Index, ty: &Ty) -> bool {
    let Some(def) = ty.def() else { return false };
    let (owed, changes_within) = (index.owed_methods(def), index.changes_within(ty));
    let methods =
        Vec::from_iter(index.methods(def).into_iter().filter(|it| owed.contains(&it.name)));
    let is_lent =
        index.has_lifetimes(def) && !methods.iter().any(|it| it.receiver == Receiver::None);
    !is_lent
        && methods.iter().any(|it| {
            it.receiver == Receiver::Mutable || (changes_within && it.receiver == Receiver::Shared)
        })
}
