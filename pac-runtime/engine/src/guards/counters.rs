//! Learns counters, such as a length, a cursor or a flag, which no single count of events gives.
//!
//! A counter does one thing at each event. The search changes one of those at a time, and keeps
//! the change if a threshold on the counter then tells a kind's replies apart better.

use super::events::Events;
use super::training_set::{ClassRows, Row, TrainingSet};
use crate::collections::{CollectVec, SortedMap, SortedSet};
use crate::model::{Kind, Symbol};

/// The steps that all searches together replay, for each step to learn from.
const WORK: usize = 2_500;
/// One search replays at least, and at most, this part of the steps to learn from at a time.
const STREAM_SHARES: (usize, usize) = (16, 3);
/// With a view, the searches end after this part of that work.
const SHARE_WITH_VIEWS: usize = 2;
const SWEEPS: usize = 3;
const MOST_COUNTERS: usize = 24;
/// A kind whose replies are less mixed than this, on either side of a threshold, needs no more.
const SOLVED: f32 = 0.01;
/// A change must remove this much of the impurity, or it is taken for luck.
const WORTHWHILE: f32 = 0.004;
/// A kind's actions get thresholds of their own, in up to this many groups.
const GROUPS: usize = 8;
const BINS: usize = 64;
const LOWEST: i32 = -8;
const HIGHEST: i32 = 4_095;

/// What one event does to a counter. `Size` is that of the action's first argument.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Effect {
    Add(i32),
    /// Stops at 0.
    Take(i32),
    Set(i32),
    AddSize,
    TakeSize,
    SetSize,
    CutToSize,
}

const NOTHING: Effect = Effect::Add(0);
const PLAIN_EFFECTS: [Effect; 12] = [
    NOTHING,
    Effect::Add(1),
    Effect::Take(1),
    Effect::Set(0),
    Effect::Add(-1),
    Effect::Set(1),
    Effect::Add(2),
    Effect::Take(2),
    Effect::Add(4),
    Effect::Take(4),
    Effect::Add(8),
    Effect::Take(8),
];
const SIZED_EFFECTS: [Effect; 4] =
    [Effect::AddSize, Effect::TakeSize, Effect::SetSize, Effect::CutToSize];

/// An effect in the form that replays fast: add a number, then clamp the sum.
#[derive(Clone, Copy)]
struct Update {
    add: i32,
    low: i32,
    high: i32,
}

impl Effect {
    fn update(self, size: i32) -> Update {
        let size = size.clamp(0, HIGHEST);
        let (add, low, high) = match self {
            Self::Add(amount) => (amount, LOWEST, HIGHEST),
            Self::Take(amount) => (-amount, 0, HIGHEST),
            Self::Set(value) => (0, value, value),
            Self::AddSize => (size, LOWEST, HIGHEST),
            Self::TakeSize => (-size, 0, HIGHEST),
            Self::SetSize => (0, size, size),
            Self::CutToSize => (0, LOWEST, size),
        };
        Update { add, low, high }
    }
}

impl Update {
    #[inline(always)]
    fn apply(self, value: i32) -> i32 {
        let value = value + self.add;
        if value < self.low {
            self.low
        } else if value > self.high {
            self.high
        } else {
            value
        }
    }
}

/// A learned counter, as its effect at each event. It starts at 0.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Counter(Vec<Effect>);

impl Counter {
    #[inline(always)]
    pub fn after(&self, value: i32, event: usize, size: i32) -> i32 {
        self.0.as_slice()[event].update(size).apply(value)
    }
}

/// Some walks joined end to end, on which counters are tried for one kind of action.
struct Stream {
    /// For each step, a place in `moves`. Each walk starts with move 0, which resets the counter.
    steps: Vec<u32>,
    /// The different events and sizes.
    moves: Vec<(usize, i32)>,
    targets: Vec<Target>,
    /// For each value from `LOWEST`, its bin: exact when small, then five to each doubling.
    bins: Vec<u8>,
}

/// A step of that kind, whose reply the counter should predict.
#[derive(Clone, Copy)]
struct Target {
    step: usize,
    group: usize,
    /// 1 for the commonest reply class, 0 for any other.
    class: usize,
}

/// Up to two counters for each kind that needs them. The second goes on where the first leaves off.
pub(super) fn learn(
    training_set: &TrainingSet,
    events: &Events,
    rows: &[Vec<ClassRows>],
) -> Vec<Counter> {
    let scored = || Kind::all(rows.len()).filter(|kind| rows[kind.index()].len() > 1);
    let trials = 2 * SWEEPS * scored().count() * events.count() * PLAIN_EFFECTS.len();
    let steps = training_set.steps.min(TrainingSet::USUAL_STEPS);
    let length =
        (WORK * steps / trials.max(1)).clamp(steps / STREAM_SHARES.0, steps / STREAM_SHARES.1);
    let mut counters: Vec<Counter> = Vec::new();
    // A view mostly shows what a counter would count.
    let has_views = training_set.walks.iter().any(|it| !it.case.views.is_empty());
    let mut work = WORK * steps / SHARE_WITH_VIEWS;
    for kind in scored() {
        let mut stream = Stream::new(training_set, events, kind, &rows[kind.index()], length);
        for _ in 0..2 {
            let blank = Counter(vec![NOTHING; events.count()]);
            let before = stream.impurity(&stream.updates(&blank)).0;
            let scores = counters.iter().map(|it| (stream.impurity(&stream.updates(it)).0, it));
            let (known, best) =
                scores.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((before, &blank));
            if known < SOLVED || counters.len() == MOST_COUNTERS || has_views && work == 0 {
                break;
            }
            work = work.saturating_sub(SWEEPS * events.count() * PLAIN_EFFECTS.len() * length);
            let start = if 2.0 * known < before { best } else { &blank };
            let (found, impurity) = stream.improve(start.clone(), events);
            if impurity < known - 2.0 * WORTHWHILE {
                stream.divide(&found);
                counters.push(found);
            } else {
                stream.divide(&best.clone());
            }
        }
    }
    counters
}

impl Stream {
    fn new(
        training_set: &TrainingSet,
        events: &Events,
        kind: Kind,
        by_reply_class: &[ClassRows],
        length: usize,
    ) -> Self {
        let bin = |value: i32| match value {
            ..24 => value - LOWEST,
            _ => 12 + 4 * value.ilog2() as i32 + (value >> (value.ilog2() - 2)) % 4,
        };
        let mut this = Self {
            steps: Vec::new(),
            moves: vec![(0, 0)],
            targets: Vec::new(),
            bins: (LOWEST..=HIGHEST)
                .map(|value| bin(value).max(value.min(24) - LOWEST) as u8)
                .collect_vec(),
        };
        let (kinds, mut places) = (&training_set.kinds, SortedMap::new());
        let commonest = by_reply_class
            .iter()
            .max_by_key(|(_, rows)| rows.len())
            .map(|(reply_class, _)| *reply_class);
        let groups = if training_set.is_foreign { 1 } else { GROUPS };
        let group = |symbol: Symbol| {
            let actions = kinds.actions(kind);
            actions.binary_search(&symbol).unwrap_or(0) * groups.min(actions.len()) / actions.len()
        };
        // The rows are shuffled, so this takes walks at random, and as many for a rare reply class.
        let turns = (0..).map_while(|nth| {
            let rows: Vec<&Row> =
                by_reply_class.iter().filter_map(|(_, rows)| rows.get(nth)).collect_vec();
            (!rows.is_empty()).then_some(rows)
        });
        let mut taken = SortedSet::new();
        for row in turns.flatten().filter(|row| taken.insert(row.walk)) {
            let (case, from) =
                (&training_set.walks[row.walk].case, training_set.walks[row.walk].from);
            this.steps.push(0);
            for (step, event) in events.of_case(case, row.step + 1).into_iter().enumerate() {
                let (symbol, reply_class) = (case.word[step], case.answer[step]);
                if step >= from && kinds.of(symbol) == kind && reply_class.is_scored() {
                    let class = usize::from(Some(reply_class) == commonest);
                    this.targets.push(Target {
                        step: this.steps.len(),
                        group: group(symbol),
                        class,
                    });
                }
                this.steps.push(*places.get_or_insert_with((event, kinds.size(symbol)), || {
                    this.moves.push((event, kinds.size(symbol)));
                    this.moves.len() as u32 - 1
                }));
            }
            if this.steps.len() >= length {
                break;
            }
        }
        this
    }

    fn updates(&self, counter: &Counter) -> Vec<Update> {
        let others = self.moves[1..].iter().map(|&(event, size)| counter.0[event].update(size));
        [Effect::Set(0).update(0)].into_iter().chain(others).collect_vec()
    }

    /// Calls `note` with the number of each target, and the counter's bin before that step.
    #[inline(always)]
    fn replay(&self, updates: &[Update], mut note: impl FnMut(usize, usize)) {
        let (steps, targets, bins) =
            (self.steps.as_slice(), self.targets.as_slice(), self.bins.as_slice());
        let (mut value, mut step, mut target) = (0, 0, 0);
        while target < targets.len() {
            while step < targets[target].step {
                value = updates[steps[step] as usize].apply(value);
                step += 1;
            }
            note(target, bins[(value - LOWEST) as usize] as usize);
            target += 1;
        }
    }

    /// The Gini impurity that is left by the best test in each group, and those tests: a range of bins.
    fn impurity(&self, updates: &[Update]) -> (f32, Vec<(usize, usize)>) {
        let (targets, mut counts) = (self.targets.as_slice(), [[[0u32; 2]; BINS]; 2 * GROUPS]);
        let mut totals = [[0u32; 2]; 2 * GROUPS];
        self.replay(updates, |target, bin| {
            counts[targets[target].group][bin][targets[target].class] += 1;
            totals[targets[target].group][targets[target].class] += 1;
        });
        let (mut sum, mut tests) = (0.0, Vec::with_capacity(totals.len()));
        for (counts, [no, yes]) in counts.iter().zip(totals) {
            let left = |a: u32, b: u32| gini(a, b) + gini(no - a, yes - b);
            let zero = -LOWEST as usize;
            let mut best = (left(counts[zero][0], counts[zero][1]), (zero, zero));
            let (mut a, mut b, mut bin) = (0, 0, 0);
            while a + b < no + yes {
                if counts[bin][0] + counts[bin][1] > 0 {
                    (a, b) = (a + counts[bin][0], b + counts[bin][1]);
                    if left(a, b) < best.0 {
                        best = (left(a, b), (0, bin));
                    }
                }
                bin += 1;
            }
            sum += best.0;
            tests.push(best.1);
        }
        (sum / targets.len().max(1) as f32, tests)
    }

    /// Splits each group by its best test on `counter`.
    fn divide(&mut self, counter: &Counter) {
        let updates = self.updates(counter);
        let (tests, mut targets) = (self.impurity(&updates).1, self.targets.clone());
        self.replay(&updates, |target, bin| {
            let (low, high) = tests[targets[target].group];
            let side = usize::from((low..=high).contains(&bin));
            targets[target].group = targets[target].group % GROUPS + side * GROUPS;
        });
        self.targets = targets;
    }

    fn improve(&self, mut counter: Counter, events: &Events) -> (Counter, f32) {
        let cost = |effect: Effect| if effect == NOTHING { 0.0 } else { WORTHWHILE };
        let mut updates = self.updates(&counter);
        let mut impurity = self.impurity(&updates).0;
        let mut moves_by_event = vec![Vec::new(); events.count()];
        for (place, &(event, size)) in self.moves.iter().enumerate().skip(1) {
            moves_by_event[event].push((place, size));
        }
        for sweep in 0..=SWEEPS {
            let before = counter.clone();
            for (event, &(_, reply_class)) in events.all.iter().enumerate() {
                let moves = &moves_by_event[event];
                if !reply_class.is_scored() || moves.is_empty() {
                    continue;
                }
                let set = |updates: &mut [Update], effect: Effect| {
                    for &(place, size) in moves {
                        updates[place] = effect.update(size);
                    }
                };
                // Simple effects first, or a large step would stand in for several small ones.
                let plain = &PLAIN_EFFECTS[..if sweep == 0 { 4 } else { PLAIN_EFFECTS.len() }];
                let sized = SIZED_EFFECTS.iter().filter(|_| moves.iter().any(|it| it.1 > 1));
                for &effect in plain.iter().chain(sized) {
                    let old = counter.0[event];
                    if effect != old {
                        set(&mut updates, effect);
                        let tried = self.impurity(&updates).0;
                        if tried + cost(effect) < impurity + cost(old) {
                            (counter.0[event], impurity) = (effect, tried);
                        }
                    }
                }
                set(&mut updates, counter.0[event]);
            }
            if sweep > 0 && counter == before || impurity < SOLVED / 4.0 {
                break;
            }
        }
        (counter, impurity)
    }
}

/// The Gini impurity, multiplied by the number of steps.
#[inline(always)]
pub(super) fn gini(no: u32, yes: u32) -> f32 {
    if no == 0 { 0.0 } else { 2.0 * no as f32 * yes as f32 / (no + yes) as f32 }
}
