use pac_runtime::{Action, pac_adequate};
use std::collections::VecDeque;

#[derive(Action, Clone, Copy, Debug)]
pub(super) enum Op {
    PushBack(#[action(values = [1, 2, 3])] u8),
    PushFront(#[action(values = [1, 2, 3])] u8),
    PopBack,
    PopFront,
    Get(#[action(values = [0, 1, 2, 5, 9])] usize),
    Remove(#[action(values = [0, 1, 2, 5, 9])] usize),
    Contains(#[action(values = [1, 2, 3])] u8),
    Truncate(#[action(values = [1, 5])] usize),
    Clear,
}

pub(super) type System = VecDeque<u8>;

#[pac_adequate]
#[ignore = "a benchmark"]
pub(super) fn driver(deque: &mut System, op: Op) -> bool {
    match op {
        Op::PushBack(value) => deque.push_back(value),
        Op::PushFront(value) => deque.push_front(value),
        Op::PopBack => return deque.pop_back().is_some(),
        Op::PopFront => return deque.pop_front().is_some(),
        Op::Get(at) => return deque.get(at).is_some(),
        Op::Remove(at) => return deque.remove(at).is_some(),
        Op::Contains(value) => return deque.contains(&value),
        Op::Truncate(len) => deque.truncate(len),
        Op::Clear => deque.clear(),
    }
    true
}
