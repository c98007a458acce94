//! Closing's steps for a wide machine with a trap.

pub mod check;
mod cycles;
mod deep;
mod moving_walks;
pub mod questions;
pub mod similar_states;
pub mod tours;
pub mod trap;
mod triples;

use super::mealy::{MealyLearner, weight};
use crate::exec::{Executor, Stop};
use crate::model::{Machine, StateId};
use check::Check;
use trap::{Errand, Site};

impl MealyLearner {
    /// False if there was a surprise.
    pub(in crate::explore::learn) fn scout(
        &mut self,
        executor: &mut Executor,
        check: &mut Check,
        site: &Site,
    ) -> Result<bool, Stop> {
        let suspects = self.prober.suspects(site);
        if !self.run_errands(executor, check, site, suspects)? {
            return Ok(false);
        }
        check.all(executor, &mut site.journeys(&mut self.random).take(weight(site.machine) / 3))
    }

    /// False if there was a surprise.
    pub(in crate::explore::learn) fn run_errands(
        &mut self,
        executor: &mut Executor,
        check: &mut Check,
        site: &Site,
        errands: Vec<Errand>,
    ) -> Result<bool, Stop> {
        // A large model is dear to plan for, and most errands still hold in the next one.
        let mut patience = site.machine.state_count() / 8;
        for errand in errands {
            let is_as_expected = check.through(executor, errand.questions(site))?;
            self.prober.finish(site, errand);
            let Some(left) = patience.checked_sub((!is_as_expected).into()) else { break };
            patience = left;
        }
        Ok(!check.is_surprised())
    }

    /// The state that steps were presumed to enter, if it is a trap in `machine`.
    pub(in crate::explore::learn) fn trap_of(&self, machine: &Machine) -> Option<StateId> {
        self.basis
            .trap()
            .filter(|&trap| trap.index() < machine.state_count() && machine.is_trap(trap))
    }
}
