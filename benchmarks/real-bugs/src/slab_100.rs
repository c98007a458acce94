//! tokio-rs/slab#100: collecting a slab that has holes leaves its free list broken.
use pac_runtime::Action;
use slab::Slab;
use std::collections::BTreeMap;

#[derive(Action, Clone, Copy, Debug)]
pub enum Op {
    Insert,
    VacantEntry,
    Remove(#[action(values = [0, 1, 2])] usize),
    Get(#[action(values = [0, 1, 2])] usize),
    RetainEven,
    Compact,
    ShrinkToFit,
    Reserve,
    Drain,
    Clear,
    Clone,
    Collect,
}

#[derive(Default)]
pub struct System {
    slab: Slab<usize>,
    model: BTreeMap<usize, usize>,
    next: usize,
}

pub fn driver(System { slab, model, next }: &mut System, op: Op) -> Option<Result<(), ()>> {
    *next += 1;
    let mut ok = true;
    match op {
        Op::Insert => assert_eq!(model.insert(slab.insert(*next), *next), None),
        Op::VacantEntry => {
            let entry = slab.vacant_entry();
            assert_eq!(model.insert(entry.key(), *next), None);
            entry.insert(*next);
        }
        Op::Remove(key) => {
            ok = slab.contains(key);
            assert_eq!(ok.then(|| slab.remove(key)), model.remove(&key));
        }
        Op::Get(key) => {
            assert_eq!(slab.get(key), model.get(&key));
            ok = slab.contains(key);
        }
        Op::RetainEven => {
            slab.retain(|key, _| key % 2 == 0);
            model.retain(|key, _| key % 2 == 0);
        }
        Op::Compact => slab.compact(|_, from, to| {
            let value = model.remove(&from).unwrap();
            model.insert(to, value).is_none()
        }),
        Op::ShrinkToFit => slab.shrink_to_fit(),
        Op::Reserve => slab.reserve(2),
        Op::Drain => assert!(slab.drain().eq(std::mem::take(model).into_values())),
        Op::Clear => (_, _) = (slab.clear(), model.clear()),
        Op::Clone => *slab = slab.clone(),
        Op::Collect => *slab = std::mem::take(slab).into_iter().collect(),
    }
    assert_eq!(slab.len(), model.len());
    assert!(slab.iter().eq(model.iter().map(|(key, value)| (*key, value))));
    crate::reply(ok)
}
