//! Reads cargo's own files: manifests, lock files and configuration.

use anyhow::{Context, Result};
use pac_engine::files::read_text;
use serde::de::DeserializeOwned;
use std::path::Path;

pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    toml::from_str(&read_text(path)?).with_context(|| format!("could not read {}", path.display()))
}
