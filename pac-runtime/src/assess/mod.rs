//! The flow of one assessment: explore, infer, hold out, verdict, report.

mod faults;
mod measure;
mod summary;
mod trials;

pub use measure::Measured;

use crate::lab::{Halt, Instruments, Lab};
use crate::options::Options;
use crate::random::Random;
use crate::system::Source;
use crate::{Error, Report};
use std::sync::Arc;

/// Everything that an assessment is made from.
#[derive(Clone)]
pub struct Plan {
    pub name: String,
    pub source: Arc<dyn Source>,
    pub options: Options,
    pub instruments: Instruments,
}

impl Plan {
    pub fn new(source: impl Source + 'static) -> Self {
        Self {
            name: "system".to_owned(),
            source: Arc::new(source),
            options: Options::default(),
            instruments: Instruments::default(),
        }
    }

    pub fn assess(&self) -> Result<Report, Error> {
        self.options.validate()?;
        trials::repeat(&self.options, |seed| self.trial(&Options { seed, ..self.options.clone() }))
    }

    fn trial(&self, options: &Options) -> Result<Report, Error> {
        let mut lab = Lab::new(Arc::clone(&self.source), options, &self.instruments)?;
        let mut report = match self.examine(&mut lab) {
            Ok(report) => report,
            Err(Halt::Fault(fault)) => faults::report(&self.name, &mut lab, fault),
            Err(Halt::Error(error)) => return Err(error),
            Err(limit) => {
                return Err(Error::Options(format!("the run stopped at a limit: {limit:?}")));
            }
        };
        (report.executions, report.details.steps) = (lab.tally.executions, lab.tally.steps);
        Ok(report)
    }

    fn examine(&self, lab: &mut Lab) -> Result<Report, Halt> {
        let mut random = Random::new(lab.options.seed);
        let measured = Measured::take(lab, &mut random)?;
        Ok(summary::report(&self.name, lab, &measured))
    }
}
