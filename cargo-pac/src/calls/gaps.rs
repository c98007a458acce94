//! The situations in which a driver calls a method, and no test does.

use super::traces::{Call, Effect, Subject, Trace};
use pac_engine::model::Kind;
use pac_engine::text;
use std::collections::{BTreeMap, BTreeSet, HashMap};

const MOST_NAMED: usize = 12;
/// A circumstance is worth a test if it was met this often, nearly always with one outcome, which
/// is much rarer otherwise.
const FEWEST_CALLS: usize = 10;
const NEARLY_ALWAYS: f64 = 0.95;
const MUCH_RARER: f64 = 0.25;

/// The widest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Circumstance {
    Any,
    Outcome,
    RemovedKey,
    UnknownKey,
    New,
    /// The last call that could change the object.
    After(Kind),
    AddedKey,
    /// It was added, and a call without a key may have removed it.
    DoubtfulKey,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gap {
    pub circumstance: Circumstance,
    pub method: Kind,
    /// How the driver's calls go there.
    pub is_ok: bool,
}

/// How often each method was refused, and how often not, in each circumstance.
#[derive(Default)]
pub struct Census {
    counts: BTreeMap<(Kind, Circumstance), [usize; 2]>,
    /// These were also called in circumstances that are not known.
    late: BTreeSet<Kind>,
}

impl Census {
    pub fn of<'t>(subject: &Subject, traces: impl IntoIterator<Item = &'t Trace>) -> Self {
        let mut census = Self::default();
        traces.into_iter().for_each(|trace| census.add(subject, trace));
        census
    }

    pub fn add(&mut self, subject: &Subject, trace: &Trace) {
        let (mut keys, mut latest, mut swept) = (HashMap::new(), Circumstance::New, 0);
        for (step, &Call { method, argument, is_ok, .. }) in trace.calls.iter().enumerate() {
            let (key, effect) = (argument.map(|it| it.key), subject.effect(method));
            let of_key = key.map(|key| match keys.get(&key) {
                None => Circumstance::UnknownKey,
                Some(None) => Circumstance::RemovedKey,
                Some(&Some(added)) if added < swept => Circumstance::DoubtfulKey,
                Some(_) => Circumstance::AddedKey,
            });
            // What is shared changes behind `&self`, so no signature says when it last did.
            let all = [Some(Circumstance::Any), of_key, (!subject.is_shared).then_some(latest)];
            for circumstance in all.into_iter().flatten().filter(|_| step >= trace.inherited) {
                self.counts.entry((method, circumstance)).or_default()[usize::from(is_ok)] += 1;
            }
            match (key, effect) {
                (Some(key), Effect::Adds) => _ = keys.insert(key, Some(step)),
                (Some(key), Effect::Removes) if is_ok => _ = keys.insert(key, None),
                (None, Effect::Removes | Effect::Changes) if is_ok => swept = step,
                _ => {}
            }
            if effect.is_change() {
                latest = Circumstance::After(method);
            }
        }
    }

    pub fn add_late(&mut self, call: &Call) {
        self.counts.entry((call.method, Circumstance::Any)).or_default()
            [usize::from(call.is_ok)] += 1;
        self.late.insert(call.method);
    }

    fn counts(&self, method: Kind, circumstance: Circumstance) -> [usize; 2] {
        let counted =
            if circumstance == Circumstance::Outcome { Circumstance::Any } else { circumstance };
        self.counts.get(&(method, counted)).copied().unwrap_or_default()
    }

    pub fn count(&self, method: Kind, is_ok: bool) -> usize {
        self.counts(method, Circumstance::Any)[usize::from(is_ok)]
    }

    pub fn calls(&self, method: Kind) -> bool {
        self.counts.contains_key(&(method, Circumstance::Any))
    }

    pub fn goes_both_ways(&self, method: Kind) -> bool {
        !self.counts(method, Circumstance::Any).contains(&0)
    }

    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    pub fn fills(&self, gap: &Gap) -> bool {
        self.counts(gap.method, gap.circumstance)[usize::from(gap.is_ok)] > 0
    }

    fn share(&self, Gap { circumstance, method, is_ok }: Gap) -> f64 {
        let counts = self.counts(method, circumstance);
        counts[usize::from(is_ok)] as f64 / counts.iter().sum::<usize>().max(1) as f64
    }

    /// What these calls have and those of `tests` lack, the widest first. None follows from another.
    pub fn gaps(&self, tests: &Self) -> Vec<Gap> {
        let mut gaps = Vec::new();
        for (&(method, circumstance), &[refused, ok]) in &self.counts {
            let gap = |circumstance, is_ok| Gap { circumstance, method, is_ok };
            let typical = gap(circumstance, ok > refused);
            let otherwise = match circumstance {
                Circumstance::Any if !tests.calls(method) => {
                    gaps.push(gap(circumstance, ok > 0));
                    continue;
                }
                Circumstance::Any => {
                    let outcomes = [false, true].map(|is_ok| gap(Circumstance::Outcome, is_ok));
                    gaps.extend(
                        outcomes.into_iter().filter(|it| self.fills(it) && !tests.fills(it)),
                    );
                    continue;
                }
                Circumstance::AddedKey | Circumstance::DoubtfulKey => continue,
                // After a call with an argument, it is that which decides.
                Circumstance::After(earlier)
                    if !tests.calls(earlier)
                        || self.counts.contains_key(&(earlier, Circumstance::UnknownKey)) =>
                {
                    continue;
                }
                Circumstance::RemovedKey | Circumstance::UnknownKey => Circumstance::AddedKey,
                _ => Circumstance::Any,
            };
            let otherwise = gap(otherwise, typical.is_ok);
            let is_telling = refused + ok >= FEWEST_CALLS
                && self.counts(method, otherwise.circumstance) != [0, 0]
                && self.share(typical)
                    >= if otherwise.circumstance == Circumstance::Any {
                        NEARLY_ALWAYS
                    } else {
                        1.0 - MUCH_RARER
                    }
                && self.share(typical) - self.share(otherwise) >= MUCH_RARER;
            let is_untested =
                tests.counts(method, circumstance) == [0, 0] && !tests.late.contains(&method);
            let doubtful = Gap { circumstance: Circumstance::DoubtfulKey, ..typical };
            let may_be_tested = circumstance == Circumstance::RemovedKey && tests.fills(&doubtful);
            if is_telling && is_untested && !may_be_tested && tests.count(method, typical.is_ok) > 0
            {
                gaps.push(typical);
            }
        }
        gaps.sort();
        gaps
    }
}

impl Gap {
    pub fn weight(&self) -> usize {
        match self.circumstance {
            Circumstance::Any => 16,
            Circumstance::Outcome => 8,
            Circumstance::RemovedKey | Circumstance::UnknownKey => 2,
            _ => 1,
        }
    }

    /// Follows a method's name.
    pub fn when(&self, subject: &Subject) -> String {
        match self.circumstance {
            Circumstance::RemovedKey => "on a key that was already removed".to_owned(),
            Circumstance::UnknownKey => "on a key that was never added".to_owned(),
            Circumstance::New => format!("on a new `{}`", subject.name),
            Circumstance::After(earlier) => format!("right after `{}`", subject.name_of(earlier)),
            _ => String::new(),
        }
    }
}

/// A sentence for each circumstance, with all its methods.
pub fn describe(subject: &Subject, gaps: &[Gap]) -> Vec<String> {
    let group =
        |gap: &Gap| (gap.circumstance, gap.circumstance == Circumstance::Outcome && gap.is_ok);
    let mut gaps = gaps.to_vec();
    gaps.sort_by_key(|gap| (group(gap), subject.name_of(gap.method)));
    let sentence = |gaps: &[Gap]| {
        let names: Vec<&str> = gaps.iter().map(|gap| subject.name_of(gap.method)).collect();
        let (is, names) =
            (if names.len() == 1 { "is" } else { "are" }, text::list(&names, MOST_NAMED));
        match group(&gaps[0]) {
            (Circumstance::Outcome, false) => format!("{names} {is} never refused"),
            (Circumstance::Outcome, true) => format!("{names} {is} only ever refused"),
            _ => format!("no test calls {names} {}", gaps[0].when(subject)).trim_end().to_owned(),
        }
    };
    let groups = gaps.chunk_by(|a, b| group(a) == group(b));
    groups.flat_map(|group| group.chunks(MOST_NAMED)).map(sentence).collect()
}
