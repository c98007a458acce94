//! A summary in each format that people and programs read.

mod human;
mod json;

pub use human::style;

use crate::gate::Summary;
use crate::terminal;
use anyhow::Result;
use pac_runtime::Report;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Human,
    Json,
}

/// One result on its own.
pub fn print_one(report: &Report, format: Format) -> Result<()> {
    match format {
        Format::Human => terminal::show(&human::block(report)),
        Format::Json => terminal::emit(&serde_json::to_string_pretty(&json::result(report)?)?),
    }
}

pub fn print(summary: &Summary, format: Format) -> Result<()> {
    match format {
        Format::Human => terminal::show(&human::render(summary)),
        Format::Json => terminal::emit(&json::render(summary)?),
    }
}
