//! Finds a secret in a message where the system has encoded or decoded it, as in an `Authorization` header.
//!
//! This is only for text that is shown. In the values that are compared, an experiment masks whatever follows a secret.

use crate::secrets::{Placeholder, placeholders, unquoted};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};

/// A message may have cut the secret short, so this many of its bytes are enough to know it by.
const TELLING_BYTES: usize = 6;

/// `text` with `${NAME:encoded}` for each word, and each list of bytes, that holds a part of a secret in base64 or in hex.
pub fn conceal_encoded(mut text: String) -> String {
    let is_in_word = |it: char| it.is_ascii_alphanumeric() || "+/-_".contains(it);
    let is_in_list = |it: char| it.is_ascii_digit() || ", ".contains(it);
    for Placeholder { name, text: secret } in
        placeholders().into_iter().filter(|it| !it.name.ends_with(":bytes}"))
    {
        let name = format!("{}:encoded}}", name.split([':', '}']).next().unwrap_or_default());
        for part in secret.as_bytes().windows(TELLING_BYTES) {
            for form in
                [URL_SAFE.encode(part), STANDARD.encode(part), hex(part).to_uppercase(), hex(part)]
            {
                text = with_name_around(text, &form, is_in_word, &name);
            }
        }
        for decoded in [from_hex(&secret), from_base64(&secret)].into_iter().flatten() {
            for part in
                decoded.windows(TELLING_BYTES).filter(|it| it.iter().any(|byte| *byte != it[0]))
            {
                text = with_name_around(text, &unquoted(part), is_in_list, &name);
                text = with_name_around(text, &hex(part), is_in_word, &name);
            }
        }
    }
    text
}

/// Replaces each longest stretch of letters that pass `belongs`, and that holds `form`.
fn with_name_around(mut text: String, form: &str, belongs: fn(char) -> bool, name: &str) -> String {
    let mut done = 0;
    while let Some(at) = text[done..].find(form).map(|it| done + it) {
        let start = text[..at].trim_end_matches(belongs).len();
        let end = text.len() - text[at..].trim_start_matches(belongs).len();
        text.replace_range(start..end, name);
        done = start + name.len();
    }
    text
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|it| format!("{it:02x}")).collect()
}

fn from_hex(text: &str) -> Option<Vec<u8>> {
    (0..text.len() / 2)
        .map(|nth| u8::from_str_radix(text.get(2 * nth..2 * nth + 2)?, 16).ok())
        .collect()
}

/// It leaves out a last group that is not whole.
fn from_base64(text: &str) -> Option<Vec<u8>> {
    let letters = text.trim_end_matches('=').as_bytes();
    let groups = &letters[..letters.len() / 4 * 4];
    STANDARD.decode(groups).or_else(|_| URL_SAFE.decode(groups)).ok()
}
