//! A summary in each format that people and programs read.

mod content;
mod github;
mod html;
mod human;
mod json;
mod junit;
mod markdown;
mod output;
mod suggestions;
#[cfg(test)]
mod tests;

pub use human::style;
pub use output::Output;
pub use suggestions::suggestions;

/// For commands that print something other than results.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Human,
    Json,
}
