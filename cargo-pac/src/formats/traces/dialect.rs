//! The flags that say how a trace file is to be read, and the guess that is made without them.

/// The flags that say how trace files are to be read.
#[derive(clap::Args, Default)]
pub struct Dialect {
    /// The files' format [default: told from the first line]
    #[arg(long, value_name = "FORMAT")]
    pub input_format: Option<TraceFormat>,
    #[command(flatten)]
    pub columns: ColumnFlags,
}

/// A format of trace files.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum TraceFormat {
    /// Our own JSON Lines
    Jsonl,
    /// Abbadingo and FlexFringe
    #[value(alias = "flexfringe")]
    Abbadingo,
    /// Lines such as `+ a b` and `- a b`
    Stamina,
    /// An event log, with a row for each step
    Csv,
    /// An event log, with a JSON object for each step: one a line, or all in an array
    JsonEvents,
    /// An event log, in XML
    Xes,
}

impl TraceFormat {
    pub(super) fn guess(first_line: &str) -> Self {
        let words: Vec<&str> = first_line.split_whitespace().take(3).collect();
        let is_number =
            |word: &str| word.split(':').next().is_some_and(|count| count.parse::<i64>().is_ok());
        match words[..] {
            [first, ..] if first.starts_with('{') && first_line.contains("\"actions\"") => {
                Self::Jsonl
            }
            [first, ..] if first.starts_with(['{', '[']) => Self::JsonEvents,
            [first, ..] if ["<?xml", "<log", "<!--"].iter().any(|it| first.starts_with(it)) => {
                Self::Xes
            }
            ["+" | "-" | "?", ..] => Self::Stamina,
            [first, second, ..] if is_number(first) && is_number(second) => Self::Abbadingo,
            _ => Self::Csv,
        }
    }
}

/// The flags that name an event log's columns.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Event logs")]
pub struct ColumnFlags {
    /// The column that says which trace a row is in
    #[arg(long, value_name = "NAME")]
    pub(super) case_column: Option<String>,
    /// The column of actions
    #[arg(long, value_name = "NAME")]
    pub(super) action_column: Option<String>,
    /// The column of outcomes, or `none` if every step is ok
    #[arg(long, value_name = "NAME")]
    pub(super) outcome_column: Option<String>,
    /// The column that orders a trace's steps, or `none` for the order of the rows
    #[arg(long, value_name = "NAME")]
    pub(super) time_column: Option<String>,
    /// Go on where a line may be a title, a comment or data, and note how it was read
    #[arg(long)]
    pub(super) accept_guesses: bool,
}

impl ColumnFlags {
    pub fn are_given(&self) -> bool {
        [&self.case_column, &self.action_column, &self.outcome_column, &self.time_column]
            .iter()
            .any(|flag| flag.is_some())
    }
}
