//! A snapshot as text. `../README.md` describes it.

mod pins;
mod read;
mod states;
mod tokens;
mod write;

use crate::store::Header;

const HEADER: Header = Header { kind: "snapshot", version: 3 };
