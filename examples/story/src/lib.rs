//! An order in a shop, with a planted bug: see `docs/suites.md`.
//!
//! The rule that matters is that no order ships before it is paid for.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Status {
    #[default]
    Placed,
    Paid,
    Held,
    Shipped,
    Delivered,
    Closed,
}

/// The order's status does not allow this.
#[derive(Debug, PartialEq)]
pub struct NotNow(pub Status);

#[cfg_attr(feature = "pac", pac_runtime::record)]
#[derive(Debug, Default)]
pub struct Order {
    status: Status,
}

#[cfg_attr(feature = "pac", pac_runtime::record)]
impl Order {
    pub fn status(&self) -> Status {
        self.status
    }

    pub fn pay(&mut self) -> Result<(), NotNow> {
        self.advance(&[Status::Placed], Status::Paid)
    }

    /// Stops the order for a fraud check.
    pub fn hold(&mut self) -> Result<(), NotNow> {
        self.advance(&[Status::Placed, Status::Paid], Status::Held)
    }

    /// The bug: this takes for granted that the order was paid before it was held.
    pub fn release(&mut self) -> Result<(), NotNow> {
        self.advance(&[Status::Held], Status::Paid)
    }

    pub fn ship(&mut self) -> Result<(), NotNow> {
        self.advance(&[Status::Paid], Status::Shipped)
    }

    pub fn deliver(&mut self) -> Result<(), NotNow> {
        self.advance(&[Status::Shipped], Status::Delivered)
    }

    pub fn refund(&mut self) -> Result<(), NotNow> {
        self.advance(&[Status::Paid, Status::Delivered], Status::Closed)
    }

    fn advance(&mut self, from: &[Status], to: Status) -> Result<(), NotNow> {
        if !from.contains(&self.status) {
            return Err(NotNow(self.status));
        }
        self.status = to;
        Ok(())
    }
}
