//! Reads the numbers, words, strings and durations in a leaf of `Debug` text.

/// A plain value in a leaf. Most leaves are one atom, but `3..7` and `12:30` are two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Atom<'t> {
    Word(&'t str),
    /// The whole part of a number, saturated. A unit or any other suffix is dropped.
    Number(i32),
    /// A string or a character, without its quotes and still escaped.
    Quoted(&'t str),
}

#[inline(always)]
fn end_of_word(bytes: &[u8], mut at: usize) -> usize {
    while at < bytes.len()
        && matches!(bytes[at], b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | 0x80..)
    {
        at += 1;
    }
    at
}

/// Calls `visit` on each atom of `leaf`. Punctuation is passed over, and so is a prefix, such as
/// the `Color` of `Color::Red` or the `b` of `b"text"`.
#[inline(always)]
pub fn atoms<'t>(leaf: &'t str, mut visit: impl FnMut(Atom<'t>)) {
    let (bytes, mut at) = (leaf.as_bytes(), 0);
    while at < bytes.len() {
        let (start, first) = (at, bytes[at]);
        at += 1;
        match first {
            b'"' | b'\'' => {
                while at < bytes.len() && bytes[at] != first {
                    at += if bytes[at] == b'\\' { 2 } else { 1 };
                }
                visit(Atom::Quoted(&leaf[start + 1..bytes.len().min(at)]));
                at += 1;
            }
            b'0'..=b'9' => {
                let mut number = i32::from(first - b'0');
                while at < bytes.len() && bytes[at].is_ascii_digit() {
                    number = number.saturating_mul(10).saturating_add(i32::from(bytes[at] - b'0'));
                    at += 1;
                }
                if at < bytes.len() {
                    let has_fraction = matches!(bytes[at..], [b'.', b'0'..=b'9', ..]);
                    at = end_of_word(bytes, at + usize::from(has_fraction));
                }
                let is_negative = start > 0 && bytes[start - 1] == b'-';
                visit(Atom::Number(if is_negative { -number } else { number }));
            }
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.. => {
                at = end_of_word(bytes, at);
                if at == bytes.len() || !matches!(bytes[at], b':' | b'"' | b'\'') {
                    visit(Atom::Word(&leaf[start..at]));
                }
            }
            _ => {}
        }
    }
}

/// Reads a `Duration`, such as `1.5ms` or `90s`.
pub fn nanoseconds(leaf: &str) -> Option<i128> {
    const UNITS: [(&str, usize); 5] = [("ns", 0), ("µs", 3), ("us", 3), ("ms", 6), ("s", 9)];
    let (amount, places) =
        UNITS.iter().find_map(|&(unit, places)| Some((leaf.strip_suffix(unit)?, places)))?;
    let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
    let is_exact = !amount.is_empty() && fraction.len() <= places;
    is_exact.then(|| format!("{whole}{fraction:0<places$}"))?.parse().ok()
}

/// How many characters or bytes the text between a pair of quotes stands for.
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
    use super::Atom::*;
    use super::*;

    fn all(leaf: &str) -> Vec<Atom<'_>> {
        let mut all = Vec::new();
        atoms(leaf, |atom| all.push(atom));
        all
    }

    #[test]
    fn numbers_keep_their_sign_and_lose_their_units() {
        assert_eq!(all("-3..4"), [Number(-3), Number(4)]);
        assert_eq!([all("1.5ms"), all("99999999999")], [[Number(1)], [Number(i32::MAX)]]);
    }

    #[test]
    fn a_prefix_is_no_atom() {
        assert_eq!([all(r#"b"x\"""#), all("Color::é")], [[Quoted(r#"x\""#)], [Word("é")]]);
    }

    #[test]
    fn text_that_was_cut_anywhere_is_read() {
        let text = r#""\xff\u{e9}é\n"'\é'"#;
        for (end, _) in text.char_indices().skip(1) {
            assert!(matches!(all(&text[..end])[..], [Quoted(_)] | [Quoted(_), Quoted(_)]));
        }
        assert_eq!(quoted_length(r"\xff\u{e9}é\n"), 4);
    }

    #[test]
    fn a_duration_is_read_exactly_or_not_at_all() {
        let read = ["1.5ms", "2s", "s", "0.5ns", "items"].map(nanoseconds);
        assert_eq!(read, [Some(1_500_000), Some(2_000_000_000), None, None, None]);
    }
}
