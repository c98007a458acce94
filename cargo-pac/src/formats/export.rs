//! The formats in which a model can be written.

use super::{dot, mermaid};
use crate::diagram::{self, Marks};
use anyhow::{Result, bail};
use pac_runtime::__private::model::Model;
use pac_runtime::__private::report::RESULT_VERSION;
use serde::Serialize;
use std::path::Path;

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
        #[derive(Serialize)]
        struct Versioned<'m> {
            version: u32,
            #[serde(flatten)]
            model: &'m Model,
        }
        Ok(match self {
            Self::Dot => dot::write(model),
            Self::Json => {
                serde_json::to_string_pretty(&Versioned { version: RESULT_VERSION, model })? + "\n"
            }
            Self::Mermaid => mermaid::write(model),
            Self::Svg => diagram::svg(model, &Marks::default()),
        })
    }
}
