//! How money is taken from a customer.

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Declined;

pub(crate) trait Gateway: Send + Sync {
    fn charge(&self, cents: u32) -> Result<(), Declined>;
}

/// Payment at the counter, which takes up to 500.00.
pub(crate) struct Cash;

impl Gateway for Cash {
    fn charge(&self, cents: u32) -> Result<(), Declined> {
        if cents <= 50_000 { Ok(()) } else { Err(Declined) }
    }
}
