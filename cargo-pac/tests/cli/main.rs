//! `cargo pac` as a user runs it: the real binary, in real little projects.

mod assess;
mod browser;
mod claims;
mod docs;
mod faults;
mod files;
mod gate;
mod harness;
mod infer;
mod names;
mod overlap;
mod owed;
mod processes;
mod programs;
mod project;
mod recording;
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
