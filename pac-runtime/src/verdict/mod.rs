//! Turns evidence into a verdict, its reason and the next step. Nothing here executes anything.

mod approximate;
mod closed;
mod evidence;
mod findings;
mod rules;
mod warnings;

pub use closed::too_many_states;
pub use evidence::{Demand, Evidence, Method, NamedGrowth, Surveyed};
pub use findings::{Finding, weigh};
pub use rules::out_of_time;
pub use warnings::warnings;

use crate::options::Options;
use crate::report::{Judgement, Verdict};

/// The verdict that the exploration and its hold-out earn.
pub fn judge(evidence: &Evidence, options: &Options) -> Judgement {
    let judgement = match &evidence.method {
        Method::Sampling { .. } | Method::Closing(_) => closed::judge(evidence, options),
        Method::Surveying(survey) => approximate::judge(evidence, survey, options),
        Method::Hunting { is_finished: false } => {
            rules::starved(evidence, options, "the search for faults was over")
        }
        Method::Hunting { is_finished: true } => rules::hardly_ran(evidence).unwrap_or(Judgement {
            verdict: Verdict::Unscored,
            reason:
                "random sequences found no fault; how much of the system they reached was not measured"
                    .to_owned(),
            next_step: None,
        }),
    };
    let is_pass = matches!(judgement.verdict, Verdict::Adequate | Verdict::Unscored);
    rules::mostly_failing(evidence, options).filter(|_| is_pass).unwrap_or(judgement)
}
