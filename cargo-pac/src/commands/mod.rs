//! One file for each command: its flags, and the steps that it takes.

pub mod assess;
pub mod bounds;
pub mod diff;
mod files;
pub mod fuzz;
pub mod infer;
pub mod init;
mod options;
mod output_kind;
pub mod replay;
pub mod report;
mod review;
mod saved_traces;
mod system;
pub mod test;
