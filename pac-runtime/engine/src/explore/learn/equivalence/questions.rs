//! The systematic questions that a model must survive before any random ones count.

use super::check::ConformanceCheck;
use crate::collections::{CollectVec, Order, SortedSet};
use crate::exec::{Executor, Stop};
use crate::explore::effort::Effort;
use crate::explore::learn::{model_walks::Walks, wide};
use crate::infer::Inferred;
use crate::model::{Components, Machine, NodeId, Paths, StateId, Symbol, Word};
use crate::random::Random;
use std::cmp::Reverse;
use std::collections::HashSet;

/// Each probe of a loop takes the repeats anew. Where that would come to more steps than this, only
/// some probes get them all, and the rest get a few.
const LOOP_STEPS: usize = 60_000;
const FEWEST_FULL_PROBES: usize = 3;
const FEW_REPEATS: usize = 12;
/// The steps in one sequence of loops. Tracing a surprise in it takes memory for the square of its length.
const MOST_IDLING: usize = 2_000;

/// A group of questions, asked once for each state of any model.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Task {
    /// Every action followed by every action.
    Pairs(NodeId),
    /// The shortest cycle that starts with this action, over and over, and then a probe. It is asked
    /// again if the step turns out to be a loop, or no loop.
    Cycle(NodeId, Symbol, bool),
    /// The frugal `Pairs` of the sequence form: only after the few steps that a narrow
    /// state allows. There random walks are blind, since nearly every next step is refused.
    NarrowPairs(NodeId),
    /// The frugal `Cycle`: each action that changes nothing, all in one sequence.
    Idling(NodeId),
}

/// Lists the tasks that a model still owes, and remembers those that are done from one model to the next.
#[derive(Default)]
pub struct Questions {
    done: HashSet<Task>,
}

/// A task, with the state and the cycle that it is about in the current model.
pub struct Job {
    pub task: Task,
    state: StateId,
    cycle: Word,
}

impl Questions {
    /// What is left to ask of this model. New states come first: they hide the next ones.
    pub fn jobs(&self, model: &Inferred, effort: &Effort, are_pairs_toured: bool) -> Vec<Job> {
        let Inferred { machine, nodes, .. } = model;
        let for_each_state = |task: fn(NodeId) -> Task| {
            let job = move |state: StateId| Job {
                task: task(nodes[state.index()]),
                state,
                cycle: Word::new(),
            };
            machine.states().rev().map(job).filter(|job| !self.done.contains(&job.task))
        };
        let pairs = if effort.is_exhaustive { Task::Pairs } else { Task::NarrowPairs };
        let mut jobs: Vec<Job> = for_each_state(pairs).filter(|_| !are_pairs_toured).collect_vec();
        if !effort.is_exhaustive {
            jobs.extend(for_each_state(Task::Idling));
            return jobs;
        }
        jobs.extend(self.cycle_jobs(model));
        jobs
    }

    /// One search from a state finds the way back for each transition that enters it.
    fn cycle_jobs(&self, Inferred { machine, nodes, .. }: &Inferred) -> Vec<Job> {
        let (components, mut jobs) = (Components::new(machine), Vec::new());
        for (target, mut entries) in machine.states().zip(machine.sources()) {
            let task =
                |state: StateId, symbol| Task::Cycle(nodes[state.index()], symbol, state == target);
            entries.retain(|&(state, symbol)| {
                components.are_joined(state, target) && !self.done.contains(&task(state, symbol))
            });
            let mut unmet = SortedSet::from_iter(entries.iter().map(|&(state, _)| state));
            let paths = Paths::until(machine, target, |state| {
                unmet.remove(&state);
                unmet.is_empty()
            });
            jobs.extend(entries.into_iter().filter_map(|(state, symbol)| {
                let cycle = [&[symbol], &paths.to(state)?[..]].concat();
                Some(Job { task: task(state, symbol), state, cycle })
            }));
        }
        jobs.order_by_key(|job| (Reverse(job.state), job.cycle[0]));
        jobs
    }

    pub fn finish(&mut self, task: Task) {
        self.done.insert(task);
    }
}

/// `model`, with each state's node as near the start as can be. Under `max_len`, a longer way would
/// leave no room for questions that fit.
pub fn by_shortest_ways(
    executor: &mut Executor,
    check: &mut ConformanceCheck,
    model: &Inferred,
) -> Result<Inferred, Stop> {
    let (paths, mut nodes) = (Paths::new(&model.machine, StateId::START), model.nodes.clone());
    for (state, node) in model.machine.states().zip(&mut nodes) {
        if let Some(way) = paths.to(state).filter(|way| way.len() < executor.tree.depth(*node)) {
            check.through(executor, vec![way.clone()])?;
            *node = executor.tree.find(NodeId::ROOT, &way).unwrap_or(*node);
        }
    }
    Ok(Inferred { machine: model.machine.clone(), nodes, ..*model })
}

/// How long the questions of one model may be.
#[derive(Clone, Copy)]
pub struct QuestionLimits {
    repeats: usize,
    full_probes: usize,
    max_len: usize,
    is_wide: bool,
}

impl QuestionLimits {
    pub fn new(machine: &Machine, repeats: usize, max_len: usize) -> Self {
        let loops =
            |state| machine.symbols().filter(|&it| machine.step(state, it).target == state).count();
        let is_wide = wide::live_transitions(machine).is_some();
        // A trap has no way out to probe, so its many loops should not stint the others.
        let probed = machine.states().filter(|&state| !(is_wide && machine.is_trap(state)));
        let steps = repeats * probed.map(loops).sum::<usize>();
        Self {
            repeats,
            full_probes: (LOOP_STEPS / steps.max(1)).max(FEWEST_FULL_PROBES),
            max_len,
            is_wide,
        }
    }
}

impl Job {
    /// About how many questions it will be, for the progress line.
    pub fn size(&self, actions: usize) -> usize {
        if matches!(self.task, Task::Pairs(_)) { actions * actions } else { 3 }
    }

    /// The questions that the tree can't answer yet.
    pub fn questions(
        &self,
        model: &Inferred,
        walks: &Walks,
        executor: &Executor,
        limits: QuestionLimits,
        random: &mut Random,
    ) -> Vec<Word> {
        let access = executor.tree.word(model.nodes[self.state.index()]);
        let words = match self.task {
            Task::Pairs(_) => pairs(&model.machine, self.state, &access),
            Task::NarrowPairs(_) => narrow_pairs(&model.machine, self.state, &access),
            Task::Idling(_) => idling(&model.machine, self.state, &access, limits, random),
            Task::Cycle(..) => self.cycles(&model.machine, walks, &access, limits, random),
        };
        let mut words = executor.unanswered(words);
        words.iter_mut().for_each(|word| walks.pad(word, random));
        words
    }

    fn cycles(
        &self,
        machine: &Machine,
        walks: &Walks,
        access: &Word,
        limits: QuestionLimits,
        random: &mut Random,
    ) -> Vec<Word> {
        let mut probes = probes(machine, self.state, walks, random);
        // One probe of a long cycle is drawn, and should seldom be fatal. A loop keeps them all,
        // since it may unlock any one action.
        if limits.is_wide && self.cycle.len() > 1 {
            keep_few_fatal(&mut probes, machine, self.state, random);
        }
        if self.cycle.len() > 1 {
            // There are many long cycles, and they check their own steps, so each gets one probe.
            probes = random.pick(&probes).cloned().into_iter().collect_vec();
        }
        // A lock shows as a success that is now refused. Alike errors come last.
        random.shuffle(&mut probes);
        let mut earlier = Vec::new();
        probes.order_by_key(|probe| {
            let exit = probe.first().map(|&symbol| machine.step(self.state, symbol));
            let target = exit.map(|step| step.target);
            earlier.push(target);
            let alike = earlier.iter().filter(|&&other| other == target).count();
            (alike, !exit.is_some_and(|step| step.label.is_ok()))
        });
        let repeat = |(nth, probe): (usize, Word)| {
            let steps = match self.cycle.len() {
                1 if nth >= limits.full_probes => limits.repeats.min(FEW_REPEATS),
                1 => limits.repeats,
                length => limits.repeats.max(FEW_REPEATS * length.min(8)),
            };
            let room = limits.max_len.saturating_sub(access.len() + probe.len());
            // The count varies, so that a counter which wraps around can't hide at a multiple.
            let times = (steps.div_ceil(self.cycle.len()) + nth % 2).min(room / self.cycle.len());
            [access.clone(), self.cycle.repeat(times), probe].concat()
        };
        probes.into_iter().enumerate().map(repeat).collect_vec()
    }
}

fn keep_few_fatal(probes: &mut Vec<Word>, machine: &Machine, state: StateId, random: &mut Random) {
    random.shuffle(probes);
    let mut fatal = 0;
    probes.retain(|probe| {
        let target = probe.first().map_or(state, |&symbol| machine.step(state, symbol).target);
        let is_fatal = target != state && (target == StateId::DEAD || machine.is_trap(target));
        fatal += usize::from(is_fatal);
        !is_fatal || fatal <= FEWEST_FULL_PROBES
    });
}

/// Actions that lead somewhere come first.
fn pairs(machine: &Machine, state: StateId, access: &Word) -> Vec<Word> {
    let mut firsts: Vec<Symbol> =
        machine.symbols().filter(|&s| machine.step(state, s).target != StateId::DEAD).collect_vec();
    firsts.order_by_key(|&symbol| !machine.step(state, symbol).label.is_ok());
    let then_each =
        |first| machine.symbols().map(move |second| [access, &[first, second][..]].concat());
    firsts.into_iter().flat_map(then_each).collect_vec()
}

fn narrow_pairs(machine: &Machine, state: StateId, access: &Word) -> Vec<Word> {
    const NARROW: usize = 3;
    let is_allowed = |symbol: Symbol| machine.step(state, symbol).label.is_ok();
    let mut words = pairs(machine, state, access);
    let allowed = machine.symbols().filter(|&symbol| is_allowed(symbol)).count();
    words.retain(|word| {
        allowed <= NARROW && allowed < machine.action_count() && is_allowed(word[access.len()])
    });
    words
}

fn idling(
    machine: &Machine,
    state: StateId,
    access: &Word,
    limits: QuestionLimits,
    random: &mut Random,
) -> Vec<Word> {
    let (mut staying, mut leaving): (Word, Word) =
        machine.symbols().partition(|&symbol| machine.step(state, symbol).target == state);
    let room = limits.max_len.saturating_sub(access.len() + 1).min(staying.len().max(MOST_IDLING));
    let times = limits.repeats.min(room / staying.len().max(1));
    // A lock shows as a success that is now refused.
    random.shuffle(&mut leaving);
    leaving.order_by_key(|&symbol| !machine.step(state, symbol).label.is_ok());
    leaving.truncate(if staying.is_empty() { 0 } else { 2 });
    let probe = |exit: Symbol| {
        random.shuffle(&mut staying);
        access
            .iter()
            .copied()
            .chain(staying.iter().flat_map(|&symbol| vec![symbol; times]))
            .chain([exit])
            .collect_vec()
    };
    leaving.into_iter().map(probe).collect_vec()
}

/// Ways to notice that repetition has changed something: each way out of the state, checked for
/// where it leads, and all the ways to stay.
fn probes(machine: &Machine, state: StateId, walks: &Walks, random: &mut Random) -> Vec<Word> {
    let target = |symbol: Symbol| machine.step(state, symbol).target;
    let (mut staying, leaving): (Word, Word) =
        machine.symbols().partition(|&symbol| target(symbol) == state);
    let checked = |symbol: Symbol| {
        let longest = walks.identifiers(target(symbol)).first();
        [symbol].into_iter().chain(longest.into_iter().flatten().copied()).collect::<Word>()
    };
    if machine.form().labels_states() {
        // Only the end is seen, so each action needs a probe that stops right after it.
        let onward = leaving.iter().filter(|&&symbol| !machine.is_trap(target(symbol)));
        return machine
            .symbols()
            .map(|symbol| vec![symbol])
            .chain(onward.map(|&symbol| checked(symbol)))
            .collect_vec();
    }
    let mut probes: Vec<Word> = leaving.into_iter().map(checked).collect_vec();
    for _ in 0..2 {
        random.shuffle(&mut staying);
        probes.push(staying.clone());
    }
    probes
}
