//! Changes to one file's text, by the places that its items had.

use std::ops::Range;

/// Changes to a text that are gathered first and made together, so that no change moves another.
#[derive(Default)]
pub struct Edits(Vec<(Range<usize>, String)>);

impl Edits {
    pub fn replace(&mut self, range: &Range<usize>, text: impl Into<String>) {
        self.0.push((range.clone(), text.into()));
    }

    pub fn remove(&mut self, range: &Range<usize>) {
        self.replace(range, "");
    }

    pub fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.replace(&(at..at), text);
    }

    /// What is replaced leaves its line breaks, so that messages name the right lines.
    /// An edit within another is dropped.
    pub fn apply(mut self, text: &str) -> String {
        self.0.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut edited, mut done) = (String::new(), 0);
        for (range, replacement) in self.0 {
            if let Some((kept, replaced)) = text.get(done..range.start).zip(text.get(range.clone()))
            {
                let breaks = |text: &str| text.matches('\n').count();
                let padding = "\n".repeat(breaks(replaced).saturating_sub(breaks(&replacement)));
                edited.extend([kept, &replacement, &padding]);
                done = range.end;
            }
        }
        edited + &text[done..]
    }
}
