//! A datum as the text that `#[derive(Debug)]` gives the value.

use super::numbers::SECOND;
use super::{Datum, ListStyle, Shape, Unit};
use std::fmt::Write;
use std::time::Duration;

impl Datum {
    pub fn as_duration(&self) -> Duration {
        let nanoseconds = self.as_number();
        Duration::new((nanoseconds / SECOND) as u64, (nanoseconds % SECOND) as u32)
    }

    pub fn as_string(&self) -> String {
        self.parts().iter().map(Self::as_char).collect()
    }
}

impl Shape {
    pub fn name(&self, datum: &Datum) -> String {
        self.named(datum, usize::MAX)
    }

    /// As [`Self::name`], with `[0; 64]` and `"a" * 64` for long repeats.
    pub fn short_name(&self, datum: &Datum) -> String {
        self.named(datum, 4)
    }

    fn named(&self, datum: &Datum, most_repeats: usize) -> String {
        let mut name = String::new();
        // Writing to a string can't fail.
        let _ = self.write(datum, most_repeats, &mut name);
        name
    }

    fn write(&self, datum: &Datum, most_repeats: usize, to: &mut String) -> std::fmt::Result {
        let items = datum.parts();
        match self {
            Self::List { item, style: ListStyle::Single, .. } => {
                item.write(&items[0], most_repeats, to)
            }
            Self::List { item, style, .. }
                if items.len() > most_repeats && items.iter().all(|it| *it == items[0]) =>
            {
                match *style == ListStyle::Text {
                    true => write!(to, "{:?} * {}", items[0].as_char().to_string(), items.len()),
                    false => write!(to, "[{}; {}]", item.name(&items[0]), items.len()),
                }
            }
            Self::Listed(names) => to.write_str(&names[datum.index()]),
            Self::Number(numbers) => match numbers.unit {
                Unit::Letter => write!(to, "{:?}", datum.as_char()),
                Unit::Nanoseconds | Unit::TimeStep => write!(to, "{:?}", datum.as_duration()),
                _ => write!(to, "{}", datum.as_number()),
            },
            Self::Real(reals) if reals.is_single => write!(to, "{:?}", datum.as_real() as f32),
            Self::Real(_) => write!(to, "{:?}", datum.as_real()),
            Self::List { style: ListStyle::Text, .. } => write!(to, "{:?}", datum.as_string()),
            Self::List { item, .. } => {
                to.push('[');
                for (at, part) in datum.parts().iter().enumerate() {
                    to.push_str(if at == 0 { "" } else { ", " });
                    item.write(part, most_repeats, to)?;
                }
                to.write_char(']')
            }
            Self::Choice(variants) => {
                let variant = &variants[datum.index()];
                to.push_str(variant.pieces[0]);
                for (at, part) in datum.parts().iter().enumerate() {
                    variant.fields[at].write(part, most_repeats, to)?;
                    to.push_str(variant.pieces[at + 1]);
                }
                Ok(())
            }
        }
    }
}
