//! The same drivers under proptest-state-machine, at its default settings.

use crate::*;
use pac_runtime::Pick;
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};
use proptest_state_machine::{ReferenceStateMachine, StateMachineTest};
use std::fmt::Debug;
use std::marker::PhantomData;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

const STEPS: Range<usize> = 1..40;

/// How large the drawn arguments are.
#[derive(Clone, Copy, PartialEq)]
pub enum Width {
    /// They span their types. Sizes stay below 4,096.
    Wide,
    /// They stay below 8.
    Narrow,
}

impl Width {
    fn number<N: Arbitrary + From<u8> + 'static>(self) -> BoxedStrategy<N> {
        if self == Self::Wide { any::<N>().boxed() } else { (0..8_u8).prop_map(N::from).boxed() }
    }

    fn size(self, least: usize) -> Range<usize> {
        least..if self == Self::Wide { 4_096 } else { 8 }
    }

    fn pick(self) -> BoxedStrategy<Pick> {
        self.number().prop_map(Pick).boxed()
    }

    fn range(self) -> BoxedStrategy<Range<u32>> {
        (self.number::<u32>(), self.number()).prop_map(|(a, b)| a.min(b)..a.max(b)).boxed()
    }

    fn duration(self) -> BoxedStrategy<Duration> {
        self.number::<u32>().prop_map(|it| Duration::from_millis(it.into())).boxed()
    }
}

/// What a user of proptest-state-machine writes for an action type.
pub trait Peer: Clone + Debug + 'static {
    type System;
    fn strategy(width: Width) -> BoxedStrategy<Self>;
    fn start() -> Self::System;
    fn apply(self, system: &mut Self::System);
}

/// A machine with no reference model, since the drivers assert all that they check.
struct Machine<Op>(PhantomData<Op>);

impl<Op: Peer> ReferenceStateMachine for Machine<Op> {
    /// The strategy is the state, so that it is built once and not for each step.
    type State = BoxedStrategy<Op>;
    type Transition = Op;

    fn init_state() -> BoxedStrategy<Self::State> {
        Just(Op::strategy(WIDTH.get())).boxed()
    }

    fn transitions(state: &Self::State) -> BoxedStrategy<Op> {
        state.clone()
    }

    fn apply(state: Self::State, _: &Op) -> Self::State {
        state
    }
}

impl<Op: Peer> StateMachineTest for Machine<Op> {
    type SystemUnderTest = Op::System;
    type Reference = Self;

    fn init_test(_: &BoxedStrategy<Op>) -> Op::System {
        Op::start()
    }

    fn apply(mut system: Op::System, _: &BoxedStrategy<Op>, op: Op) -> Op::System {
        op.apply(&mut system);
        system
    }
}

thread_local! {
    /// proptest-state-machine passes no argument to `init_state`.
    static WIDTH: std::cell::Cell<Width> = const { std::cell::Cell::new(Width::Wide) };
}

/// The steps of the shrunk witness, if the bug is found.
pub fn hunt<Op: Peer>(width: Width, seed: u64) -> Option<usize> {
    WIDTH.set(width);
    let config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    let random = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
    let mut runner = TestRunner::new_with_rng(config.clone(), random);
    // The peer would not format the values that the drivers return.
    let result = pac_engine::values::wanting(false, || {
        runner.run(&Machine::<Op>::sequential_strategy(STEPS), |(state, steps, seen)| {
            Machine::test_sequential(config.clone(), state, steps, seen);
            Ok(())
        })
    });
    match result {
        Err(proptest::test_runner::TestError::Fail(_, (_, steps, _))) => Some(steps.len()),
        _ => None,
    }
}

/// Implements [`Peer`] for the `Op` of a module whose driver is a plain function.
macro_rules! peer {
    ($module:ident, $system:ty = $start:expr, |$width:ident| [$($action:expr),+ $(,)?]) => {
        impl Peer for $module::Op {
            type System = $system;

            fn strategy($width: Width) -> BoxedStrategy<Self> {
                use $module::Op::*;
                prop_oneof![$($action),+].boxed()
            }

            fn start() -> $system {
                $start
            }

            fn apply(self, system: &mut $system) {
                _ = $module::driver(system, self);
            }
        }
    };
}

peer!(base64_226, Option<base64_226::Stream> = Some(Default::default()), |width| [
    prop::collection::vec(width.number(), 0..width.size(0).end.min(100)).prop_map(FeedEncoded),
    any::<char>().prop_map(Feed),
    width.size(1).prop_map(Read),
    Just(Close),
]);

peer!(generational_arena_30, generational_arena_30::System = Default::default(), |width| [
    width.number().prop_map(Insert),
    width.number().prop_map(TryInsert),
    width.pick().prop_map(Remove),
    width.pick().prop_map(Get),
    Just(RetainEven),
    width.size(1).prop_map(Reserve),
    Just(Drain),
    Just(Clear),
]);

peer!(intmap_85, intmap::IntMap<u64, u8> = Default::default(), |width| [
    (width.number(), width.number()).prop_map(|(key, value)| Insert(key, value)),
    (width.number(), width.number()).prop_map(|(key, value)| InsertChecked(key, value)),
    width.number().prop_map(Remove),
    width.number().prop_map(Get),
    (width.number(), width.number()).prop_map(|(key, value)| Entry(key, value)),
    Just(RetainOdd),
    width.size(0).prop_map(Reserve),
    Just(Drain),
    Just(Clear),
]);

peer!(lru_88, lru::LruCache<u8, i32> = lru::LruCache::new(2), |width| [
    (width.number(), width.number()).prop_map(|(key, value)| Put(key, value)),
    width.number().prop_map(Get),
    width.number().prop_map(Peek),
    width.number().prop_map(Pop),
    width.size(0).prop_map(Resize),
    Just(PopLru),
    Just(Clear),
]);

peer!(priority_queue_42, priority_queue::DoublePriorityQueue<u8, i32> = Default::default(), |width| [
    (width.number(), width.number()).prop_map(|(item, priority)| Push(item, priority)),
    (width.number(), width.number()).prop_map(|(item, priority)| Change(item, priority)),
    width.number().prop_map(Remove),
    Just(PopMin),
    Just(PopMax),
    Just(ShrinkToFit),
    Just(Clear),
]);

peer!(rangemap_24, rangemap::RangeMap<u32, bool> = Default::default(), |width| [
    (width.range(), any::<bool>()).prop_map(|(range, value)| Insert(range, value)),
    width.range().prop_map(Remove),
    width.number().prop_map(Get),
    width.range().prop_map(Gaps),
]);

peer!(slab_100, slab::Slab<u8> = Default::default(), |width| [
    width.number().prop_map(Insert),
    width.number().prop_map(VacantEntry),
    width.size(0).prop_map(Remove),
    width.size(0).prop_map(Get),
    Just(RetainEven),
    Just(Compact),
    Just(ShrinkToFit),
    width.size(0).prop_map(Reserve),
    Just(Drain),
    Just(Clear),
    Just(Clone),
    Just(Collect),
]);

impl Peer for tokio_4161::Op {
    /// The expected panic ends the sequence, and leaves `None` in place of the queue.
    type System = (Option<tokio_4161::System>, tokio::runtime::Runtime);

    fn strategy(width: Width) -> BoxedStrategy<Self> {
        use tokio_4161::Op::*;
        prop_oneof![
            (width.number(), width.duration()).prop_map(|(value, wait)| Insert(value, wait)),
            (width.pick(), width.duration()).prop_map(|(pick, wait)| Reset(pick, wait)),
            width.pick().prop_map(Remove),
            width.duration().prop_map(Advance),
            Just(Poll),
            Just(Clear),
        ]
        .boxed()
    }

    fn start() -> Self::System {
        let runtime = tokio_4161::paused_runtime();
        (Some(runtime.block_on(async { Default::default() })), runtime)
    }

    fn apply(self, (system, runtime): &mut Self::System) {
        let Some(queue) = system else { return };
        let step = AssertUnwindSafe(|| runtime.block_on(tokio_4161::driver(queue, self)));
        let Err(panic) = catch_unwind(step) else { return };
        let message = panic.downcast_ref::<String>().map(String::as_str);
        match message.or(panic.downcast_ref::<&str>().copied()) {
            Some(tokio_4161::EXPECTED_PANIC) => *system = None,
            _ => resume_unwind(panic),
        }
    }
}
