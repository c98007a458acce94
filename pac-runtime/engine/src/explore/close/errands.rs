//! Closing's steps for a wide machine with a trap.

use super::check::Check;
use super::trap::{Errand, Site};
use super::{Closer, weight};
use crate::lab::{Halt, Lab};
use crate::model::{Machine, StateId};

impl Closer {
    /// False if there was a surprise.
    pub(super) fn scout(
        &mut self,
        lab: &mut Lab,
        check: &mut Check,
        site: &Site,
    ) -> Result<bool, Halt> {
        let suspects = self.prober.suspects(site);
        if !self.run_errands(lab, check, site, suspects)? {
            return Ok(false);
        }
        check.all(lab, &mut site.journeys(&mut self.random).take(weight(site.machine) / 3))
    }

    /// False if there was a surprise.
    pub(super) fn run_errands(
        &mut self,
        lab: &mut Lab,
        check: &mut Check,
        site: &Site,
        errands: Vec<Errand>,
    ) -> Result<bool, Halt> {
        // A large model is dear to plan for, and most errands still hold in the next one.
        let mut patience = site.machine.state_count() / 8;
        for errand in errands {
            let is_as_expected = check.through(lab, errand.questions(site))?;
            self.prober.finish(site, errand);
            let Some(left) = patience.checked_sub((!is_as_expected).into()) else { break };
            patience = left;
        }
        Ok(!check.is_surprised())
    }

    /// The state that steps were presumed to enter, if it is a trap in `machine`.
    pub(super) fn trap_of(&self, machine: &Machine) -> Option<StateId> {
        self.basis
            .trap()
            .filter(|&trap| trap.index() < machine.state_count() && machine.is_trap(trap))
    }
}
