//! Parts of values that can be the same in every run of one minute or one build, and differ later.
//!
//! A sign only ever adds a place to a blur. It is never applied to the text that is compared, where
//! a constant that happened to be today's process id would raise an alarm.

use super::node::{Node, Sort};
use std::time::SystemTime;

const OPAQUE: [&str; 2] = ["Instant", "ThreadId"];
const DAY: f64 = 86_400.0;
const YEAR: f64 = 365.2425 * DAY;
/// A smaller process id is likelier to be an argument that came back.
const SMALLEST_PID: u32 = 10_000;

pub(super) struct Signs {
    seconds: f64,
    pid: Option<String>,
}

impl Signs {
    pub fn now() -> Self {
        let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        let pid = Some(std::process::id()).filter(|&pid| pid >= SMALLEST_PID);
        Self { seconds, pid: pid.map(|pid| pid.to_string()) }
    }

    /// Quick, and false for most values.
    pub fn may_show_in(value: &str) -> bool {
        value.as_bytes().windows(4).any(|window| window.iter().all(u8::is_ascii_hexdigit))
            || OPAQUE.iter().any(|name| value.contains(name))
    }

    pub fn show_in(&self, node: &Node) -> bool {
        if node.sort != Sort::Leaf {
            return OPAQUE.contains(&node.head);
        }
        let mut words = node.head.split(|letter: char| !letter.is_ascii_alphanumeric());
        node.head.len() > 4
            && (self.has_date(node.head)
                || words.any(|word| {
                    is_address(word) || self.is_time(word) || Some(word) == self.pid.as_deref()
                }))
    }

    /// In seconds, or a finer unit, since 1970.
    fn is_time(&self, word: &str) -> bool {
        let is_near = |count: u64| {
            [1.0, 1e3, 1e6, 1e9]
                .iter()
                .any(|unit| (count as f64 / unit - self.seconds).abs() < 2.0 * DAY)
        };
        word.parse().is_ok_and(is_near)
    }

    /// Such as `2026-12-26`, of this year.
    fn has_date(&self, text: &str) -> bool {
        text.as_bytes().windows(8).any(|window| match window {
            [year @ .., b'-', b'0' | b'1', b'0'..=b'9', b'-'] => {
                let year = str::from_utf8(year).ok().and_then(|year| year.parse::<f64>().ok());
                year.is_some_and(|year| (year + 0.5 - 1970.0 - self.seconds / YEAR).abs() < 0.51)
            }
            _ => false,
        })
    }
}

fn is_address(word: &str) -> bool {
    word.strip_prefix("0x").is_some_and(|digits| {
        let significant = digits.trim_start_matches('0');
        (9..=12).contains(&significant.len())
            && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_suspect_only_if_it_is_about_now() {
        // Noon on 26 December 2026.
        let signs = Signs { seconds: 1_798_286_400.0, pid: Some("31337".to_owned()) };
        let shows = |text| signs.show_in(&Node::parse(text));
        for text in [
            "1798286399",
            "1798286400123.5",
            "2026-12-26T12:00:00Z",
            "\"at 0x7ffd1a2b3c40\"",
            "31337",
        ] {
            assert!(shows(text), "{text}");
        }
        for text in ["1500000000", "2001-09-09", "0xdeadbeef", "313370", "18446744073709551615"] {
            assert!(!shows(text), "{text}");
        }
    }
}
