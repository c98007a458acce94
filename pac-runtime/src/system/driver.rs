//! A Rust function as a system. This is where users' types become integers.

use super::{Execution, Run, Source, System, Watch, catch_panic};
use crate::Refusal;
use crate::model::{Form, Symbol};
use std::fmt::Debug;
use std::sync::Arc;

type Script<A> = Arc<dyn Fn(&mut Run<A>) + Send + Sync>;

/// Holds a function that lists the actions, not the list, so that they need not be `Send`.
pub struct Driver<A> {
    form: Form,
    actions: Box<dyn Fn() -> Vec<A> + Send + Sync>,
    script: Script<A>,
}

impl<A> Driver<A> {
    pub fn new(
        form: Form,
        actions: impl Fn() -> Vec<A> + Send + Sync + 'static,
        script: impl Fn(&mut Run<A>) + Send + Sync + 'static,
    ) -> Self {
        Self { form, actions: Box::new(actions), script: Arc::new(script) }
    }
}

impl<A: Debug + 'static> Source for Driver<A> {
    fn form(&self) -> Form {
        self.form
    }

    fn actions(&self) -> Vec<String> {
        (self.actions)().iter().map(|action| format!("{action:?}")).collect()
    }

    fn open(&self, refusal: Refusal, watch: Arc<Watch>) -> Box<dyn System> {
        let run = Run::new((self.actions)(), refusal, watch);
        Box::new(Player { run, script: Arc::clone(&self.script) })
    }
}

struct Player<A> {
    run: Run<A>,
    script: Script<A>,
}

impl<A> System for Player<A> {
    fn execute(&mut self, word: &[Symbol]) -> Execution {
        self.run.tape.load(word);
        match catch_panic(&mut || (self.script)(&mut self.run)) {
            Ok(swallowed) => Execution { swallowed, ..self.run.tape.finish(None) },
            Err(panic) => self.run.tape.finish(Some(panic)),
        }
    }
}
