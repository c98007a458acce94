//! How many of its type's methods a driver calls.

use crate::api::MethodCalls;
use pac_engine::text::{counted, list};
use serde::{Deserialize, Serialize};

const MOST_NAMED: usize = 12;

/// A type's safe public methods, by whether a driver calls them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    #[serde(rename = "type")]
    pub type_name: String,
    pub called: Vec<String>,
    pub uncalled: Vec<String>,
}

impl From<MethodCalls> for Coverage {
    fn from(MethodCalls { type_name, called, uncalled }: MethodCalls) -> Self {
        Self { type_name, called, uncalled }
    }
}

impl Coverage {
    pub fn share(&self) -> f64 {
        self.called.len() as f64 / (self.called.len() + self.uncalled.len()).max(1) as f64
    }

    pub fn describe(&self) -> String {
        let all = counted(self.called.len() + self.uncalled.len(), "public method");
        let rest = match &self.uncalled[..] {
            [] => String::new(),
            names => format!(", and not {}", list(names, MOST_NAMED)),
        };
        format!("calls {} of the {all} of `{}`{rest}", self.called.len(), self.type_name)
    }
}
