//! JSON files whose `version` is checked before anything else in them is believed.

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// A JSON object with a `version` beside its own fields.
#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    body: T,
}

pub fn wrap(version: u32, body: impl Serialize) -> impl Serialize {
    Versioned { version, body }
}

/// `remedy` says what to do about a corrupt file.
pub fn read<T: DeserializeOwned>(path: &Path, known: u32, remedy: &str) -> Result<T> {
    let json = super::text::read(path)?;
    let corrupt = || format!("{} is corrupt; {remedy}", path.display());
    let Versioned { version, body: () } = serde_json::from_str(&json).with_context(corrupt)?;
    ensure!(
        version == known,
        "{} has version {version}, and this cargo-pac reads {known}; use the one that wrote it",
        path.display()
    );
    serde_json::from_str(&json).with_context(corrupt)
}
