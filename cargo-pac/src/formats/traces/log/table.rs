//! An event log as rows and columns, whatever format it came in.

use csv::StringRecord;
use pac_engine::model::{Label, Symbol};
use pac_runtime::Error;

/// The cells of one row, and the line on which it starts.
#[derive(Clone)]
pub(super) struct Row {
    pub line: usize,
    pub cells: StringRecord,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }
}

/// One pass over the rows of a table.
pub(super) type Rows<'t> = Box<dyn Iterator<Item = Result<Row, Error>> + 't>;

/// An event log's header and rows.
pub(super) struct Table<'t> {
    pub header: Row,
    /// From the first on, as often as it is called.
    pub rows: &'t dyn Fn() -> Rows<'t>,
    /// The standard then says what is a trace and what an action, whatever other keys there are.
    pub is_xes: bool,
}

/// One row, read as a step of its trace.
pub(super) struct Step {
    pub symbol: Symbol,
    pub label: Label,
    pub line: usize,
    /// Its place among the rows.
    pub row: usize,
}
