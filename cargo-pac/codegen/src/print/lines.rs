//! Printed Rust, in which each byte is known to belong to a piece of the plan.

use crate::api::DefId;
use crate::plan::{MirrorId, Piece, SetId};

const WIDEST_COMMENT: usize = 96;

/// What some text is there for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    Piece(Piece),
    Item(Item),
    Nobody,
}

/// Something that is printed only because a piece needs it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Item {
    Mirror(MirrorId),
    Set(SetId),
    Stub(DefId),
    /// By its path.
    Import(String),
    View,
}

/// A text, and the owner of each part of it.
#[derive(Clone, Default)]
pub struct Lines {
    pub text: String,
    /// Where each owner's text starts.
    starts: Vec<(usize, Owner)>,
}

impl Lines {
    pub fn plain(text: &str) -> Self {
        let mut lines = Self::default();
        lines.write(&Owner::Nobody, text);
        lines
    }

    pub fn write(&mut self, owner: &Owner, text: &str) {
        self.starts.push((self.text.len(), owner.clone()));
        self.text.push_str(text);
    }

    pub fn line(&mut self, owner: &Owner, text: &str) {
        self.write(owner, &format!("{text}\n"));
    }

    pub fn append(&mut self, other: Self) {
        self.starts
            .extend(other.starts.into_iter().map(|(at, owner)| (at + self.text.len(), owner)));
        self.text.push_str(&other.text);
    }

    pub fn owner(&self, byte: usize) -> &Owner {
        self.starts.iter().rfind(|(start, _)| *start <= byte).map_or(&Owner::Nobody, |it| &it.1)
    }

    /// Nothing in `text` can end the comment, or change the direction in which the file reads.
    pub fn comment(&mut self, indent: usize, text: &str) {
        let is_plain = |it: &char| {
            !it.is_control() && !matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        };
        let start = format!("{:indent$}//", "");
        let mut line = start.clone();
        for word in
            text.split_whitespace().map(|word| String::from_iter(word.chars().filter(is_plain)))
        {
            if line.len() + word.len() >= WIDEST_COMMENT && line != start {
                self.line(&Owner::Nobody, &std::mem::replace(&mut line, start.clone()));
            }
            line.extend([" ", &word]);
        }
        self.line(&Owner::Nobody, &line);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_users_text_stays_inside_its_comment() {
        let mut lines = super::Lines::default();
        lines.comment(4, "a\rb\nfn c() {}\u{202e}\0");
        assert_eq!(lines.text, "    // a b fn c() {}\n");
    }
}
