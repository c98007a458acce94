//! Actions with drawn arguments, apart from their Rust types: what they may be, how they are drawn,
//! written, read and made simpler, and which few of them stand for the rest in a model.

mod draw;
mod example;
mod limits;
mod literal;
mod name;
mod numbers;
mod parse;
mod sample_values;
mod shape;
mod simplify;

pub use draw::ArgumentGenerator;
pub use numbers::{Numbers, Reals, Unit};
pub use sample_values::{SampleValues, Slot};
pub use shape::{Datum, ListStyle, Shape, Variant, Walk};
