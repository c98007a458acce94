//! marshallpierce/rust-base64#226: `DecoderReader` accepts data after padding if a read ends there.
use base64::engine::{Engine, GeneralPurpose, general_purpose::STANDARD};
use base64::read::DecoderReader;
use pac_runtime::Action;
use std::io::{self, ErrorKind, Read};
use std::{cell::RefCell, collections::VecDeque, rc::Rc};

#[derive(Action, Clone, Copy, Debug)]
pub enum Op {
    Feed(#[action(values = ["QUJD", "QUI=", "QQ==", "QU", "=", "!"])] &'static str),
    Read(#[action(values = [1, 2, 3, 16])] usize),
    Close,
}

/// The bytes that have arrived, and whether more may come.
#[derive(Clone, Default)]
pub struct Pipe(pub Rc<RefCell<(VecDeque<u8>, bool)>>);

impl Read for Pipe {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        match &mut *self.0.borrow_mut() {
            (bytes, false) if bytes.is_empty() => Err(ErrorKind::WouldBlock.into()),
            (bytes, _) => bytes.read(into),
        }
    }
}

pub struct System {
    pub reader: Option<DecoderReader<'static, GeneralPurpose, Pipe>>,
    pub pipe: Pipe,
    pub fed: String,
    read: Vec<u8>,
}

impl Default for System {
    fn default() -> Self {
        let pipe = Pipe::default();
        let reader = Some(DecoderReader::new(pipe.clone(), &STANDARD));
        Self { reader, pipe, fed: String::new(), read: Vec::new() }
    }
}

/// The stream must agree with decoding all the input at once.
pub fn driver(System { reader, pipe, fed, read }: &mut System, op: Op) -> Option<Result<(), ()>> {
    let (stream, closed) = (reader.as_mut()?, pipe.0.borrow().1);
    match op {
        Op::Feed(_) | Op::Close if closed => return None,
        Op::Feed(text) => {
            fed.push_str(text);
            pipe.0.borrow_mut().0.extend(text.bytes());
        }
        Op::Close => pipe.0.borrow_mut().1 = true,
        Op::Read(size) => {
            let buffer = &mut [0; 16][..size];
            match stream.read(buffer) {
                Ok(0) => assert_eq!(STANDARD.decode(&fed).as_ref(), Ok(&*read)),
                Ok(count) => read.extend(&buffer[..count]),
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Some(Err(())),
                Err(_) => {
                    assert!(STANDARD.decode(&fed).is_err());
                    *reader = None;
                    return Some(Err(()));
                }
            }
        }
    }
    Some(Ok(()))
}
