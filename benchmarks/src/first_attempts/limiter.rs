use pac_runtime::{Action, pac_adequate};

/// A token bucket of 1,000, with no `Debug`.
pub(super) struct System {
    tokens: u32,
    is_paused: bool,
}

impl Default for System {
    fn default() -> Self {
        Self { tokens: 1000, is_paused: false }
    }
}

#[derive(Action, Clone, Copy, Debug)]
pub(super) enum Op {
    Take(#[action(values = [1, 30, 170, 400])] u32),
    Tick(#[action(values = [7, 100])] u32),
    Pause,
    Resume,
}

#[pac_adequate]
#[ignore = "a benchmark"]
pub(super) fn driver(System { tokens, is_paused }: &mut System, op: Op) -> bool {
    match op {
        Op::Take(count) if *is_paused || count > *tokens => return false,
        Op::Take(count) => *tokens -= count,
        Op::Tick(count) => *tokens = (*tokens + count).min(1000),
        Op::Pause => return !std::mem::replace(is_paused, true),
        Op::Resume => return std::mem::replace(is_paused, false),
    }
    true
}
