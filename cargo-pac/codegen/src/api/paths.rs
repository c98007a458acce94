//! The paths by which a driver can name the items that it uses.

use super::load::{Binding, Target};
use super::{
    CrateId, DefId, Found, Index, ModuleId, Name, Param, Space, Substitution, Ty, Visibility,
};
use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

/// What a path leads through, from the best to the worst.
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

type Table = BTreeMap<DefId, String>;

/// A `type` item that a driver can name.
struct Alias {
    path: String,
    params: Vec<Param>,
    aliased: Ty,
}

/// How the code in one module names items, and which of them it can use at all.
pub struct Paths<'i> {
    index: &'i Index,
    /// The module that holds the driver.
    pub module: ModuleId,
    /// The crate of the type under test, as the driver knows it. Its paths are preferred.
    pub home: CrateId,
    tables: RefCell<BTreeMap<CrateId, Rc<Table>>>,
    /// Those of the home crate.
    aliases: OnceCell<Vec<Alias>>,
}

impl<'i> Paths<'i> {
    pub fn new(index: &'i Index, module: ModuleId, home: CrateId) -> Self {
        Self { index, module, home, tables: RefCell::default(), aliases: OnceCell::new() }
    }

    pub fn sees(&self, visibility: Visibility) -> bool {
        self.index.sees(self.module, visibility)
    }

    /// The name by which the driver's crate knows `krate`, if it depends on that.
    fn extern_name(&self, krate: CrateId) -> Option<&'i str> {
        let externs = self.index.externs(self.module.0);
        externs.into_iter().find(|it| it.1 == krate).map(|it| it.0)
    }

    /// The first segment of the paths into `krate`. A crate that is no dependency can become one.
    pub fn crate_name(&self, krate: CrateId) -> &'i str {
        match krate == self.module.0 {
            true => "crate",
            false => self.extern_name(krate).unwrap_or(&self.index.source(krate).name),
        }
    }

    /// The library that a path starts with, if the driver's crate does not yet depend on it.
    pub fn missing_dependency(&self, first: &str) -> Option<CrateId> {
        let by_name = || self.index.crates().find(|&it| self.index.source(it).name == first);
        let is_known = self.index.source(self.module.0).externs.as_ref()?.contains_key(first);
        self.index.library(self.home, first).or_else(by_name).filter(|_| !is_known)
    }

    /// All that the driver can name through `krate`, each with its shortest path.
    pub fn table(&self, krate: CrateId) -> Rc<Table> {
        let ways = [Way::Plain, Way::Prelude, Way::Hidden];
        let make =
            || self.index.paths(krate, self.crate_name(krate), &ways, Some(self.module)).into();
        Rc::clone(self.tables.borrow_mut().entry(krate).or_insert_with(make))
    }

    pub fn of_def(&self, def: DefId) -> Option<String> {
        let is_named = def.0 == self.module.0 || self.extern_name(def.0).is_some();
        let crates = if is_named && self.home == self.module.0 {
            [def.0, self.home]
        } else {
            [self.home, def.0]
        };
        crates.into_iter().find_map(|krate| self.table(krate).get(&def).cloned())
    }

    pub fn of(&self, name: &Name) -> Option<String> {
        match name {
            Name::Def(def) | Name::Stub(def) => self.of_def(*def),
            Name::Foreign(path) => Some(path.clone()),
        }
    }

    /// An alias in the home crate that stands for `ty`, and its arguments. It is used for a type of
    /// another crate, which is often no dependency, and for one with a part that has no name.
    pub fn alias(&self, ty: &Ty) -> Option<(String, Vec<Ty>)> {
        let is_foreign = ty.def()?.0 != self.home;
        let is_hidden = ty.has(&|part| self.is_nameless(part));
        let arguments = |Alias { params, aliased, .. }: &Alias| {
            let mut given = Substitution::new();
            aliased.unify(ty, &mut given);
            // A parameter may be used only in another's default.
            for (default, actual) in Vec::from_iter(
                params
                    .iter()
                    .filter_map(|it| Some((it.default.as_ref()?, given.get(&it.name)?.clone()))),
            ) {
                default.unify(&actual, &mut given);
            }
            let mut arguments =
                params.iter().map(|it| given.get(&it.name).cloned()).collect::<Option<Vec<_>>>()?;
            while arguments.last().is_some_and(|it| {
                params[arguments.len() - 1].default.is_some() && it != ty && !self.can_name(it)
            }) {
                arguments.pop();
            }
            let is_it = (is_hidden || params.is_empty()) && fits(&aliased.substitute(&given), ty);
            (is_it && arguments.iter().all(|it| it != ty && self.can_name(it))).then_some(arguments)
        };
        let mut aliases = self
            .aliases()
            .iter()
            .filter(|it| (is_foreign || is_hidden) && it.aliased.def() == ty.def());
        aliases.find_map(|it| Some((it.path.clone(), arguments(it)?)))
    }

    fn aliases(&self) -> &[Alias] {
        let alias = |(&def, path): (&DefId, &String)| {
            let syn::Item::Type(_) = self.index.item(def) else { return None };
            Some(Alias {
                path: path.clone(),
                params: self.index.generics(def).params,
                aliased: self.index.named_type(def)?,
            })
        };
        self.aliases.get_or_init(|| self.table(self.home).iter().filter_map(alias).collect())
    }

    fn is_nameless(&self, part: &Ty) -> bool {
        match part {
            Ty::Named(name, _) => self.of(name).is_none(),
            Ty::Any(bounds) => bounds.iter().any(|it| self.of(&it.name).is_none()),
            Ty::Pointer => true,
            other => matches!(other, Ty::Param(_) | Ty::Assoc(..) | Ty::Unknown(_)),
        }
    }

    /// Whether the driver can write it. An `impl Trait` is taken for a `dyn Trait`.
    pub fn can_name(&self, ty: &Ty) -> bool {
        !ty.has(&|part| self.is_nameless(part)) || self.alias(ty).is_some()
    }
}

/// Whether `ty` is `written`, in which an associated type may stand for any.
fn fits(written: &Ty, ty: &Ty) -> bool {
    match (written, ty) {
        (Ty::Assoc(..), _) => true,
        (Ty::Named(name, own), Ty::Named(other, others)) => {
            name == other
                && own.len() == others.len()
                && own.iter().zip(others).all(|(a, b)| fits(a, b))
        }
        _ => written == ty,
    }
}

impl Index {
    /// The items that the docs of `krate` show.
    pub fn documented(&self, krate: CrateId) -> &BTreeSet<DefId> {
        let find = || self.paths(krate, "", &[Way::Prelude], None).into_keys().collect();
        self.parsed(krate).documented.get_or_init(find)
    }

    /// The shortest path to each item that the module `from` can reach, or any crate can. A worse way
    /// is taken only to what no better one leads to.
    fn paths(&self, krate: CrateId, name: &str, ways: &[Way], from: Option<ModuleId>) -> Table {
        let is_open = |binding: &&Binding| match (binding.visibility, from) {
            _ if binding.name == "_" => false,
            // What a module imports for its own use may be gone tomorrow.
            (Visibility::Private(_), _)
                if matches!(binding.target, Target::Import(_) | Target::Crate(_)) =>
            {
                false
            }
            (visibility, Some(from)) => self.sees(from, visibility),
            (visibility, None) => visibility == Visibility::Public,
        };
        let mut paths = BTreeMap::new();
        for &worst in ways {
            let (mut queue, mut seen) =
                (VecDeque::from([(krate.root(), name.to_owned())]), BTreeSet::new());
            while let Some((module, path)) = queue.pop_front() {
                if !seen.insert(module) {
                    continue;
                }
                let open = self.module(module).bindings.iter().filter(is_open);
                for binding in open.filter(|it| Way::of(it) <= worst) {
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
