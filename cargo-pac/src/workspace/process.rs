//! One test's process: starting it, following what it prints, and reading what it left.

use super::Test;
use crate::interrupt::{self, Interruptible};
use crate::terminal;
use anyhow::{Context, Result, anyhow, bail};
use indicatif::ProgressBar;
use pac_engine::exec::{FAULT_NEWS, PROGRESS_PREFIX};
use pac_engine::options::NO_SANDBOX;
use pac_engine::sync::lock;
use pac_engine::{secrets, text};
use pac_runtime::__protocol as protocol;
use pac_runtime::__protocol::{MARK, Message, REQUEST_VARIABLE, Request};
use serde::de::DeserializeOwned;
use std::io::{BufRead, BufReader, PipeReader, Read};
use std::process::ExitStatus;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

/// How a test's process ended.
pub struct Ending {
    pub status: ExitStatus,
    pub output: Printed,
}

/// What is kept of a test's standard output and standard error.
#[derive(Default)]
pub struct Printed {
    /// The last few lines that are not libtest's own.
    pub last_lines: Vec<String>,
    /// Whether libtest got as far as its summary.
    pub is_summed_up: bool,
}

/// The test's answer to `request`, if it left one.
pub fn answer<T: DeserializeOwned>(test: &Test, request: &Request) -> Result<Option<T>> {
    let path = request.result_path(&test.binary.executable, &test.id.name);
    let Ok(json) = std::fs::read_to_string(path) else { return Ok(None) };
    let message: Message<T> = protocol::parse(&json, "pac-runtime", "cargo-pac")
        .map_err(|error| anyhow!("{}: {error}", test.id))?;
    Ok(Some(message.body))
}

/// Runs the test in a process of its own, and waits for that to end.
pub fn spawn(test: &Test, request: &Request, bar: &ProgressBar) -> Result<Ending> {
    let (reader, writer) = std::io::pipe()?;
    let mut command = test.binary.launch.command();
    command.args(["--exact", &format!("{}{MARK}", test.id.name), "--include-ignored", "--quiet"]);
    command
        .env(REQUEST_VARIABLE, serde_json::to_string(request)?)
        .stdout(writer.try_clone()?)
        .stderr(writer);
    let child = command.start().with_context(|| format!("could not start {}", test.id))?;
    drop(command);
    let finish_reading = read_in_background(reader, bar.clone());
    let status = interrupt::wait(child)?;
    let output = finish_reading();
    // A runtime of another protocol can't answer in ours, so it only prints its refusal.
    if let Some(refusal) =
        output.last_lines.iter().find(|line| line.contains(protocol::INCOMPATIBLE))
    {
        bail!("{}: {refusal}", test.id);
    }
    Ok(Ending { status, output })
}

/// The function that this returns waits briefly for the end of the pipe, and gives what was read. It
/// can't wait for long, since a process that the test started may keep the pipe open for ever.
fn read_in_background(pipe: PipeReader, bar: ProgressBar) -> impl FnOnce() -> Printed {
    let (printed, (sender, receiver)) = (Arc::new(Mutex::default()), mpsc::channel());
    let shared = Arc::clone(&printed);
    thread::spawn(move || {
        read_lines(pipe, &bar, &shared);
        sender.send(())
    });
    move || {
        let _ = receiver.recv_timeout(Duration::from_millis(500));
        std::mem::take(&mut *lock(&printed))
    }
}

/// Shows a line of a test's progress: in the bar if there is one, and else on a line of its own.
pub fn tell(bar: &ProgressBar, progress: &str) {
    let label = match progress {
        _ if progress.contains(FAULT_NEWS) => "found",
        _ if progress.starts_with(NO_SANDBOX) => "warning",
        _ => "running",
    };
    match bar.is_hidden() || label == "warning" {
        true => bar.suspend(|| terminal::status(label, progress)),
        false => bar.set_message(progress.to_owned()),
    }
}

/// Passes progress lines on, and notes the others in `printed` as they come.
fn read_lines(output: impl Read, bar: &ProgressBar, printed: &Mutex<Printed>) {
    const KEPT_LINES: usize = 4;
    const LONGEST_SHOWN: usize = 1_000;
    /// A line is concealed before it is shortened, since a part of a secret would not be recognised.
    const LONGEST_READ: u64 = 1 << 20;
    const LIBTEST: [&str; 6] =
        ["running 1 test", "test result:", "failures:", "---- ", "note: run with", "test "];
    let (mut output, mut bytes) = (BufReader::new(output), Vec::new());
    while output
        .by_ref()
        .take(LONGEST_READ)
        .read_until(b'\n', &mut bytes)
        .is_ok_and(|count| count > 0)
    {
        if !bytes.ends_with(b"\n") {
            let _ = output.skip_until(b'\n');
        }
        let line = secrets::conceal(String::from_utf8_lossy(&bytes));
        let line = text::printable(&text::shortened(line.trim(), LONGEST_SHOWN)).into_owned();
        bytes.clear();
        lock(printed).is_summed_up |= line.starts_with("test result:");
        if let Some(progress) = line.strip_prefix(PROGRESS_PREFIX) {
            tell(bar, progress);
        } else if line.len() > 1
            && !line.contains(MARK)
            && !is_backtrace(&line)
            && !LIBTEST.iter().any(|start| line.starts_with(start))
        {
            let kept = &mut lock(printed).last_lines;
            kept.push(without_thread_id(&line));
            kept.drain(..kept.len().saturating_sub(KEPT_LINES));
        }
    }
}

/// Under `RUST_BACKTRACE`, frames would push the panic's message out of the lines that are kept.
fn is_backtrace(line: &str) -> bool {
    let is_number = |text: &str| text.parse::<u32>().is_ok();
    line == "stack backtrace:"
        || line.starts_with("note: Some details are omitted")
        || line.split_once(": ").is_some_and(|(frame, _)| is_number(frame))
        || line.starts_with("at ") && line.rsplit(':').next().is_some_and(is_number)
}

/// The standard library prints "thread 'name' (1234) has ...", and the id differs on each run.
fn without_thread_id(line: &str) -> String {
    let parts = line
        .strip_prefix("thread '")
        .and_then(|rest| rest.split_once("' ("))
        .and_then(|(name, rest)| Some((name, rest.split_once(')')?.1)));
    parts.map_or(line.to_owned(), |(name, rest)| format!("thread '{name}'{rest}"))
}

#[test]
fn the_last_lines_are_kept_though_another_process_holds_the_pipe() {
    let (reader, mut writer) = std::io::pipe().unwrap();
    let finish_reading = read_in_background(reader, ProgressBar::hidden());
    // This is more than a pipe holds, so the first line has been read when the write returns.
    let text = format!("out of cheese\n{}", format!("{:900}\n", "").repeat(2_000));
    std::io::Write::write_all(&mut writer, text.as_bytes()).unwrap();
    assert_eq!(finish_reading().last_lines, ["out of cheese"]);
}

#[test]
fn a_long_line_is_shortened_and_never_split() {
    let (text, printed) = (format!("{}\nthe end\n", "x".repeat(3 << 20)), Mutex::default());
    read_lines(text.as_bytes(), &ProgressBar::hidden(), &printed);
    let lengths = Vec::from_iter(lock(&printed).last_lines.iter().map(|it| it.chars().count()));
    assert!(matches!(lengths[..], [1_000..=1_001, 7]), "{lengths:?}");
}
