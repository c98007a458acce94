//! `cargo pac` as a user runs it: the real binary, in real little projects.

mod assess;
mod faults;
mod gate;
mod project;
mod running;
mod snapshots;
mod workspaces;
