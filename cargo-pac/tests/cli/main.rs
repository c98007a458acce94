//! `cargo pac` as a user runs it: the real binary, in real little projects.
//!
//! A test that takes ten seconds or more is ignored as "slow", unless it is the main test of a command. `.ci/run` runs those too.

mod against;
mod applications;
mod assess;
mod brief;
mod browser;
mod changes;
mod claims;
mod coverage;
mod data;
mod docs;
mod existing;
mod explain;
mod faults;
mod files;
mod gate;
mod harness;
mod infer;
mod init;
mod laws;
mod names;
mod overlap;
mod owed;
mod processes;
mod programs;
mod project;
mod recording;
mod released;
mod reports;
mod running;
mod secrets;
mod signals;
mod snapshots;
mod stale;
mod stored;
mod suites;
mod warnings;
mod workspaces;
#[cfg(target_os = "linux")]
mod world;
