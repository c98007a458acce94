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
use std::fmt::Debug;
use std::rc::Rc;

const MOST_TRIES: usize = 20_000;

impl<A: Debug> DrawnType<A> {
    /// `Err` says that no arguments were found which build `action`.
    pub fn name(&self, action: &A) -> Result<String, String> {
        let wanted = name_of(action);
        let parsed = self.shape.parse(&wanted);
        // One that is outside its `range` is refused later, in words that say so.
        if parsed.is_some_and(|it| self.text_of(&it) == wanted) {
            return Ok(wanted);
        }
        self.search(&wanted).map(|it| self.shape.name(&it)).ok_or_else(|| {
            format!(
                "no argument of `with` was found that gives `{}`; put this sequence in the test's `.faults` file, where a step names the argument itself",
                text::printable(&wanted)
            )
        })
    }

    /// It is empty if building the action panics.
    fn text_of(&self, datum: &Datum) -> String {
        let mut text = String::new();
        _ = catch_panic(&mut || text = name_of(&(self.build)(datum)));
        text
    }

    /// Changes one argument at a time, often to a number or a text in `wanted`, and keeps what matches more of its start.
    fn search(&self, wanted: &str) -> Option<Datum> {
        let pieces = wanted.replace('.', " ");
        let literals = Rc::new(Literals::of([(wanted, true), (&pieces, true)], true));
        let (random, mut best) = (&mut Random::new(0), (0, self.shape.example(0)));
        for _ in 0..MOST_TRIES {
            let mut arguments = ArgumentGenerator::modest(random).with_literals(&literals, random);
            let datum = match random.one_in(4) {
                true => arguments.draw(&self.shape, random),
                false => arguments.mutated(&self.shape, &best.1, random),
            };
            let text = self.text_of(&datum);
            if text == wanted {
                return Some(datum);
            }
            let matched = text.bytes().zip(wanted.bytes()).take_while(|(a, b)| a == b).count();
            if matched >= best.0 {
                best = (matched, datum);
            }
        }
        None
    }
}
