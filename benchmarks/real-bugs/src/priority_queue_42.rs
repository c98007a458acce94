//! garro95/priority-queue#42: after `change_priority`, a double-ended queue peeks the wrong item.
use pac_runtime::{Action, Reply, pac_adequate, reply};

#[derive(Action, Clone, Debug)]
pub enum Op {
    Push(u8, i32),
    Change(u8, i32),
    Remove(u8),
    PopMin,
    PopMax,
    ShrinkToFit,
    Clear,
}

#[pac_adequate]
pub fn driver(queue: &mut priority_queue::DoublePriorityQueue<u8, i32>, op: Op) -> Reply {
    let reply = match op {
        Op::Push(item, priority) => reply!(queue.push(item, priority)),
        Op::Change(item, priority) => reply!(queue.change_priority(&item, priority)),
        Op::Remove(item) => reply!(queue.remove(&item)),
        Op::PopMin => reply!(queue.pop_min()),
        Op::PopMax => reply!(queue.pop_max()),
        Op::ShrinkToFit => reply!(queue.shrink_to_fit()),
        Op::Clear => reply!(queue.clear()),
    };
    let ends = queue.peek_min().zip(queue.peek_max());
    assert!(queue.iter().all(|(_, it)| ends.is_some_and(|(min, max)| min.1 <= it && it <= max.1)));
    reply
}
