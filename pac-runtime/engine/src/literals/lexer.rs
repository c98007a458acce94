//! Finds the literals in Rust source. It runs inside users' tests, whose builds a parser would slow.

/// A string that is the first argument of one of these is a message for people.
const SPEAKERS: [&str; 12] = [
    "expect",
    "panic",
    "unreachable",
    "unimplemented",
    "todo",
    "bail",
    "anyhow",
    "error",
    "warn",
    "info",
    "debug",
    "trace",
];

/// The value of one literal.
#[derive(Debug, PartialEq)]
pub enum Literal {
    Integer(i128),
    Real(f64),
    Text(Vec<u8>),
    /// A character or a byte: its code, and its bytes.
    Letter(u32, Vec<u8>),
}

/// Leaves out comments, attributes and messages.
pub fn literals(mut rest: &str) -> Vec<Literal> {
    let (mut found, mut called, mut attribute_depth) = (Vec::new(), "", 0_usize);
    while let Some(first) = rest.chars().next() {
        let (word, after_word) = rest.split_at(word_length(rest));
        let (literal, after) = match first {
            '/' if rest.starts_with("//") => (None, rest.split_once('\n').map_or("", |it| it.1)),
            '/' if rest.starts_with("/*") => (None, after_comment(rest)),
            '[' if called != "#" => (byte_list(&rest[1..]).map(Literal::Text), &rest[1..]),
            '0'..='9' => number(rest, word.len()),
            'u' | 'i' if ["::MAX", "::max_value"].iter().any(|it| after_word.starts_with(it)) => {
                let bits = word[1..].parse::<u32>().ok().filter(|it| (1..=64).contains(it));
                (
                    bits.map(|bits| Literal::Integer((1 << (bits - u32::from(first == 'i'))) - 1)),
                    after_word,
                )
            }
            _ => quoted(word, after_word)
                .map_or((None, &rest[word.len().max(first.len_utf8())..]), |it| (Some(it.0), it.1)),
        };
        match first {
            '[' if attribute_depth > 0 || called == "#" => attribute_depth += 1,
            ']' => attribute_depth = attribute_depth.saturating_sub(1),
            _ => {}
        }
        found.extend(literal.filter(|_| attribute_depth == 0 && !SPEAKERS.contains(&called)));
        if !first.is_whitespace() && !"!(".contains(first) {
            called = if first == '#' { "#" } else { word };
        }
        rest = after;
    }
    found
}

/// The length in bytes of the name or the digits that `text` starts with.
fn word_length(text: &str) -> usize {
    text.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(text.len())
}

/// The bytes of a list such as `[0x89, b'P']`, if `text` follows its opening bracket.
fn byte_list(text: &str) -> Option<Vec<u8>> {
    const LONGEST: usize = 200;
    let end = text.bytes().take(LONGEST).position(|it| it == b']')?;
    let byte = |item: &str| match &literals(item)[..] {
        [Literal::Integer(number)] => u8::try_from(*number).ok(),
        [Literal::Letter(code, _)] => u8::try_from(*code).ok(),
        _ => None,
    };
    let is_plain =
        |item: &&str| item.starts_with(|it: char| it.is_ascii_digit()) || item.starts_with("b'");
    let items = text[..end].split(',').map(str::trim).filter(|it| !it.is_empty());
    items
        .map(|it| byte(Some(it).filter(is_plain)?))
        .collect::<Option<Vec<u8>>>()
        .filter(|it| it.len() > 1)
}

/// Block comments nest.
fn after_comment(text: &str) -> &str {
    let (mut depth, mut at) = (0, 0);
    while let Some(pair) = text.as_bytes().get(at..at + 2) {
        let step = i32::from(pair == b"/*") - i32::from(pair == b"*/");
        (depth, at) = (depth + step, at + if step == 0 { 1 } else { 2 });
        if depth == 0 {
            return &text[at..];
        }
    }
    ""
}

/// The first `digits` bytes of `text` are the number, up to any point, and with any suffix.
fn number(text: &str, digits: usize) -> (Option<Literal>, &str) {
    let fraction = text[digits..]
        .strip_prefix('.')
        .filter(|it| it.starts_with(|it: char| it.is_ascii_digit()));
    let end = fraction.map_or(digits, |it| digits + 1 + word_length(it));
    // An exponent may have a sign, as in `1.5e-7`.
    let exponent = text[end..]
        .strip_prefix(['-', '+'])
        .filter(|_| text[..end].ends_with(['e', 'E']) && !text.starts_with("0x"));
    let end = exponent.map_or(end, |it| end + 1 + word_length(it));
    let written = text[..end].replace('_', "");
    let bare = written.split(['u', 'i']).next().unwrap_or_default();
    let in_radix = |(prefix, radix)| i128::from_str_radix(bare.strip_prefix(prefix)?, radix).ok();
    let integer = [("0x", 16), ("0o", 8), ("0b", 2), ("", 10)].into_iter().find_map(in_radix);
    let real = || bare.split('f').next()?.parse().ok().map(Literal::Real);
    // A limit is often written as `1 << 16`.
    let shifted = || {
        let bits = text[end..]
            .trim_start()
            .strip_prefix("<<")?
            .trim_start()
            .split(|it: char| !it.is_ascii_digit())
            .next()?;
        integer?.checked_mul(2_i128.checked_pow(bits.parse().ok()?)?)
    };
    (shifted().or(integer).map(Literal::Integer).or_else(real), &text[end..])
}

/// A string or a character, if `text` starts with one whose prefix, such as `b` or `r`, is `prefix`.
fn quoted<'t>(prefix: &str, text: &'t str) -> Option<(Literal, &'t str)> {
    if ["r", "br", "cr"].contains(&prefix) {
        let hashes = &text[..text.len() - text.trim_start_matches('#').len()];
        let (inside, rest) =
            text[hashes.len()..].strip_prefix('"')?.split_once(&format!("\"{hashes}"))?;
        // The compiler reads either line end as `\n`, in a raw string too.
        return Some((Literal::Text(inside.replace("\r\n", "\n").into()), rest));
    }
    let quote =
        text.chars().next().filter(|it| "\"'".contains(*it) && ["", "b", "c"].contains(&prefix))?;
    let (mut rest, mut bytes) = (&text[1..], Vec::new());
    if quote == '\'' {
        // Without the closing quote, it is a lifetime.
        let (code, rest) = letter(rest, &mut bytes)?;
        return Some((Literal::Letter(code, bytes), rest.strip_prefix('\'')?));
    }
    while !rest.starts_with('"') {
        rest = match rest.strip_prefix('\\').filter(|it| it.starts_with(['\n', '\r'])) {
            Some(continued) => continued.trim_start(),
            None => letter(rest, &mut bytes)?.1,
        };
    }
    Some((Literal::Text(bytes), &rest[1..]))
}

/// Reads one character or escape, adds it to `bytes`, and gives its code.
fn letter<'t>(text: &'t str, bytes: &mut Vec<u8>) -> Option<(u32, &'t str)> {
    // A checkout's line ends must not change what is drawn.
    let mut letters = text.strip_prefix('\r').unwrap_or(text).chars();
    let letter = match letters.next()? {
        '\\' => match letters.next()? {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            '0' => '\0',
            'x' => {
                let (digits, rest) = letters.as_str().split_at_checked(2)?;
                let byte = u8::from_str_radix(digits, 16).ok()?;
                bytes.push(byte);
                return Some((byte.into(), rest));
            }
            'u' => {
                let (digits, rest) = letters.as_str().strip_prefix('{')?.split_once('}')?;
                letters = rest.chars();
                char::from_u32(u32::from_str_radix(&digits.replace('_', ""), 16).ok()?)?
            }
            itself => itself,
        },
        plain => plain,
    };
    bytes.extend(letter.encode_utf8(&mut [0; 4]).bytes());
    Some((letter.into(), letters.as_str()))
}

#[cfg(test)]
mod tests {
    use super::Literal::*;
    use super::*;
    use crate::random::Random;

    #[test]
    fn each_form_of_literal_gives_its_value() {
        let numbers = [
            Integer(86_400),
            Integer(0x1f),
            Integer(5),
            Real(0.5),
            Real(2.0),
            Integer(1),
            Integer(3),
        ];
        assert_eq!(literals("86_400 + 0x1f_u8 - 0b101 * 0.5f32 / 2f64; x1[1..3]"), numbers);
        assert_eq!(
            literals("3 << 4, u16::MAX, i8::max_value()"),
            [48, 4, 65_535, 127].map(Integer)
        );
        assert_eq!(literals("1.5e-7 0x1e-7"), [Real(1.5e-7), Integer(0x1e), Integer(7)]);
        assert_eq!(literals("[0x89, b'P',]")[0], Text(b"\x89P".into()));
        let texts = [&b"\x1b[\"\xc3\xa9"[..], b"\xff", br#"a"\n"#, b"ab"].map(|it| Text(it.into()));
        assert_eq!(
            literals(
                r##""\x1b[\"\u{e9}" b"\xff" r#"a"\n"# "a\
            b""##
            ),
            texts
        );
        let letters =
            [Letter(0x22, b"\"".into()), Letter(0xe9, "é".into()), Letter(0x27, b"'".into())];
        assert_eq!(literals(r#"fn f<'a>(r#in: &'a str) { '"' | 'é' | b'\'' }"#), letters);
    }

    #[test]
    fn a_checkout_s_line_ends_change_no_literal() {
        let source = "\"a\nb\" r\"a\nb\" br#\"a\nb\"# \"a\\\n b\" [1,\n2]";
        assert_eq!(literals(&source.replace('\n', "\r\n")), literals(source));
    }

    #[test]
    fn comments_attributes_and_messages_are_left_out() {
        let source = r#"// 1 "a
            /* 2 /* 3 */ 4 */ #![x = "b"] #[y([5], "c")] f().expect("d"); panic!( "e"); g("kept")"#;
        assert_eq!(literals(source), [Text(b"kept".into())]);
    }

    #[test]
    fn any_text_is_read_to_its_end() {
        let (pieces, mut random) = (
            ["\"", "'", "\\", "r#", "b", "/*", "*/", "0x", "1.", "é", "u{", "\r\n"],
            Random::new(0),
        );
        for _ in 0..5_000 {
            let source = String::from_iter((0..8).map(|_| pieces[random.below(pieces.len())]));
            assert!(literals(&source).len() <= 8, "{source}");
        }
    }
}
