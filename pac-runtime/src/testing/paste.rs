//! Tests to paste beside a driver, which replay a sequence on it.
//!
//! The `Debug` text of a string serves as a Rust literal.

use crate::collections::CollectVec;
use crate::suite::SuiteReport;
use serde::{Deserialize, Serialize};

/// The names by which a test beside a driver refers to the runtime and to the driver.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DriverName {
    /// The path of this crate.
    pub runtime: String,
    pub function: String,
}

impl DriverName {
    pub fn test_name(&self, suffix: &str) -> String {
        format!("{}_{suffix}", self.function.trim_start_matches("r#"))
    }

    fn test(&self, suffix: &str, body: &str) -> String {
        let (name, body) = (self.test_name(suffix), body.replace('\n', "\n    "));
        format!("#[test]\nfn {name}() {{\n    {body}\n}}")
    }

    fn replay(&self) -> String {
        format!("{}::driver!({}).replay", self.runtime, self.function)
    }

    pub(super) fn fault_test(&self, actions: &[String]) -> String {
        self.test("fault", &format!("{}(&{actions:?});", self.replay()))
    }

    /// A test for each suggestion, which asserts the replies that it got.
    pub fn replay_tests(&self, suite: &SuiteReport) -> Vec<String> {
        let replay = self.replay();
        let test = |(name, actions, replies): (&str, &[String], &[String])| {
            let body = if actions.len() == replies.len() {
                let steps: String =
                    actions.iter().zip(replies).map(|step| format!("    {step:?},\n")).collect();
                format!(
                    "let steps = [\n{steps}];\nlet replies = {replay}(&steps.map(|(action, _)| action));\nassert_eq!(replies, steps.map(|(_, reply)| reply));"
                )
            } else {
                format!("let verdict = {replay}(&{actions:?});\nassert_eq!(verdict, {replies:?});")
            };
            self.test(name, &body)
        };
        suite.named_suggestions().map(test).collect_vec()
    }
}
