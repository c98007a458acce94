//! A summary in each format that people and programs read.

mod brief;
mod content;
mod diagnostic;
mod explanation;
mod github;
mod html;
mod json;
mod junit;
mod lcov;
mod markdown;
mod output;
mod suggestions;
#[cfg(test)]
mod tests;
mod verbose;

pub use diagnostic::{is_listed, sequences_in_full};
pub use output::{Output, is_report};
pub use verbose::block;
