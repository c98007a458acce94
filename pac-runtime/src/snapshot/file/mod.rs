//! A snapshot as text. `../README.md` describes it.

mod checks;
mod pins;
mod read;
mod states;
mod tokens;
mod write;

use crate::store::Header;

const FOREIGN_LINE: &str = "this line is not part of a snapshot";
const HEADER: Header = Header { kind: "snapshot", version: 3 };
