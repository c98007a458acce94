//! The order of messages in an SSH client: transport (RFC 4253), user authentication (RFC 4252)
//! and one channel (RFC 4254). It has 19 states, as the client in Walkinshaw (2011) has. Payloads,
//! rekeying and a disconnect before authentication are left out.

/// The message is not allowed now. The client is left as it was.
#[derive(Debug, PartialEq)]
pub struct Unexpected;

type Step = Result<(), Unexpected>;

#[derive(Clone, Copy, Debug)]
pub enum Direction {
    Send,
    Receive,
}

/// A message that each side sends once, in either order.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Exchange {
    sent: bool,
    received: bool,
}

impl Exchange {
    /// Says whether both have now been seen.
    fn see(&mut self, direction: Direction) -> Result<bool, Unexpected> {
        let seen = match direction {
            Direction::Send => &mut self.sent,
            Direction::Receive => &mut self.received,
        };
        if std::mem::replace(seen, true) {
            return Err(Unexpected);
        }
        Ok(self.sent && self.received)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Phase {
    #[default]
    Idle,
    Versions(Exchange),
    Algorithms(Exchange),
    DiffieHellman {
        requested: bool,
    },
    NewKeys(Exchange),
    Service {
        requested: bool,
    },
    Authentication {
        requested: bool,
    },
    Session {
        channel_open: bool,
    },
    Disconnected,
}

#[derive(Debug, Default)]
pub struct Client {
    phase: Phase,
}

impl Client {
    pub fn connect(&mut self) -> Step {
        self.advance(Phase::Idle, Phase::Versions(Exchange::default()))
    }

    /// RFC 4253, section 4.2.
    pub fn version(&mut self, direction: Direction) -> Step {
        let Phase::Versions(exchange) = &mut self.phase else { return Err(Unexpected) };
        if exchange.see(direction)? {
            self.phase = Phase::Algorithms(Exchange::default());
        }
        Ok(())
    }

    /// RFC 4253, section 7.1.
    pub fn kex_init(&mut self, direction: Direction) -> Step {
        let Phase::Algorithms(exchange) = &mut self.phase else { return Err(Unexpected) };
        if exchange.see(direction)? {
            self.phase = Phase::DiffieHellman { requested: false };
        }
        Ok(())
    }

    /// RFC 4253, section 8.
    pub fn send_dh_init(&mut self) -> Step {
        self.advance(
            Phase::DiffieHellman { requested: false },
            Phase::DiffieHellman { requested: true },
        )
    }

    pub fn receive_dh_reply(&mut self) -> Step {
        self.advance(Phase::DiffieHellman { requested: true }, Phase::NewKeys(Exchange::default()))
    }

    /// RFC 4253, section 7.3.
    pub fn new_keys(&mut self, direction: Direction) -> Step {
        let Phase::NewKeys(exchange) = &mut self.phase else { return Err(Unexpected) };
        if exchange.see(direction)? {
            self.phase = Phase::Service { requested: false };
        }
        Ok(())
    }

    /// RFC 4253, section 10.
    pub fn send_service_request(&mut self) -> Step {
        self.advance(Phase::Service { requested: false }, Phase::Service { requested: true })
    }

    pub fn receive_service_accept(&mut self) -> Step {
        self.advance(Phase::Service { requested: true }, Phase::Authentication { requested: false })
    }

    /// RFC 4252, section 5.
    pub fn send_auth_request(&mut self) -> Step {
        self.advance(
            Phase::Authentication { requested: false },
            Phase::Authentication { requested: true },
        )
    }

    pub fn receive_auth_result(&mut self, success: bool) -> Step {
        let next = if success {
            Phase::Session { channel_open: false }
        } else {
            Phase::Authentication { requested: false }
        };
        self.advance(Phase::Authentication { requested: true }, next)
    }

    /// RFC 4254, section 5.
    pub fn open_channel(&mut self) -> Step {
        self.advance(Phase::Session { channel_open: false }, Phase::Session { channel_open: true })
    }

    pub fn send_data(&mut self) -> Step {
        self.advance(Phase::Session { channel_open: true }, self.phase)
    }

    pub fn close_channel(&mut self) -> Step {
        self.advance(Phase::Session { channel_open: true }, Phase::Session { channel_open: false })
    }

    /// RFC 4253, section 11.1.
    pub fn disconnect(&mut self) -> Step {
        let Phase::Session { .. } = self.phase else { return Err(Unexpected) };
        self.phase = Phase::Disconnected;
        Ok(())
    }

    fn advance(&mut self, from: Phase, to: Phase) -> Step {
        if self.phase != from {
            return Err(Unexpected);
        }
        self.phase = to;
        Ok(())
    }
}
