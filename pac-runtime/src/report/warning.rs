//! A report's warnings, and those that its test allows.

use super::{Report, Warning};

/// `Report::warnings` and the JSON promise plain lines that end in the warning's name, so a result
/// that was read from a file has nothing else to tell their kinds by.
fn is_of_kind(line: &str, warning: Warning) -> bool {
    line.ends_with(&warning.tag(""))
}

impl Report {
    /// Adds a warning, unless the test allows it or has it already.
    #[doc(hidden)]
    pub fn warn(&mut self, warning: Warning, text: &str) {
        let tagged = warning.tag(text);
        if !self.allows(warning) && !self.warnings.contains(&tagged) {
            self.warnings.push(tagged);
        }
    }

    fn has_warning(&self, warning: Warning) -> bool {
        self.warnings.iter().any(|line| is_of_kind(line, warning))
    }

    /// Removes the warnings of this kind. A later one is still added.
    #[doc(hidden)]
    pub fn withdraw(&mut self, warning: Warning) {
        self.warnings.retain(|line| !is_of_kind(line, warning));
    }

    /// Takes from `other` the first warning of each kind that this report lacks.
    pub(crate) fn adopt_warnings(&mut self, other: &Self) {
        for &warning in Warning::ALL {
            let first = other.warnings.iter().find(|line| is_of_kind(line, warning));
            self.warnings.extend(first.filter(|_| !self.has_warning(warning)).cloned());
        }
    }

    /// Removes the warnings of this kind, and keeps out later ones.
    #[doc(hidden)]
    pub fn allow(&mut self, warning: Warning) {
        self.withdraw(warning);
        if !self.allows(warning) {
            self.details.allow.push(warning.to_string());
        }
    }

    #[doc(hidden)]
    pub fn allows(&self, warning: Warning) -> bool {
        self.details.allow.iter().any(|name| name == warning.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Verdict;
    use crate::options::Options;
    use crate::report::Judgement;

    #[test]
    fn allowing_one_warning_leaves_another_that_quotes_its_name() {
        let judgement = Judgement::new(Verdict::Adequate, "", "");
        let mut report = Report::new("t", &Options::default(), judgement);
        report.warn(Warning::MaxLen, "cut");
        report.warn(Warning::CaughtPanic, "it said [max-len]");
        report.allow(Warning::MaxLen);
        report.warn(Warning::MaxLen, "cut again");
        assert_eq!(report.warnings, ["it said [max-len] [caught-panic]"]);
    }
}
