//! Adequacy tests of well-known crates. The drivers are in `tests/drivers`.
