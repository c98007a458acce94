//! marshallpierce/rust-base64#226: `DecoderReader` accepts data after padding if a read ends there.
use base64::{Engine, engine::general_purpose::STANDARD, read::DecoderReader};
use pac_runtime::{Action, Outcome, Run, pac_adequate};
use std::cell::RefCell;
use std::io::{self, Cursor, ErrorKind::WouldBlock, Read};

#[derive(Action, Clone, Debug)]
pub enum Op {
    FeedEncoded(Vec<u8>),
    Feed(char),
    Read(#[action(range = 1..=4096)] usize),
    Close,
}

/// All the text that has arrived, and whether that is the end.
struct Pipe<'a>(&'a RefCell<(Cursor<String>, bool)>);

impl Read for Pipe<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let (text, is_closed) = &mut *self.0.borrow_mut();
        let count = text.read(into)?;
        if count == 0 && !*is_closed { Err(WouldBlock.into()) } else { Ok(count) }
    }
}

/// The stream must agree with decoding all the input at once.
#[pac_adequate]
pub fn driver(run: &mut Run<Op>) {
    let (pipe, mut read, mut buffer) = (RefCell::default(), Vec::new(), [0; 4096]);
    let mut reader = DecoderReader::new(Pipe(&pipe), &STANDARD);
    let feed = |text: String| pipe.borrow_mut().0.get_mut().push_str(&text);
    let at_once = || STANDARD.decode(pipe.borrow().0.get_ref());
    while let Some(op) = run.next() {
        match op {
            Op::FeedEncoded(_) | Op::Feed(_) if pipe.borrow().1 => run.report(Outcome::Skipped),
            Op::FeedEncoded(bytes) => run.report(feed(STANDARD.encode(bytes))),
            Op::Feed(letter) => run.report(feed(letter.into())),
            Op::Close => run.report(pipe.borrow_mut().1 = true),
            Op::Read(size) => match reader.read(&mut buffer[..size]) {
                Ok(0) => run.report(assert_eq!(at_once().as_ref(), Ok(&read))),
                Ok(count) => run.report(read.extend(&buffer[..count])),
                Err(error) if error.kind() == WouldBlock => run.report(false),
                Err(_) => return run.report(assert!(at_once().is_err())),
            },
        }
    }
}
