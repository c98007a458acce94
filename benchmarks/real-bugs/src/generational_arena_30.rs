//! fitzgen/generational-arena#30: `clear` revives stale indices, and `drain` corrupts the arena.
use generational_arena::{Arena, Index};
use pac_runtime::{Action, Handles, Pick, Reply, pac_adequate, reply};

#[derive(Action, Clone, Debug)]
pub enum Op {
    Insert(u8),
    TryInsert(u8),
    Remove(Pick),
    Get(Pick),
    RetainEven,
    /// `reserve(0)` has a bug of its own.
    Reserve(#[action(range = 1..=4096)] usize),
    Drain,
    Clear,
}

pub type System = (Arena<u8>, Handles<Index>);

#[pac_adequate]
pub fn driver((arena, keys): &mut System, op: Op) -> Option<Reply> {
    let mut add_new = |key| {
        assert!(keys.iter().all(|old| *old != key));
        keys.add(key)
    };
    Some(match op {
        Op::Insert(value) => reply!(add_new(arena.insert(value))),
        Op::TryInsert(value) => reply!(arena.try_insert(value).map(add_new)),
        Op::Remove(pick) => reply!(arena.remove(*keys.get(pick)?)),
        Op::Get(pick) => reply!(arena.get(*keys.get(pick)?)),
        Op::RetainEven => reply!(arena.retain(|_, value| *value % 2 == 0)),
        Op::Reserve(more) => reply!(arena.reserve(more)),
        Op::Drain => reply!(Vec::from_iter(arena.drain())),
        Op::Clear => reply!(arena.clear()),
    })
}
