//! How many of its type's methods a driver calls.

use super::Subject;
use super::mapping::{Counts, Mapping};
use pac_engine::text::{counted, list};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

const MOST_NAMED: usize = 12;

/// A type's safe public methods, by whether a driver calls them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ApiCoverage {
    #[serde(rename = "type")]
    pub type_name: String,
    pub called: Vec<String>,
    pub uncalled: Vec<String>,
}

impl ApiCoverage {
    /// A method counts if its body ran, whoever called it. `None` if the type's methods could not be read.
    pub(super) fn of(subject: &Subject, mapping: &Mapping, counts: &Counts) -> Option<Self> {
        let ran = mapping.functions.iter().filter(|it| counts.has_run(it));
        let ran = BTreeSet::from_iter(ran.filter_map(|it| {
            subject
                .own_method(it)
                .filter(|name| it.is_closure || !subject.async_methods.contains(*name))
        }));
        let (called, uncalled) = subject
            .methods
            .iter()
            .cloned()
            .partition(|it| ran.contains(it.trim_start_matches("r#")));
        (!subject.methods.is_empty()).then(|| Self {
            type_name: subject.name.clone(),
            called,
            uncalled,
        })
    }

    /// A warning's text, if the type has gained methods since `init` wrote or updated the driver.
    pub(super) fn describe_new(&self, subject: &Subject) -> Option<String> {
        let driver = std::fs::read_to_string(&subject.driver_file).ok()?;
        let new = pac_codegen::print::new_methods(&driver, &self.uncalled);
        (!new.is_empty()).then(|| {
            format!(
                "`{}` has gained {}, which the test never ran; run `cargo pac init --update`",
                self.type_name,
                list(&new, MOST_NAMED)
            )
        })
    }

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
