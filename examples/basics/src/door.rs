//! A door with a lock.

#[derive(Debug, Default)]
pub struct Door {
    open: bool,
    locked: bool,
}

#[derive(Debug, PartialEq)]
pub enum DoorError {
    Open,
    Closed,
    Locked,
    Unlocked,
}

impl Door {
    pub fn open(&mut self) -> Result<(), DoorError> {
        self.expect_closed_and_unlocked()?;
        self.open = true;
        Ok(())
    }

    pub fn close(&mut self) -> Result<(), DoorError> {
        std::mem::take(&mut self.open).then_some(()).ok_or(DoorError::Closed)
    }

    pub fn lock(&mut self) -> Result<(), DoorError> {
        self.expect_closed_and_unlocked()?;
        self.locked = true;
        Ok(())
    }

    pub fn unlock(&mut self) -> Result<(), DoorError> {
        std::mem::take(&mut self.locked).then_some(()).ok_or(DoorError::Unlocked)
    }

    fn expect_closed_and_unlocked(&self) -> Result<(), DoorError> {
        match (self.open, self.locked) {
            (true, _) => Err(DoorError::Open),
            (_, true) => Err(DoorError::Locked),
            _ => Ok(()),
        }
    }
}
