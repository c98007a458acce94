//! A Rust function as a system. This is where users' types become integers.

use super::repertoire::Repertoire;
use super::{Execution, Failure, Run, Source, System, Watch, catch_panic, take_stray_panic};
use crate::action::{Drawing, List, alters_samples, listed_by};
use crate::data::{Palette, Shape};
use crate::model::{Form, Symbol};
use crate::options::Refusal;
use crate::values;
use std::fmt::Debug;
use std::sync::Arc;

type Script<A> = Arc<dyn Fn(&mut Run<A>) + Send + Sync>;

/// Holds a function that lists the actions, not the list, so that they need not be `Send`.
pub struct Driver<A> {
    form: Form,
    actions: List<A>,
    script: Script<A>,
}

impl<A> Driver<A> {
    pub fn new(
        form: Form,
        actions: impl Fn() -> Vec<A> + Send + Sync + 'static,
        script: impl Fn(&mut Run<A>) + Send + Sync + 'static,
    ) -> Self {
        Self { form, actions: Arc::new(actions), script: Arc::new(script) }
    }
}

impl<A: Debug + 'static> Source for Driver<A> {
    fn form(&self) -> Form {
        self.form
    }

    fn actions(&self) -> Vec<String> {
        match listed_by(&self.actions) {
            (_, Some(Drawing { shape, .. })) => Palette::full().names(&shape),
            (listed, None) => names(&listed),
        }
    }

    fn shape(&self) -> Option<Shape> {
        listed_by(&self.actions).1.map(|drawing| drawing.shape)
    }

    fn lists_only_samples(&self) -> bool {
        alters_samples(&self.actions)
    }

    fn may_give_values(&self) -> bool {
        true
    }

    fn action_type(&self) -> Option<&'static str> {
        Some(std::any::type_name::<A>())
    }

    fn can_be_viewed(&self) -> bool {
        self.form.answers_prefixes()
    }

    fn open(&self, _: &[String], refusal: Refusal, watch: Arc<Watch>) -> Box<dyn System> {
        let (listed, drawing) = listed_by(&self.actions);
        let names = names(&listed);
        let run = Run::new(Repertoire::new(listed, names, drawing), refusal, Arc::clone(&watch));
        Box::new(Player { run, script: Arc::clone(&self.script), watch })
    }
}

fn names<A: Debug>(actions: &[A]) -> Vec<String> {
    actions.iter().map(|action| format!("{action:?}")).collect()
}

struct Player<A> {
    run: Run<A>,
    script: Script<A>,
    watch: Arc<Watch>,
}

impl<A> System for Player<A> {
    fn execute(&mut self, word: &[Symbol]) -> Execution {
        if let Err(name) = self.run.load(word) {
            return Execution {
                failure: Some(Failure::NoSuchAction(name)),
                ..Execution::default()
            };
        }
        let play = || catch_panic(&mut || (self.script)(&mut self.run));
        let execution = match values::wanting(self.watch.wants().values, play) {
            Ok(swallowed) => Execution { swallowed, ..self.run.tape.finish(None) },
            Err(panic) => self.run.tape.finish(Some(panic)),
        };
        Execution { stray: take_stray_panic(), sightings: values::Sightings::take(), ..execution }
    }
}
