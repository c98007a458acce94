//! The test's sample runs, read once.

use super::facts::{Argument, Facts, arguments};
use pac_engine::model::{Interner, Kind, Kinds, Symbol, variant_of};
use pac_runtime::__protocol::{SampleRun, SampleRuns};
use pac_runtime::Outcome;

/// The sample runs that a test sent along, with their views and arguments parsed.
pub struct Observations<'s> {
    pub sample_runs: &'s SampleRuns,
    /// By view.
    pub facts: Vec<Facts>,
    /// By action.
    pub arguments: Vec<Vec<Argument>>,
    pub kinds: Vec<Kind>,
    pub kind_names: Vec<String>,
}

/// One step of a sample run.
#[derive(Clone, Copy)]
pub struct Step<'w> {
    pub walk: &'w SampleRun,
    /// Guards are learned from the even walks, and scored on the odd ones.
    pub is_held_out: bool,
    pub nth: usize,
}

impl Step<'_> {
    pub fn action(&self) -> usize {
        self.walk.actions[self.nth] as usize
    }

    pub fn outcome(&self) -> Outcome {
        self.walk.outcomes[self.nth]
    }
}

impl<'s> Observations<'s> {
    pub fn new(sample_runs: &'s SampleRuns) -> Self {
        let (kind_names, kinds) = kinds_of(&sample_runs.actions);
        Self {
            facts: sample_runs
                .views
                .iter()
                .map(|it| Facts::read(it, &sample_runs.view_names))
                .collect(),
            arguments: sample_runs.actions.iter().map(|name| arguments(name)).collect(),
            sample_runs,
            kinds,
            kind_names,
        }
    }

    pub fn steps(&self) -> impl Iterator<Item = Step<'s>> + use<'s> {
        self.sample_runs.walks.iter().enumerate().flat_map(|(place, walk)| {
            (0..walk.actions.len()).map(move |nth| Step { walk, is_held_out: place % 2 == 1, nth })
        })
    }

    pub fn steps_of(&self, kind: &str) -> Vec<Step<'s>> {
        self.steps()
            .filter(|step| self.kind_names[self.kinds[step.action()].index()] == kind)
            .collect()
    }

    /// The view after this many steps of the walk, if there is one.
    pub fn view(&self, walk: &SampleRun, steps: usize) -> Option<&Facts> {
        Some(&self.facts[(*walk.views.get(steps)?)? as usize])
    }

    /// The actions up to and including `step`.
    pub fn way(&self, step: Step) -> Vec<&str> {
        step.walk.actions[..=step.nth]
            .iter()
            .map(|&it| &*self.sample_runs.actions[it as usize])
            .collect()
    }
}

/// The names of the kinds, in order, and each action's. A variant with a few words for arguments
/// is a kind for each, as the engine has it.
pub fn kinds_of(actions: &[String]) -> (Vec<String>, Vec<Kind>) {
    const MOST_TOLD_APART: usize = 512;
    let own = (actions.len() <= MOST_TOLD_APART).then(|| Kinds::new(actions));
    let name = |nth: usize| match &own {
        Some(kinds) => kinds.name(kinds.of(Symbol::new(nth))),
        None => variant_of(&actions[nth]),
    };
    let mut sorted: Vec<&str> = (0..actions.len()).map(name).collect();
    sorted.sort_unstable();
    let mut names = Interner::default();
    sorted.iter().for_each(|name| _ = names.intern(name));
    let kinds = (0..actions.len()).map(|nth| Kind(names.intern(name(nth)))).collect();
    (names.texts().to_vec(), kinds)
}
