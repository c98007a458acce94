//! fitzgen/generational-arena#30: `clear` revives stale indices, and `drain` corrupts the arena.
use generational_arena::{Arena, Index};
use pac_runtime::Action;
use std::collections::BTreeMap;

/// The driver has two places for handles, which may go stale.
#[derive(Action, Clone, Copy, Debug)]
pub enum Op {
    Insert(#[action(values = [0, 1])] usize),
    TryInsert(#[action(values = [0, 1])] usize),
    Remove(#[action(values = [0, 1])] usize),
    Get(#[action(values = [0, 1])] usize),
    RetainFirst,
    Reserve,
    Drain,
    Clear,
}

pub struct System {
    arena: Arena<usize>,
    model: BTreeMap<Index, usize>,
    handles: [Option<Index>; 2],
}

impl Default for System {
    fn default() -> Self {
        Self { arena: Arena::with_capacity(2), model: BTreeMap::new(), handles: [None; 2] }
    }
}

pub fn driver(System { arena, model, handles }: &mut System, op: Op) -> Option<Result<(), ()>> {
    let mut ok = true;
    match op {
        Op::Insert(at) => assert_eq!(model.insert(*handles[at].insert(arena.insert(at)), at), None),
        Op::TryInsert(at) => match arena.try_insert(at) {
            Ok(index) => assert_eq!(model.insert(*handles[at].insert(index), at), None),
            Err(_) => ok = false,
        },
        Op::Remove(at) => {
            ok = crate::same(arena.remove(handles[at]?), model.remove(&handles[at]?)).is_some();
        }
        Op::Get(at) => {
            ok = crate::same(arena.get(handles[at]?), model.get(&handles[at]?)).is_some()
        }
        Op::RetainFirst => {
            arena.retain(|_, value| *value == 0);
            model.retain(|_, value| *value == 0);
        }
        Op::Reserve => arena.reserve(1),
        Op::Drain => assert_eq!(arena.drain().collect::<BTreeMap<_, _>>(), std::mem::take(model)),
        Op::Clear => (_, _) = (arena.clear(), model.clear()),
    }
    assert_eq!(arena.len(), model.len());
    crate::reply(ok)
}
