//! A snapshot as text. `docs/formats.md` describes it.

mod read;
mod write;

use crate::store::Header;

const HEADER: Header = Header { kind: "snapshot", version: 1 };
