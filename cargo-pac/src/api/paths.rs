//! The paths by which a library's items are known outside it.

use super::load::Binding;
use super::{CrateId, DefId, Found, Index, Space};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Way {
    Plain,
    Prelude,
    Hidden,
}

impl Way {
    fn of(binding: &Binding) -> Self {
        match binding {
            Binding { is_hidden: true, .. } => Self::Hidden,
            Binding { name, .. } if name == "prelude" => Self::Prelude,
            _ => Self::Plain,
        }
    }
}

impl Index {
    /// For each item that `krate` exports, its shortest path, after `name`. A path through something
    /// hidden from the docs, or through a prelude, is taken only if there is no other.
    pub fn exports(&self, krate: CrateId, name: &str) -> BTreeMap<DefId, String> {
        self.paths(krate, name, &[Way::Plain, Way::Prelude, Way::Hidden])
    }

    /// Those that its docs show.
    pub fn documented(&self, krate: CrateId) -> BTreeSet<DefId> {
        self.paths(krate, "", &[Way::Prelude]).into_keys().collect()
    }

    fn paths(&self, krate: CrateId, name: &str, ways: &[Way]) -> BTreeMap<DefId, String> {
        let mut paths = BTreeMap::new();
        for &worst in ways {
            let (mut queue, mut seen) =
                (VecDeque::from([(krate.root(), name.to_owned())]), BTreeSet::new());
            while let Some((module, path)) = queue.pop_front() {
                if !seen.insert(module) {
                    continue;
                }
                let public =
                    self.module(module).bindings.iter().filter(|it| it.is_public && it.name != "_");
                for binding in public.filter(|it| Way::of(it) <= worst) {
                    let inner = format!("{path}::{}", binding.name);
                    for found in
                        [Space::Types, Space::Values].map(|it| self.target(module, binding, it))
                    {
                        match found {
                            Some(Found::Module(from)) if binding.name == "*" => {
                                queue.push_front((from, path.clone()))
                            }
                            Some(Found::Module(module)) => queue.push_back((module, inner.clone())),
                            Some(Found::Def(def)) if binding.name != "*" => {
                                _ = paths.entry(def).or_insert(inner.clone())
                            }
                            _ => {}
                        }
                    }
                }
            }
        }
        paths
    }
}
