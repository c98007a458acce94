//! A line now and then for slow systems. Fast ones finish before the first is due.

use crate::options::Options;
use crate::text;
use std::io::Write;
use std::sync::Once;
use std::time::{Duration, Instant};

/// Starts each progress line, so that `cargo pac` can pass them on.
pub const PROGRESS_PREFIX: &str = "pac: ";
pub const FAULT_NEWS: &str = "a fault was just found";
const INTERVAL: Duration = Duration::from_secs(5);

/// The `witness` has not been shrunk yet, so `reason` is told with only its last step.
pub fn fault_news(reason: &str, witness: &[String], is_saved: bool) -> String {
    let mut reason = reason.to_owned();
    if let [_, _, .., last] = witness {
        let last = text::sequence(&[text::shortened(last, 60)]);
        let steps = format!(
            "a sequence of {} steps, not shortened yet, that ends in {last}",
            witness.len()
        );
        reason = reason.replacen(&text::sequence(witness), &steps, 1);
    }
    let saved = if is_saved { " and saved" } else { "" };
    format!("{FAULT_NEWS}{saved}: {}", text::shortened(&reason, 300))
}

/// Tells the user if the sandbox can't be enforced. It does so before the first call, and once in a process.
pub(super) fn tell_missing_sandbox(options: &Options) {
    static TOLD: Once = Once::new();
    if let Some(news) = options.missing_sandbox() {
        TOLD.call_once(|| _ = writeln!(std::io::stderr(), "{PROGRESS_PREFIX}{news}"));
    }
}

/// Prints where a run is, every few seconds.
pub(super) struct Progress {
    name: Option<String>,
    started: Instant,
    due: Duration,
    phase: &'static str,
    /// The count of executions, and the time, at which the phase began.
    phase_start: (usize, Duration),
    /// The count of executions at which it should end.
    planned: usize,
    /// The count of executions, and when it last rose.
    latest: (usize, Duration),
    /// The time and the executions that the test had taken before `started`.
    pub earlier: (Duration, usize),
}

impl Progress {
    pub(super) fn new(name: Option<String>) -> Self {
        Self {
            name,
            started: Instant::now(),
            due: INTERVAL,
            phase: "exploring",
            phase_start: (0, Duration::ZERO),
            planned: 0,
            latest: (0, Duration::ZERO),
            earlier: (Duration::ZERO, 0),
        }
    }

    pub(super) fn plan(&mut self, phase: &'static str, executions: usize, left: usize) {
        (self.phase, self.planned) = (phase, executions + left);
        self.phase_start = (executions, self.started.elapsed());
    }

    /// The time since the last batch was spent on other work, and not on a sequence.
    pub(super) fn begin_batch(&mut self) {
        self.latest.1 = self.started.elapsed();
    }

    pub(super) fn tick(&mut self, executions: usize, deadline: Option<Instant>) {
        if self.name.is_none() {
            return;
        }
        let elapsed = self.started.elapsed();
        // A retry counts from the start of its batch again.
        let executions = executions.max(self.latest.0);
        if executions != self.latest.0 {
            self.latest = (executions, elapsed);
        }
        if elapsed < self.due {
            return;
        }
        self.due = elapsed + INTERVAL.max(elapsed / 10);
        let allowed = deadline.map(|it| it.saturating_duration_since(Instant::now()));
        self.tell(&self.line(executions, elapsed, allowed));
    }

    pub(super) fn tell(&self, line: &str) {
        let Some(name) = &self.name else { return };
        let (name, line) = (text::printable(name), text::printable(line));
        // Not `eprintln!`: libtest would hold that back until the test is over.
        let _ = writeln!(std::io::stderr(), "{PROGRESS_PREFIX}{name}: {line}");
    }

    /// `allowed` is what `--time` leaves.
    fn line(&self, executions: usize, elapsed: Duration, allowed: Option<Duration>) -> String {
        let done = format!(
            "{}, {} in {}",
            self.phase,
            text::counted(self.earlier.1 + executions, "sequence"),
            clock((self.earlier.0 + elapsed).as_secs_f64())
        );
        let waited = elapsed.saturating_sub(self.latest.1);
        if waited > INTERVAL / 2 && waited > elapsed / 4 {
            return format!(
                "{done}; one sequence has run for {}, and may be hanging",
                clock(waited.as_secs_f64())
            );
        }
        // Executions differ in length from phase to phase, so only this phase's rate says anything.
        let (first, since) = self.phase_start;
        let is_early = elapsed.saturating_sub(since) < INTERVAL / 2;
        if is_early || executions <= first || self.planned <= executions {
            return done;
        }
        let rate = elapsed.saturating_sub(since).as_secs_f64() / (executions - first) as f64;
        let left = (rate * (self.planned - executions) as f64)
            .min(allowed.map_or(f64::MAX, |it| it.as_secs_f64()));
        match left < INTERVAL.as_secs_f64() {
            true => done,
            false => format!("{done}; about {} more for this phase", clock(left)),
        }
    }
}

fn clock(seconds: f64) -> String {
    match seconds {
        ..120.0 => format!("{seconds:.0} s"),
        ..7200.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_news_of_a_fault_counts_its_steps() {
        let witness = Vec::from_iter((0..900).map(|it| format!("Put({it})")));
        assert_eq!(
            fault_news(&format!("{} panics", text::sequence(&witness)), &witness, true),
            format!(
                "{FAULT_NEWS} and saved: a sequence of 900 steps, not shortened yet, that ends in `Put(899)` panics"
            )
        );
    }

    #[test]
    fn a_wait_between_two_batches_is_no_hang() {
        let mut progress = Progress::new(None);
        progress.started -= Duration::from_secs(10);
        progress.begin_batch();
        let line = progress.line(100, progress.latest.1, None);
        assert_eq!(line, "exploring, 100 sequences in 10 s");
    }

    #[test]
    fn the_time_left_is_that_of_the_phase_and_is_never_said_to_be_none() {
        let (mut progress, now) = (Progress::new(None), Duration::from_secs(10));
        progress.plan("closing", 0, 3_100);
        assert!(progress.line(100, now, None).ends_with("has run for 10 s, and may be hanging"));
        progress.latest = (100, now);
        let done = "closing, 100 sequences in 10 s";
        assert_eq!(
            progress.line(100, now, None),
            format!("{done}; about 5 min more for this phase")
        );
        assert_eq!(
            progress.line(100, now, Some(now)),
            format!("{done}; about 10 s more for this phase")
        );
        progress.plan("closing", 0, 101);
        assert_eq!(progress.line(100, now, None), done);
    }
}
