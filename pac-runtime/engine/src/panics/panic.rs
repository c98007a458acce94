//! A panic of the system under test, and what its message says about it.

use crate::collections::{CollectVec, SortedSet};

/// One panic.
#[derive(Clone, Debug, PartialEq)]
pub struct Panic {
    pub message: String,
    /// `file:line:column`. It is empty if the panic did not go through the panic hook.
    pub place: String,
    pub origin: Origin,
    /// It ended the step of one action, and not the set-up, the drop or a sequence that is run whole.
    pub is_in_step: bool,
}

/// Where in an execution a panic came from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// The driver's own thread. It ends the sequence.
    Step,
    /// As `Step`, but `expect_panic` has its message.
    Declared,
    /// A call in the `may_panic` at `place`, whose docs name so many panics. The sequence goes on.
    Allowed { documented: usize, place: &'static std::panic::Location<'static> },
    /// The view. The sequence goes on without that view.
    View,
    /// A thread that the system started.
    Thread,
}

impl Origin {
    /// For the `documented` of a call that is meant to panic, wherever it does.
    pub const ANY_NUMBER: usize = usize::MAX;
}

impl Panic {
    pub fn new(message: String, place: String, origin: Origin) -> Self {
        Self { message, place, origin, is_in_step: false }
    }

    /// The standard library's refusal to allocate more than can be addressed.
    pub fn is_capacity_overflow(&self) -> bool {
        self.message.ends_with("capacity overflow")
    }

    /// Whether no documentation can mean this one: `unreachable!`, `todo!`, or an arithmetic
    /// overflow, which a release build does not check.
    pub fn is_never_meant(&self) -> bool {
        self.starts_with_any(&["internal error: entered unreachable code", "not yet implemented"])
            || (self.message.starts_with("attempt to ") && self.message.ends_with(" with overflow"))
    }

    /// Whether it comes from a check that nobody wrote for this case, as that of `unwrap` or of
    /// indexing does. `assert!`, `panic!` and `expect` are deliberate.
    pub fn is_incidental(&self) -> bool {
        self.is_unwrap()
            || self.starts_with_any(&[
                "index out of bounds: the len is",
                "attempt to ",
                "RefCell already",
            ])
    }

    pub fn is_unwrap(&self) -> bool {
        self.is_unwrap_of_none() || self.message.starts_with("called `Result::unwrap()`")
    }

    pub fn is_unwrap_of_none(&self) -> bool {
        self.message.starts_with("called `Option::unwrap()`")
    }

    /// The file and the line of its place.
    pub fn line(&self) -> Option<(&str, usize)> {
        let (file, line) = self.place.rsplit_once(':')?.0.rsplit_once(':')?;
        Some((file, line.parse().ok()?))
    }

    /// Whether its place is shared by all callers of some function, and so says nothing of its cause.
    pub fn is_unlocated(&self) -> bool {
        let place = self.place.replace('\\', "/");
        place.is_empty()
            || ["core", "alloc", "std"]
                .iter()
                .any(|it| place.contains(&format!("library/{it}/src/")))
    }

    /// Its place from its crate's folder on. What lies before that differs from machine to machine.
    pub fn place_in_crate(&self) -> &str {
        let place = &self.place;
        let source = place.rfind("/src/").or(place.rfind("\\src\\")).unwrap_or(0);
        let folder = place[..source].rfind(['/', '\\']).map_or(0, |at| at + 1);
        if std::path::Path::new(place).is_absolute() { &place[folder..] } else { place }
    }

    /// The message on one line, as it may be shown. That of `assert_eq!` has three.
    pub fn said(&self) -> String {
        let lines = self.message.lines().map(str::trim).filter(|line| !line.is_empty());
        crate::encoded_secrets::conceal_encoded(lines.collect_vec().join(" / "))
    }

    pub fn is_among(&self, expected: &[String]) -> bool {
        expected.iter().any(|text| self.message.contains(&crate::secrets::conceal(text)))
    }

    fn starts_with_any(&self, starts: &[&str]) -> bool {
        starts.iter().any(|start| self.message.starts_with(start))
    }
}

/// The words of a message that have no digit. They stay the same when its numbers and addresses change.
pub fn wording(message: &str) -> SortedSet<&str> {
    let words = message.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty() && !word.contains(char::is_numeric)).collect()
}

#[test]
fn a_message_shows_no_secret_that_was_encoded_or_decoded() {
    crate::placeholders::with_made_up_secret("a_message_shows_no_secret", |_| {
        let said = |text: &str| Panic::new(text.to_owned(), String::new(), Origin::Step).said();
        for text in [
            "bWFkZS11cC1mb3ItYS10ZXN0",
            "bWU6eG1hZGUtdXAtZm9yLWEtdGVzdA",
            "dXNlcjptYWRlLXVwLWZvci1hLXRlc3Q",
            "6d6164652d75702d666f722d612d74657374",
        ] {
            assert_eq!(
                said(&format!("é \"Basic {text}\" 7")),
                "é \"Basic ${MADE_UP_TOKEN:encoded}\" 7"
            );
        }
        assert_eq!(
            said("key [153, 167, 94, 250, 234, 126, 126, 138, 254, 107, 235, 94, 178]"),
            "key [${MADE_UP_TOKEN:encoded}]"
        );
        assert_eq!(said("QmFzaWMgYXV0aA [1, 2, 3, 4, 5, 6]"), "QmFzaWMgYXV0aA [1, 2, 3, 4, 5, 6]");
    });
}
