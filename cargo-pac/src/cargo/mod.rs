//! The one client of cargo.
//!
//! `flags` holds what the user asked for, `command` composes command lines from that and runs
//! nothing, and `run` runs them. `build` is cargo's answer, `crates` says where a build's source is,
//! and `config` reads cargo's configuration. `wrapper` and `marks` stand between cargo and rustc.

mod build;
mod command;
mod config;
mod crates;
mod flags;
mod marks;
mod repair;
mod run;
mod toml_file;
mod wrapper;

pub use build::{Build, call_site, code, kind, label, name_and_version, primary_span};
pub use command::TestRunner;
pub use config::{Config, impose_runner, runner_variable, triple};
pub use crates::Crates;
pub use flags::CargoFlags;
pub use marks::{Checker, Mark, compile_marked};
pub use repair::Repairable;
pub use run::{build_tests, metadata, resolve, test_command, try_build_tests};
pub use toml_file::{read_toml, target_entry};
pub use wrapper::{Invocation, WRAPPER_VARIABLE, Wrapper, exit_status};
