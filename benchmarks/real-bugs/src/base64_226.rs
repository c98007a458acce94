//! marshallpierce/rust-base64#226: `DecoderReader` accepts data after padding if a read ends there.
use base64::engine::general_purpose::{GeneralPurpose, STANDARD};
use base64::{Engine, read::DecoderReader};
use pac_runtime::{Action, Reply, pac_adequate, reply};
use std::cell::RefCell;
use std::io::{self, Cursor, ErrorKind::WouldBlock, Read};
use std::rc::Rc;

#[derive(Action, Clone, Debug)]
pub enum Op {
    FeedEncoded(Vec<u8>),
    Feed(char),
    Read(#[action(range = 1..=4096)] usize),
    Close,
}

/// All the text that has arrived, and whether that is the end.
#[derive(Clone, Default)]
struct Pipe(Rc<RefCell<(Cursor<String>, bool)>>);

impl Read for Pipe {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let (text, is_closed) = &mut *self.0.borrow_mut();
        let count = text.read(into)?;
        if count == 0 && !*is_closed { Err(WouldBlock.into()) } else { Ok(count) }
    }
}

/// A decoder, the pipe that feeds it, and what it has given so far.
pub struct Stream {
    pipe: Pipe,
    reader: DecoderReader<'static, GeneralPurpose, Pipe>,
    read: Vec<u8>,
}

impl Default for Stream {
    fn default() -> Self {
        let pipe = Pipe::default();
        Self { reader: DecoderReader::new(pipe.clone(), &STANDARD), pipe, read: Vec::new() }
    }
}

/// The stream must agree with decoding all the input at once. An error leaves `None` in its place.
#[pac_adequate(init = Some(Stream::default()))]
pub fn driver(stream: &mut Option<Stream>, op: Op) -> Option<Reply> {
    let (Stream { pipe: Pipe(pipe), reader, read }, mut buffer) = (stream.as_mut()?, [0; 4096]);
    let feed = |text: String| pipe.borrow_mut().0.get_mut().push_str(&text);
    let at_once = || STANDARD.decode(pipe.borrow().0.get_ref());
    Some(match op {
        Op::FeedEncoded(_) | Op::Feed(_) if pipe.borrow().1 => return None,
        Op::FeedEncoded(bytes) => reply!(feed(STANDARD.encode(bytes))),
        Op::Feed(letter) => reply!(feed(letter.into())),
        Op::Close => reply!(pipe.borrow_mut().1 = true),
        Op::Read(size) => match reader.read(&mut buffer[..size]) {
            Ok(0) => reply!(assert_eq!(at_once().as_ref(), Ok(&*read))),
            Ok(count) => reply!(read.extend(&buffer[..count])),
            Err(error) if error.kind() == WouldBlock => reply!(false),
            Err(_) => {
                assert!(at_once().is_err());
                reply!(*stream = None)
            }
        },
    })
}
