#![allow(dead_code)]

use std::collections::BTreeMap;
use std::num::NonZeroU8;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use uuid::Uuid;

include!("money.rs");

macro_rules! id {
    ($name:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) struct $name(Uuid);
    };
}
id!(SaleId);

#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub(crate) price: Money,
    pub(crate) quantity: NonZeroU8,
}

#[derive(Clone, Debug)]
pub(crate) enum Tender {
    Cash,
    Card { last4: String },
    // MORE TENDERS
}

pub(crate) trait Bank {
    fn charge(&self, amount: Money) -> Result<(), String>;
}

pub(crate) struct Till {
    bank: Arc<dyn Bank>,
    open: BTreeMap<SaleId, Money>,
    sales: u128,
}

impl Till {
    pub(crate) fn new(bank: Arc<dyn Bank>) -> Self {
        Self { bank, open: BTreeMap::new(), sales: 0 }
    }

    pub(crate) fn ring_up(&mut self, lines: Vec<Line>) -> Option<SaleId> {
        let cost = |line: &Line| line.price.0 * u32::from(line.quantity.get());
        let total = Money(lines.iter().take(3).map(cost).reduce(|a, b| a + b)?);
        self.sales += 1;
        let id = SaleId(Uuid::from_u128(self.sales));
        self.open.insert(id, total);
        Some(id)
    }

    pub(crate) async fn pay(&mut self, id: SaleId, tender: Tender) -> Result<Money, String> {
        let total = *self.open.get(&id).ok_or("no such sale")?;
        if let Tender::Card { .. } = tender {
            self.bank.charge(total)?;
        }
        self.open.remove(&id);
        Ok(total)
    }

    pub(crate) fn split(&self, id: SaleId, ways: u32) -> Option<u32> {
        assert!(ways > 0);
        Some(self.open.get(&id)?.0 / ways)
    }

    // MORE METHODS
}

struct Journal(PathBuf);

impl Journal {
    fn open(folder: &Path) -> std::io::Result<Self> {
        std::fs::create_dir_all(folder).map(|()| Self(folder.join("last")))
    }

    fn note(&mut self, entry: u8) -> std::io::Result<()> {
        std::fs::write(&self.0, [entry])
    }

    fn last(&self) -> Option<u8> {
        std::fs::read(&self.0).ok()?.pop()
    }
}

pub(crate) fn run() {}
