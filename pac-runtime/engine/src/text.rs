//! Small pieces of wording that every message shares.

use crate::collections::CollectVec;
use std::borrow::Cow;

/// `text` on one line, with control characters written as escapes, so that it can neither move
/// a terminal's cursor nor start a line that CI reads as a command.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let escape =
        |c: char| if is_unsafe(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(escape).collect::<String>().into()
}

/// "`Open, Send ×12, (Lock, Unlock) ×5, Close`".
pub fn sequence<S: AsRef<str>>(names: &[S]) -> String {
    const FEWEST_FOLDED: usize = 4;
    const LONGEST_CYCLE: usize = 4;
    if names.is_empty() {
        return "the empty sequence".to_owned();
    }
    let names: Vec<_> = names.iter().map(|name| printable(name.as_ref())).collect_vec();
    let (mut parts, mut rest) = (Vec::new(), &names[..]);
    while !rest.is_empty() {
        let repeats = |steps| rest.chunks(steps).take_while(|next| *next == &rest[..steps]).count();
        let mut cycles = (1..=LONGEST_CYCLE.min(rest.len())).map(|steps| (steps, repeats(steps)));
        let (steps, times) = cycles.find(|&(_, times)| times >= FEWEST_FOLDED).unwrap_or((1, 1));
        parts.push(match (rest[..steps].join(", "), steps, times) {
            (name, 1, 1) => name,
            (name, 1, _) => format!("{name} ×{times}"),
            (cycle, ..) => format!("({cycle}) ×{times}"),
        });
        rest = &rest[steps * times..];
    }
    format!("`{}`", parts.join(", "))
}

/// "`A`, `B`, `C` and 4 more".
pub fn list<S: AsRef<str>>(names: &[S], most: usize) -> String {
    let quoted = |name: &S| format!("`{}`", printable(name.as_ref()));
    let shown = names.iter().take(most).map(quoted).collect_vec().join(", ");
    match names.len().saturating_sub(most) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// Two texts, with what is long cut to a window that starts shortly before they part.
pub fn contrast(texts: [String; 2]) -> [String; 2] {
    const SHOWN: usize = 240;
    const HEAD: usize = 24;
    let alike = texts[0].chars().zip(texts[1].chars()).take_while(|(a, b)| a == b).count();
    let skipped = if alike > SHOWN / 2 && texts.iter().any(|text| text.chars().count() > SHOWN) {
        alike - SHOWN / 4 - HEAD
    } else {
        0
    };
    texts.map(|text| {
        let mut letters = text.chars();
        let mut shown: String = letters.by_ref().take(HEAD).collect();
        shown.extend((skipped > 0).then_some('…'));
        shown.extend(letters.by_ref().skip(skipped).take(SHOWN - HEAD));
        shown.extend(letters.next().map(|_| '…'));
        shown
    })
}

/// "12,345".
pub fn grouped(number: usize) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (place, digit) in digits.chars().enumerate() {
        if place > 0 && (digits.len() - place).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// "1 state", "1,200 states".
pub fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// Three decimals, rounded down, so that a near miss never reads as the threshold or as 1.000.
pub fn rate(value: f64) -> String {
    format!("{:.3}", (value * 1000.0 + 1e-9).floor() / 1000.0)
}

/// "90%", "99.95%".
pub fn percent(share: f64) -> String {
    format!("{}%", (share * 1e6).round() / 1e4)
}

/// One decimal, rounded up, for a share that must be small.
pub fn percent_above(share: f64) -> String {
    format!("{}%", (share * 1000.0 - 1e-9).ceil().abs() / 10.0)
}

/// Rounded down, so that a share which is short of all never reads as 100%.
pub fn whole_percent(share: f64) -> String {
    format!("{}%", (share * 100.0 + 1e-9).floor())
}

/// `word` as a POSIX shell needs it.
pub fn shell_word(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./:=,+@".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    format!("'{}'", printable(word).replace('\'', r"'\''"))
}

/// The first `most` characters, and an ellipsis if there were more.
pub fn shortened(text: &str, most: usize) -> Cow<'_, str> {
    text.char_indices()
        .nth(most)
        .map_or(text.into(), |(end, _)| format!("{}…", &text[..end]).into())
}

/// Says that `name` is no action, and which there are.
pub fn unknown_action(name: &str, actions: &[String]) -> String {
    format!(
        "there is no action `{}`; was it renamed or removed? The actions are {}",
        printable(name),
        list(actions, 30)
    )
}

/// FNV-1a. Stored files and shard plans depend on it, so it must never change.
pub fn stable_hash(text: &str) -> u64 {
    hash_on(0xcbf2_9ce4_8422_2325, text.as_bytes())
}

/// The [`stable_hash`] of what gave `hash`, followed by `bytes`.
pub fn hash_on(mut hash: u64, mut bytes: &[u8]) -> u64 {
    // Unoptimised, this is several times as fast as an iterator.
    while let [byte, rest @ ..] = bytes {
        (hash, bytes) = ((hash ^ *byte as u64).wrapping_mul(0x100_0000_01b3), rest);
    }
    hash
}

/// UTF-8 without the byte-order mark that some editors and runtimes put at its start.
pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_runs_fold_and_control_characters_stay_text() {
        assert_eq!(
            sequence(&["A", "A", "B", "B", "B", "B", "x\n::error"]),
            r"`A, A, B ×4, x\n::error`"
        );
    }

    #[test]
    fn long_texts_are_shown_where_they_part() {
        let [a, b] = contrast(["A", "B"].map(|it| format!("ok {0}{it}{0}", "é".repeat(900))));
        assert!(a.starts_with("ok é") && a.contains("éAé") && b.contains("éBé") && b.len() < 500);
        assert_eq!(contrast(["1".to_owned(), "12".to_owned()]), ["1", "12"]);
    }

    #[test]
    fn repeated_cycles_fold() {
        let names = [&["A"][..], &["B", "C"].repeat(4), &["B"]].concat();
        assert_eq!(sequence(&names), "`A, (B, C) ×4, B`");
    }

    #[test]
    fn a_near_miss_is_not_rounded_up() {
        assert_eq!([rate(0.89996), rate(0.9), rate(1.0)], ["0.899", "0.900", "1.000"]);
    }

    #[test]
    fn numbers_are_grouped() {
        assert_eq!([grouped(0), grouped(999), grouped(1234567)], ["0", "999", "1,234,567"]);
    }

    #[test]
    fn the_hash_is_fnv_1a() {
        assert_eq!(stable_hash("a"), 0xaf63_dc4c_8601_ec8c);
    }
}
