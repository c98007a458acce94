//! An event log as XES (IEEE 1849). Each key of its events is a column.

use super::table::{Row, Rows, Table};
use crate::formats::traces::{Lines, Reader};
use pac_engine::model::Interner;
use pac_runtime::Error;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

/// The first column numbers the `trace` elements, since their names need not differ.
const TRACE: &str = "trace";

/// Collects the events of an XES file as rows, while its elements open and close.
#[derive(Default)]
struct Events {
    keys: Interner,
    rows: Vec<Row>,
    /// The names of the elements that are open.
    open: Vec<Vec<u8>>,
    traces: usize,
    /// The line and the cells of the event that is open.
    event: (usize, Vec<String>),
}

impl Events {
    fn open(&mut self, element: &BytesStart, line: usize) -> Result<(), String> {
        let name = element.local_name().as_ref().to_vec();
        match (self.open.len(), &name[..]) {
            (0, b"log") => {}
            (0, _) => return Err("this is XML, but an XES file starts with `<log>`".to_owned()),
            (1, b"trace") => self.traces += 1,
            (2, b"event") if self.open[1] == b"trace" => {
                self.event = (line, vec![self.traces.to_string()])
            }
            (_, b"event") => return Err("this event is not directly in a trace".to_owned()),
            (3, _) if self.open[2] == b"event" => {
                let attribute = |name| match element.try_get_attribute(name)? {
                    Some(it) => it.normalized_value(XmlVersion::Implicit1_0).map(String::from),
                    None => Ok(String::new()),
                };
                let [key, value] =
                    ["key", "value"].map(|it| attribute(it).map_err(|error| error.to_string()));
                let (column, cells) = (self.keys.intern(&key?) as usize + 1, &mut self.event.1);
                cells.resize(cells.len().max(column + 1), String::new());
                cells[column] = value?;
            }
            _ => {}
        }
        self.open.push(name);
        Ok(())
    }

    fn close(&mut self) {
        if self.open.pop().is_some_and(|name| name == b"event") && self.open.len() == 2 {
            let (line, cells) = std::mem::take(&mut self.event);
            self.rows.push(Row { line, cells: cells.into() });
        }
    }
}

pub(in crate::formats::traces) fn read(
    lines: &mut Lines,
    reader: &mut Reader,
) -> Result<(), Error> {
    let (first_line, text) = lines.whole()?;
    let (mut parser, mut events, mut line) =
        (quick_xml::Reader::from_str(&text), Events::default(), first_line);
    parser.config_mut().expand_empty_elements = true;
    loop {
        let from = parser.buffer_position() as usize;
        match parser.read_event().map_err(|error| reader.error(line, error))? {
            Event::Start(element) => {
                events.open(&element, line).map_err(|cause| reader.error(line, cause))?
            }
            Event::End(_) => events.close(),
            Event::Eof if events.open.is_empty() => break,
            Event::Eof => return Err(reader.error(line, "the file ends before `</log>`")),
            _ => {}
        }
        line +=
            memchr::memchr_iter(b'\n', &text.as_bytes()[from..parser.buffer_position() as usize])
                .count();
    }
    let Events { keys, rows, traces, .. } = events;
    let Some(line) = rows.first().map(|row| row.line) else { return Ok(()) };
    let empty = traces - rows.chunk_by(|a, b| a.cell(0) == b.cell(0)).count();
    if empty > 0 {
        reader.warn(format!("{empty} of its traces have no event, and are left out"));
    }
    let cells = [TRACE].into_iter().chain(keys.texts().iter().map(String::as_str)).collect();
    let all = || -> Rows { Box::new(rows.iter().cloned().map(Ok)) };
    super::read(&Table { header: Row { line, cells }, rows: &all, is_xes: true }, reader)
}
