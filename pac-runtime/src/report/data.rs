//! What a report says of drawn arguments, and of the systems that values were compared with.

use crate::text::{counted, list};
use serde::{Deserialize, Serialize};

/// How the actions' arguments were drawn, and how far the model's samples stand for them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arguments {
    /// How many sequences had drawn arguments.
    pub walks: usize,
    /// The actions of the model, or 0 if there is none.
    pub samples: usize,
    /// The kinds whose arguments matter, if they do in more ways than the samples show.
    pub open: Vec<String>,
}

impl Arguments {
    pub fn describe(&self) -> String {
        let (walks, samples) = (counted(self.walks, "sequence"), counted(self.samples, "action"));
        match &self.open[..] {
            _ if self.samples == 0 => format!("random ones were tried in {walks}"),
            [] => format!(
                "random ones were tried in {walks}. Each call succeeded or was refused just as it does with a typical argument, so the model has only {samples}. Sizes and lengths stay small unless `range` or `len` asks for more"
            ),
            kinds => format!(
                "random ones were tried in {walks}, to look for faults. Whether {} succeed may depend on their arguments, so the score covers only {} calls with typical arguments, such as 0, 1 and 2",
                list(kinds, 6),
                self.samples
            ),
        }
    }
}

/// A comparison with a reference that found no difference.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReferenceNote {
    /// How many sequences were run on both.
    pub sequences: usize,
}

/// A comparison with another revision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgainstNote {
    pub revision: String,
    /// How many sequences were run on both.
    pub sequences: usize,
    pub differs: bool,
}

impl AgainstNote {
    pub fn describe(&self) -> String {
        match self.differs {
            true => format!("{} answers otherwise", self.revision),
            false => format!(
                "{} gave the same answers to {}",
                self.revision,
                counted(self.sequences, "sequence")
            ),
        }
    }
}
