//! Machines in Graphviz's DOT language: text becomes tokens, then a graph, then a model.
//!
//! The `README.md` beside this file has the method.

mod error;
mod escape;
mod graph;
mod interpret;
mod labels;
mod lexer;
mod parser;
mod start;
#[cfg(test)]
mod tests;
mod writer;

pub use writer::write;

use super::traces::lookalikes;
use crate::terminal;
use error::{LineError, cited};
use pac_engine::model::Model;
use pac_runtime::Error;
use std::collections::HashSet;
use std::path::Path;
use unicode_normalization::UnicodeNormalization;

pub fn read(path: &Path) -> Result<Model, Error> {
    let (model, warnings) = parse_and_warn(&super::text::read(path)?, path)?;
    warnings.iter().for_each(|text| terminal::warn(&format!("{}: {text}", path.display())));
    Ok(model)
}

/// `path` only names the file in errors.
#[cfg(test)]
pub fn parse(text: &str, path: &Path) -> Result<Model, Error> {
    parse_and_warn(text, path).map(|(model, _)| model)
}

fn parse_and_warn(text: &str, path: &Path) -> Result<(Model, Vec<String>), Error> {
    let placed = |LineError { line, cause }| Error::line(path, line, cause);
    let graph = parser::parse(text).map_err(placed)?;
    let model = interpret::model(&graph).map_err(placed)?;
    let replaced = graph.replaced.map(|(old, new)| format!(
        "the graph is `strict`, so the edge on line {new} replaces that on line {old}, as in Graphviz; remove `strict` to keep both"
    ));
    let mut seen = HashSet::new();
    let twin = graph.nodes.iter().find(|node| !seen.insert(String::from_iter(node.name.nfc())));
    let twin = twin.map(|node| format!(
        "the node {} on line {} differs from another only in Unicode form, but is another state, as in Graphviz",
        cited(&node.name), node.line
    ));
    let warnings = replaced.into_iter().chain(twin).chain(lookalikes(&model.vocabulary));
    let warnings = warnings.collect();
    Ok((model, warnings))
}
