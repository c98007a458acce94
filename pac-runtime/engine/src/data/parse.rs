//! Reads an action back from its name. Spaces outside quotes are free, since people edit names.
//!
//! The shape says what must come next, so this follows the shape and not a [tree](crate::debug_text)
//! of the text. The name of a listed value may be any text, with commas and unpaired brackets.

use super::{Datum, ListStyle, Shape, Unit, Variant};
use crate::collections::CollectVec;
use crate::debug_text::nanoseconds;

const MOST_REPEATED: usize = 1 << 20;

/// What was read, and the rest.
type Parsed<'t, T> = Option<(T, &'t str)>;

impl Shape {
    /// Reads a name that [`Self::name`] or [`Self::short_name`] wrote. The result may be out of
    /// range, which [`Self::admits`] checks.
    pub fn parse(&self, name: &str) -> Option<Datum> {
        self.read(name).filter(|(_, rest)| rest.trim().is_empty()).map(|(datum, _)| datum)
    }

    fn read<'t>(&self, text: &'t str) -> Parsed<'t, Datum> {
        let text = text.trim_start();
        // Of several readings, the one that leaves the least text wins.
        let unread = |(_, rest): &(Datum, &str)| rest.len();
        match self {
            Self::Listed(names) => (names.iter().enumerate())
                .filter_map(|(at, name)| Some((Datum::Listed(at), text.strip_prefix(name)?)))
                .min_by_key(unread),
            Self::Number(numbers) => {
                let (number, rest) = match numbers.unit {
                    Unit::Letter => match quoted(text, '\'')? {
                        (letters, rest) if letters.len() == 1 => (letters[0].as_number(), rest),
                        _ => return None,
                    },
                    Unit::Nanoseconds | Unit::TimeStep => {
                        numeral(text).and_then(|(it, rest)| Some((nanoseconds(it)?, rest)))?
                    }
                    _ => numeral(text).and_then(|(it, rest)| Some((it.parse().ok()?, rest)))?,
                };
                Some((Datum::Number(number), rest))
            }
            Self::Real(reals) => {
                let (numeral, rest) = numeral(text)?;
                let real = match reals.is_single {
                    true => numeral.parse::<f32>().map(f64::from),
                    false => numeral.parse(),
                };
                Some((Datum::real(real.ok()?), rest))
            }
            Self::List { item, style: ListStyle::Single, .. } => {
                item.read(text).map(|(only, rest)| (Datum::List(vec![only]), rest))
            }
            Self::List { style: ListStyle::Text, .. } => {
                let (letters, rest) = quoted(text, '"')?;
                match after(rest, "*") {
                    Some(count) => repeated(&letters, count),
                    None => Some((Datum::List(letters), rest)),
                }
            }
            Self::List { item, .. } => {
                let (mut items, mut rest) = (Vec::new(), after(text, "[")?);
                loop {
                    if let Some(rest) = after(rest, "]") {
                        return Some((Datum::List(items), rest));
                    }
                    if let (Some(count), [_]) = (after(rest, ";"), &items[..]) {
                        let (list, rest) = repeated(&items, count)?;
                        return Some((list, after(rest, "]")?));
                    }
                    let (next, left) =
                        item.read(after(rest, if items.is_empty() { "" } else { "," })?)?;
                    items.push(next);
                    rest = left;
                }
            }
            Self::Choice(variants) => {
                let (mut best, mut at) = (None, 0);
                while at < variants.len() {
                    if let Some((fields, rest)) = fields(&variants[at], text)
                        && best.as_ref().is_none_or(|it| rest.len() < unread(it))
                    {
                        best = Some((Datum::Variant(at, fields), rest));
                    }
                    at += 1;
                }
                best
            }
        }
    }
}

/// `text` starts with how many times.
fn repeated<'t>(items: &[Datum], text: &'t str) -> Parsed<'t, Datum> {
    fn size(items: &[Datum]) -> usize {
        items.iter().map(|item| 1 + size(item.parts())).sum()
    }
    let (count, rest) = numeral(text.trim_start())?;
    let fits = |count: &usize| count.saturating_mul(size(items)) <= MOST_REPEATED;
    let len = count.parse().ok().filter(fits)? * items.len();
    Some((Datum::List(items.iter().cycle().take(len).cloned().collect_vec()), rest))
}

fn fields<'t>(variant: &Variant, text: &'t str) -> Parsed<'t, Vec<Datum>> {
    let (mut rest, mut fields) = (after(text, variant.pieces[0])?, Vec::new());
    for (shape, piece) in variant.fields.iter().zip(&variant.pieces[1..]) {
        let (field, left) = shape.read(rest)?;
        fields.push(field);
        rest = after(left, piece)?;
    }
    Some((fields, rest))
}

/// What follows `piece` at the start of `text`. It is tried for each variant of each name, in unoptimised builds
/// too, so its loops are plain.
fn after<'t>(text: &'t str, piece: &str) -> Option<&'t str> {
    let (bytes, expected, mut at, mut nth) = (text.as_bytes(), piece.as_bytes(), 0, 0);
    while nth < expected.len() {
        if expected[nth] != b' ' {
            while at < bytes.len() && matches!(bytes[at], b' ' | b'\t' | b'\n' | b'\r') {
                at += 1;
            }
            if at == bytes.len() || bytes[at] != expected[nth] {
                return None;
            }
            at += 1;
        }
        nth += 1;
    }
    Some(&text[at..])
}

/// Up to the next punctuation, or the `..` of a range.
fn numeral(text: &str) -> Parsed<'_, &str> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    // The bytes from 128 on are for the `µ` of a duration.
    while end < bytes.len()
        && matches!(bytes[end], b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'+' | b'-' | b'.' | 128..)
        && !(bytes[end] == b'.' && bytes.get(end + 1) == Some(&b'.'))
    {
        end += 1;
    }
    (end > 0).then(|| text.split_at(end))
}

fn quoted(text: &str, quote: char) -> Parsed<'_, Vec<Datum>> {
    let (mut letters, mut rest) = (Vec::new(), text.strip_prefix(quote)?.chars());
    loop {
        let letter = match rest.next()? {
            letter if letter == quote => return Some((letters, rest.as_str())),
            '\\' => match rest.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                '0' => '\0',
                'u' => {
                    let (code, left) = rest.as_str().strip_prefix('{')?.split_once('}')?;
                    rest = left.chars();
                    char::from_u32(u32::from_str_radix(code, 16).ok()?)?
                }
                itself @ ('\\' | '"' | '\'') => itself,
                _ => return None,
            },
            letter => letter,
        };
        letters.push(Datum::Number(letter as i128));
    }
}
