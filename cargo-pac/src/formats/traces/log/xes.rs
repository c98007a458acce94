//! An event log as XES (IEEE 1849). Each key of its events is a column.

use super::table::{Keyed, Table};
use crate::formats::traces::{Lines, Reader};
use pac_runtime::Error;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use std::collections::BTreeSet;

/// The first column numbers the `trace` elements, since their names need not differ.
const TRACE: &str = "#trace";

/// Collects the events of an XES file as rows, while its elements open and close.
#[derive(Default)]
struct Events {
    rows: Keyed,
    /// The keys of the first classifier of events.
    classifier: Vec<String>,
    /// The names of the elements that are open.
    open: Vec<Vec<u8>>,
    traces: usize,
    /// The numbers of the traces that have an event.
    filled: BTreeSet<usize>,
    /// The line and the attributes of the event that is open.
    event: (usize, Vec<(String, String)>),
}

impl Events {
    fn open(&mut self, element: &BytesStart, line: usize) -> Result<(), String> {
        let name = element.local_name().as_ref().to_vec();
        let attribute = |name: &str| {
            let read = || match element.try_get_attribute(name)? {
                Some(it) => it.normalized_value(XmlVersion::Implicit1_0).map(String::from),
                None => Ok(String::new()),
            };
            read().map_err(|error: quick_xml::Error| error.to_string())
        };
        match (self.open.len(), &name[..]) {
            (0, b"log") => {}
            (0, _) => return Err("this is XML, but an XES file starts with `<log>`".to_owned()),
            (1, b"trace") => self.traces += 1,
            (1, b"classifier") if self.classifier.is_empty() && attribute("scope")? != "trace" => {
                self.classifier = keys_in(&attribute("keys")?)
            }
            (2, b"event") if self.open[1] == b"trace" => {
                self.filled.insert(self.traces);
                self.event = (line, vec![(TRACE.to_owned(), self.traces.to_string())])
            }
            (_, b"event") => return Err("this event is not directly in a trace".to_owned()),
            (3, _) if self.open[2] == b"event" => {
                self.event.1.push((attribute("key")?, attribute("value")?))
            }
            _ => {}
        }
        self.open.push(name);
        Ok(())
    }

    fn close(&mut self) -> Result<(), String> {
        if self.open.pop().is_some_and(|name| name == b"event") && self.open.len() == 2 {
            let (line, attributes) = std::mem::take(&mut self.event);
            self.rows.add(line, attributes)?;
        }
        Ok(())
    }
}

/// A classifier's keys are separated by spaces. One that holds a space is in single quotes.
fn keys_in(text: &str) -> Vec<String> {
    let keys = text.split('\'').enumerate().flat_map(|(nth, part)| match nth % 2 {
        0 => part.split_whitespace().collect(),
        _ => vec![part],
    });
    keys.map(str::to_owned).collect()
}

pub fn read(lines: &mut Lines, reader: &mut Reader) -> Result<(), Error> {
    let (first_line, text) = lines.whole()?;
    let (mut parser, mut events, mut line) =
        (quick_xml::Reader::from_str(&text), Events::default(), first_line);
    parser.config_mut().expand_empty_elements = true;
    loop {
        let from = parser.buffer_position() as usize;
        let outcome = match parser.read_event().map_err(|error| reader.error(line, error))? {
            Event::Start(element) => events.open(&element, line),
            Event::End(_) => events.close(),
            Event::Eof if events.open.is_empty() => break,
            Event::Eof => Err("the file ends before `</log>`".to_owned()),
            _ => Ok(()),
        };
        outcome.map_err(|cause| reader.error(line, cause))?;
        let read = &text.as_bytes()[from..parser.buffer_position() as usize];
        line += memchr::memchr_iter(b'\n', read).count();
    }
    let Events { rows, classifier, traces, filled, .. } = events;
    let Some(header) = rows.header() else { return Ok(()) };
    let empty = traces - filled.len();
    if empty > 0 {
        reader.warn(format!("{empty} of its traces have no event, and are left out"));
    }
    super::read(&Table { header, rows: &|| rows.rows(), is_xes: true, classifier }, reader)
}
