//! The names of warnings, by which a user allows one.

use crate::collections::CollectVec;
use crate::text;
use crate::variants::serde_variants;
use std::fmt;
use std::str::FromStr;

macro_rules! warnings {
    ($($variant:ident = $name:literal,)*) => {
        /// A reason to trust a result less than its number suggests. Its name never changes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Warning {
            $($variant,)*
        }

        serde_variants!(Warning { $($variant = $name),* });

        impl Warning {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                self.spelling()
            }
        }
    };
}

warnings! {
    NeverSucceeded = "never-succeeded",
    Mispredicted = "mispredicted",
    WeakGuards = "weak-guards",
    HighBaseline = "high-baseline",
    FewStates = "few-states",
    ShortBudget = "short-budget",
    MaxLen = "max-len",
    BlindSampler = "blind-sampler",
    UntriggeredRule = "untriggered-rule",
    UndecidedRule = "undecided-rule",
    NoWayBack = "no-way-back",
    CaughtPanic = "caught-panic",
    ThreadPanic = "thread-panic",
    NoSandbox = "no-sandbox",
    FailedExit = "failed-exit",
    UnsavedFault = "unsaved-fault",
    NewMethod = "new-method",
    AddedAction = "added-action",
    RenamedAction = "renamed-action",
    UnscoredSuite = "unscored-suite",
    SetAside = "set-aside",
    BeyondModel = "beyond-model",
    NothingRecorded = "nothing-recorded",
    FailedTest = "failed-test",
    NoSuite = "no-suite",
    UnusedFile = "unused-file",
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Warning {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|warning| warning.name() == name).ok_or_else(|| {
            let names: Vec<&str> = Self::ALL.iter().map(|warning| warning.name()).collect_vec();
            let name = text::printable(name);
            format!("no warning is named `{name}`; the names are {}", names.join(", "))
        })
    }
}

impl Warning {
    /// The line that a report shows. The name comes last, where no text of the user's can stand.
    pub fn tag(self, text: &str) -> String {
        format!("{text} [{self}]")
    }
}
