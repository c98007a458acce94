//! Works out how to call each method: its arguments, and what to make of its result.
//!
//! It need only be right most of the time, since the compiler has the last word.

mod arguments;
mod arms;
mod builders;
mod choose;
mod closures;
mod docs;
mod guards;
mod helpers;
mod names;
mod panic_condition;
mod results;
mod stubs;
mod system;
mod view;
mod world;

use super::plan::{Call, Plan};
use crate::api::{Block, CallGraph, DefId, Index, Ty};
use std::collections::BTreeMap;
use std::rc::Rc;

/// Why something can't be written, as it goes after a method's name.
type Reason = String;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The subject, and what its constructor gives with it, such as a receiver.
    Core,
    /// A second subject, for methods that take or give one.
    Spare,
    Handles,
    /// What many calls are lent, and which must be the same for them all.
    Lent,
}

/// One value of the system.
#[derive(Clone)]
pub struct Part {
    /// How to name it before `.method()`, and as a place.
    pub name: String,
    pub place: String,
    /// For handles, that of each.
    pub ty: Ty,
    pub written: String,
    pub role: Role,
}

pub struct Writer<'i> {
    index: &'i Index,
    graph: CallGraph<'i>,
    exports: BTreeMap<DefId, String>,
    blocks: BTreeMap<DefId, Rc<[Block]>>,
    /// The subject as an alias spells it, which settles some of its parameters.
    pub aliased: Option<Ty>,
    pub parts: Vec<Part>,
    pub plan: Plan,
    /// The types of the plan's guards.
    guards: Vec<Ty>,
    /// How many guards the arm that is being written is inside.
    nesting: usize,
}

/// A call that is being written.
#[derive(Default)]
struct Draft {
    call: Call,
    /// Later attempts make other choices, and plainer ones.
    attempt: usize,
    /// Statements that go before it.
    setup: Vec<String>,
    /// Variables that it fills, whose values count with its own.
    filled: Vec<String>,
    /// The lifetimes that the system itself has.
    lasting: Vec<String>,
    /// The expression, if it builds the system's core anew.
    start: Option<String>,
    /// Of arguments that are built from others.
    depth: usize,
}

impl<'i> Writer<'i> {
    /// `exports` are the paths that the file may use.
    pub fn new(index: &'i Index, subject: DefId, exports: BTreeMap<DefId, String>) -> Self {
        let plan = Plan {
            items: helpers::items(),
            imports: helpers::imports(),
            has_view: true,
            ..Plan::default()
        };
        Self {
            index,
            graph: CallGraph::new(index, subject),
            exports,
            blocks: BTreeMap::new(),
            aliased: None,
            parts: Vec::new(),
            plan,
            guards: Vec::new(),
            nesting: 0,
        }
    }

    fn blocks(&mut self, def: DefId) -> Rc<[Block]> {
        Rc::clone(self.blocks.entry(def).or_insert_with(|| self.index.blocks(def).into()))
    }

    /// The block in which `ty` implements the standard trait of this name.
    fn implementation(&mut self, ty: &Ty, name: &str) -> Option<Block> {
        let blocks = self.blocks(ty.def()?);
        blocks.iter().find(|block| block.is(name) && block.self_ty.def().is_some()).cloned()
    }

    fn part(&self, role: Role, ty: &Ty) -> Option<Part> {
        let is_its =
            |part: &&Part| part.ty == *ty || (ty.def().is_some() && part.ty.def() == ty.def());
        self.parts.iter().filter(|part| part.role == role).find(is_its).cloned()
    }
}
