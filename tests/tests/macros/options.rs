use crate::door::{Door, Op};
use pac_runtime::{Adequacy, Run, driver, pac_adequate};
use std::time::Duration;

/// One step driver of the door for each set of options.
macro_rules! doors {
    ($($name:ident($($options:tt)*);)*) => {$(
        #[pac_adequate($($options)*)]
        fn $name(door: &mut Door, op: Op) -> Result<(), Door> { door.apply(op) }
    )*};
}

const HINGE: &[Op] = &[Op::Open, Op::Close];
const STATES: usize = 3;
const STORIES: &[&[Op]] = &[HINGE, &[Op::Lock]];

fn hinge() -> Vec<Op> {
    HINGE.to_vec()
}

doors! {
    actions_from_an_array(actions = [Op::Open, Op::Close], max_states = 2);
    actions_from_a_constant(actions = HINGE, max_states = 2);
    actions_from_a_vector(actions = vec![Op::Open, Op::Close], max_states = 2);
    actions_from_a_function(actions = hinge, max_states = 2);
    // From a closed door, these actions would reach two states.
    init_from_an_expression(init = Door::Locked, actions = [Op::Unlock, Op::Open], min_states = 3);
    init_from_a_closure(init = || Door::Locked, actions = [Op::Unlock, Op::Open], min_states = 3);
    init_from_a_function(init = Door::new, min_states = 3);
    options_are_expressions(min_states = STATES, max_states = STATES + 1, eps = 1.0 / 8.0,);
    scenarios_of_unlike_lengths(scenarios = [[Op::Open, Op::Close], [Op::Lock], HINGE]);
    scenarios_from_a_constant(scenarios = STORIES);
    timeout_in_seconds(timeout = 30);
    timeout_as_a_fraction(timeout = 30.5);
    timeout_as_text(timeout = "30000ms");
    timeout_as_a_duration(timeout = Duration::from_secs(30));
    choices_are_words(refusal = ends, sampler = steered, threads = 2);
}

#[test]
fn each_way_to_write_a_timeout_gives_that_duration() {
    let seconds = |adequacy: Adequacy| adequacy.plan.options.timeout.as_secs_f64();
    let written = [
        driver!(timeout_in_seconds),
        driver!(timeout_as_a_fraction),
        driver!(timeout_as_text),
        driver!(timeout_as_a_duration),
    ];
    assert_eq!(written.map(seconds), [30.0, 30.5, 30.0, 30.0]);
}

#[test]
fn scenarios_reach_the_engine_by_name() {
    assert_eq!(
        driver!(scenarios_of_unlike_lengths).plan.options.scenarios,
        [&["Open", "Close"][..], &["Lock"], &["Open", "Close"]]
    );
    assert_eq!(
        driver!(scenarios_from_a_constant).plan.options.scenarios,
        [&["Open", "Close"][..], &["Lock"]]
    );
}

fn switch(is_on: &mut bool, word: &str) -> bool {
    std::mem::replace(is_on, word == "on") != *is_on
}

#[pac_adequate(actions = ["on", "off"], scenarios = [["on", "off"], ["off"]])]
fn text_actions_in_steps(is_on: &mut bool, word: &str) -> bool {
    switch(is_on, word)
}

#[pac_adequate(actions = &["on", "off"])]
fn text_actions_in_sequences(words: &[&str]) -> bool {
    let mut is_on = false;
    words.iter().all(|word| switch(&mut is_on, word))
}

#[pac_adequate(actions = ["on", "off"])]
fn text_actions_in_scripts(run: &mut Run<&str>) {
    let mut is_on = false;
    while let Some(word) = run.next() {
        run.report(switch(&mut is_on, word));
    }
}

#[pac_adequate(actions = 0..3, min_states = 3)]
fn actions_from_a_range(last: &mut u8, next: u8) -> bool {
    std::mem::replace(last, next) != next
}

#[pac_adequate(init = Door::connect().await, min_states = 3)]
async fn init_may_await(door: &mut Door, op: Op) -> Result<(), Door> {
    door.send(op).await
}

thread_local!(static IN_EXECUTOR: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });

struct Executor;

impl Executor {
    fn block_on<F: Future>(&self, work: F) -> F::Output {
        IN_EXECUTOR.set(true);
        pac_runtime::__private::generated::block_on(work)
    }
}

#[pac_adequate(runtime = Executor)]
async fn the_given_runtime_runs_the_driver(door: &mut Door, op: Op) -> Result<(), Door> {
    assert!(IN_EXECUTOR.get());
    door.send(op).await
}

#[pac_adequate(expect_panic = ["Closed", "Open", "Locked"], min_states = 3)]
fn expected_panics_are_refusals(door: &mut Door, op: Op) {
    door.apply(op).unwrap();
}

mod facade {
    pub use pac_runtime as pac;
}

#[derive(facade::pac::Action, Clone, Debug)]
#[action(crate = facade::pac)]
struct Set(bool);

#[facade::pac::pac_adequate(crate = facade::pac)]
fn the_runtime_may_have_another_path(bit: &mut bool, Set(to): Set) -> bool {
    std::mem::replace(bit, to) != to
}

#[pac_adequate(runtime = Executor, expect_panic = "the task is gone")]
#[should_panic = "`Open` makes a thread or a task of the system panic"]
async fn a_panic_that_the_runtime_catches_is_a_fault(door: &mut Door, op: Op) -> Result<(), Door> {
    let task = std::panic::catch_unwind(|| assert!(!matches!(op, Op::Open)));
    assert!(task.is_ok(), "the task is gone");
    door.send(op).await
}
