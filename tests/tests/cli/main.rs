//! `cargo pac` as a user runs it: the real binary, in real little projects.

mod assess;
mod browser;
mod faults;
mod gate;
mod infer;
mod project;
mod recording;
mod reports;
mod running;
mod snapshots;
mod suites;
mod workspaces;
