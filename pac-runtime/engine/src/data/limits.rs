//! Arguments on either side of the limits that code tends to have.

use super::{Datum, Shape, Unit};
use crate::collections::{CollectVec, Order};
use crate::literals::Literals;

const NUMBERS: [i128; 12] = [8, 10, 16, 32, 64, 100, 128, 255, 256, 1_000, 1_024, 4_097];
const LENGTHS: [i128; 5] = [8, 16, 32, 64, 257];
const MOST_LITERALS: usize = 16;

impl Shape {
    /// Round values, and the largest that would be drawn.
    pub fn round_values(&self, sample: &Datum) -> Vec<Datum> {
        let values: Vec<Datum> = match self {
            Self::Number(numbers) if !matches!(numbers.unit, Unit::Letter | Unit::Pick) => {
                let round = NUMBERS.iter().map(|number| number * numbers.tick());
                round
                    .chain([numbers.high, numbers.low])
                    .filter(|&it| numbers.is_safe(it))
                    .map(Datum::Number)
                    .collect_vec()
            }
            Self::List { .. } => {
                LENGTHS.iter().filter_map(|&len| repeated(sample, len as usize)).collect_vec()
            }
            _ => Vec::new(),
        };
        values.into_iter().filter(|value| self.admits(value)).collect_vec()
    }

    /// Round values, and the literals of the source with the number after each, from the smallest to the largest.
    pub fn likely_limits(&self, sample: &Datum, literals: &Literals) -> Vec<Datum> {
        let mut values = match self {
            Self::Number(numbers) if numbers.unit == Unit::Pick => return Vec::new(),
            Self::Real(reals) => NUMBERS.map(|it| Datum::real(reals.fit(it as f64))).into(),
            _ => self.round_values(sample),
        };
        for literal in self.literal_values(literals).into_iter().take(MOST_LITERALS) {
            if let (Self::Number(numbers), &Datum::Number(number)) = (self, &literal) {
                let next = number.saturating_add(numbers.tick());
                values.extend(numbers.is_safe(next).then_some(Datum::Number(next)));
            }
            values.push(literal);
        }
        values.order_by(|a, b| a.magnitude().total_cmp(&b.magnitude()).then_with(|| a.cmp(b)));
        values.dedup();
        values
    }

    /// A text in capitals, and with spaces around it. Code often takes those for the same text, or is meant to.
    pub fn other_spellings(&self, sample: &Datum) -> Vec<Datum> {
        let letters = sample.parts().iter().filter(|_| self.is_text());
        let text =
            String::from_iter(letters.filter_map(|it| char::from_u32(it.as_number() as u32)));
        let spellings = [text.to_uppercase(), format!(" {text} ")].into_iter();
        let spellings =
            spellings.filter(|_| !text.is_empty()).map(|it| Datum::List(Datum::letters(&it)));
        spellings.filter(|it| self.admits(it)).collect_vec()
    }

    /// `value`, and the one before it on the way from zero.
    pub fn around(&self, value: &Datum) -> Vec<Datum> {
        let values = match (self, value) {
            (Self::Number(_), &Datum::Number(number)) => {
                vec![value.clone(), Datum::Number(number - number.signum())]
            }
            (Self::List { .. }, Datum::List(items)) => {
                let lengths = [items.len(), items.len().saturating_sub(1)];
                [value.clone()]
                    .into_iter()
                    .chain(lengths.iter().filter_map(|&len| repeated(value, len)))
                    .collect_vec()
            }
            _ => vec![value.clone()],
        };
        values.into_iter().filter(|value| self.admits(value)).collect_vec()
    }
}

/// A list that has a short name, however long it is.
fn repeated(list: &Datum, len: usize) -> Option<Datum> {
    Some(Datum::List(vec![list.parts().first()?.clone(); len]))
}
