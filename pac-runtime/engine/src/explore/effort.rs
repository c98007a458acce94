//! How hard the explorers look. This is all that `learner` selects.

use crate::exec::BATCH;
use crate::guards::TrainingSet;
use crate::holdout::fewest_cases;
use crate::options::{Learner, MOST_EXECUTIONS, Options};

/// The amount of work that each phase does. The options `learner` and `effort` decide it.
#[derive(Clone, Copy)]
pub struct Effort {
    /// Varied random walks, before anything else.
    pub first_walks: usize,
    pub long_walks: usize,
    /// The steps to spend on a sample of short cycles. Trying them all may take four times this.
    pub cycle_steps: usize,
    /// Tours of triples stop after this many steps. What is left is the deepest, and so the dearest.
    pub triple_steps: usize,
    /// Pairs of actions from each state: all, or those that are cheap.
    pub tries_pairs: bool,
    /// Every pair of actions, and each loop in an execution of its own.
    pub is_exhaustive: bool,
    /// How often an action that seems to change nothing is repeated.
    pub repeats: usize,
    /// How often a call with drawn arguments is repeated once it has succeeded. The usual number takes a byte past its limit.
    pub success_repeats: usize,
    /// Executions between two checks for a surprise. Those after one are of little use.
    pub batch: usize,
    /// Walks in each round of a survey.
    pub round: usize,
    /// Walks with drawn arguments in each round, after a model is learned.
    pub drawn_round: usize,
    /// Walks in each round of the search for calls that seldom succeed.
    pub rare_round: usize,
    /// The walks for each stage of varying the ways to deep calls.
    pub deep_walks: usize,
    /// Whether the ways to deep calls get steps of other kinds. A snapshot pins the results, so a recheck has them already.
    pub completes_ways: bool,
    /// The most steps for each stage of following a view.
    pub view_steps: usize,
    /// As `round`, for following the view.
    pub view_round: usize,
    /// The steps that guards are learned from.
    pub training_steps: usize,
    /// Guards that fall short get twice the walks and hold-out, up to this many times the first.
    pub most_thoroughness: usize,
    /// The most walks that keep to a few kinds of action with drawn arguments.
    pub narrow_walks: usize,
    /// How many actions are tried after a cycle that moves the view has been repeated. Each takes the repeats anew.
    pub after_repeats: usize,
    /// A survey stops when this share of `eps` of a round's walks showed something new.
    pub quiet: f64,
    /// A survey follows its leads with at most as many executions as this many rounds have.
    pub lead_rounds: usize,
    /// How many actions follow a lead of hundreds of steps. Each takes those steps anew.
    pub after_long_lead: usize,
    /// Where arguments are data, a control model with more states has actions set aside, if any seem to build up data.
    pub control_states: usize,
    /// The most executions for a model that only suggests places to start walks from.
    pub most_mapping: usize,
    /// The walks whose answers a snapshot pins.
    pub pinned_walks: usize,
    draws: Draws,
    /// How many times the fewest possible cases a hold-out has, since one class may be scarce.
    margin: f64,
    cases_per_transition: f64,
    /// The largest hold-out for guards, unless the bound needs more.
    most_walks: usize,
}

/// The random draws that a model must get right.
#[derive(Clone, Copy)]
enum Draws {
    Fixed { per_transition: usize, fewest: usize },
    Angluin,
}

/// Under Angluin's rule, the error to accept is this many transitions' share of the draws. A plain
/// `eps` would ask for some tens of draws, and miss whole states.
const TOLERATED_TRANSITIONS: f64 = 5.0;
/// Guards are seldom flawless, so their bound must be this much tighter than an automaton's.
const GUARDS_MARGIN: f64 = 4.0;
/// The floor catches a `max_states` that was set too low.
const FEWEST_REPEATS: usize = 36;
/// With more actions, their pairs would cost several times the survey that the control model serves.
const MOST_PAIRED_SAMPLES: usize = 32;
/// This is enough for a handshake of a dozen steps. The states beyond are nearly always the container's own.
const MOST_CONTAINER_MAPPING: usize = 2_000;
/// More states than this are mostly those of counters, such as a limit on tries, and take far longer than the rest of a recheck.
const RECHECKED_CONTROL_STATES: usize = 24;

impl Effort {
    pub fn of(options: &Options) -> Self {
        let thorough = Self {
            first_walks: 256,
            long_walks: 4,
            cycle_steps: 30_000,
            triple_steps: 920_000,
            tries_pairs: true,
            is_exhaustive: true,
            // A system within `max_states` can't count further than that.
            repeats: (options.state_limit() + 1).clamp(FEWEST_REPEATS, 256),
            success_repeats: 260,
            batch: BATCH,
            round: 512,
            drawn_round: 512,
            rare_round: 128,
            deep_walks: 4_096,
            completes_ways: true,
            view_steps: 360_000,
            view_round: 512,
            training_steps: TrainingSet::USUAL_STEPS,
            most_thoroughness: 4,
            narrow_walks: 96,
            after_repeats: 12,
            quiet: 0.25,
            lead_rounds: 48,
            after_long_lead: usize::MAX,
            control_states: usize::MAX,
            most_mapping: usize::MAX,
            pinned_walks: 1_024,
            draws: Draws::Fixed { per_transition: 8, fewest: 2_000 },
            margin: 16.0,
            cases_per_transition: 2.0,
            most_walks: usize::MAX,
        };
        let effort = match options.learner {
            Learner::Thorough => thorough,
            Learner::Active => Self {
                first_walks: 16,
                long_walks: 1,
                cycle_steps: 1_500,
                triple_steps: 0,
                is_exhaustive: false,
                repeats: 12,
                success_repeats: 12,
                batch: 8,
                round: 192,
                drawn_round: 192,
                rare_round: 8,
                deep_walks: 256,
                view_steps: 18_000,
                view_round: 192,
                pinned_walks: 64,
                draws: Draws::Angluin,
                margin: 4.0,
                cases_per_transition: 0.5,
                ..thorough
            },
        };
        let effort = effort.times(options.effort);
        options.budget.map_or(effort, |budget| effort.within(budget))
    }

    /// A budget counts executions, but it is steps that take the time. So a small one also shortens
    /// the phases whose sequences are long, and leaves room for every phase.
    fn within(self, budget: usize) -> Self {
        const FEWEST: usize = 12;
        Self {
            long_walks: self.long_walks.min(budget / 500),
            cycle_steps: self.cycle_steps.min(4 * budget),
            triple_steps: self.triple_steps.min(16 * budget),
            repeats: self.repeats.min(FEWEST.max(budget / 10)),
            success_repeats: self.success_repeats.min(budget / 32),
            round: self.round.min(FEWEST.max(budget / 32)),
            drawn_round: self.drawn_round.min(FEWEST.max(budget / 32)),
            view_steps: self.view_steps.min(48 * budget),
            view_round: self.view_round.min(FEWEST.max(budget / 32)),
            deep_walks: self.deep_walks.min(FEWEST.max(budget / 8)),
            most_walks: budget / 4,
            ..self
        }
    }

    fn times(self, factor: usize) -> Self {
        Self {
            first_walks: factor * self.first_walks,
            long_walks: factor * self.long_walks,
            cycle_steps: factor * self.cycle_steps,
            round: factor * self.round,
            drawn_round: factor * self.drawn_round,
            rare_round: factor * self.rare_round,
            deep_walks: factor * self.deep_walks,
            view_steps: factor * self.view_steps,
            view_round: factor * self.view_round,
            pinned_walks: factor * self.pinned_walks,
            ..self
        }
    }

    /// Whether triples of actions are tried, and the other checks that cost about as much.
    pub fn tries_triples(&self) -> bool {
        self.triple_steps > 0
    }

    /// A change may hide behind any triple, however deep.
    pub fn for_snapshot(self) -> Self {
        Self { triple_steps: 2 * self.triple_steps, ..self }
    }

    /// For a system whose snapshot is expected to match. Its pins and its corpus do most of the searching. The
    /// search for rare calls stays as it is, since the hold-out starts from what that finds.
    pub fn for_recheck(self) -> Self {
        Self {
            first_walks: self.first_walks.div_ceil(4),
            long_walks: self.long_walks.div_ceil(4),
            cycle_steps: self.cycle_steps / 16,
            round: self.round.div_ceil(4),
            drawn_round: self.drawn_round.div_ceil(16),
            view_steps: self.view_steps.min(self.cycle_steps / 2),
            training_steps: self.training_steps / 3,
            most_thoroughness: 2 * self.most_thoroughness,
            narrow_walks: self.narrow_walks / 16,
            completes_ways: false,
            control_states: RECHECKED_CONTROL_STATES,
            after_repeats: 1,
            quiet: 0.5,
            margin: 4.0,
            ..self
        }
    }

    /// For a [`Container`](super::Container). Its long walks and cycles are also made with drawn arguments, so
    /// those with the model's samples get a smaller share.
    pub fn for_container(self) -> Self {
        Self {
            long_walks: self.long_walks.div_ceil(4),
            cycle_steps: self.cycle_steps / 8,
            is_exhaustive: false,
            repeats: 4,
            view_steps: self.view_steps.min(self.cycle_steps / 2),
            after_repeats: 1,
            lead_rounds: 12,
            after_long_lead: 4,
            most_mapping: MOST_CONTAINER_MAPPING,
            draws: Draws::Fixed { per_transition: 2, fewest: self.first_walks + self.round / 2 },
            ..self
        }
    }

    /// The same effort, without the checks that go beyond closing.
    pub fn shallow(self) -> Self {
        Self { long_walks: 0, cycle_steps: 0, triple_steps: 0, ..self }
    }

    /// For a model that only guides other work, and so makes no promise about loops; nor, if its
    /// actions are many and only samples, about pairs.
    pub fn for_control_model(self, are_samples: bool, actions: usize) -> Self {
        let is_wide = are_samples && actions > MOST_PAIRED_SAMPLES;
        Self {
            repeats: self.repeats.min(FEWEST_REPEATS),
            tries_pairs: !is_wide,
            is_exhaustive: self.is_exhaustive && !is_wide,
            ..self.shallow()
        }
    }

    /// The draws that the `nth` model to be tested, from 1, must get right.
    pub fn draws(&self, options: &Options, transitions: usize, nth: usize) -> usize {
        match self.draws {
            // The first walks were random draws too.
            Draws::Fixed { per_transition, fewest } => {
                fewest.max(per_transition * transitions).saturating_sub(self.first_walks)
            }
            Draws::Angluin => {
                let eps = options.eps.min(TOLERATED_TRANSITIONS / transitions as f64);
                angluin(eps, options.delta, nth).min(MOST_EXECUTIONS)
            }
        }
    }

    /// The size of a machine's hold-out. A few dozen easy cases would show nothing.
    pub fn cases(&self, transitions: usize, eps: f64, delta: f64) -> usize {
        let for_bound = (self.margin * fewest_cases(eps, delta)).ceil() as usize;
        for_bound.max((self.cases_per_transition * transitions as f64) as usize)
    }

    /// The size of a hold-out for guards. A lax `eps` makes it no smaller: it must show what is new.
    pub fn walks(&self, eps: f64, delta: f64) -> usize {
        let eps = eps.min(Options::default().eps);
        let least = GUARDS_MARGIN * fewest_cases(eps, delta / 2.0);
        ((self.margin * least).ceil() as usize).min(self.most_walks.max(least as usize))
    }
}

/// Angluin (1987): a model that survives this many draws has an error of at most `eps`, with
/// confidence `1 - delta` over all the models that are tested.
fn angluin(eps: f64, delta: f64, nth: usize) -> usize {
    ((nth as f64 * std::f64::consts::LN_2 - delta.ln()) / eps).ceil() as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_model_faces_ln_2_over_eps_more_draws() {
        assert_eq!([1, 2, 10].map(|nth| angluin(0.1, 0.1, nth)), [30, 37, 93]);
    }

    #[test]
    fn the_least_eps_asks_for_no_more_draws_than_a_run_can_have() {
        let options = Options { learner: Learner::Active, eps: 1e-300, ..Options::default() };
        assert_eq!(Effort::of(&options).draws(&options, 10, 1), MOST_EXECUTIONS);
    }

    #[test]
    fn a_hold_out_grows_with_the_model_and_with_the_demand() {
        let of = |learner| Effort::of(&Options { learner, ..Options::default() });
        let (thorough, frugal) = (of(Learner::Thorough), of(Learner::Active));
        assert_eq!([10, 1_000].map(|size| thorough.cases(size, 0.1, 0.05)), [561, 2_000]);
        assert_eq!(thorough.cases(10, 0.01, 0.05), 5_873);
        assert_eq!([10, 1_000].map(|size| frugal.cases(size, 0.1, 0.05)), [141, 500]);
        assert_eq!([0.9, 0.1, 0.05].map(|eps| thorough.walks(eps, 0.05)), [2_662, 2_662, 5_468]);
    }
}
