//! A temporary folder, with or without a cargo project in it, in which `cargo pac` runs.

use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// Source text of a door with three states: `Op`, and `Door` with `apply(Op) -> bool`.
pub const DOOR: &str = "
#[derive(pac_runtime::Action, Clone, Copy, Debug)]
pub enum Op { Open, Close, Lock, Unlock }

#[derive(Clone, Copy, Default)]
pub enum Door { #[default] Closed, Open, Locked }

impl Door {
    pub fn apply(&mut self, op: Op) -> bool {
        *self = match (*self, op) {
            (Door::Closed, Op::Open) => Door::Open,
            (Door::Closed, Op::Lock) => Door::Locked,
            (Door::Open, Op::Close) | (Door::Locked, Op::Unlock) => Door::Closed,
            _ => return false,
        };
        true
    }
}
";

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

pub struct Project {
    folder: TempDir,
    measures_coverage: bool,
}

impl Project {
    /// An empty folder, for commands that need no project.
    pub fn empty() -> Self {
        Self { folder: TempDir::new().unwrap(), measures_coverage: false }
    }

    /// A package with an empty library. All projects share a target folder, so that dependencies
    /// are built once: `name` must differ from every other test's.
    pub fn new(name: &str) -> Self {
        let runtime = Value::from(repository().join("pac-runtime").to_str().unwrap());
        let manifest = format!(
            "[workspace]\n\n[package]\nname = \"{name}\"\nversion = \"0.0.0\"\nedition = \"2024\"\n\n\
             [profile.dev]\ndebug = false\nincremental = false\n\n\
             [dev-dependencies]\npac-runtime = {{ path = {runtime} }}\n"
        );
        let lock = fs::read_to_string(repository().join("Cargo.lock")).unwrap();
        Self::empty().file("Cargo.toml", &manifest).file("Cargo.lock", &lock).file("src/lib.rs", "")
    }

    /// A package whose `tests/door.rs` holds [`DOOR`] and these drivers.
    pub fn with_drivers(name: &str, drivers: &str) -> Self {
        let source = format!("use pac_runtime::pac_adequate;\n{DOOR}\n{drivers}");
        Self::new(name).file("tests/door.rs", &source)
    }

    /// Has `cargo pac` measure coverage, as it does for users. That costs builds, which most tests have no use for.
    pub fn measured(self) -> Self {
        Self { measures_coverage: true, ..self }
    }

    pub fn file(self, path: &str, text: &str) -> Self {
        self.write(path, text);
        self
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).expect(path)
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    /// Runs `cargo pac` with these arguments.
    pub fn pac(&self, arguments: &[&str]) -> Output {
        Output::of(self.pac_command().args(arguments))
    }

    /// As [`Self::pac`], with the brief report that users get by default.
    pub fn pac_briefly(&self, arguments: &[&str]) -> Output {
        Output::of(self.pac_command().args(arguments).env_remove("PAC_VERBOSE"))
    }

    /// `cargo pac --verbose`, for a test that sets variables. [`Output::of`] runs it.
    pub fn pac_command(&self) -> Command {
        let mut command = self.command(Path::new(env!("CARGO_BIN_EXE_cargo-pac")));
        command.arg("pac").env("PAC_NO_COVERAGE", if self.measures_coverage { "0" } else { "1" });
        command.env("PAC_VERBOSE", "1");
        command
    }

    /// Runs plain `cargo` with these arguments.
    pub fn cargo(&self, arguments: &[&str]) -> Output {
        Output::of(self.command(Path::new(env!("CARGO"))).args(arguments))
    }

    pub fn command(&self, program: &Path) -> Command {
        const FOREIGN: [&str; 6] =
            ["PAC_", "GITHUB_", "NEXTEST", "CLICOLOR", "CARGO_TERM_", "RUST_TEST_"];
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            if FOREIGN.iter().any(|start| name.to_string_lossy().starts_with(start)) {
                command.env_remove(name);
            }
        }
        command
            .current_dir(self.folder.path())
            .env("CI", "")
            .env("CARGO", env!("CARGO"))
            .env("CARGO_NET_OFFLINE", "true")
            // These projects are small, and nobody debugs them.
            .envs([("CARGO_INCREMENTAL", "0"), ("CARGO_PROFILE_DEV_DEBUG", "false")])
            // `fuzz` optimises the engine, which would take longer than its small runs here.
            .env("RUSTFLAGS", "-Copt-level=0")
            .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("projects"));
        command
    }
}

pub struct Output {
    /// `None` if a signal ended the process.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard output holds `part`.
    #[track_caller]
    pub fn prints(self, part: &str) -> Self {
        assert!(self.stdout.contains(part), "no `{part}` in:\n{}", self.stdout);
        self
    }

    /// Asserts that standard error holds `part`.
    #[track_caller]
    pub fn complains(self, part: &str) -> Self {
        assert!(self.stderr.contains(part), "no `{part}` in:\n{}", self.stderr);
        self
    }

    /// The whole of standard output, as one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}:\n{}\n{}", self.stdout, self.stderr))
    }
}
