#[derive(Clone, Copy, Debug)]
pub(crate) struct Money(u32);

impl Money {
    pub(crate) fn new(cents: u16) -> Result<Self, &'static str> {
        if cents == 0 { Err("it is free") } else { Ok(Self(cents.into())) }
    }
}
