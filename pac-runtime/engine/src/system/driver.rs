//! A Rust function as a system. This is where users' types become integers.

use super::action_table::{ActionTable, ParsedActions};
use super::pool::driver_thread;
use super::{Execution, Failure, Run, Source, System, Watch};
use crate::action::{Actions, Resolved, name_of};
use crate::collections::CollectVec;
use crate::data::{SampleValues, Shape};
use crate::model::Picked;
use crate::model::{Form, Symbol};
use crate::panics::{add_thread_panic, catch_panic, take_displaced};
use crate::values;
use std::fmt::Debug;
use std::sync::Arc;

/// The user's loop, which plays one sequence.
type Script<A> = Arc<dyn Fn(&mut Run<A>) + Send + Sync>;

/// A Rust function that plays sequences of actions on a system.
pub struct Driver<A> {
    form: Form,
    actions: Actions<A>,
    script: Script<A>,
}

impl<A> Driver<A> {
    pub fn new(
        form: Form,
        actions: Actions<A>,
        script: impl Fn(&mut Run<A>) + Send + Sync + 'static,
    ) -> Self {
        Self { form, actions, script: Arc::new(script) }
    }
}

impl<A: Debug + 'static> Source for Driver<A> {
    fn form(&self) -> Form {
        self.form
    }

    fn actions(&self) -> Vec<String> {
        match self.actions.resolve() {
            Resolved::Drawn(drawn) => SampleValues::full().names(&drawn.shape),
            Resolved::Listed(listed) => listed.iter().map(|action| name_of(action)).collect_vec(),
        }
    }

    fn shape(&self) -> Option<Shape> {
        match self.actions.resolve() {
            Resolved::Drawn(drawn) => Some(drawn.shape),
            Resolved::Listed(_) => None,
        }
    }

    fn forgoes_drawing(&self) -> bool {
        self.actions.forgoes_drawing()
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

    fn open(&self, watch: Arc<Watch>) -> Box<dyn System> {
        let (table, script) =
            (ActionTable::new(&self.actions, &watch.setup), Arc::clone(&self.script));
        if watch.world().needs_new_threads() {
            let (parsed, actions) = (table.into_parsed(), self.actions.clone());
            return Box::new(NewThreadPlayer { parsed, actions, script, watch });
        }
        Box::new(Player { run: Run::new(table, Arc::clone(&watch)), script, watch })
    }
}

fn play<A>(run: &mut Run<A>, script: &Script<A>, word: &[Symbol], watch: &Watch) -> Execution {
    if let Err(name) = run.load(word) {
        return Failure::NoSuchAction(name).into();
    }
    // A step that panicked made no report, so what it left must not count for this sequence.
    super::allowed::take_allowed();
    Picked::take(drop);
    super::stub::begin_sequence();
    super::repeats::begin_sequence();
    crate::laws::begin_counting();
    Picked::begin_sequence();
    let mut execution =
        match values::wanting(watch.wants().values, || catch_panic(&mut || script(run))) {
            Ok(swallowed) => Execution { swallowed, ..run.playback.finish(None) },
            Err(panic) => run.playback.finish(Some(panic)),
        };
    let earlier = take_displaced();
    // A runtime catches the panics of its tasks. With several threads, those would have been a thread's.
    if watch.setup.has_runtime {
        let of_tasks = earlier.into_iter().chain(execution.swallowed.take());
        of_tasks.for_each(|it| add_thread_panic(Some(watch.world().id()), it));
    }
    let constant_arguments = super::constant::take_names();
    Execution { return_types: values::ReturnTypes::take(), constant_arguments, ..execution }
}

/// Plays each sequence on the worker's own thread.
struct Player<A> {
    run: Run<A>,
    script: Script<A>,
    watch: Arc<Watch>,
}

impl<A> System for Player<A> {
    fn execute(&mut self, word: &[Symbol]) -> Execution {
        self.watch.world().run(|| play(&mut self.run, &self.script, word, &self.watch))
    }
}

/// Plays each sequence on a thread of its own, so that no thread-local is left from the one before.
struct NewThreadPlayer<A> {
    parsed: Option<ParsedActions<A>>,
    actions: Actions<A>,
    script: Script<A>,
    watch: Arc<Watch>,
}

impl<A: Debug> System for NewThreadPlayer<A> {
    fn execute(&mut self, word: &[Symbol]) -> Execution {
        let (Self { parsed, actions, script, watch }, mut execution) = (self, Execution::default());
        let started = watch.world().run_on_new_thread(driver_thread(), &mut || {
            let table = match parsed.take() {
                Some(parsed) => ActionTable::Drawn(parsed),
                None => ActionTable::new(actions, &watch.setup),
            };
            let mut run = Run::new(table, Arc::clone(watch));
            execution = play(&mut run, script, word, watch);
            *parsed = run.actions.into_parsed();
        });
        match started {
            Ok(()) => execution,
            Err(error) => Failure::Unusable(format!("could not start a thread: {error}")).into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exec::{Executor, Instruments};
    use crate::options::Options;
    use crate::system::{Wants, may_panic};

    #[test]
    fn an_allowed_panic_is_not_laid_to_the_next_sequence() {
        let script = |run: &mut Run<bool>| {
            while let Some(is_fine) = run.next() {
                may_panic(|| assert!(is_fine, "documented"));
                assert!(is_fine, "a bug");
                run.report(());
            }
        };
        let driver = Driver::new(Form::Steps, Actions::listed(|| vec![false, true]), script);
        let options = Options::default();
        let mut executor =
            Executor::new(Arc::new(driver), &options, &Instruments::default()).unwrap();
        let executions = executor.inspect(&[vec![Symbol(0)], vec![Symbol(1)]], Wants::REPLIES);
        assert_eq!(Vec::from_iter(executions.iter().map(|it| it.panics.len())), [1, 0]);
    }
}
