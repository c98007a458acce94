//! Draws the arguments of one walk.

use super::literal::SYNTAX;
use super::numbers::{MILLISECOND, SECOND};
use super::{Datum, ListStyle, Numbers, Reals, Shape, Unit, Variant};
use crate::collections::CollectVec;
use crate::debug_text::{Node, nanoseconds};
use crate::literals::Literals;
use crate::random::Random;
use std::rc::Rc;

/// A walk keeps its small numbers below one of these, so that keys collide in some walks and
/// containers fill in others.
const SPREADS: [usize; 4] = [3, 4, 8, 32];
/// A walk draws its small durations as multiples of one of these, in ticks.
const TIME_SCALES: [i128; 4] = [1, 100, 100, 1_000];
const LONGEST_SHORT_LIST: usize = 4;
/// No longer list is drawn unless a `len` asks for it. A list inside another is always short.
const LONGEST_LIST: i128 = 257;
const MOST_REMEMBERED: usize = 64;

/// Draws the arguments of one walk. Each walk gets its own settings (swarm testing), so that keys
/// collide in some walks and boundaries are tried in others. Values that the walk has used, or that
/// the system has returned, are often drawn again.
#[derive(Clone, Default)]
pub struct ArgumentGenerator {
    spread: usize,
    time_scale: i128,
    /// How many of 16 draws are a boundary or a large value. Those often spoil the rest of a walk, so
    /// many walks have none.
    extreme_odds: usize,
    literals: Rc<Literals>,
    /// How many of 16 draws are one of those.
    literal_odds: usize,
    used: Vec<Datum>,
    returned: Vec<Datum>,
    /// The durations that were used or returned, in nanoseconds.
    durations: Vec<i128>,
}

impl ArgumentGenerator {
    pub fn new(random: &mut Random) -> Self {
        Self {
            spread: SPREADS[random.below(SPREADS.len())],
            time_scale: TIME_SCALES[random.below(TIME_SCALES.len())],
            extreme_odds: [0, 0, 0, 2, 4, 12][random.below(6)],
            ..Self::plain()
        }
    }

    /// In some walks, it also draws the literals of the code under test.
    pub fn with_literals(self, literals: &Rc<Literals>, random: &mut Random) -> Self {
        let literal_odds = if literals.is_empty() { 0 } else { [0, 0, 2, 6][random.below(4)] };
        Self { literals: Rc::clone(literals), literal_odds, ..self }
    }

    /// A generator of no boundaries and no large values, which a long walk would pile up.
    pub fn modest(random: &mut Random) -> Self {
        Self { extreme_odds: 0, ..Self::new(random) }
    }

    /// A generator of only the few smallest values.
    pub fn plain() -> Self {
        Self { spread: SPREADS[1], time_scale: TIME_SCALES[1], ..Self::default() }
    }

    /// Remembers the arguments of an action that the walk has taken.
    pub fn note(&mut self, shape: &Shape, datum: &Datum) {
        match shape {
            Shape::Listed(_) => {}
            Shape::Choice(_) => (datum.parts().iter().enumerate())
                .for_each(|(at, part)| self.note(shape.of_part(datum, at), part)),
            _ => self.note_used(shape, datum),
        }
    }

    fn note_used(&mut self, shape: &Shape, datum: &Datum) {
        if matches!(shape, Shape::Number(numbers) if numbers.unit == Unit::Nanoseconds) {
            remember(&mut self.durations, datum.as_number());
        }
        remember(&mut self.used, datum.clone());
    }

    /// Remembers the numbers, strings and durations in the `Debug` text of a returned value.
    pub fn note_returned(&mut self, value: &str) {
        let letter = Shape::Number(Numbers::new(Unit::Letter, 0, 0));
        let len = Numbers::new(Unit::Size, 0, 0);
        let text = Shape::list(letter, len, ListStyle::Text);
        let mut leaves = Vec::new();
        Node::parse(value).visit_leaves(&mut |&Node { head: leaf, .. }| {
            let number = || leaf.parse().ok().map(Datum::Number);
            let real = || leaf.parse().ok().map(Datum::real);
            leaves.extend(number().or_else(real).or_else(|| text.parse(leaf)));
            if let Some(duration) = nanoseconds(leaf) {
                remember(&mut self.durations, duration);
            }
        });
        leaves.into_iter().take(8).for_each(|leaf| remember(&mut self.returned, leaf));
    }

    pub fn draw(&mut self, shape: &Shape, random: &mut Random) -> Datum {
        self.draw_in(shape, false, random)
    }

    /// `datum` with one part drawn anew, or with one more item in a list. An action keeps its variant.
    pub fn mutated(&mut self, shape: &Shape, datum: &Datum, random: &mut Random) -> Datum {
        let (mut changed, count) = (datum.clone(), datum.parts().len());
        if count == 0 {
            return changed;
        }
        let at = random.below(count);
        let (inner, part) = (shape.of_part(datum, at), &datum.parts()[at]);
        let goes_deeper = !inner.is_text() && !part.parts().is_empty() && !random.one_in(4);
        let new =
            if goes_deeper { self.mutated(inner, part, random) } else { self.draw(inner, random) };
        match &mut changed {
            Datum::List(items) if random.one_in(2) => items.push(new),
            other => other.parts_mut()[at] = new,
        }
        if shape.admits(&changed) { changed } else { datum.clone() }
    }

    /// As [`Self::mutated`], but a text or a list of bytes is more often edited than drawn anew. A number may
    /// move by a little, or become a literal.
    pub fn edited(&mut self, shape: &Shape, datum: &Datum, random: &mut Random) -> Datum {
        let (mut changed, at) = (datum.clone(), random.below(datum.parts().len()));
        match (shape, random.below(8)) {
            (_, 1..) if shape.takes_text() => {
                changed = shape.edit_text(datum.parts(), &self.literals, random)
            }
            (Shape::Number(numbers), 0..=2) => {
                let step =
                    [-1, 1][random.below(2)] * numbers.tick() * [1, 1, 2, 8][random.below(4)];
                let number = datum.as_number().saturating_add(step);
                changed =
                    Datum::Number(if numbers.is_safe(number) { number } else { numbers.origin() });
            }
            (Shape::Choice(_), 0) | (Shape::List { .. }, 0..=2) => {
                changed = self.mutated(shape, datum, random)
            }
            (Shape::Choice(_) | Shape::List { .. }, _) if !datum.parts().is_empty() => {
                changed.parts_mut()[at] =
                    self.edited(shape.of_part(datum, at), &datum.parts()[at], random);
            }
            (_, choice) => {
                let literal =
                    shape.draw_literal(&self.literals, random).filter(|_| choice % 2 == 1);
                changed = literal.unwrap_or_else(|| self.draw(shape, random));
            }
        }
        let is_modest = changed.parts().len() <= datum.parts().len().max(LONGEST_LIST as usize);
        if is_modest && shape.admits(&changed) { changed } else { datum.clone() }
    }

    /// Draws the fields of the variant `index` of a [`Shape::Choice`].
    pub fn draw_variant(&mut self, shape: &Shape, index: usize, random: &mut Random) -> Datum {
        match shape {
            Shape::Choice(variants) => self.variant(variants, index, false, random),
            _ => self.draw(shape, random),
        }
    }

    fn variant(
        &mut self,
        variants: &[Variant],
        index: usize,
        in_list: bool,
        random: &mut Random,
    ) -> Datum {
        let fields = variants[index].fields.iter().map(|it| self.draw_in(it, in_list, random));
        variants[index].datum(index, fields.collect_vec())
    }

    fn draw_in(&mut self, shape: &Shape, in_list: bool, random: &mut Random) -> Datum {
        if self.literal_odds > 0
            && random.below(16) < self.literal_odds
            && let Some(literal) = shape.draw_literal(&self.literals, random)
        {
            self.note_used(shape, &literal);
            return literal;
        }
        if let Shape::Number(numbers @ Numbers { unit: Unit::TimeStep, .. }) = shape {
            return Datum::Number(self.time_step(numbers, random));
        }
        if let Some(earlier) = self.recall(shape, random) {
            return earlier;
        }
        let datum = match shape {
            Shape::Listed(names) => return Datum::Listed(random.below(names.len())),
            Shape::Choice(variants) => {
                return self.variant(variants, random.below(variants.len()), in_list, random);
            }
            Shape::Number(numbers) => Datum::Number(self.number(numbers, random)),
            Shape::Real(reals) => Datum::real(self.real(reals, random)),
            Shape::List { item, style: ListStyle::Single, .. } => {
                return Datum::List(vec![self.draw_in(item, in_list, random)]);
            }
            // Few of them are used in one walk, so that they collide as small keys do.
            Shape::List { examples, .. } if !examples.is_empty() && !random.one_in(4) => {
                examples[random.below(examples.len().min(self.spread))].clone()
            }
            Shape::List { .. }
                if !in_list
                    && self.spread > SPREADS[1]
                    && shape.holds_bytes_or_text()
                    && random.one_in(4) =>
            {
                let text = String::from_iter(
                    (0..random.between(1, 6)).map(|_| SYNTAX[random.below(SYNTAX.len())]),
                );
                Datum::List(shape.items_of(text.as_bytes()))
            }
            Shape::List { item, len, style, .. } => {
                let len = self.length(len, *style == ListStyle::Text, in_list, random);
                Datum::List((0..len).map(|_| self.draw_in(item, true, random)).collect_vec())
            }
        };
        if !in_list {
            self.note_used(shape, &datum);
        }
        datum
    }

    /// Where the walk has used no `Duration`, a number that it has used may be one of seconds or of milliseconds.
    fn time_step(&self, numbers: &Numbers, random: &mut Random) -> i128 {
        if !self.durations.is_empty() {
            return numbers.time_step(&self.durations, random);
        }
        let unit = [MILLISECOND, SECOND][random.below(2)];
        let count =
            random.pick(&self.used).map(Datum::as_number).filter(|it| (1..1 << 32).contains(it));
        numbers.time_step(count.map(|it| it * unit).as_slice(), random)
    }

    /// Sometimes gives a value that was used or returned earlier, or a number next to one.
    fn recall(&self, shape: &Shape, random: &mut Random) -> Option<Datum> {
        let known = match random.below(8) {
            0..=1 => &self.returned,
            2..=3 => &self.used,
            _ => return None,
        };
        // The latest are the likeliest to matter.
        let from = if random.one_in(2) { known.len().saturating_sub(3) } else { 0 };
        let earlier = random.pick(&known[from..])?;
        match (shape, earlier) {
            (Shape::Number(numbers), &Datum::Number(number)) if numbers.unit != Unit::Letter => {
                let step = [0, 0, 0, 0, 0, 0, 1, -1][random.below(8)] * numbers.tick();
                let number = number.saturating_add(step);
                let is_timely = numbers.tick() == 1 || number >= numbers.tick();
                (numbers.is_safe(number) && is_timely).then_some(Datum::Number(number))
            }
            (Shape::Real(reals), Datum::Real(_)) => Some(Datum::real(reals.fit(earlier.as_real()))),
            (Shape::List { item, .. }, Datum::List(items)) => {
                let fits = |part: &Datum| match (&**item, part) {
                    (Shape::Number(numbers), &Datum::Number(number)) => numbers.is_safe(number),
                    _ => false,
                };
                (items.iter().all(fits) && shape.admits(earlier)).then(|| earlier.clone())
            }
            _ => None,
        }
    }

    fn number(&self, numbers: &Numbers, random: &mut Random) -> i128 {
        // A narrow range is all small.
        let is_narrow = numbers.is_asked && numbers.high.abs_diff(numbers.low) < 16;
        let number = if numbers.unit != Unit::Pick && random.below(16) < self.extreme_odds {
            if random.one_in(2) { numbers.boundary(random) } else { numbers.wide(random) }
        } else if is_narrow && self.spread > SPREADS[0] {
            numbers.wide(random)
        } else {
            let time_scale = if numbers.unit == Unit::Nanoseconds { self.time_scale } else { 1 };
            let steps = numbers.either_sign(random.below(self.spread) as i128 * time_scale, random);
            numbers.near_origin(steps).unwrap_or_else(|| numbers.wide(random))
        };
        if numbers.is_safe(number) { number } else { numbers.origin() }
    }

    fn real(&self, reals: &Reals, random: &mut Random) -> f64 {
        let small = random.below(self.spread) as f64 * [1.0, 1.0, 0.5, -1.0][random.below(4)] + 0.0;
        match random.below(16) < self.extreme_odds {
            true if random.one_in(2) => reals.boundary(random),
            false if reals.admits(small) => reals.fit(small),
            _ => reals.wide(random),
        }
    }

    fn length(&self, len: &Numbers, is_text: bool, in_list: bool, random: &mut Random) -> i128 {
        // Strings are often keys, and only short ones collide.
        let longest = if is_text && self.spread < 8 { 2 } else { LONGEST_SHORT_LIST };
        let short = len.near_origin(random.between(0, longest.min(self.spread)) as i128);
        let drawn = match short {
            Some(short)
                if in_list || random.below(16) >= self.extreme_odds.max(self.spread / 8) =>
            {
                short
            }
            _ => self.number(len, random),
        };
        if len.is_asked { drawn } else { drawn.min(LONGEST_LIST) }
    }
}

fn remember<T>(known: &mut Vec<T>, datum: T) {
    if known.len() == MOST_REMEMBERED {
        known.drain(..MOST_REMEMBERED / 2);
    }
    known.push(datum);
}
