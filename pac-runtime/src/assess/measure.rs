//! Gets a model and a hold-out for it.

use crate::explore::growth::{self, Growth};
use crate::explore::{self, Explorer, Stage, Walks};
use crate::holdout::{self, HoldOut, Metric, Score};
use crate::infer::{self, Inferred, Known};
use crate::lab::{Halt, Lab};
use crate::model::{Machine, Word};
use crate::random::Random;
use crate::{Error, Sampler, text};

/// A hold-out that finds a mistake sends the model back to exploration, this many times at most.
const MOST_LOOKS: u32 = 6;

pub struct Measured {
    pub model: Inferred,
    pub stage: Option<Stage>,
    /// A rejecting sink included.
    pub proven_states: usize,
    pub hold_out: HoldOut,
    /// The part of `delta` that this hold-out may spend.
    pub delta: f64,
    /// How many hold-outs were drawn, this one included.
    pub looks: u32,
    pub metric: Metric,
    pub history: Vec<(usize, Machine)>,
    pub growth: Option<Growth>,
}

impl Measured {
    pub fn take(lab: &mut Lab, random: &mut Random) -> Result<Self, Halt> {
        let scenarios = scenarios(lab).map_err(Halt::Error)?;
        match lab.options.sampler {
            Sampler::Steered => Self::steered(lab, scenarios, random),
            Sampler::Uniform | Sampler::Paper => Self::blind(lab, scenarios, random),
        }
    }

    fn blind(lab: &mut Lab, scenarios: Vec<Word>, random: &mut Random) -> Result<Self, Halt> {
        let (training, mut fresh) =
            explore::two_sets(lab.options, lab.action_count(), scenarios, random);
        lab.announce("sampling", training.len() + fresh.len());
        let stage = match lab.recalling(|lab| lab.train(&training)) {
            Ok(()) | Err(Halt::Budget) => None,
            Err(Halt::TooManyOutputs) => Some(Stage::TooManyOutputs),
            Err(halt) => return Err(halt),
        };
        let model = infer::edsm(&lab.tree, lab.action_count(), &Known::default());
        fresh.truncate(if stage.is_none() { lab.remaining() } else { 0 });
        Ok(Self {
            proven_states: lab.tree.count_apart(&model.nodes),
            model,
            stage,
            hold_out: HoldOut::execute(lab, fresh)?,
            delta: lab.options.delta,
            looks: 1,
            metric: Metric::given(lab.tally.any_refused),
            history: Vec::new(),
            growth: None,
        })
    }

    fn steered(lab: &mut Lab, scenarios: Vec<Word>, random: &mut Random) -> Result<Self, Halt> {
        let options = lab.options;
        let mut explorer = Explorer::new(lab.action_count(), scenarios, random.fork());
        let mut look = 0;
        loop {
            look += 1;
            let delta = holdout::delta_of_look(options.delta, look);
            let size =
                |transitions| holdout::size(transitions, options.eps, delta, options.learner);
            let most = lab.remaining().div_ceil(3);
            let (model, stage) = lab.recalling(|lab| {
                explorer.explore(lab, &|transitions| size(transitions).min(most))
            })?;

            let growth =
                if stage == Stage::TooManyStates { growth::explain(lab, &model)? } else { None };

            // The model, the distribution and the size are all fixed before the first draw.
            let cases = size(model.machine.state_count() * lab.action_count()).min(lab.remaining());
            let walks = Walks::new(&model.machine, lab.max_len());
            let hold_out = match stage {
                Stage::TooManyOutputs => HoldOut::default(),
                _ => HoldOut::execute(lab, (0..cases).map(|_| walks.draw(random)).collect())?,
            };
            let can_improve =
                stage == Stage::Settled && look < MOST_LOOKS && lab.remaining() >= 6 * cases;
            if can_improve && !hold_out.mispredicted(&model.machine).is_empty() {
                continue;
            }
            return Ok(Self {
                model,
                stage: Some(stage),
                proven_states: explorer.proven_states(),
                hold_out,
                delta,
                looks: look,
                metric: Metric::given(lab.tally.any_refused),
                history: explorer.history,
                growth,
            });
        }
    }

    pub fn score(&self) -> Score {
        self.hold_out.confusion(&self.model.machine).score(self.metric, self.delta)
    }
}

fn scenarios(lab: &Lab) -> Result<Vec<Word>, Error> {
    let word = |(place, names): (usize, &Vec<String>)| {
        let invalid = |cause: String| Error::Options(format!("in scenario {}, {cause}", place + 1));
        if lab.options.sampler == Sampler::Steered && names.len() > lab.max_len() {
            return Err(invalid(format!("there are {} steps, more than `max_len`", names.len())));
        }
        lab.vocabulary
            .word(names)
            .map_err(|name| invalid(text::unknown_action(name, lab.vocabulary.actions())))
    };
    lab.options.scenarios.iter().enumerate().map(word).collect()
}
