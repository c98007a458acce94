//! JesperAxelsson/rust-intmap#85: a key put by `entry` into an emptied map can't be found.
use intmap::{Entry, IntMap};
use pac_runtime::{Action, Reply, pac_adequate, reply};

#[derive(Action, Clone, Debug)]
pub enum Op {
    Insert(u64, u8),
    InsertChecked(u64, u8),
    Remove(u64),
    Get(u64),
    Entry(u64, u8),
    RetainOdd,
    Reserve(usize),
    Drain,
    Clear,
}

#[pac_adequate]
pub fn driver(map: &mut IntMap<u64, u8>, op: Op) -> Reply {
    let reply = match op {
        Op::Insert(key, value) => reply!(map.insert(key, value)),
        Op::InsertChecked(key, value) => reply!(map.insert_checked(key, value)),
        Op::Remove(key) => reply!(map.remove(key)),
        Op::Get(key) => reply!(map.get(key)),
        Op::Entry(key, value) => match map.entry(key) {
            Entry::Vacant(entry) => reply!(entry.insert(value)),
            Entry::Occupied(entry) => reply!(entry.remove()),
        },
        Op::RetainOdd => reply!(map.retain(|key, _| key % 2 == 1)),
        Op::Reserve(more) => reply!(map.reserve(more)),
        Op::Drain => reply!(map.drain().count()),
        Op::Clear => reply!(map.clear()),
    };
    assert_eq!(map.keys().filter(|&key| map.contains_key(key)).count(), map.len());
    reply
}
