//! Reads cargo's own files: manifests, lock files and configuration.

use super::kind;
use anyhow::{Context, Result};
use cargo_metadata::Target;
use pac_engine::files::read_text;
use serde::de::DeserializeOwned;
use std::path::Path;
use toml::{Table, Value};

pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    toml::from_str(&read_text(path)?).with_context(|| format!("could not read {}", path.display()))
}

/// The table that describes `target` in its manifest. A target that cargo found by itself has none.
pub fn target_entry<'m>(manifest: &'m Table, target: &Target) -> Option<&'m Table> {
    let has_name = |it: &&Value| it.get("name").and_then(Value::as_str) == Some(&target.name);
    match manifest.get(kind(target))? {
        Value::Array(entries) => entries.iter().find(has_name)?.as_table(),
        library => library.as_table(),
    }
}
