//! The grammar of `Debug` text: where its words, quotes and brackets begin and end.

/// What a value is, as its brackets show.
#[derive(Clone, Copy, PartialEq)]
pub enum NodeKind {
    /// A number, a word or a quoted text.
    Leaf,
    /// A struct, a tuple, or an entry of a map. Each part has a meaning of its own.
    Record,
    /// A collection in square brackets.
    List,
    /// A set or a map, in braces.
    Set,
}

/// One piece of `Debug` text. White space, and the colon after a name or a key, are no tokens.
#[derive(Clone, Copy)]
pub enum Token<'t> {
    /// A number, a word or a quoted text.
    Leaf(&'t str),
    /// An opening bracket, with the name before it if there is one. Only `Name {` may have fields.
    Open {
        head: &'t str,
        kind: NodeKind,
        has_fields: bool,
    },
    Comma,
    /// A closing bracket of any shape.
    Close,
}

/// Reads the tokens of any text. It runs on every new view, in unoptimised builds too, so it
/// allocates nothing and its loops are plain.
pub struct Tokens<'t> {
    pub text: &'t str,
    /// Where the latest token starts.
    pub start: usize,
    /// Where the latest token ends.
    pub end: usize,
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, start: 0, end: 0 }
    }

    /// Whether the latest token is the name of a field, or a key.
    pub fn is_before_colon(&self) -> bool {
        self.end < self.text.len() && self.text.as_bytes()[self.end] == b':'
    }
}

impl<'t> Iterator for Tokens<'t> {
    type Item = Token<'t>;

    #[inline(always)]
    fn next(&mut self) -> Option<Token<'t>> {
        let (bytes, mut start) = (self.text.as_bytes(), self.end);
        while start < bytes.len()
            && matches!(bytes[start], b':' | b' ' | b'\t' | b'\n' | b'\x0c' | b'\r')
        {
            start += 1;
        }
        if start == bytes.len() {
            self.end = start;
            return None;
        }
        (self.start, self.end) = (start, start + 1);
        match bytes[start] {
            b',' => return Some(Token::Comma),
            b')' | b']' | b'}' => return Some(Token::Close),
            _ => self.end = end_of_word(bytes, start),
        }
        let head = &self.text[start..self.end];
        let (kind, width) = match bytes[self.end..] {
            [b'(', ..] => (NodeKind::Record, 1),
            [b' ', b'{', ..] if head.starts_with(char::is_alphabetic) => (NodeKind::Record, 2),
            [b'[', ..] => (NodeKind::List, 1),
            [b'{', ..] => (NodeKind::Set, 1),
            _ => return Some(Token::Leaf(head)),
        };
        self.end += width;
        Some(Token::Open { head, kind, has_fields: width == 2 })
    }
}

/// A colon stays in a word unless a space follows, as in `12:30` and `io::Error`.
#[inline(always)]
fn end_of_word(bytes: &[u8], mut at: usize) -> usize {
    while at < bytes.len() {
        at += match bytes[at] {
            b',' | b'(' | b')' | b'[' | b']' | b'{' | b'}' => break,
            b' ' | b'\t' | b'\n' | b'\x0c' | b'\r' => break,
            b':' if matches!(bytes[at..], [_, b' ', ..]) => break,
            b'\'' if matches!(bytes[at..], [_, b'\\', _, b'\'', ..]) => 4,
            b'\'' if matches!(bytes[at..], [_, _, b'\'', ..]) => 3,
            b'"' => quoted_bytes(&bytes[at..]),
            _ => 1,
        };
    }
    at
}

fn quoted_bytes(text: &[u8]) -> usize {
    let mut at = 1;
    while at < text.len() && text[at] != b'"' {
        at += 1 + usize::from(text[at] == b'\\');
    }
    text.len().min(at + 1)
}
