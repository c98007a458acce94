//! DOT's tokens, one at a time.

use super::error::{LineError, cited, error_at};

/// A word or a mark of the DOT language.
#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    /// A name, a number or a keyword.
    Bare(String),
    Quoted(String),
    /// What stands between the outermost `<` and `>`.
    Html(String),
    Arrow,
    /// `--`, an undirected edge.
    Dashes,
    Mark(char),
    End,
}

impl Token {
    pub fn is_keyword(&self, keyword: &str) -> bool {
        matches!(self, Self::Bare(word) if word.eq_ignore_ascii_case(keyword))
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Bare(text) | Self::Quoted(text) | Self::Html(text) => cited(text),
            Self::Arrow => cited("->"),
            Self::Dashes => cited("--"),
            Self::Mark(mark) => cited(&mark.to_string()),
            Self::End => "the end of the file".to_owned(),
        }
    }
}

/// Splits DOT text into tokens, and counts its lines.
pub struct Lexer<'t> {
    rest: &'t str,
    line: usize,
}

fn is_bare(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '.' || (!c.is_ascii() && !c.is_whitespace())
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { rest: text, line: 1 }
    }

    /// The next token, and the line on which it starts.
    pub fn token(&mut self) -> Result<(Token, usize), LineError> {
        self.skip_blanks_and_comments()?;
        let line = self.line;
        let mut ahead = self.rest.chars();
        let token = match (ahead.next(), ahead.next()) {
            (None, _) => Token::End,
            (Some('"'), _) => Token::Quoted(self.quoted()?),
            (Some('<'), _) => Token::Html(self.html()?),
            (Some('-'), Some('>' | '-')) => match self.take(2) {
                "->" => Token::Arrow,
                _ => Token::Dashes,
            },
            (Some('-'), Some('0'..='9' | '.')) => self.bare(1),
            (Some(first), _) if is_bare(first) => self.bare(0),
            (Some(mark), _) => {
                self.take(mark.len_utf8());
                Token::Mark(mark)
            }
        };
        Ok((token, line))
    }

    fn take(&mut self, bytes: usize) -> &'t str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.line += taken.bytes().filter(|&byte| byte == b'\n').count();
        self.rest = rest;
        taken
    }

    fn skip_blanks_and_comments(&mut self) -> Result<(), LineError> {
        loop {
            self.take(self.rest.len() - self.rest.trim_start_matches(char::is_whitespace).len());
            if self.rest.starts_with("//") || self.rest.starts_with('#') {
                self.take(self.rest.find(['\n', '\r']).unwrap_or(self.rest.len()));
            } else if let Some(comment) = self.rest.strip_prefix("/*") {
                let Some(length) = comment.find("*/") else {
                    return error_at(self.line, "this comment has no closing `*/`");
                };
                self.take(length + "/**/".len());
            } else {
                return Ok(());
            }
        }
    }

    fn bare(&mut self, sign: usize) -> Token {
        let after = self.rest[sign..].trim_start_matches(is_bare);
        Token::Bare(self.take(self.rest.len() - after.len()).to_owned())
    }

    /// As in Graphviz, only `\"` and a backslash that ends a line are resolved here.
    fn quoted(&mut self) -> Result<String, LineError> {
        let mut text = String::new();
        let mut chars = self.rest.char_indices().skip(1).peekable();
        while let Some((at, c)) = chars.next() {
            match c {
                '"' => {
                    self.take(at + 1);
                    return Ok(text);
                }
                '\\' => match chars.next() {
                    Some((_, '"')) => text.push('"'),
                    Some((_, '\r')) => drop(chars.next_if(|&(_, next)| next == '\n')),
                    Some((_, '\n')) | None => {}
                    Some((_, other)) => text.extend(['\\', other]),
                },
                _ => text.push(c),
            }
        }
        error_at(self.line, "this text has no closing `\"`")
    }

    fn html(&mut self) -> Result<String, LineError> {
        let mut depth = 0_usize;
        for (at, byte) in self.rest.bytes().enumerate() {
            match byte {
                b'<' => depth += 1,
                b'>' if depth == 1 => return Ok(self.take(at + 1)[1..at].to_owned()),
                b'>' => depth -= 1,
                _ => {}
            }
        }
        error_at(self.line, "this HTML label has no closing `>`")
    }
}
