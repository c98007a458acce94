//! A PIN pad that locks for good after five wrong tries in a row.

const TRIES: u8 = 5;

#[derive(Debug)]
pub struct PinPad {
    pin: u16,
    wrong_tries: u8,
    signed_in: bool,
}

/// It does not say why, so a wrong PIN and a locked pad look the same.
#[derive(Debug, PartialEq)]
pub struct Denied;

impl PinPad {
    pub fn new(pin: u16) -> Self {
        Self { pin, wrong_tries: 0, signed_in: false }
    }

    pub fn enter(&mut self, pin: u16) -> Result<(), Denied> {
        if self.signed_in || self.wrong_tries == TRIES {
            return Err(Denied);
        }
        self.signed_in = pin == self.pin;
        self.wrong_tries = if self.signed_in { 0 } else { self.wrong_tries + 1 };
        self.signed_in.then_some(()).ok_or(Denied)
    }

    pub fn sign_out(&mut self) -> Result<(), Denied> {
        std::mem::take(&mut self.signed_in).then_some(()).ok_or(Denied)
    }
}
