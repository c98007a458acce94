//! garro95/priority-queue#42: after `change_priority`, a double-ended queue peeks the wrong item.
use pac_runtime::Action;
use priority_queue::DoublePriorityQueue;
use std::collections::BTreeMap;

/// Items go by age: 0 is the oldest in the queue.
#[derive(Action, Clone, Copy, Debug)]
pub enum Op {
    Push(#[action(values = [1, 2, 3])] u8),
    Change(#[action(values = [0, 1, 2])] usize, #[action(values = [1, 2, 3])] u8),
    Remove(#[action(values = [0, 1, 2])] usize),
    PopMin,
    PopMax,
    ShrinkToFit,
    Clear,
}

#[derive(Default)]
pub struct System {
    queue: DoublePriorityQueue<usize, u8>,
    model: BTreeMap<usize, u8>,
    next: usize,
}

pub fn driver(System { queue, model, next }: &mut System, op: Op) -> Option<Result<(), ()>> {
    let nth = |n| model.keys().nth(n).copied().unwrap_or(usize::MAX);
    let ok = match op {
        Op::Push(priority) => {
            *next += 1;
            crate::same(queue.push(*next, priority), model.insert(*next, priority)).is_none()
        }
        Op::Change(n, to) => {
            let item = nth(n);
            let was = model.get_mut(&item).map(|priority| std::mem::replace(priority, to));
            crate::same(queue.change_priority(&item, to), was).is_some()
        }
        Op::Remove(n) => {
            let item = nth(n);
            crate::same(queue.remove(&item), model.remove_entry(&item)).is_some()
        }
        Op::PopMin | Op::PopMax => {
            let (popped, best) = match op {
                Op::PopMin => (queue.pop_min(), model.values().min().copied()),
                _ => (queue.pop_max(), model.values().max().copied()),
            };
            crate::same(popped.and_then(|(item, _)| model.remove(&item)), best).is_some()
        }
        Op::ShrinkToFit => {
            queue.shrink_to_fit();
            true
        }
        Op::Clear => {
            queue.clear();
            model.clear();
            true
        }
    };
    assert_eq!(queue.len(), model.len());
    assert_eq!(queue.peek_min().map(|(_, priority)| priority), model.values().min());
    assert_eq!(queue.peek_max().map(|(_, priority)| priority), model.values().max());
    crate::reply(ok)
}
