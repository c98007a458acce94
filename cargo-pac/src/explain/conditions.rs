//! What can be said, in a few words, of the moment before a step.

use super::facts::Facts;
use super::observations::{Observations, Step};
use pac_runtime::Outcome;
use std::collections::{BTreeSet, HashSet};

const MOST_NUMBERS: usize = 24;
const MOST_COMPARED: usize = 8;
const MOST_CONSTANTS: usize = 20;
const MOST_REMEMBERED_KINDS: usize = 24;

/// A relation between two numbers, in words and as a function.
type Comparison = (&'static str, fn(i64, i64) -> bool);
const COMPARISONS: [Comparison; 6] = [
    ("is", |a, b| a == b),
    ("is below", |a, b| a < b),
    ("is above", |a, b| a > b),
    ("is at least", |a, b| a >= b),
    ("is at most", |a, b| a <= b),
    ("is not", |a, b| a != b),
];

/// A bit for each step.
pub type Bits = Vec<u64>;

pub fn bits(count: usize, holds: impl Fn(usize) -> bool) -> Bits {
    let mut bits = vec![0; count.div_ceil(64)];
    (0..count).filter(|&nth| holds(nth)).for_each(|nth| bits[nth / 64] |= 1 << (nth % 64));
    bits
}

/// A statement about the moment before a step, and the steps at which it is true.
pub struct Condition {
    pub text: String,
    pub holds: Bits,
}

/// A named number, with its value at each step that has one.
struct Column {
    name: String,
    values: Vec<Option<i64>>,
}

/// The conditions that a formula may use, the simplest first. Of those that hold at the same steps,
/// only the first is kept.
pub struct Conditions<'w> {
    walks: &'w Observations<'w>,
    steps: &'w [Step<'w>],
    pub all: Vec<Condition>,
    seen: HashSet<Bits>,
}

impl<'w> Conditions<'w> {
    /// Lists the conditions on the view and on the action's arguments.
    pub fn new(walks: &'w Observations<'w>, steps: &'w [Step<'w>]) -> Self {
        let seen = HashSet::from([true, false].map(|all| bits(steps.len(), |_| all)));
        let mut this = Self { walks, steps, all: Vec::new(), seen };
        let views: Vec<Option<&Facts>> =
            steps.iter().map(|it| walks.view(it.walk, it.nth)).collect();
        let (numbers, arguments) = (numbers(&views), this.arguments());
        this.add_words(&views);
        numbers.iter().for_each(|column| this.add_constants(column));
        this.add_members(&views);
        let compared = &numbers[..numbers.len().min(MOST_COMPARED)];
        for (nth, left) in arguments.iter().chain(compared).enumerate() {
            let others = compared.iter().skip((nth + 1).saturating_sub(arguments.len()));
            for right in others.chain(arguments.iter().skip(nth + 1)) {
                this.compare(left, &right.name, &|nth| right.values[nth]);
            }
        }
        arguments.iter().for_each(|column| this.add_constants(column));
        let sum = |(a, b): (&Option<i64>, &Option<i64>)| Some((*a)?.saturating_add((*b)?));
        for argument in &arguments {
            for number in compared {
                let name = format!("{} plus {}", argument.name, number.name);
                let values = argument.values.iter().zip(&number.values).map(sum).collect();
                let sum = Column { name, values };
                this.add_constants(&sum);
                compared.iter().for_each(|it| this.compare(&sum, &it.name, &|nth| it.values[nth]));
            }
        }
        this
    }

    fn add(&mut self, text: impl FnOnce() -> String, holds: impl Fn(usize) -> bool) {
        let holds = bits(self.steps.len(), holds);
        if self.seen.insert(holds.clone()) {
            self.all.push(Condition { text: text(), holds });
        }
    }

    /// Adds a condition and its negation. `text` is given "" for the one, and " not" for the other.
    fn add_both(&mut self, text: impl Fn(&str) -> String, holds: impl Fn(usize) -> bool) {
        self.add(|| text(""), &holds);
        self.add(|| text(" not"), |nth| !holds(nth));
    }

    fn compare(&mut self, left: &Column, name: &str, right: &dyn Fn(usize) -> Option<i64>) {
        for (verb, test) in COMPARISONS {
            let holds = |nth: usize| {
                left.values[nth].zip(right(nth)).map_or(verb == "is not", |(a, b)| test(a, b))
            };
            self.add(|| format!("{} {verb} {name}", left.name), holds);
        }
    }

    fn add_constants(&mut self, column: &Column) {
        let values = BTreeSet::from_iter(column.values.iter().flatten().copied());
        for &value in values.iter().take(MOST_CONSTANTS).chain(values.last()) {
            self.compare(column, &value.to_string(), &|_| Some(value));
        }
    }

    fn add_words(&mut self, views: &[Option<&Facts>]) {
        let mut pairs = BTreeSet::from_iter(views.iter().flatten().flat_map(|view| &view.words));
        let counts: Vec<&String> = pairs.iter().map(|(name, _)| *name).collect();
        let open = counts.chunk_by(|a, b| a == b).filter(|it| it.len() > MOST_CONSTANTS);
        let open: BTreeSet<&String> = open.map(|it| it[0]).collect();
        pairs.retain(|(name, _)| !open.contains(name));
        for not in ["", " not"] {
            for &(name, word) in &pairs {
                let is =
                    |nth: usize| views[nth].and_then(|view| view.words.get(name)) == Some(word);
                self.add(|| format!("`{name}` is{not} `{word}`"), |nth| is(nth) == not.is_empty());
            }
        }
    }

    fn add_members(&mut self, views: &[Option<&Facts>]) {
        let (walks, steps) = (self.walks, self.steps);
        let places =
            BTreeSet::from_iter(views.iter().flatten().flat_map(|view| view.members.keys()));
        for (slot, argument) in walks.arguments[steps[0].action()].iter().enumerate() {
            let text = |nth: usize| Some(&walks.arguments[steps[nth].action()].get(slot)?.text);
            for &place in places.iter().take(MOST_NUMBERS) {
                let holds = |nth: usize| Some(views[nth]?.members.get(place)?.contains(text(nth)?));
                self.add_both(
                    |not| format!("{} is{not} {place}", argument.name),
                    |nth| holds(nth) == Some(true),
                );
            }
            let words = BTreeSet::from_iter((0..steps.len()).filter_map(text));
            if argument.number.is_some() || words.len() > MOST_CONSTANTS {
                continue;
            }
            for word in words {
                self.add_both(
                    |not| format!("{} is{not} `{word}`", argument.name),
                    |nth| text(nth) == Some(word),
                );
            }
        }
    }

    fn arguments(&self) -> Vec<Column> {
        let of = |step: &Step| &self.walks.arguments[step.action()];
        let column = |(slot, first): (usize, &super::facts::Argument)| Column {
            name: format!("{}{}", if first.is_length { "the length of " } else { "" }, first.name),
            values: self.steps.iter().map(|step| of(step).get(slot)?.number).collect(),
        };
        of(&self.steps[0]).iter().enumerate().map(column).collect()
    }

    /// Adds conditions on which kinds have succeeded so far, and in which order.
    pub fn add_history(&mut self) {
        let (walks, steps) = (self.walks, self.steps);
        let kinds = &walks.kind_names;
        if kinds.len() > MOST_REMEMBERED_KINDS {
            return;
        }
        let key = |action: usize| walks.arguments[action].first().map(|it| &it.text);
        // By step and kind, its latest success: with any argument, and with this step's.
        let latest = |step: &Step| {
            let mut latest = vec![[None; 2]; kinds.len()];
            for earlier in (0..step.nth)
                .map(|nth| Step { nth, ..*step })
                .filter(|it| it.outcome() == Outcome::Ok)
            {
                let own = &mut latest[walks.kinds[earlier.action()].index()];
                own[0] = Some(earlier.nth);
                if key(step.action()).is_some() && key(earlier.action()) == key(step.action()) {
                    own[1] = Some(earlier.nth);
                }
            }
            latest
        };
        let latest: Vec<Vec<[Option<usize>; 2]>> = steps.iter().map(latest).collect();
        let sorts = [(0, ""), (1, " with that argument")];
        let events: Vec<_> =
            sorts.iter().flat_map(|&it| (0..kinds.len()).map(move |kind| (kind, it))).collect();
        for &(kind, (sort, with)) in &events {
            self.add_both(
                |not| format!("`{}` has{not} succeeded{with}", kinds[kind]),
                |nth| latest[nth][kind][sort].is_some(),
            );
        }
        for &(kind, (sort, with)) in &events {
            let others =
                events.iter().filter(|(other, (its_sort, _))| *other != kind && *its_sort <= sort);
            for &(other, (other_sort, other_with)) in others {
                let (name, since) = (&kinds[kind], &kinds[other]);
                self.add_both(
                    |not| {
                        format!(
                            "`{name}` has{not} succeeded{with} since `{since}` last did{other_with}"
                        )
                    },
                    |nth| latest[nth][kind][sort] > latest[nth][other][other_sort],
                );
            }
        }
    }
}

/// The views' numbers that vary, with the plainest names first.
fn numbers(views: &[Option<&Facts>]) -> Vec<Column> {
    let mut names = Vec::from_iter(BTreeSet::from_iter(
        views.iter().flatten().flat_map(|it| it.numbers.keys()),
    ));
    names.sort_by_key(|name| (name.matches('.').count(), name.len()));
    let column = |name: &String| Column {
        name: format!("`{name}`"),
        values: views.iter().map(|view| (*view)?.numbers.get(name).copied()).collect(),
    };
    let varies = |column: &Column| column.values.iter().any(|value| *value != column.values[0]);
    names.into_iter().map(column).filter(varies).take(MOST_NUMBERS).collect()
}
