//! JesperAxelsson/rust-intmap#85: a key put by `entry` into an emptied map can't be found.
use intmap::{Entry, IntMap};
use pac_runtime::Action;
use std::collections::BTreeMap;

#[derive(Action, Clone, Copy, Debug)]
pub enum Op {
    Insert(#[action(values = [0, 1, 2])] u64),
    InsertChecked(#[action(values = [0, 1, 2])] u64),
    Remove(#[action(values = [0, 1, 2])] u64),
    Get(#[action(values = [0, 1, 2])] u64),
    /// Fills a vacant entry, and removes an occupied one.
    Entry(#[action(values = [0, 1, 2])] u64),
    RetainOdd,
    Reserve,
    Drain,
    Clear,
}

#[derive(Default)]
pub struct System {
    map: IntMap<u64, ()>,
    model: BTreeMap<u64, ()>,
}

pub fn driver(System { map, model }: &mut System, op: Op) -> bool {
    let mut ok = true;
    match op {
        Op::Insert(key) => ok = crate::same(map.insert(key, ()), model.insert(key, ())).is_none(),
        Op::InsertChecked(key) => {
            ok = crate::same(map.insert_checked(key, ()), model.insert(key, ()).is_none());
        }
        Op::Remove(key) => ok = crate::same(map.remove(key), model.remove(&key)).is_some(),
        Op::Get(key) => ok = crate::same(map.get(key), model.get(&key)).is_some(),
        Op::Entry(key) => match map.entry(key) {
            Entry::Vacant(entry) => {
                entry.insert(());
                assert_eq!(model.insert(key, ()), None);
            }
            Entry::Occupied(entry) => {
                entry.remove();
                assert_eq!(model.remove(&key), Some(()));
            }
        },
        Op::RetainOdd => {
            map.retain(|key, ()| key % 2 == 1);
            model.retain(|key, ()| key % 2 == 1);
        }
        Op::Reserve => map.reserve(8),
        Op::Drain => assert_eq!(map.drain().collect::<BTreeMap<_, _>>(), std::mem::take(model)),
        Op::Clear => (_, _) = (map.clear(), model.clear()),
    }
    assert_eq!(map.len(), model.len());
    ok
}
