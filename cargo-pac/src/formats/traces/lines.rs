//! The lines of a file as people save it, without holding the whole of it in memory.

use crate::formats::text::decoded;
use pac_runtime::Error;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

/// Room for some millions of steps.
const LONGEST_LINE: usize = 256 << 20;
/// The limit for event logs, which can't be streamed.
const MOST_HELD_BYTES: usize = 2 << 30;

/// Reads a trace file line by line, passing over blank lines and comments.
pub(super) struct Lines<'a> {
    input: Box<dyn BufRead + 'a>,
    path: &'a Path,
    line: String,
    number: usize,
    /// What was skipped before the first line. `None` after that.
    opening: Option<String>,
    is_peeked: bool,
    after_carriage_return: bool,
}

impl<'a> Lines<'a> {
    pub fn new(input: &'a mut dyn Read, path: &'a Path) -> Self {
        Self {
            input: Box::new(BufReader::new(decoded(input))),
            path,
            line: String::new(),
            number: 0,
            opening: Some(String::new()),
            is_peeked: false,
            after_carriage_return: false,
        }
    }

    /// The next line that is neither blank nor a `#` comment, trimmed, with its number.
    pub fn next(&mut self) -> Result<Option<(usize, &str)>, Error> {
        let is_there = self.peek()?.is_some();
        (self.is_peeked, self.opening) = (false, None);
        Ok(is_there.then(|| (self.number, self.line.trim())))
    }

    pub fn peek(&mut self) -> Result<Option<&str>, Error> {
        while !self.is_peeked {
            if !self.advance()? {
                return Ok(None);
            }
            let line = self.line.trim_start();
            self.is_peeked = !line.is_empty() && !line.starts_with('#');
            if let Some(opening) = self.opening.as_mut().filter(|_| !self.is_peeked) {
                opening.extend([&self.line, "\n"]);
                self.check_size(self.opening.as_deref().unwrap_or_default())?;
            }
        }
        Ok(Some(self.line.trim()))
    }

    pub fn has_comments(&self) -> bool {
        self.opening.as_ref().is_some_and(|text| text.contains('#'))
    }

    /// In place of [`Self::next`]: the file from its first line that is not blank, and that line's number.
    pub fn whole(&mut self) -> Result<(usize, String), Error> {
        self.peek()?;
        let mut text = self.opening.take().unwrap_or_default() + &self.line;
        let blank: String =
            text.drain(..text.len() - text.trim_start_matches(['\n', ' ']).len()).collect();
        while self.advance()? {
            text.extend(["\n", &self.line]);
            self.check_size(&text)?;
        }
        Ok((1 + blank.matches('\n').count(), text))
    }

    fn check_size(&self, held: &str) -> Result<(), Error> {
        match held.len() > MOST_HELD_BYTES {
            true => Err(Error::line(self.path, self.number, "an event log is read up to 2 GiB")),
            false => Ok(()),
        }
    }

    fn advance(&mut self) -> Result<bool, Error> {
        let mut bytes = std::mem::take(&mut self.line).into_bytes();
        bytes.clear();
        self.number += 1;
        let is_ended = loop {
            let buffer = self.input.fill_buf().map_err(|error| Error::file(self.path, error))?;
            if std::mem::take(&mut self.after_carriage_return) && buffer.first() == Some(&b'\n') {
                self.input.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let (taken, is_empty) = (end.unwrap_or(buffer.len()), buffer.is_empty());
            bytes.extend_from_slice(&buffer[..taken]);
            self.after_carriage_return = end.is_some_and(|end| buffer[end] == b'\r');
            self.input.consume(taken + usize::from(end.is_some()));
            if bytes.len() > LONGEST_LINE {
                return Err(Error::line(
                    self.path,
                    self.number,
                    "the line is over the limit of 256 MiB",
                ));
            }
            if end.is_some() || is_empty {
                break end.is_some();
            }
        };
        let is_text = memchr::memchr(0, &bytes).is_none();
        self.line = String::from_utf8(bytes).ok().filter(|_| is_text).ok_or_else(|| {
            Error::line(self.path, self.number, "this is not UTF-8 text; save the file as UTF-8, unpack it if it is compressed, or export a spreadsheet as CSV")
        })?;
        Ok(is_ended || !self.line.is_empty())
    }
}
