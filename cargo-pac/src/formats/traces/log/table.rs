//! An event log as rows and columns, whatever format it came in.

use csv::StringRecord;
use pac_engine::model::{Interner, Label, Symbol};
use pac_runtime::Error;

const MOST_KEYS: usize = 4_096;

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
    /// Each call starts a new pass from the first row.
    pub rows: &'t dyn Fn() -> Rows<'t>,
    /// In XES, the standard says what is a trace and what an action, whatever other keys there are.
    pub is_xes: bool,
    /// The columns that together name an action, where the log itself says so.
    pub classifier: Vec<String>,
}

impl<'t> Table<'t> {
    pub fn new(header: Row, rows: &'t dyn Fn() -> Rows<'t>) -> Self {
        Self { header, rows, is_xes: false, classifier: Vec::new() }
    }
}

/// Collects the rows of a log whose events have keys. Each key becomes a column.
#[derive(Default)]
pub(super) struct Keyed {
    keys: Interner,
    rows: Vec<Row>,
}

impl Keyed {
    pub fn add(
        &mut self,
        line: usize,
        event: impl IntoIterator<Item = (String, String)>,
    ) -> Result<(), String> {
        let mut cells = Vec::new();
        for (key, value) in event {
            let column = self.keys.intern(&key) as usize;
            if column >= MOST_KEYS {
                return Err(format!("the events have more than {MOST_KEYS} different keys"));
            }
            cells.resize(cells.len().max(column + 1), String::new());
            cells[column] = value;
        }
        self.rows.push(Row { line, cells: cells.into() });
        Ok(())
    }

    /// `None` if there is no event.
    pub fn header(&self) -> Option<Row> {
        Some(Row { line: self.rows.first()?.line, cells: self.keys.texts().iter().collect() })
    }

    pub fn rows(&self) -> Rows<'_> {
        Box::new(self.rows.iter().cloned().map(Ok))
    }
}

/// One row, read as a step of its trace.
pub(super) struct Step {
    pub symbol: Symbol,
    pub label: Label,
    pub line: usize,
    /// Its place among the rows.
    pub row: usize,
}
