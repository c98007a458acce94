//! Finds what a path names, across the crates of a build. A crate is read when it is first entered.

use super::load::{self, Binding, Def, Module, ModuleFile, Parsed, Target};
use super::{Block, CrateKind, CrateSource, Expander, Name};
use crate::source::Presence;
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

const STANDARD: [&str; 3] = ["std", "core", "alloc"];
/// Its types are a driver's tools, and never what it tests.
const RUNTIME: &str = "pac_runtime";
/// These are large, and their paths tell all that a driver needs to know of them.
const KNOWN_BY_PATH: [&str; 5] = ["tokio", "libc", "serde", "serde_core", "tracing"];
/// Imports that lead through more imports than this are taken to lead in a circle.
const MOST_HOPS: usize = 24;

/// One crate of an [`Index`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CrateId(usize);

/// One module of a crate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ModuleId(pub CrateId, pub(super) usize);

/// The definition of a type, a trait, a function, a constant or a static.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DefId(pub CrateId, pub(super) usize);

/// Where an item, a method or a field can be used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Visibility {
    Public,
    /// In this module and those inside it, as `pub(crate)` or `pub(super)` says.
    Restricted(ModuleId),
    /// In this module and those inside it, since it has no `pub` at all.
    Private(ModuleId),
}

/// One name may stand for both a type and a value.
#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    /// Modules and traits too.
    Types,
    /// Functions and constants.
    Values,
}

/// What a path names.
#[derive(Clone, Debug, PartialEq)]
pub enum Found {
    Module(ModuleId),
    Def(DefId),
    /// The path of something in the standard library, or in a crate that is not read.
    Foreign(Vec<String>),
}

/// The source of the crates of a build.
pub struct Index {
    crates: Vec<(CrateSource, OnceCell<Parsed>)>,
    /// Only `init` has one. It needs every type in a signature, so it enters private dependencies too.
    expander: Option<Expander>,
    pub(super) blocks: RefCell<BTreeMap<DefId, Rc<[Block]>>>,
    pub(super) field_types: RefCell<BTreeMap<DefId, Vec<super::Ty>>>,
}

/// How far one search has come.
#[derive(Clone, Copy)]
struct Search<'s> {
    /// A crate's private dependencies are not read, since they may be large and are seldom needed.
    may_enter: bool,
    /// The imports that are being followed.
    trail: &'s [*const Binding],
}

impl CrateId {
    pub fn root(self) -> ModuleId {
        ModuleId(self, 0)
    }
}

impl Index {
    pub fn new(libraries: Vec<CrateSource>, expander: Option<Expander>) -> Self {
        let crates = libraries.into_iter().map(|source| (source, OnceCell::new())).collect();
        Self { crates, expander, blocks: RefCell::default(), field_types: RefCell::default() }
    }

    /// Adds a target that has drivers, or is to have one.
    pub fn add(&mut self, source: CrateSource) -> CrateId {
        self.crates.push((source, OnceCell::new()));
        CrateId(self.crates.len() - 1)
    }

    pub fn crates(&self) -> impl Iterator<Item = CrateId> + use<> {
        (0..self.crates.len()).map(CrateId)
    }

    pub fn source(&self, CrateId(nth): CrateId) -> &CrateSource {
        &self.crates[nth].0
    }

    pub(super) fn parsed(&self, krate: CrateId) -> &Parsed {
        let (source, parsed) = &self.crates[krate.0];
        let expander = self.expander.as_ref().filter(|_| source.is_expanded);
        parsed.get_or_init(|| load::load(krate, source, expander.map(|expand| expand(source))))
    }

    /// Why some of its files were not read.
    pub fn problems(&self, krate: CrateId) -> &[String] {
        &self.parsed(krate).problems
    }

    pub(super) fn module(&self, ModuleId(krate, nth): ModuleId) -> &Module {
        &self.parsed(krate).modules[nth]
    }

    pub(super) fn def(&self, DefId(krate, nth): DefId) -> &Def {
        &self.parsed(krate).defs[nth]
    }

    pub fn defs(&self, krate: CrateId) -> impl Iterator<Item = DefId> {
        (0..self.parsed(krate).defs.len()).map(move |nth| DefId(krate, nth))
    }

    pub fn name(&self, def: DefId) -> &str {
        &self.def(def).name
    }

    pub fn item(&self, def: DefId) -> &syn::Item {
        &self.def(def).item
    }

    pub fn module_of(&self, def: DefId) -> ModuleId {
        ModuleId(def.0, self.def(def).module)
    }

    pub fn file(&self, def: DefId) -> &Path {
        &self.module(self.module_of(def)).file.path
    }

    /// The crate that defines it, and its own name there.
    pub fn origin<'n>(&'n self, name: &'n Name) -> (&'n str, &'n str) {
        match name {
            Name::Def(def) | Name::Stub(def) => (&self.source(def.0).name, self.name(*def)),
            _ if name.is_standard() => (STANDARD[0], name.word()),
            Name::Foreign(path) => (path.split(':').next().unwrap_or(path), name.word()),
        }
    }

    /// The module itself, and then those around it.
    pub fn ancestors(&self, module: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(module), |&it| Some(ModuleId(it.0, self.module(it).parent?)))
    }

    /// The names of the modules that lead to it from its crate's root.
    pub fn module_path(&self, module: ModuleId) -> Vec<String> {
        let mut names =
            Vec::from_iter(self.ancestors(module).map(|it| self.module(it).name.clone()));
        names.pop();
        names.reverse();
        names
    }

    /// Its path from its crate's root, through the modules that define it.
    pub fn def_path(&self, def: DefId) -> Vec<String> {
        [self.module_path(self.module_of(def)), vec![self.name(def).to_owned()]].concat()
    }

    /// That path, with the name of its crate first.
    pub(super) fn full_path(&self, def: DefId) -> Vec<String> {
        [vec![self.source(def.0).name.clone()], self.def_path(def)].concat()
    }

    pub fn module_file(&self, module: ModuleId) -> &ModuleFile {
        &self.module(module).file
    }

    /// Whether code in the module `from` can use what has this visibility.
    pub fn sees(&self, from: ModuleId, visibility: Visibility) -> bool {
        match visibility {
            Visibility::Public => true,
            Visibility::Restricted(scope) | Visibility::Private(scope) => {
                self.ancestors(from).any(|it| it == scope)
            }
        }
    }

    /// The visibility of something that is written in `module`.
    pub(super) fn visibility(&self, module: ModuleId, written: &syn::Visibility) -> Visibility {
        load::visibility(module, self.module(module).parent, written)
    }

    /// Whether a call from the crate `from` into `to` is followed. Another crate's files alone would
    /// hide too much, so what is known of its paths counts instead.
    pub(super) fn follows(&self, from: CrateId, to: CrateId) -> bool {
        from == to || self.source(to).is_expanded
    }

    /// The feature that must be turned on for it to exist.
    pub fn needs(&self, def: DefId) -> Option<&str> {
        if let Presence::Needs(feature) = &self.def(def).presence { Some(feature) } else { None }
    }

    /// The libraries that a target of the workspace can name, with those names.
    pub fn externs(&self, krate: CrateId) -> Vec<(&str, CrateId)> {
        let names = self.source(krate).externs.iter().flatten().map(|(name, _)| name.as_str());
        names.filter_map(|name| Some((name, self.library(krate, name)?))).collect()
    }

    /// The library that the crate `from` knows by this name.
    pub fn library(&self, from: CrateId, name: &str) -> Option<CrateId> {
        let externs =
            self.source(from).externs.as_ref().or_else(|| self.parsed(from).externs.as_ref());
        let is_it = |source: &CrateSource| match externs {
            Some(externs) => externs.get(name) == Some(&source.root),
            None => source.name == name,
        };
        let is_read =
            |source: &CrateSource| source.kind == CrateKind::Library && source.name != RUNTIME;
        self.crates.iter().position(|(source, _)| is_read(source) && is_it(source)).map(CrateId)
    }

    /// What `path` names where `module` has it in a type or an expression.
    pub fn resolve(&self, module: ModuleId, path: &[String], space: Space) -> Option<Found> {
        let may_enter = self.source(module.0).externs.is_some();
        self.follow(module, path, space, Search { may_enter, trail: &[] })
    }

    pub(super) fn target(
        &self,
        module: ModuleId,
        binding: &Binding,
        space: Space,
    ) -> Option<Found> {
        self.bound(module, binding, space, Search { may_enter: true, trail: &[] })
    }

    fn follow(
        &self,
        module: ModuleId,
        path: &[String],
        space: Space,
        search: Search,
    ) -> Option<Found> {
        let (krate, is_2015) = (module.0, self.source(module.0).is_2015);
        let space_of = |nth: usize| if nth + 1 == path.len() { space } else { Space::Types };
        let (mut found, start) = match path.first()?.as_str() {
            "crate" => (Found::Module(krate.root()), 1),
            "self" | "super" => (Found::Module(module), usize::from(path[0] == "self")),
            "" if is_2015 => (Found::Module(krate.root()), 1),
            "" => (self.enter(krate, path.get(1)?, search), 2),
            first => {
                let own = self.lookup(module, first, space_of(0), search, &mut Vec::new());
                (own.unwrap_or_else(|| self.enter(krate, first, search)), 1)
            }
        };
        for (nth, segment) in path.iter().enumerate().skip(start) {
            found = match found {
                Found::Module(at) if segment == "super" => {
                    Found::Module(ModuleId(at.0, self.module(at).parent?))
                }
                Found::Module(at) => {
                    (self.lookup(at, segment, space_of(nth), search, &mut Vec::new())).or_else(
                        || (is_2015 && nth == 1).then(|| self.enter(krate, segment, search)),
                    )?
                }
                Found::Foreign(outer) => Found::Foreign([outer, vec![segment.clone()]].concat()),
                Found::Def(_) => return None,
            };
        }
        Some(found)
    }

    fn enter(&self, from: CrateId, name: &str, search: Search) -> Found {
        let is_read = |library: &CrateId| match self.expander {
            Some(_) => self.source(*library).is_expanded || !KNOWN_BY_PATH.contains(&name),
            None => search.may_enter,
        };
        match self.library(from, name).filter(is_read) {
            _ if STANDARD.contains(&name) => Found::Foreign(vec![STANDARD[0].to_owned()]),
            Some(library) => Found::Module(library.root()),
            None => Found::Foreign(vec![name.to_owned()]),
        }
    }

    /// `searched` are the modules that globs have led to already.
    fn lookup(
        &self,
        module: ModuleId,
        name: &str,
        space: Space,
        search: Search,
        searched: &mut Vec<ModuleId>,
    ) -> Option<Found> {
        if searched.contains(&module) {
            return None;
        }
        searched.push(module);
        let named = |name| self.module(module).bindings.iter().filter(move |it| it.name == name);
        let (mut present, others): (Vec<_>, Vec<_>) =
            named(name).partition(|it| it.presence == Presence::Present);
        // The compiler adds an `extern crate core`, which a module of that name hides.
        present.sort_by_key(|it| matches!(it.target, Target::Crate(_)));
        let own =
            present.iter().chain(&others).find_map(|it| self.bound(module, it, space, search));
        // A glob's own path is not looked for among its module's globs, which would take factorial time.
        let is_for_glob =
            named("*").any(|glob| search.trail.last() == Some(&std::ptr::from_ref(glob)));
        own.or_else(|| {
            named("*").filter(|_| !is_for_glob).find_map(|glob| {
                match self.bound(module, glob, Space::Types, search)? {
                    Found::Module(from) => self.lookup(from, name, space, search, searched),
                    _ => None,
                }
            })
        })
    }

    fn bound(
        &self,
        module: ModuleId,
        binding: &Binding,
        space: Space,
        search: Search,
    ) -> Option<Found> {
        if search.trail.contains(&std::ptr::from_ref(binding)) || search.trail.len() > MOST_HOPS {
            return None;
        }
        let (krate, trail) = (module.0, [search.trail, &[std::ptr::from_ref(binding)]].concat());
        let may_enter =
            binding.visibility == Visibility::Public || self.source(krate).externs.is_some();
        let search = Search { may_enter, trail: &trail };
        match &binding.target {
            &Target::Def(nth, own) => (own == space).then_some(Found::Def(DefId(krate, nth))),
            Target::Import(path)
                if self.source(krate).is_2015
                    && !["", "self", "super", "crate"]
                        .contains(&path.first().map_or("", String::as_str)) =>
            {
                self.follow(module, &[&[String::new()], &path[..]].concat(), space, search)
            }
            Target::Import(path) => self.follow(module, path, space, search),
            _ if space == Space::Values => None,
            &Target::Module(nth) => Some(Found::Module(ModuleId(krate, nth))),
            Target::Crate(name) if name == "self" => Some(Found::Module(krate.root())),
            Target::Crate(name) => Some(self.enter(krate, name, search)),
        }
    }
}
