//! The ways in which a program fails, and the words for them.

use crate::text;
use std::process::ExitStatus;
use std::time::Duration;

pub const LONGEST_LINE: usize = 64 << 10;
/// On standard error, from one request to the next.
pub const MOST_LOGGING: usize = 1 << 20;

/// What a worker is doing. A driver is always `Running`; only a program has the others.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Phase {
    /// It may take this long, which is not counted against the execution.
    Starting(Duration),
    #[default]
    Running,
    Resetting,
}

/// A failure of a program.
#[derive(Clone, Debug, PartialEq)]
pub struct Breach {
    pub offence: Offence,
    pub phase: Phase,
    /// The last lines of its standard error.
    pub log: Vec<String>,
    /// It did not happen again when the sequence was run alone.
    pub is_elusive: bool,
}

/// What a program did wrong.
#[derive(Clone, Debug, PartialEq)]
pub enum Offence {
    Exit(ExitStatus),
    ClosedOutput,
    NeverReady(Duration),
    Malformed { line: String, cause: String },
    Unasked { line: String },
    EndlessLine,
    Flood,
}

impl Breach {
    /// Lines and logs are left out, since they may hold values that shrinking changes.
    pub fn is_like(&self, other: &Self) -> bool {
        match (&self.offence, &other.offence) {
            (Offence::Exit(ours), Offence::Exit(theirs)) => ours == theirs,
            (ours, theirs) => std::mem::discriminant(ours) == std::mem::discriminant(theirs),
        }
    }

    /// `names` are the steps that had begun.
    pub fn describe(&self, names: &[String]) -> String {
        let sequence = text::sequence(names);
        let when = match self.phase {
            Phase::Starting(_) => "at its first reset".to_owned(),
            Phase::Running => format!("at step {} of {sequence}", names.len()),
            Phase::Resetting => format!("at the reset after {sequence}"),
        };
        let mut reason = match &self.offence {
            Offence::Exit(status) if status.success() => {
                format!("the program exits early {when} ({status})")
            }
            Offence::Exit(status) => format!("the program crashes {when} ({status})"),
            Offence::ClosedOutput => format!("the program closes its standard output {when}"),
            Offence::NeverReady(waited) => {
                format!(
                    "the program hangs {when}: no answer in {waited:?}; does it flush its output?"
                )
            }
            Offence::Malformed { line, cause } => {
                format!("the program writes a malformed line {when}: `{line}` {cause}")
            }
            Offence::Unasked { line } => format!(
                "the program writes more lines than it was asked for: {when}, `{line}` came in place of `{{}}`"
            ),
            Offence::EndlessLine => format!(
                "the program writes a line that is too long {when}: no end in {} KiB",
                LONGEST_LINE >> 10
            ),
            Offence::Flood => format!(
                "the program floods standard error {when}: over {} MiB for one request",
                MOST_LOGGING >> 20
            ),
        };
        if self.is_elusive {
            reason += "; the sequence did not do it again, so earlier ones may play a part";
        }
        reason + &last_words(&self.log)
    }

    pub fn next_step(&self) -> &'static str {
        match self.offence {
            Offence::Exit(_) | Offence::ClosedOutput => {
                "fix it; the program must answer every line until its input ends, and an error that is expected is the outcome `refused`"
            }
            Offence::NeverReady(_) => {
                "end each answer with a newline and flush it (in Python, `print(.., flush=True)`); or, if it is only slow to start, raise `--start-timeout` (`Program::start_timeout`)"
            }
            Offence::Malformed { .. } | Offence::Unasked { .. } => {
                r#"write one line for each request, `{}` for a reset and such as `{"outcome": "ok"}` for an action, and send all else to standard error"#
            }
            Offence::EndlessLine => "end each answer with a newline, and keep its output short",
            Offence::Flood => "look for a loop that logs; or log less, or to a file",
        }
    }
}

/// A program that had answered every request, and then did not exit with success.
pub struct FailedExit {
    pub status: ExitStatus,
    /// The last lines of its standard error.
    pub log: Vec<String>,
}

impl FailedExit {
    pub fn describe(&self) -> String {
        format!(
            "the program fails at the end of its input ({}){}",
            self.status,
            last_words(&self.log)
        )
    }
}

fn last_words(log: &[String]) -> String {
    match log {
        [] => String::new(),
        _ => format!("; its standard error ends with {}", text::list(log, usize::MAX)),
    }
}

/// The start of a program's line, fit for a message.
pub fn excerpt(line: &[u8]) -> String {
    const LONGEST: usize = 200;
    let line = crate::secrets::conceal(String::from_utf8_lossy(line.trim_ascii()));
    text::printable(&text::shortened(&line, LONGEST)).into_owned()
}
