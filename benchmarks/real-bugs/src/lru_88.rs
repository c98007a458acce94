//! jeromefroe/lru-rs#88: `put` panics when the capacity is zero.
use lru::LruCache;
use pac_runtime::Action;

#[derive(Action, Clone, Copy, Debug)]
pub enum Op {
    Put(#[action(values = [1, 2, 3])] u8),
    Get(#[action(values = [1, 2, 3])] u8),
    Peek(#[action(values = [1, 2, 3])] u8),
    Pop(#[action(values = [1, 2, 3])] u8),
    Resize(#[action(values = [0, 1, 2])] usize),
    PopLru,
    Clear,
}

pub struct System {
    cache: LruCache<u8, ()>,
    /// The most recently used comes first.
    model: Vec<u8>,
}

impl Default for System {
    fn default() -> Self {
        Self { cache: LruCache::new(2), model: Vec::new() }
    }
}

pub fn driver(System { cache, model }: &mut System, op: Op) -> bool {
    let mut take = |key| model.iter().position(|k| *k == key).map(|at| _ = model.remove(at));
    let ok = match op {
        Op::Put(key) => {
            let was = crate::same(cache.put(key, ()), take(key));
            model.insert(0, key);
            was.is_none()
        }
        Op::Get(key) => {
            let found = crate::same(cache.get(&key).copied(), take(key));
            found.map(|()| model.insert(0, key)).is_some()
        }
        Op::Peek(key) => crate::same(cache.peek(&key).is_some(), model.contains(&key)),
        Op::Pop(key) => crate::same(cache.pop(&key), take(key)).is_some(),
        Op::Resize(capacity) => {
            cache.resize(capacity);
            true
        }
        Op::PopLru => crate::same(cache.pop_lru().map(|(key, ())| key), model.pop()).is_some(),
        Op::Clear => {
            cache.clear();
            model.clear();
            true
        }
    };
    model.truncate(cache.cap());
    assert!(cache.iter().map(|(key, ())| key).eq(model.iter()));
    ok
}
