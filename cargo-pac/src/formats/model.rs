//! The files that hold a model, told apart by their extensions.

use super::{dot, mermaid, versioned};
use crate::{diagram, terminal};
use anyhow::{Result, bail};
use pac_engine::files::read_text;
use pac_engine::model::Model;
use pac_runtime::__protocol::{SNAPSHOT, stored_model::StoredModel};
use pac_runtime::__tooling::Snapshot;
use std::path::Path;

/// The version of the JSON form. Fields may be added within a version.
const VERSION: u32 = 1;

/// A snapshot, JSON, or else DOT.
pub fn read(path: &Path) -> Result<Model> {
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(SNAPSHOT)) {
        let model = Snapshot::parse(&read_text(path)?, path)?.model().cloned();
        let cause = "this snapshot has no automaton, since its system has too many states to list or has drawn arguments; compare the two files as text, or use `cargo pac --against`";
        return Ok(model.ok_or_else(|| pac_runtime::Error::file(path, cause))?);
    }
    match ModelFormat::of(path) {
        Ok(ModelFormat::Json) => {
            let stored: StoredModel = versioned::read(path, VERSION, "save the model again")?;
            Ok(Model::try_from(stored).map_err(|cause| pac_runtime::Error::file(path, cause))?)
        }
        _ => Ok(dot::read(path)?),
    }
}

/// Whether a file that starts like this came from [`ModelFormat::write`].
pub fn is_saved(opening: &str) -> bool {
    [
        "digraph model {\n  __start0 [label=\"\", shape=none, pac_form=",
        "strict digraph model {\n  __start0 [label=\"\", shape=none, pac_form=",
        "{\n  \"version\": 1,\n  \"form\": ",
        "flowchart LR\n  start([start]) --> s0\n",
        r#"<svg xmlns="http://www.w3.org/2000/svg" class="pac-diagram""#,
    ]
    .iter()
    .any(|start| opening.starts_with(start))
}

/// A format in which a model can be saved or printed.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum ModelFormat {
    Dot,
    Json,
    Mermaid,
    Svg,
}

impl ModelFormat {
    /// By the file's extension; DOT if it has none.
    pub fn of(path: &Path) -> Result<Self> {
        Ok(match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "dot" | "gv" | "" => Self::Dot,
            "json" => Self::Json,
            "mmd" | "mermaid" => Self::Mermaid,
            "svg" => Self::Svg,
            _ => bail!("{}: a model's file must end in .dot, .json, .mmd or .svg", path.display()),
        })
    }

    pub fn write(self, model: &Model) -> Result<String> {
        Ok(match self {
            Self::Dot => dot::write(model),
            Self::Json => {
                serde_json::to_string_pretty(&versioned::wrap(VERSION, &StoredModel::from(model)))?
                    + "\n"
            }
            Self::Mermaid => {
                let chart = mermaid::write(model);
                mermaid::excess(&chart).iter().for_each(|text| terminal::warn(text));
                chart
            }
            Self::Svg => diagram::svg(model),
        })
    }
}
