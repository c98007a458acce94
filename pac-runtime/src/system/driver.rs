//! A Rust function as a system. This is where users' types become integers.

use super::{Execution, Failure, Run, Source, System, Watch, catch_panic, take_stray_panic};
use crate::model::{Form, Symbol};
use crate::{Refusal, text};
use std::collections::HashMap;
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

    fn can_be_viewed(&self) -> bool {
        self.form == Form::Steps
    }

    fn open(&self, actions: &[String], refusal: Refusal, watch: Arc<Watch>) -> Box<dyn System> {
        let listed = (self.actions)();
        let names: Vec<String> = listed.iter().map(|action| format!("{action:?}")).collect();
        match places(actions, &names) {
            Ok(places) => {
                let run = Run::new(listed, places, refusal, watch);
                Box::new(Player { run, script: Arc::clone(&self.script) })
            }
            Err(unsteady) => Box::new(unsteady),
        }
    }
}

/// Where each of `actions` is among `listed`.
fn places(actions: &[String], listed: &[String]) -> Result<Vec<usize>, Unsteady> {
    let places: HashMap<&String, usize> = listed.iter().zip(0..).collect();
    let place = |name: &String| places.get(name).copied().ok_or_else(|| Unsteady(name.clone()));
    actions.iter().map(place).collect()
}

/// A driver that has listed this action on one call, and not on another.
struct Unsteady(String);

impl System for Unsteady {
    fn execute(&mut self, _: &[Symbol]) -> Execution {
        let cause = format!(
            "the actions must be the same on every call, but `{}` came only once",
            text::printable(&self.0)
        );
        Execution { failure: Some(Failure::Unusable(cause)), ..Execution::default() }
    }
}

struct Player<A> {
    run: Run<A>,
    script: Script<A>,
}

impl<A> System for Player<A> {
    fn execute(&mut self, word: &[Symbol]) -> Execution {
        self.run.tape.load(word);
        let execution = match catch_panic(&mut || (self.script)(&mut self.run)) {
            Ok(swallowed) => Execution { swallowed, ..self.run.tape.finish(None) },
            Err(panic) => self.run.tape.finish(Some(panic)),
        };
        Execution { stray: take_stray_panic(), ..execution }
    }
}
