use lru::LruCache;
use pac_runtime::{Action, pac_adequate};

#[derive(Action, Clone, Copy, Debug)]
pub(super) enum Op {
    Put(#[action(values = 0..6)] u8),
    Get(#[action(values = 0..6)] u8),
    Peek(#[action(values = 0..6)] u8),
    Pop(#[action(values = 0..6)] u8),
    Resize(#[action(values = [2, 4])] usize),
    PopLru,
    Clear,
}

#[derive(Debug)]
pub(super) struct System(LruCache<u8, u8>);

impl Default for System {
    fn default() -> Self {
        Self(LruCache::new(4.try_into().unwrap()))
    }
}

#[pac_adequate]
#[ignore = "a benchmark"]
pub(super) fn driver(System(cache): &mut System, op: Op) -> bool {
    match op {
        Op::Put(key) => return cache.put(key, key).is_none(),
        Op::Get(key) => return cache.get(&key).is_some(),
        Op::Peek(key) => return cache.peek(&key).is_some(),
        Op::Pop(key) => return cache.pop(&key).is_some(),
        Op::PopLru => return cache.pop_lru().is_some(),
        Op::Resize(capacity) => cache.resize(capacity.try_into().unwrap()),
        Op::Clear => cache.clear(),
    }
    true
}
