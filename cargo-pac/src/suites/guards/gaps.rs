//! The situations in which a driver calls a method, and no test does.

use super::methods::{Effect, Methods, Step};
use crate::recording::Trace;
use pac_engine::model::Kind;
use pac_runtime::__protocol::{Omission, describe_gaps};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// A situation is worth a test if the driver met it this often, nearly always with one outcome,
/// and that outcome is much rarer otherwise.
const FEWEST_CALLS: usize = 10;
const NEARLY_ALWAYS: f64 = 0.95;
const MUCH_RARER: f64 = 0.25;

/// The conditions under which a method is called, from the widest to the narrowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Situation {
    Any,
    /// Any situation in which the call has the gap's outcome.
    Outcome,
    RemovedKey,
    UnknownKey,
    /// Nothing has changed the object yet.
    New,
    /// This method was the last that could change the object.
    After(Kind),
    AddedKey,
    /// The key was added, and a call without a key may have removed it.
    DoubtfulKey,
}

/// A call that the driver makes and the tests lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gap {
    pub situation: Situation,
    pub method: Kind,
    /// Whether the driver's calls succeed there.
    pub is_ok: bool,
}

/// How often each method was refused, and how often it succeeded, in each situation.
#[derive(Default)]
pub struct CallCounts {
    counts: BTreeMap<(Kind, Situation), [usize; 2]>,
    /// These methods were also called past the limit on calls, in situations that are not known.
    late: BTreeSet<Kind>,
}

impl CallCounts {
    pub fn of(methods: &Methods, traces: &[Trace<Step>]) -> Self {
        let mut counts = Self::default();
        traces.iter().for_each(|trace| counts.add(methods, trace));
        counts
    }

    pub fn add(&mut self, methods: &Methods, trace: &Trace<Step>) {
        // For each key, the index of the call that added it, or `None` once it is removed.
        let mut keys = HashMap::new();
        let (mut latest, mut last_keyless_change) = (Situation::New, 0);
        for (index, &Step { method, argument, is_ok, .. }) in trace.calls.iter().enumerate() {
            let (key, effect) = (argument.map(|it| it.key), methods.effect(method));
            let of_key = key.map(|key| match keys.get(&key) {
                None => Situation::UnknownKey,
                Some(None) => Situation::RemovedKey,
                Some(&Some(added)) if added < last_keyless_change => Situation::DoubtfulKey,
                Some(_) => Situation::AddedKey,
            });
            // A shared object changes behind `&self`, so no signature says when it last did.
            let all =
                [Some(Situation::Any), of_key, (!methods.subject.is_shared).then_some(latest)];
            for situation in all.into_iter().flatten().filter(|_| index >= trace.inherited) {
                self.counts.entry((method, situation)).or_default()[usize::from(is_ok)] += 1;
            }
            match (key, effect) {
                (Some(key), Effect::Adds) => _ = keys.insert(key, Some(index)),
                (Some(key), Effect::Removes) if is_ok => _ = keys.insert(key, None),
                (None, Effect::Removes | Effect::Changes) if is_ok => last_keyless_change = index,
                _ => {}
            }
            if effect.is_change() {
                latest = Situation::After(method);
            }
        }
    }

    pub fn add_late(&mut self, &Step { method, is_ok, .. }: &Step) {
        self.counts.entry((method, Situation::Any)).or_default()[usize::from(is_ok)] += 1;
        self.late.insert(method);
    }

    fn get(&self, method: Kind, situation: Situation) -> [usize; 2] {
        let counted = if situation == Situation::Outcome { Situation::Any } else { situation };
        self.counts.get(&(method, counted)).copied().unwrap_or_default()
    }

    pub fn count(&self, method: Kind, is_ok: bool) -> usize {
        self.get(method, Situation::Any)[usize::from(is_ok)]
    }

    pub fn has(&self, method: Kind) -> bool {
        self.counts.contains_key(&(method, Situation::Any))
    }

    pub fn goes_both_ways(&self, method: Kind) -> bool {
        !self.get(method, Situation::Any).contains(&0)
    }

    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    pub fn fills(&self, gap: &Gap) -> bool {
        self.get(gap.method, gap.situation)[usize::from(gap.is_ok)] > 0
    }

    /// Whether the gap's situation largely decides the outcome of the call.
    fn is_decisive(&self, gap: Gap) -> bool {
        let (usual, least) = match gap.situation {
            Situation::RemovedKey | Situation::UnknownKey => {
                (Situation::AddedKey, 1.0 - MUCH_RARER)
            }
            _ => (Situation::Any, NEARLY_ALWAYS),
        };
        let [here, usually] = [gap.situation, usual].map(|it| self.get(gap.method, it));
        let total = |counts: [usize; 2]| counts[0] + counts[1];
        let share =
            |counts: [usize; 2]| counts[usize::from(gap.is_ok)] as f64 / total(counts) as f64;
        total(here) >= FEWEST_CALLS
            && total(usually) > 0
            && share(here) >= least
            && share(here) - share(usually) >= MUCH_RARER
    }

    /// Whether these calls surely miss the gap's situation, though they have its outcome elsewhere.
    fn lacks(&self, gap: Gap) -> bool {
        let may_be_removed = gap.situation == Situation::RemovedKey
            && self.fills(&Gap { situation: Situation::DoubtfulKey, ..gap });
        self.get(gap.method, gap.situation) == [0, 0]
            && !self.late.contains(&gap.method)
            && !may_be_removed
            && self.count(gap.method, gap.is_ok) > 0
    }
}

/// What the driver's calls have and the tests' lack, the widest first. No gap follows from another.
pub fn find(driver: &CallCounts, tests: &CallCounts) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for (&(method, situation), &[refused, ok]) in &driver.counts {
        let gap = |situation, is_ok| Gap { situation, method, is_ok };
        match situation {
            Situation::Any if !tests.has(method) => gaps.push(gap(situation, ok > 0)),
            Situation::Any => {
                let outcomes = [false, true].map(|is_ok| gap(Situation::Outcome, is_ok));
                gaps.extend(outcomes.into_iter().filter(|it| driver.fills(it) && !tests.fills(it)));
            }
            Situation::AddedKey | Situation::DoubtfulKey => {}
            Situation::After(earlier) if !tests.has(earlier) => {}
            // After a call that has an argument, it is the argument that decides.
            Situation::After(earlier) if driver.get(earlier, Situation::UnknownKey) != [0, 0] => {}
            _ => {
                let typical = Some(gap(situation, ok > refused));
                gaps.extend(typical.filter(|&it| driver.is_decisive(it) && tests.lacks(it)));
            }
        }
    }
    gaps.sort();
    gaps
}

impl Gap {
    /// How much it is worth to fill this gap.
    pub fn weight(&self) -> usize {
        match self.situation {
            Situation::Any => 16,
            Situation::Outcome => 8,
            Situation::RemovedKey | Situation::UnknownKey => 2,
            _ => 1,
        }
    }

    /// The situation in words that follow the method's name. They are empty for a wide gap.
    pub fn when(&self, methods: &Methods) -> String {
        match self.situation {
            Situation::RemovedKey => "on a key that was already removed".to_owned(),
            Situation::UnknownKey => "on a key that was never added".to_owned(),
            Situation::New => format!("on a new `{}`", methods.subject.name),
            Situation::After(earlier) => format!("right after `{}`", methods.name(earlier)),
            _ => String::new(),
        }
    }
}

/// A sentence for each situation, with all its methods.
pub fn describe(methods: &Methods, gaps: &[Gap]) -> Vec<String> {
    let mut gaps = gaps.to_vec();
    gaps.sort_by_key(|gap| {
        (gap.situation, gap.situation == Situation::Outcome && gap.is_ok, methods.name(gap.method))
    });
    let omission = |gap: &Gap| match (gap.situation, gap.is_ok) {
        (Situation::Any, _) => Omission::AnyCall,
        (Situation::Outcome, false) => Omission::Refusal,
        (Situation::Outcome, true) => Omission::Success,
        _ => Omission::Call { when: gap.when(methods) },
    };
    describe_gaps(&Vec::from_iter(gaps.iter().map(|gap| (omission(gap), methods.name(gap.method)))))
}
