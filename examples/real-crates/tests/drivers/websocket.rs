//! A tungstenite client on an in-memory socket: `observe` tells one error from another.

use pac_runtime::{Action, pac_adequate};
use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use tungstenite::protocol::frame::Frame;
use tungstenite::protocol::frame::coding::{Data, OpCode};
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Error, Message, WebSocket};

#[derive(Action, Clone, Copy, Debug)]
pub enum Event {
    Send,
    Close,
    Flush,
    /// The server sends this, and the client reads once.
    Receive(Incoming),
}

#[derive(Action, Clone, Copy, Debug)]
pub enum Incoming {
    Whole,
    FirstPart,
    LastPart,
    Ping,
    Close,
    HangUp,
}

/// Discards what the client writes.
#[derive(Default)]
pub struct Socket {
    unread: VecDeque<u8>,
    hung_up: bool,
}

impl Socket {
    fn deliver(&mut self, incoming: Incoming) {
        let data = |kind, last| Frame::message(Vec::new(), OpCode::Data(kind), last);
        let frame = match incoming {
            Incoming::Whole => data(Data::Binary, true),
            Incoming::FirstPart => data(Data::Binary, false),
            Incoming::LastPart => data(Data::Continue, true),
            Incoming::Ping => Frame::ping(Vec::new()),
            Incoming::Close => Frame::close(None),
            Incoming::HangUp => return self.hung_up = true,
        };
        frame.format(&mut self.unread).expect("a queue takes any write");
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.unread.read(buffer)? {
            0 if !self.hung_up => Err(ErrorKind::WouldBlock.into()),
            count => Ok(count),
        }
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn connect() -> WebSocket<Socket> {
    // The default buffer is large, and is zeroed for each read.
    let config = WebSocketConfig::default().read_buffer_size(64);
    WebSocket::from_raw_socket(Socket::default(), Role::Client, Some(config))
}

pub type Answer = Result<Option<Message>, Box<Error>>;

#[pac_adequate(init = connect, observe = variant, min_states = 6)]
pub fn client(socket: &mut WebSocket<Socket>, event: Event) -> Answer {
    match event {
        Event::Send => socket.send(Message::binary(vec![1]))?,
        Event::Close => socket.close(None)?,
        Event::Flush => socket.flush()?,
        Event::Receive(incoming) => {
            socket.get_mut().deliver(incoming);
            match socket.read() {
                Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => {}
                read => return Ok(Some(read?)),
            }
        }
    }
    Ok(None)
}

/// RFC 6455 has an endpoint fail the connection here. tungstenite leaves that to its caller.
#[test]
fn a_protocol_error_leaves_the_connection_usable() {
    let mut socket = connect();
    let error = client(&mut socket, Event::Receive(Incoming::LastPart)).unwrap_err();
    assert!(matches!(*error, Error::Protocol(_)), "{error}");
    assert!(client(&mut socket, Event::Send).is_ok());
    assert!(client(&mut socket, Event::Receive(Incoming::Whole)).unwrap().is_some());
}
