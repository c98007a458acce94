//! The thresholds, as flags and as the keys of a `metadata.pac` table.
//!
//! A new one is a field, and a line each of [`Thresholds::set`] and [`Thresholds::or`].

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use pac_engine::text::printable;
use pac_runtime::__protocol::Warning;
use pac_runtime::Claim;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The gate's thresholds at one level: the flags, a package or the workspace. `None` leaves the choice
/// to the next level.
#[derive(clap::Args, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[command(next_help_heading = "Thresholds")]
#[serde(default)]
pub struct Thresholds {
    /// Every test must show at least this BCR; a test's own threshold stays if it is higher
    #[arg(long, value_name = "RATE", value_parser = share, allow_negative_numbers = true)]
    pub min_bcr: Option<f64>,

    /// The weakest claim that a test may make
    #[arg(long, value_name = "CLAIM")]
    pub claim: Option<LeastClaim>,

    /// All bounds must hold together, with confidence 1 - DELTA
    #[arg(long, value_name = "DELTA", value_parser = share, allow_negative_numbers = true)]
    pub suite_delta: Option<f64>,

    /// Each suite of your own tests must show at least this BCR
    #[arg(long, value_name = "RATE", value_parser = share, allow_negative_numbers = true)]
    pub min_suite_bcr: Option<f64>,

    /// Each suite must exercise at least this share of the transitions
    #[arg(long, value_name = "SHARE", value_parser = coverage, allow_negative_numbers = true)]
    pub min_transition_coverage: Option<f64>,

    /// Each driver must call at least this share of its type's public methods
    #[arg(long, value_name = "SHARE", value_parser = coverage, allow_negative_numbers = true)]
    pub min_api_coverage: Option<f64>,
    /// Each test must run at least this share of the lines that its type's methods can reach
    #[arg(long, value_name = "SHARE", value_parser = coverage, allow_negative_numbers = true)]
    pub min_code_coverage: Option<f64>,

    /// Each suite must stay as strong as its committed baseline
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub ratchet: Option<bool>,

    /// Fail a test that has any of these
    #[arg(long, value_name = "WHAT")]
    pub deny: Option<Vec<Denial>>,

    /// Silence the warning of this name; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub allow: Option<Vec<Warning>>,

    /// Say what would have failed the gate, but exit with 0
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub report_only: Option<bool>,
}

/// Something that `--deny` turns into a failure.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Denial {
    Warnings,
}

/// The weakest claim that the gate accepts of a test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum LeastClaim {
    Closed,
    Approximate,
}

impl LeastClaim {
    pub fn is_met_by(self, claim: Option<Claim>) -> bool {
        claim == Some(Claim::Closed)
            || (self, claim) == (Self::Approximate, Some(Claim::Approximate))
    }
}

/// Whether a table of thresholds speaks for one package or for them all.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Package,
    Workspace,
}

const SHARE: &str = "a number above 0 and below 1";
const COVERAGE: &str = "a number from 0 to 1";
/// The keys that can't be set for one package alone.
const WORKSPACE_KEYS: [&str; 2] = ["suite-delta", "report-only"];

impl Thresholds {
    /// Sets the threshold of a table's key.
    fn set(&mut self, key: &str, value: &Value) -> Result<()> {
        let wrong = |expected: &str| format!("`{key}` must be {expected}, but is {value}");
        let share = || value.as_f64().filter(is_share).with_context(|| wrong(SHARE));
        let coverage = || value.as_f64().filter(is_coverage).with_context(|| wrong(COVERAGE));
        let switch = || value.as_bool().with_context(|| wrong("true or false"));
        match key {
            "min-bcr" => self.min_bcr = Some(share()?),
            "suite-delta" => self.suite_delta = Some(share()?),
            "min-suite-bcr" => self.min_suite_bcr = Some(share()?),
            "min-transition-coverage" => self.min_transition_coverage = Some(coverage()?),
            "min-api-coverage" => self.min_api_coverage = Some(coverage()?),
            "min-code-coverage" => self.min_code_coverage = Some(coverage()?),
            "ratchet" => self.ratchet = Some(switch()?),
            "report-only" => self.report_only = Some(switch()?),
            "claim" => {
                let expected = r#""closed" or "approximate""#;
                self.claim = Some(LeastClaim::deserialize(value).ok().context(wrong(expected))?);
            }
            "deny" => {
                let expected = r#"a list, either ["warnings"] or []"#;
                self.deny = Some(Vec::deserialize(value).ok().context(wrong(expected))?);
            }
            "allow" => {
                let expected =
                    "a list of warnings' names, as they stand in brackets at the end of each";
                self.allow = Some(Vec::deserialize(value).ok().context(wrong(expected))?);
            }
            _ => bail!("there is no key `{}`; {}", printable(key), suggestion(key)),
        }
        Ok(())
    }

    /// Each of these thresholds, or the fallback's where it is not set.
    pub fn or(&self, fallback: &Self) -> Self {
        Self {
            min_bcr: self.min_bcr.or(fallback.min_bcr),
            claim: self.claim.or(fallback.claim),
            suite_delta: self.suite_delta.or(fallback.suite_delta),
            min_suite_bcr: self.min_suite_bcr.or(fallback.min_suite_bcr),
            min_transition_coverage: self
                .min_transition_coverage
                .or(fallback.min_transition_coverage),
            min_api_coverage: self.min_api_coverage.or(fallback.min_api_coverage),
            min_code_coverage: self.min_code_coverage.or(fallback.min_code_coverage),
            ratchet: self.ratchet.or(fallback.ratchet),
            deny: self.deny.as_ref().or(fallback.deny.as_ref()).cloned(),
            allow: self.allow.as_ref().or(fallback.allow.as_ref()).cloned(),
            report_only: self.report_only.or(fallback.report_only),
        }
    }

    pub fn denies_warnings(&self) -> bool {
        self.deny.iter().flatten().any(|&denial| denial == Denial::Warnings)
    }

    pub fn allows(&self, warning: Warning) -> bool {
        self.allow.iter().flatten().any(|&allowed| allowed == warning)
    }

    pub fn is_ratcheted(&self) -> bool {
        self.ratchet == Some(true)
    }

    pub fn has_suite_minimum(&self) -> bool {
        self.min_suite_bcr.or(self.min_transition_coverage).is_some()
    }

    /// Reads the `pac` table of a manifest's `metadata`.
    pub(super) fn read(metadata: &Value, scope: Scope) -> Result<Self> {
        let mut thresholds = Self::default();
        if let Some(name) = table_names(metadata).into_iter().find(|name| is_misnamed(name)) {
            bail!(
                "this is the table that is read, so `metadata.{}` would be ignored; rename it",
                printable(&name)
            );
        }
        let Some(table) = metadata.get("pac") else { return Ok(thresholds) };
        let Some(table) = table.as_object() else { bail!("this must be a table, but is {table}") };
        for (name, value) in table {
            if scope == Scope::Package && WORKSPACE_KEYS.contains(&name.as_str()) {
                bail!("`{name}` applies to all packages; move it to [workspace.metadata.pac]");
            }
            thresholds.set(name, value)?;
        }
        Ok(thresholds)
    }
}

/// The names of the tables in `metadata`, two levels deep, since `cargo.pac` is a table in a table.
/// The keys of `pac` are judged apart.
fn table_names(metadata: &Value) -> Vec<String> {
    let mut names = Vec::new();
    for (name, table) in metadata.as_object().into_iter().flatten().filter(|it| it.0 != "pac") {
        names.push(name.clone());
        let inner = table.as_object().into_iter().flatten();
        names.extend(inner.map(|(inner, _)| format!("{name}.{inner}")));
    }
    names
}

/// Whether a table of this name can only have been meant for us.
fn is_misnamed(name: &str) -> bool {
    let letters = name.to_lowercase().replace(['-', '_', ' ', '.'], "");
    name != "pac" && ["pac", "cargopac", "pacruntime", "pacadequate"].contains(&&*letters)
}

fn suggestion(misspelt: &str) -> String {
    let flags = Thresholds::augment_args(clap::Command::default());
    let names: Vec<&str> = flags.get_arguments().filter_map(|flag| flag.get_long()).collect();
    let likeness = |name: &str| strsim::jaro(name, &misspelt.to_lowercase());
    let closest = names.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match closest.filter(|name| likeness(name) > 0.7) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("the keys are `{}`", names.join("`, `")),
    }
}

fn is_share(value: &f64) -> bool {
    *value > 0.0 && *value < 1.0
}

fn is_coverage(value: &f64) -> bool {
    (0.0..=1.0).contains(value)
}

pub fn coverage(text: &str) -> Result<f64, String> {
    text.parse().ok().filter(is_coverage).ok_or_else(|| format!("expected {COVERAGE}"))
}

pub fn share(text: &str) -> Result<f64, String> {
    text.parse().ok().filter(is_share).ok_or_else(|| format!("expected {SHARE}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_share_excludes_its_ends_and_a_coverage_includes_them() {
        let texts = ["-0.1", "0", "0.5", "1", "1.1", "NaN"];
        assert_eq!(texts.map(|text| share(text).ok()), [None, None, Some(0.5), None, None, None]);
        let coverages = texts.map(|text| coverage(text).ok());
        assert_eq!(coverages, [None, Some(0.0), Some(0.5), Some(1.0), None, None]);
    }

    #[test]
    fn a_table_under_another_of_our_names_is_refused() {
        let read = |name: &str| Thresholds::read(&json!({name: {"min-bcr": 0.9}}), Scope::Package);
        for name in ["cargo-pac", "cargo_pac", "pac-runtime", "PAC"] {
            assert!(read(name).unwrap_err().to_string().contains(name));
        }
        let nested = |outer: &str| Thresholds::read(&json!({outer: {"pac": {}}}), Scope::Package);
        assert!(nested("cargo").unwrap_err().to_string().contains("`metadata.cargo.pac`"));
        assert_eq!(nested("board").unwrap(), Thresholds::default());
        assert_eq!(read("wasm-pack").unwrap(), Thresholds::default());
    }

    #[test]
    fn a_bad_table_is_refused_with_its_cause() {
        for (table, cause) in [
            (json!({"min_bcr": 0.9}), "did you mean `min-bcr`?"),
            (json!({"deny-warnings": true}), "did you mean `deny`?"),
            (json!({"xyz": 1}), "the keys are `min-bcr`, `claim`"),
            (json!({"min-bcr": "0.9"}), "must be a number above 0 and below 1, but is \"0.9\""),
            (json!({"min-bcr": 95}), "but is 95"),
            (json!({"min-bcr": 1.0}), "but is 1.0"),
            (json!({"deny": ["warning"]}), "either [\"warnings\"] or []"),
            (json!({"report-only": true}), "move it to [workspace.metadata.pac]"),
            (json!({"allow": ["never"]}), "a list of warnings' names"),
            (json!(7), "must be a table"),
        ] {
            let error = Thresholds::read(&json!({"pac": table}), Scope::Package).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
}
