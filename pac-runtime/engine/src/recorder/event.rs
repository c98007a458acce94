//! What a log holds: an event to a line, with tabs between its fields.

use std::borrow::Cow;

/// Starts the text of an argument that is known only by its hash.
pub const KEY_MARK: char = '\0';

/// Unique among a test's process and those that it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(pub u64);

/// What a method's signature, or its mapping, says of its calls.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    Builds,
    Reads,
    Mutates,
    /// It is a method of something that the object lent, such as an iterator.
    Lent,
    /// With `{N}` for the text of argument N.
    Action(Cow<'static, str>),
    Ignored,
}

/// A method, with the arguments that it was called with.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Invocation {
    pub method: Cow<'static, str>,
    pub meaning: Meaning,
    /// `None` for one with neither `Debug` nor `Hash`, or too long to be part of an action's name.
    pub arguments: Vec<Option<String>>,
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum End {
    Ok,
    Refused,
    Skipped,
    Panicked,
    /// Its future was dropped.
    Cancelled,
}

/// A finished call on one object of a subject, which is a type that is being recorded.
#[derive(Clone, Debug, PartialEq)]
pub struct Called {
    pub subject: Cow<'static, str>,
    pub object: ObjectId,
    pub thread: u64,
    /// A constructor made it, or a method of another object of the subject.
    pub is_inner: bool,
    pub call: Invocation,
    pub end: End,
    /// What it returned, if later calls may name something by that.
    pub handle: Option<String>,
}

/// One line of a log.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Called(Called),
    Cloned {
        original: ObjectId,
        clone: ObjectId,
    },
    /// `subject` is empty if the driver names none.
    Replayed {
        subject: String,
        driver: String,
        actions: Vec<String>,
    },
    /// From here on, this subject's calls are recorded once for each method and end.
    Full {
        subject: String,
    },
}

const ENDS: [End; 5] = [End::Ok, End::Refused, End::Skipped, End::Panicked, End::Cancelled];
const MEANINGS: [(Meaning, &str); 4] =
    [(Meaning::Builds, "b"), (Meaning::Reads, "r"), (Meaning::Mutates, "m"), (Meaning::Lent, "l")];
/// Stand for the two separators in a field.
const TAB: &str = "\u{1f}";
const NEWLINE: &str = "\u{1e}";

impl Event {
    /// The event as a line of the log, with its line break.
    pub fn line(&self) -> String {
        let mut line = String::new();
        let mut put = |field: &str| {
            if field.contains(['\t', '\n']) {
                line.push_str(&field.replace('\t', TAB).replace('\n', NEWLINE));
            } else {
                line.push_str(field);
            }
            line.push('\t');
        };
        match self {
            Self::Called(Called { subject, object, thread, is_inner, call, end, handle }) => {
                ["call", subject, &call.method].into_iter().for_each(&mut put);
                let numbers = [object.0, *thread, u64::from(*is_inner), *end as u64];
                numbers.iter().for_each(|number| put(&number.to_string()));
                match &call.meaning {
                    Meaning::Action(template) => put(&format!("={template}")),
                    own => put(MEANINGS.iter().find(|it| it.0 == *own).map_or("", |it| it.1)),
                }
                let texts = [handle].into_iter().chain(&call.arguments);
                texts.for_each(|text| put(text.as_deref().unwrap_or_default()));
            }
            Self::Cloned { original, clone } => {
                ["clone", &original.0.to_string(), &clone.0.to_string()].into_iter().for_each(put);
            }
            Self::Replayed { subject, driver, actions } => {
                ["replay", subject, driver].into_iter().for_each(&mut put);
                actions.iter().for_each(|action| put(action));
            }
            Self::Full { subject } => ["full", subject].into_iter().for_each(put),
        }
        line + "\n"
    }

    /// `line` has no line break.
    pub fn parse(line: &str) -> Option<Self> {
        let mut fields = line.strip_suffix('\t')?.split('\t');
        let text = |field: &str| match field.contains(['\u{1e}', '\u{1f}']) {
            true => field.replace(TAB, "\t").replace(NEWLINE, "\n"),
            false => field.to_owned(),
        };
        let optional = |field: &str| (!field.is_empty()).then(|| text(field));
        Some(match fields.next()? {
            "call" => {
                let (subject, method) = (text(fields.next()?).into(), text(fields.next()?).into());
                let mut number = || fields.next()?.parse::<u64>().ok();
                let (object, thread, is_inner) = (ObjectId(number()?), number()?, number()? == 1);
                let (end, code) = (*ENDS.get(number()? as usize)?, fields.next()?);
                let meaning = match code.strip_prefix('=') {
                    Some(template) => Meaning::Action(text(template).into()),
                    None => MEANINGS.into_iter().find(|it| it.1 == code)?.0,
                };
                let handle = optional(fields.next()?);
                let call =
                    Invocation { method, meaning, arguments: fields.map(optional).collect() };
                Self::Called(Called { subject, object, thread, is_inner, call, end, handle })
            }
            "clone" => {
                let mut object = || fields.next()?.parse().ok().map(ObjectId);
                Self::Cloned { original: object()?, clone: object()? }
            }
            "replay" => Self::Replayed {
                subject: text(fields.next()?),
                driver: text(fields.next()?),
                actions: fields.map(text).collect(),
            },
            "full" => Self::Full { subject: text(fields.next()?) },
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_event_is_one_line_that_reads_back() {
        let arguments = vec![Some("a\tb\nc".to_owned()), None];
        let meaning = Meaning::Action("Put({0})".into());
        let called = Called {
            subject: "a::B".into(),
            object: ObjectId(u64::MAX),
            thread: 2,
            is_inner: true,
            call: Invocation { method: "put".into(), meaning, arguments },
            end: End::Panicked,
            handle: None,
        };
        for event in [
            Event::Called(called),
            Event::Cloned { original: ObjectId(1), clone: ObjectId(2) },
            Event::Replayed {
                subject: String::new(),
                driver: "d".into(),
                actions: vec!["A".into()],
            },
            Event::Full { subject: "a::B".into() },
        ] {
            let line = event.line();
            assert_eq!(Vec::from_iter(line.lines().map(Event::parse)), [Some(event)]);
        }
    }
}
