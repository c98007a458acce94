//! A system with its outputs left out.

use crate::model::{Form, Reply, Symbol};
use crate::system::{Execution, FailedExit, Source, System, Watch};
use std::sync::Arc;

/// Wraps a system, and drops the outputs from its replies.
pub struct OutcomesOnly<S>(pub S);

impl Source for OutcomesOnly<Arc<dyn Source>> {
    fn form(&self) -> Form {
        self.0.form()
    }

    fn actions(&self) -> Vec<String> {
        self.0.actions()
    }

    fn open(&self, watch: Arc<Watch>) -> Box<dyn System> {
        Box::new(OutcomesOnly(self.0.open(watch)))
    }

    fn take_failed_exit(&self) -> Option<FailedExit> {
        self.0.take_failed_exit()
    }
}

impl System for OutcomesOnly<Box<dyn System>> {
    fn execute(&mut self, word: &[Symbol]) -> Execution {
        let mut execution = self.0.execute(word);
        for reply in &mut execution.replies {
            *reply = Reply::new(reply.outcome()).ending(reply.ends());
        }
        execution
    }
}
