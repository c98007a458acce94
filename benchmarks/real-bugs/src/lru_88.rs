//! jeromefroe/lru-rs#88: `put` panics when the capacity is zero.
use lru::LruCache;
use pac_runtime::{Action, Reply, pac_adequate, reply};

#[derive(Action, Clone, Debug)]
pub enum Op {
    Put(u8, i32),
    Get(u8),
    Peek(u8),
    Pop(u8),
    Resize(usize),
    PopLru,
    Clear,
}

#[pac_adequate(init = LruCache::new(2))]
pub fn driver(cache: &mut LruCache<u8, i32>, op: Op) -> Reply {
    match op {
        Op::Put(key, value) => reply!(cache.put(key, value)),
        Op::Get(key) => reply!(cache.get(&key)),
        Op::Peek(key) => reply!(cache.peek(&key)),
        Op::Pop(key) => reply!(cache.pop(&key)),
        Op::Resize(capacity) => reply!(cache.resize(capacity)),
        Op::PopLru => reply!(cache.pop_lru()),
        Op::Clear => reply!(cache.clear()),
    }
}
