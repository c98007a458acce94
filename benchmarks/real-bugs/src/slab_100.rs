//! tokio-rs/slab#100: collecting a slab that has holes leaves its free list broken.
use pac_runtime::{Action, Reply, pac_adequate, reply};

#[derive(Action, Clone, Debug)]
pub enum Op {
    Insert(u8),
    VacantEntry(u8),
    Remove(usize),
    Get(usize),
    RetainEven,
    Compact,
    ShrinkToFit,
    Reserve(usize),
    Drain,
    Clear,
    Clone,
    Collect,
}

#[pac_adequate]
pub fn driver(slab: &mut slab::Slab<u8>, op: Op) -> Reply {
    match op {
        Op::Insert(value) => reply!(slab.insert(value)),
        Op::VacantEntry(value) => reply!(slab.vacant_entry().insert(value)),
        Op::Remove(key) => reply!(slab.contains(key).then(|| slab.remove(key))),
        Op::Get(key) => reply!(slab.get(key)),
        Op::RetainEven => reply!(slab.retain(|key, _| key % 2 == 0)),
        Op::Compact => reply!(slab.compact(|_, _, _| true)),
        Op::ShrinkToFit => reply!(slab.shrink_to_fit()),
        Op::Reserve(more) => reply!(slab.reserve(more)),
        Op::Drain => reply!(Vec::from_iter(slab.drain())),
        Op::Clear => reply!(slab.clear()),
        Op::Clone => reply!(*slab = slab.clone()),
        Op::Collect => reply!(*slab = std::mem::take(slab).into_iter().collect()),
    }
}
