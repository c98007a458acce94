//! Names an action that the user has written as a value, as in a scenario.
//!
//! The name of a drawn action shows its drawn arguments. Under `with = ..` those are not the fields that its `Debug`
//! text shows, so the arguments that build it have to be found.

use super::{DrawnType, name_of};
use crate::data::{ArgumentGenerator, Datum};
use crate::literals::Literals;
use crate::panics::catch_panic;
use crate::random::Random;
use crate::text;
use pac_world::{Clock, Settings, World};
use std::fmt::Debug;
use std::rc::Rc;

const MOST_TRIES: usize = 20_000;
/// A `Debug` text that hides an argument, as that of a password does, soon fits a second one.
const TRIES_FOR_ANOTHER: usize = 200;

impl<A: Debug> DrawnType<A> {
    /// `Err` says that it is not known which arguments build `action`.
    pub fn name(&self, action: &A) -> Result<String, String> {
        let wanted = name_of(action);
        let found = (self.search_in_sandbox(&wanted))
            .map_err(|cause| format!("the sandbox could not be entered: {cause}"))?;
        let problem = match found[..] {
            [ref only] => return Ok(self.shape.name(only)),
            [] => "no argument of `with` was found that gives",
            _ => "several arguments of `with` give the `Debug` text",
        };
        Err(format!(
            "{problem} `{}`; put this sequence in the test's `.faults` file, where a step names the argument itself",
            text::printable(&wanted)
        ))
    }

    /// A `with` function is the user's code, which may write files or read the test's clock.
    fn search_in_sandbox(&self, wanted: &str) -> Result<Vec<Datum>, String> {
        let settings = Settings { sandbox: true, clock: Clock::Manual, ..Settings::default() };
        // It is dropped on this thread, since only one outside the sandbox can remove its folder.
        let world = World::new(&settings).map_err(|error| error.to_string())?;
        let search = || world.confine(None).map(|()| world.run(|| self.search(wanted)));
        let found = std::thread::scope(|scope| scope.spawn(search).join());
        found.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// It is empty if building the action panics.
    fn text_of(&self, datum: &Datum) -> String {
        let mut text = String::new();
        _ = catch_panic(&mut || text = name_of(&(self.build)(datum)));
        text
    }

    /// Up to two sets of arguments that give `wanted`. It changes one argument at a time, often to a number or a text in
    /// `wanted`, and keeps what matches more of its start.
    fn search(&self, wanted: &str) -> Vec<Datum> {
        // Most actions have no `with`. One that is outside its `range` is refused later, in words that say so.
        if let Some(parsed) = self.shape.parse(wanted).filter(|it| self.text_of(it) == wanted) {
            return vec![parsed];
        }
        let (pieces, is_sandboxed) = (wanted.replace('.', " "), pac_world::check_sandbox().is_ok());
        let literals = Rc::new(Literals::of([(wanted, true), (&pieces, true)], is_sandboxed));
        let (random, mut best) = (&mut Random::new(0), (0, self.shape.example(0)));
        let (mut found, mut tries) = (Vec::new(), MOST_TRIES);
        while tries > 0 && found.len() < 2 {
            let mut arguments = ArgumentGenerator::modest(random).with_literals(&literals, random);
            let datum = match random.one_in(4) {
                true => arguments.draw(&self.shape, random),
                false => arguments.mutated(&self.shape, &best.1, random),
            };
            let text = self.text_of(&datum);
            if text == wanted && !found.contains(&datum) {
                found.push(datum.clone());
                tries = TRIES_FOR_ANOTHER;
            }
            let matched = text.bytes().zip(wanted.bytes()).take_while(|(a, b)| a == b).count();
            if matched >= best.0 {
                best = (matched, datum);
            }
            tries -= 1;
        }
        found
    }
}
