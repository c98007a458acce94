//! A report's warnings, and those that its test allows.

use super::{Report, Warning};

impl Report {
    /// Adds a warning, unless the test allows it or has it already.
    #[doc(hidden)]
    pub fn warn(&mut self, warning: Warning, text: &str) {
        let tagged = warning.tag(text);
        if !self.allows(warning) && !self.warnings.contains(&tagged) {
            self.warnings.push(tagged);
        }
    }

    #[doc(hidden)]
    pub fn allow(&mut self, warning: Warning) {
        self.warnings.retain(|tagged| Warning::of(tagged) != Some(warning));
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
    use crate::verdict::Judgement;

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
