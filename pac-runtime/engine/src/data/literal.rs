//! Arguments that are made of the literals in the code under test.

use super::numbers::{MILLISECOND, SECOND};
use super::{Datum, ListStyle, Numbers, Shape, Unit};
use crate::collections::CollectVec;
use crate::literals::Literals;
use crate::random::Random;

/// What the readers of text and of bytes most often treat apart. Chance would seldom put two together.
pub(super) const SYNTAX: [&str; 16] =
    ["a", "b", "1", "\r\n", "\n", "\r", " ", "\t", ",", "\"", "\\", "/", ".", "é", "€", "😀"];
const MOST_PIECES: usize = 6;

impl Numbers {
    /// What a literal may stand for. A length of time is written in milliseconds or in seconds.
    fn meanings(&self, literal: i128) -> impl Iterator<Item = i128> + use<> {
        let factors: &[i128] = match self.unit {
            Unit::Pick => &[],
            Unit::Nanoseconds | Unit::TimeStep => &[SECOND, MILLISECOND],
            _ if self.low < 0 => &[1, -1],
            _ => &[1],
        };
        factors.iter().map(move |factor| literal.saturating_mul(*factor))
    }
}

impl Shape {
    /// Whether it is a string or a list of bytes, however it is narrowed.
    pub(super) fn takes_text(&self) -> bool {
        match self {
            Self::List { style: ListStyle::Brackets, item, .. } => {
                matches!(**item, Self::Number(Numbers { low: 0, high: 255, .. }))
            }
            other => other.is_text(),
        }
    }

    /// The letters of `text` for a string, or else its bytes.
    pub(super) fn items_of(&self, text: &[u8]) -> Vec<Datum> {
        match self.is_text() {
            true => Datum::letters(&String::from_utf8_lossy(text)),
            false => text.iter().map(|&it| Datum::Number(it.into())).collect_vec(),
        }
    }

    /// Each literal that this argument can be, as it is written. Those near the type come first.
    pub fn literal_values(&self, literals: &Literals) -> Vec<Datum> {
        let values: Vec<Datum> = match self {
            Self::Number(numbers) => {
                let all = literals.numbers.iter().flat_map(|&it| numbers.meanings(it));
                all.filter(|&it| numbers.is_safe(it)).map(Datum::Number).collect_vec()
            }
            Self::Real(reals) => literals
                .reals
                .iter()
                .map(|&it| Datum::real(reals.fit(f64::from_bits(it))))
                .collect_vec(),
            _ if self.takes_text() => {
                literals.texts.iter().map(|it| Datum::List(self.items_of(it))).collect_vec()
            }
            _ => Vec::new(),
        };
        values.into_iter().filter(|it| self.admits(it)).collect_vec()
    }

    /// A literal, one of its neighbours, or a text that is joined from several. `None` if the one drawn does not fit.
    pub(super) fn draw_literal(&self, literals: &Literals, random: &mut Random) -> Option<Datum> {
        let datum = match self {
            Self::Number(numbers) => {
                let meanings = numbers.meanings(*literals.numbers.pick(random)?).collect_vec();
                let neighbour = [0, 0, -1, 1][random.below(4)] * numbers.tick();
                let number = random.pick(&meanings)?.saturating_add(neighbour);
                numbers.is_safe(number).then_some(Datum::Number(number))?
            }
            Self::Real(reals) => {
                let real = literals
                    .reals
                    .pick(random)
                    .filter(|_| random.one_in(2))
                    .map(|&it| f64::from_bits(it));
                let real = real.or_else(|| literals.numbers.pick(random).map(|&it| it as f64))?;
                Datum::real(reals.fit(real * [1.0, 1.0, -1.0, 0.999, 1.001][random.below(5)]))
            }
            _ if self.takes_text() => {
                let mut items = self.items_of(literals.texts.pick(random)?);
                match random.below(8) {
                    0 => drop(items.pop()),
                    1..=4 => (0..random.between(1, MOST_PIECES))
                        .for_each(|_| items.extend(self.piece(literals, random))),
                    _ => {}
                }
                Datum::List(items)
            }
            _ => return None,
        };
        self.admits(&datum).then_some(datum)
    }

    /// A few items to put into a text: a literal, a number in digits or as one item, or common syntax.
    fn piece(&self, literals: &Literals, random: &mut Random) -> Vec<Datum> {
        let small = random.below(10) as i128;
        let number =
            literals.numbers.pick(random).filter(|_| !random.one_in(3)).map_or(small, |&it| it);
        match (random.below(8), literals.texts.pick(random)) {
            (0..=3, Some(text)) => self.items_of(text),
            (0 | 4, _) => self.items_of(number.to_string().as_bytes()),
            (1 | 5, _) => vec![Datum::Number(number.rem_euclid(256))],
            (2 | 6, _) => {
                vec![Datum::Number(random.below(if self.is_text() { 128 } else { 256 }) as i128)]
            }
            _ => self.items_of(SYNTAX[random.below(SYNTAX.len())].as_bytes()),
        }
    }

    /// `text`, with a few of its items replaced, added, repeated or removed. It may no longer be admitted.
    pub(super) fn edit_text(
        &self,
        text: &[Datum],
        literals: &Literals,
        random: &mut Random,
    ) -> Datum {
        let mut items = text.to_vec();
        // A reader acts on the end of what it has got, so that is the likeliest place to matter.
        let start = if random.one_in(3) {
            text.len().saturating_sub(1)
        } else {
            random.below(text.len() + 1)
        };
        let end = text.len().min(start + if random.one_in(4) { random.between(2, 8) } else { 1 });
        match random.below(8) {
            0..=2 => drop(items.splice(start..end, self.piece(literals, random))),
            3 | 4 => drop(items.splice(start..start, self.piece(literals, random))),
            5 => items.extend(self.piece(literals, random)),
            6 => {
                let repeats =
                    text[start..end].iter().cycle().take((end - start) << random.below(5));
                items.splice(start..start, repeats.cloned());
            }
            _ => drop(items.drain(start..end)),
        }
        Datum::List(items)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::action::Action;
    use std::collections::BTreeSet;
    use std::time::Duration;

    fn drawn<A: Action>(source: &str) -> BTreeSet<String> {
        let (literals, mut random) = (Literals::of([(source, true)], false), Random::new(0));
        let draws = (0..200).filter_map(|_| A::shape().draw_literal(&literals, &mut random));
        draws.map(|it| A::shape().name(&it)).collect()
    }

    #[test]
    fn a_literal_is_drawn_with_its_neighbours_where_it_fits() {
        assert_eq!(
            drawn::<u32>("481_516"),
            ["481515", "481516", "481517"].map(String::from).into()
        );
        assert!(drawn::<u8>("481_516").is_empty() && drawn::<usize>("481_516").is_empty());
        assert!(
            ["900s", "900ms", "899.999s"].iter().all(|it| drawn::<Duration>("900").contains(*it))
        );
        assert!(["\"open\"", "\"ope\""].iter().all(|it| drawn::<String>("\"open\"").contains(*it)));
        assert!(drawn::<Vec<u8>>(r#"b"\x1b[""#).contains("[27, 91]"));
    }
}
