//! What became of each law.

use crate::collections::CollectVec;
use crate::text::counted;
use serde::{Deserialize, Serialize};

/// One law that is enforced, or the invariant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LawNote {
    /// Such as `length`.
    pub name: String,
    /// Its line in the attribute.
    pub law: String,
    /// How often it applied.
    pub checks: usize,
    #[serde(rename = "broken")]
    pub is_broken: bool,
}

/// One law that is not enforced, and how it fared on the walks of an explanation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    pub law: String,
    pub checks: usize,
    /// How it was broken, as a sentence.
    pub broken: Option<String>,
}

/// One line about the laws that held, if any did.
pub fn describe_laws(laws: &[LawNote]) -> Option<String> {
    let held = laws.iter().filter(|it| it.checks > 0 && !it.is_broken).collect_vec();
    let mut names: Vec<&str> = Vec::new();
    for law in &held {
        names.extend((!names.contains(&&*law.name)).then_some(&*law.name));
    }
    let checks = counted(held.iter().map(|it| it.checks).sum(), "check");
    held.first()
        .map(|_| format!("{} held in {checks}: {}", counted(held.len(), "law"), names.join(", ")))
}
