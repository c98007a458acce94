//! Splits `Debug` text into words, numbers and brackets. Any text will do: what is not understood
//! is passed over.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Token<'t> {
    Word(&'t str),
    /// Its whole part, saturated. A unit or any other suffix is dropped.
    Number(i32),
    /// A string or a character, without its quotes and still escaped.
    Quoted(&'t str),
    Open(u8),
    Close,
    Comma,
    Colon,
}

fn is_in_word(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | 0x80..)
}

pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let (bytes, mut tokens, mut at) = (text.as_bytes(), Vec::new(), 0);
    while at < bytes.len() {
        let (start, first) = (at, bytes[at]);
        at += 1;
        tokens.push(match first {
            b'(' | b'[' | b'{' => Token::Open(first),
            b')' | b']' | b'}' => Token::Close,
            b',' => Token::Comma,
            b':' => Token::Colon,
            b'"' | b'\'' => {
                while at < bytes.len() && bytes[at] != first {
                    at += if bytes[at] == b'\\' { 2 } else { 1 };
                }
                at += 1;
                Token::Quoted(&text[start + 1..bytes.len().min(at - 1)])
            }
            b'0'..=b'9' => {
                let mut number = i32::from(first - b'0');
                while at < bytes.len() && bytes[at].is_ascii_digit() {
                    number = number.saturating_mul(10).saturating_add(i32::from(bytes[at] - b'0'));
                    at += 1;
                }
                at += usize::from(matches!(bytes[at..], [b'.', b'0'..=b'9', ..]));
                while at < bytes.len() && is_in_word(bytes[at]) {
                    at += 1;
                }
                Token::Number(if start > 0 && bytes[start - 1] == b'-' { -number } else { number })
            }
            _ if is_in_word(first) => {
                while at < bytes.len() && is_in_word(bytes[at]) {
                    at += 1;
                }
                Token::Word(&text[start..at])
            }
            _ => continue,
        });
    }
    tokens
}

/// The characters or bytes that quoted text stands for.
pub fn quoted_length(text: &str) -> i32 {
    let (bytes, mut length, mut at) = (text.as_bytes(), 0, 0);
    while at < bytes.len() {
        length += i32::from(!matches!(bytes[at], 0x80..0xc0));
        at += match bytes[at..] {
            [b'\\', b'x', ..] => 4,
            [b'\\', b'u', ..] => text[at..].find('}').map_or(2, |end| end + 1),
            [b'\\', ..] => 2,
            _ => 1,
        };
    }
    length
}

#[cfg(test)]
mod tests {
    use super::Token::*;
    use super::*;

    #[test]
    fn numbers_keep_their_sign_and_lose_their_units() {
        assert_eq!(
            tokens(r#"A(-3..4, 1.5ms, "x\"", é: 99999999999)"#),
            [
                Word("A"),
                Open(b'('),
                Number(-3),
                Number(4),
                Comma,
                Number(1),
                Comma,
                Quoted(r#"x\""#),
                Comma,
                Word("é"),
                Colon,
                Number(i32::MAX),
                Close
            ]
        );
    }

    #[test]
    fn text_that_was_cut_anywhere_is_read() {
        let text = r#"S { a: b"\xff\u{e9}é\n", c: '\é' }"#;
        for (end, _) in text.char_indices() {
            assert!(tokens(&text[..end]).len() <= tokens(text).len());
        }
        assert_eq!(quoted_length(r"\xff\u{e9}é\n"), 4);
    }
}
