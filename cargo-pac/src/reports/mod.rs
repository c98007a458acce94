//! A summary in each format that people and programs read.

mod content;
mod explanation;
mod github;
mod html;
mod human;
mod json;
mod junit;
mod lcov;
mod markdown;
mod output;
mod suggestions;
#[cfg(test)]
mod tests;

pub use human::block;
pub use output::{Output, is_report};
