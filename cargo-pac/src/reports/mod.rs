//! A summary in each format that people and programs read.

mod human;
mod json;

pub use human::style;

use crate::gate::Summary;
use crate::terminal;
use anyhow::Result;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Human,
    Json,
}

pub fn print(summary: &Summary, format: Format) -> Result<()> {
    match format {
        Format::Human => terminal::show(&human::render(summary)),
        Format::Json => terminal::emit(&json::render(summary)?),
    }
}
