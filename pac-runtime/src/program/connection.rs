//! One request out and one line back. Reads block: the pool notices a hang, and kills the program.

use super::process::Process;
use crate::system::WatchedProcess;
use crate::system::breach::{FailedExit, LONGEST_LINE, Offence};
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read, Write};
use std::process::Command;
use std::sync::Arc;

/// The pipes to and from one copy of a program. Dropping it kills the program.
pub struct Connection {
    process: Arc<Process>,
    input: Option<PipeWriter>,
    output: BufReader<PipeReader>,
    line: Vec<u8>,
}

impl Connection {
    pub fn open(mut command: Command) -> io::Result<Self> {
        let ((its_input, input), (output, its_output)) = (io::pipe()?, io::pipe()?);
        command.stdin(its_input).stdout(its_output);
        let process = Process::start(command)?;
        Ok(Self { process, input: Some(input), output: BufReader::new(output), line: Vec::new() })
    }

    pub fn process(&self) -> Arc<Process> {
        Arc::clone(&self.process)
    }

    /// The next line that is not blank.
    pub fn ask(&mut self, request: &str) -> Result<&[u8], Offence> {
        self.process.renew_allowance();
        // If it has gone, reading finds that out, after any last words.
        let _ = self.input.as_mut().map(|input| input.write_all(request.as_bytes()));
        loop {
            self.line.clear();
            let mut limited = self.output.by_ref().take(LONGEST_LINE as u64);
            let length = limited.read_until(b'\n', &mut self.line).unwrap_or(0);
            if self.process.has_flooded() {
                return Err(Offence::Flood);
            }
            if !self.line.ends_with(b"\n") {
                let is_full = length == LONGEST_LINE;
                return Err(if is_full { Offence::EndlessLine } else { self.process.await_exit() });
            }
            if !content(&self.line).is_empty() {
                return Ok(content(&self.line));
            }
        }
    }

    /// Ends its input, and gives it a moment to clean up.
    pub fn close(mut self) -> Option<FailedExit> {
        self.input = None;
        match self.process.await_exit() {
            Offence::Exit(status) if !status.success() => {
                Some(FailedExit { status, log: self.process.last_words() })
            }
            _ => None,
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.process.kill();
    }
}

fn content(line: &[u8]) -> &[u8] {
    crate::text::without_bom(line).trim_ascii()
}
