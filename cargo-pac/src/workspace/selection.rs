//! Which adequacy tests the user means.

use crate::cargo::CargoFlags;

/// The flags that select tests: by name, and by the packages and targets that cargo builds.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Test selection")]
pub struct Selection {
    /// Only tests whose names contain this
    pub filter: Option<String>,

    /// The filter is a whole name
    #[arg(long)]
    pub exact: bool,

    /// Run `#[ignore]`d tests too
    #[arg(long)]
    pub include_ignored: bool,

    /// Don't measure which code runs; the tests are then built as they are
    #[arg(long, env = "PAC_NO_COVERAGE", value_parser = clap::builder::FalseyValueParser::new(), hide_env_values = true)]
    pub no_coverage: bool,
    #[command(flatten)]
    pub cargo: CargoFlags,
}

impl Selection {
    pub fn matches(&self, name: &str) -> bool {
        self.filter
            .as_ref()
            .is_none_or(|filter| if self.exact { name == filter } else { name.contains(filter) })
    }

    /// Says why no test ran, given how many of the selected ones are ignored.
    pub fn explain_none(&self, ignored: usize) -> String {
        match (&self.filter, ignored) {
            (_, 1..) => format!("no adequacy test ran: {ignored} ignored; pass --include-ignored to run them"),
            (Some(filter), 0) => format!("no adequacy test matches `{filter}`; `cargo pac --list` shows them all"),
            (None, 0) => "no adequacy test found; put `#[pac_adequate]` on a function in a test target, or try --workspace".to_owned(),
        }
    }
}
