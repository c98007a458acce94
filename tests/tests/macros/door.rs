//! The system that most of these tests drive. It has three states.

#[derive(pac_runtime::Action, Clone, Copy, Debug)]
pub enum Op {
    Open,
    Close,
    Lock,
    Unlock,
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Door {
    #[default]
    Closed,
    Open,
    Locked,
}

impl Door {
    pub fn new() -> Self {
        Self::Closed
    }

    pub fn apply(&mut self, op: Op) -> Result<(), Self> {
        *self = match (*self, op) {
            (Self::Closed, Op::Open) => Self::Open,
            (Self::Closed, Op::Lock) => Self::Locked,
            (Self::Open, Op::Close) | (Self::Locked, Op::Unlock) => Self::Closed,
            _ => return Err(*self),
        };
        Ok(())
    }

    pub async fn connect() -> Self {
        std::future::ready(Self::Closed).await
    }

    pub async fn send(&mut self, op: Op) -> Result<(), Self> {
        std::future::ready(self.apply(op)).await
    }
}
