//! A datum as the text that `#[derive(Debug)]` gives the value.

use super::{Datum, Shape, Unit};
use std::fmt::Write;
use std::time::Duration;

impl Datum {
    pub fn as_duration(&self) -> Duration {
        const SECOND: i128 = 1_000_000_000;
        let nanoseconds = self.as_number();
        Duration::new((nanoseconds / SECOND) as u64, (nanoseconds % SECOND) as u32)
    }

    pub fn as_string(&self) -> String {
        self.parts().iter().map(Self::as_char).collect()
    }
}

impl Shape {
    pub fn name(&self, datum: &Datum) -> String {
        let mut name = String::new();
        // Writing to a string can't fail.
        let _ = self.write(datum, &mut name);
        name
    }

    fn write(&self, datum: &Datum, to: &mut String) -> std::fmt::Result {
        match self {
            Self::Listed(names) => to.write_str(&names[datum.index()]),
            Self::Number(numbers) => match numbers.unit {
                Unit::Letter => write!(to, "{:?}", datum.as_char()),
                Unit::Nanoseconds => write!(to, "{:?}", datum.as_duration()),
                _ => write!(to, "{}", datum.as_number()),
            },
            Self::Real(reals) if reals.is_single => write!(to, "{:?}", datum.as_real() as f32),
            Self::Real(_) => write!(to, "{:?}", datum.as_real()),
            Self::List { is_text: true, .. } => write!(to, "{:?}", datum.as_string()),
            Self::List { item, .. } => {
                to.push('[');
                for (at, part) in datum.parts().iter().enumerate() {
                    to.push_str(if at == 0 { "" } else { ", " });
                    item.write(part, to)?;
                }
                to.write_char(']')
            }
            Self::Choice(variants) => {
                let variant = &variants[datum.index()];
                to.push_str(variant.pieces[0]);
                for (at, part) in datum.parts().iter().enumerate() {
                    variant.fields[at].write(part, to)?;
                    to.push_str(variant.pieces[at + 1]);
                }
                Ok(())
            }
        }
    }
}
