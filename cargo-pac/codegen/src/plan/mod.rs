//! Decides how a driver calls each method: where its arguments come from, and what becomes of its result.
//!
//! The result is a [`Plan`], which is data. A kind of argument is one rule in `arguments`, and a kind
//! of result is one in `results`. The plan need only be right most of the time, since the compiler has
//! the last word: each action comes with plainer ways to write it.

mod arguments;
mod arms;
mod calls;
mod docs;
mod driver;
mod explore;
mod fields;
mod generics;
mod growth;
mod handles;
mod issued;
mod laws;
mod makers;
mod members;
mod naming;
mod panic_condition;
mod preconditions;
mod results;
mod stubs;
mod system;
mod value;
mod view;
mod world;

pub use driver::{
    ActionSet, AllowedPanics, Arm, Getter, Mirror, Part, Piece, Plan, Role, SEEDED_RANDOM,
    SIMULATED_CLOCK, Start, Step, Stub, StubImpl, StubMethod, Usage, Way,
};
pub use laws::Law;
pub use makers::pointed;
pub use naming::{RESERVED, free, make_unique};
pub use value::{
    Access, Call, Closure, ClosureBody, Code, Container, Draw, Handling, ItemOrder, Literal,
    MirrorId, PartId, SetId, Setting, Target, Value, Wrapper,
};

use crate::api::{CallGraph, DefId, Effects, Index, Paths, Substitution, Ty};
use std::rc::Rc;

/// Why something can't be planned, as it goes in brackets after a method's name.
pub type Reason = String;

/// How many ways are planned to write each action.
const ATTEMPTS: usize = 3;

/// One choice of type arguments for the system.
#[derive(Clone, Copy)]
pub struct Choice {
    attempt: usize,
    /// Its items count their drops, if it manages their memory by hand.
    may_count: bool,
}

impl Choice {
    /// The best first.
    pub const ALL: [Self; 4] =
        [Self { attempt: 0, may_count: true }, Self::plain(0), Self::plain(1), Self::plain(2)];

    const fn plain(attempt: usize) -> Self {
        Self { attempt, may_count: false }
    }
}

/// Makes the [`Plan`] of one driver.
pub struct Planner<'i> {
    index: &'i Index,
    paths: &'i Paths<'i>,
    /// The type under test.
    subject: DefId,
    /// What its parameters stand for, once that is decided.
    subjects_arguments: Substitution,
    graph: CallGraph<'i>,
    plan: Plan,
    /// The driver exists already, so its laws are planned only to be matched with the lines that it has.
    is_update: bool,
    /// Which way to write the current step is being planned. Later ones make plainer choices.
    attempt: usize,
    /// The type in `std::ops` that is passed for a `RangeBounds`.
    range_type: &'static str,
    /// What any method or constructor of the system may do.
    effects: Effects,
    /// The system keeps its files under a path that the driver gives it.
    has_folder: bool,
    /// Its items count their drops, and are values, which may be changed in place.
    changes_counted: bool,
    /// The subject's arguments that it hashes. To change one in place is a misuse.
    hashed_arguments: Vec<Ty>,
    /// The types whose values only the system makes.
    issued: Vec<issued::Issued>,
    /// The words, such as `code`, for the plain values that some method hands out.
    returned_codes: Vec<&'static str>,
    /// The crate's own types that stand in for a trait.
    dependencies: Vec<Ty>,
    /// The types whose values are being planned, the outermost first.
    building: Vec<Ty>,
    /// How many results deep the actions are that are being planned.
    nesting: usize,
    members: Vec<(Ty, Rc<[members::Member]>)>,
    domain_values: Vec<(arguments::Key, Result<Value, Reason>)>,
}

impl<'i> Planner<'i> {
    pub fn new(index: &'i Index, paths: &'i Paths<'i>, subject: DefId) -> Self {
        let driver = ActionSet { usage: Usage::Once, local: None, arms: Vec::new() };
        Self {
            index,
            paths,
            subject,
            subjects_arguments: Substitution::new(),
            graph: CallGraph::new(index, subject),
            plan: Plan { sets: vec![driver], ..Plan::default() },
            is_update: false,
            attempt: 0,
            range_type: "Range",
            effects: Effects::new(),
            has_folder: false,
            changes_counted: false,
            hashed_arguments: Vec::new(),
            issued: Vec::new(),
            returned_codes: Vec::new(),
            dependencies: Vec::new(),
            building: Vec::new(),
            nesting: 0,
            members: Vec::new(),
            domain_values: Vec::new(),
        }
    }

    /// Whether `ty` implements the standard trait of this name, as far as its blocks show.
    fn implements(&self, ty: &Ty, name: &str) -> bool {
        ty.def().is_some_and(|def| self.index.has_standard_trait(def, name))
    }

    /// Whether it has `Debug`. The types of `std` are taken to.
    fn can_show(&self, ty: &Ty) -> bool {
        !ty.has(&|part| match part {
            Ty::Any(_) | Ty::Param(_) => true,
            _ => part.def().is_some() && !self.implements(part, "Debug"),
        })
    }

    /// The part that has this role and this type.
    fn part(&self, role: Role, ty: &Ty) -> Option<PartId> {
        self.plan.parts_in(role).find(|&id| is_same(&self.plan.part(id).ty, ty))
    }

    fn add_part(&mut self, wish: &str, ty: &Ty, role: Role) -> PartId {
        let is_taken =
            |name: &str| self.plan.parts.iter().any(|it| it.name == name && it.role != Role::Local);
        let (name, is_reference) =
            (free(wish, is_taken), role != Role::Local || matches!(ty, Ty::Ref { .. }));
        self.plan.parts.push(Part { name, is_reference, ty: ty.clone(), role });
        PartId(self.plan.parts.len() - 1)
    }
}

/// Whether two types are one, giving the benefit of the doubt where either is not fully known.
fn is_same(first: &Ty, second: &Ty) -> bool {
    let all = |own: &[Ty], others: &[Ty]| {
        own.iter().zip(others).all(|(own, other)| {
            matches!(own, Ty::Param(_) | Ty::Assoc(..) | Ty::Const(_))
                || matches!(other, Ty::Param(_) | Ty::Assoc(..) | Ty::Const(_))
                || is_same(own, other)
        })
    };
    match (first, second) {
        (Ty::Named(name, own), Ty::Named(other, others)) if name.def().is_some() => {
            name == other && all(own, others)
        }
        (Ty::Named(name, own), Ty::Named(other, others)) => {
            name.word() == other.word() && other.def().is_none() && all(own, others)
        }
        (Ty::Array(own, _), Ty::Array(other, _)) if first.is_open() || second.is_open() => {
            all(&[(**own).clone()], &[(**other).clone()])
        }
        _ => first.erased() == second.erased(),
    }
}
