//! Waiting for what other processes do.
#![cfg(unix)]

use crate::project::{Output, Project};
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

#[track_caller]
pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(30), "never true: {what}");
        sleep(Duration::from_millis(10));
    }
}

/// Those whose ids are in the file `pids`.
#[track_caller]
pub fn assert_all_ended(folder: &Project) {
    for pid in folder.read("pids").lines() {
        eventually(&format!("process {pid} has ended"), || {
            // A zombie has ended, and waits only for init. Without /proc, ask `ps`.
            if cfg!(target_os = "linux") {
                let stat = std::fs::read_to_string(format!("/proc/{pid}/stat"));
                return stat.map_or(true, |stat| stat.contains(") Z "));
            }
            Output::of(Command::new("ps").args(["-p", pid])).status != Some(0)
        });
    }
}
