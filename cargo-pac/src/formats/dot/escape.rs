//! Any text inside a quoted label. Entities do most of the work: Graphviz draws them as the
//! characters they stand for, and readers that stop at the first `"` or `/` pass over them.

const LONGEST_ENTITY: usize = "&thetasym;".len();
/// Stands for the empty name, which would otherwise leave an edge unlabelled.
const EMPTY: &str = "&empty;";

/// Between the transitions of one edge. No encoded text has it, outside a doubled backslash.
pub const LINE_BREAK: &str = "\\n";

/// The lines of an encoded label.
pub fn lines(label: &str) -> Vec<&str> {
    let is_break =
        |&at: &usize| label[..at].bytes().rev().take_while(|&it| it == b'\\').count() % 2 == 0;
    let ends = label.match_indices(LINE_BREAK).map(|(at, _)| at).filter(is_break);
    let line = |start: &mut usize, end: usize| {
        Some(&label[std::mem::replace(start, end + LINE_BREAK.len())..end])
    };
    ends.chain([label.len()]).scan(0, line).collect()
}

/// The length of the entity with which `text` starts.
fn entity_length(text: &str) -> Option<usize> {
    let name = text.strip_prefix('&')?.bytes().take(LONGEST_ENTITY);
    let length = name.take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'#').count();
    (length > 0 && text.as_bytes().get(length + 1) == Some(&b';')).then_some(length + 2)
}

fn entity(name: &str) -> Option<char> {
    match name {
        "amp" => Some('&'),
        "lt" => Some('<'),
        "gt" => Some('>'),
        "quot" => Some('"'),
        "apos" => Some('\''),
        "nbsp" => Some('\u{a0}'),
        _ => {
            let number = name.strip_prefix('#')?;
            let (digits, radix) = number.strip_prefix(['x', 'X']).map_or((number, 10), |n| (n, 16));
            char::from_u32(u32::from_str_radix(digits, radix).ok()?)
        }
    }
}

/// Resolves XML's entities and `&nbsp;`. Any other stays as it is.
pub fn resolve_entities(mut text: &str) -> String {
    let mut resolved = String::with_capacity(text.len());
    while let Some(at) = text.find('&') {
        resolved.push_str(&text[..at]);
        text = &text[at..];
        let found = entity_length(text).and_then(|end| Some((entity(&text[1..end - 1])?, end)));
        let (c, length) = found.unwrap_or(('&', 1));
        resolved.push(c);
        text = &text[length..];
    }
    resolved + text
}

/// `text` with `reserved` characters hidden too. Ordinary text is left as it is.
pub fn encode(text: &str, reserved: &[char]) -> String {
    if text.is_empty() {
        return EMPTY.to_owned();
    }
    let mut encoded = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let rest = &text[at..];
        let is_trimmed = c.is_whitespace() && (at == 0 || rest.len() == c.len_utf8());
        // AALpy looks for these two words anywhere in a line.
        let is_magic = rest.starts_with("__start0") || rest.starts_with("doublecircle");
        match c {
            '\\' => encoded.push_str("\\\\"),
            '"' => encoded.push_str("&quot;"),
            '&' if entity_length(rest).is_some() => encoded.push_str("&amp;"),
            _ if is_trimmed || is_magic || c.is_control() || reserved.contains(&c) => {
                encoded.push_str(&format!("&#{};", u32::from(c)));
            }
            _ => encoded.push(c),
        }
    }
    encoded
}

pub fn decode(text: &str) -> String {
    if text == EMPTY { String::new() } else { resolve_entities(&text.replace("\\\\", "\\")) }
}
