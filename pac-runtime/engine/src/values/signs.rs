//! Parts of values that can be the same in every run of one minute, one build or one machine, and
//! differ elsewhere.
//!
//! A sign only ever adds a place to a blur. It is never applied to the text that is compared, where
//! a constant that happened to be today's process id would raise an alarm.

use super::node::{Node, Sort};
use std::ops::RangeInclusive;
use std::time::SystemTime;

const OPAQUE: [&str; 2] = ["Instant", "ThreadId"];
const DAY: f64 = 86_400.0;
/// In days from now: a time, and one that may be an expiry.
const ABOUT_NOW: RangeInclusive<f64> = -2.0..=2.0;
const SOON: RangeInclusive<f64> = -2.0..=400.0;
const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
/// A smaller process id is likelier to be an argument that came back.
const SMALLEST_PID: u32 = 10_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Sign {
    /// An address, a place in a file system or in source, or a standard type that is opaque.
    Sure,
    /// A time or a process id, which one checksum in many is by chance.
    Likely,
}

pub(super) struct Signs {
    seconds: f64,
    pid: Option<String>,
    /// Of a static, of the heap and of the stack.
    addresses: [usize; 3],
    folders: Vec<String>,
}

impl Signs {
    pub fn now() -> Self {
        static STATIC: u8 = 0;
        let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        let pid = Some(std::process::id()).filter(|&pid| pid >= SMALLEST_PID);
        let (heap, stack) = (Box::new(0), 0);
        let folders = [std::env::temp_dir(), std::env::current_dir().unwrap_or_default()];
        // As `Debug` writes them. Every path starts with the root.
        let written = folders.iter().filter(|it| it.parent().is_some()).map(|it| format!("{it:?}"));
        Self {
            seconds,
            pid: pid.map(|pid| pid.to_string()),
            addresses: [&STATIC, &*heap, &stack].map(|it| std::ptr::from_ref(it).addr()),
            folders: written
                .map(|it| it.trim_end_matches(['"', '/', '\\'])[1..].to_owned())
                .collect(),
        }
    }

    /// Quick, and false for most values.
    pub fn may_show_in(value: &str) -> bool {
        value.as_bytes().windows(4).any(|window| window.iter().all(u8::is_ascii_hexdigit))
            || ["/", "\\", ".rs"].iter().chain(&OPAQUE).any(|part| value.contains(part))
    }

    pub fn of(&self, node: &Node) -> Option<Sign> {
        if node.sort != Sort::Leaf {
            let is_place =
                node.head == "Location" && node.parts.iter().any(|it| it.head.ends_with(".rs\""));
            return (is_place || OPAQUE.contains(&node.head)).then_some(Sign::Sure);
        }
        let text = Some(node.head).filter(|text| text.len() > 4)?;
        let words: Vec<&str> = text.split(|it: char| !it.is_ascii_alphanumeric()).collect();
        let is_place =
            text.split(".rs:").skip(1).any(|rest| rest.starts_with(|it: char| it.is_ascii_digit()));
        if is_place
            || self.folders.iter().any(|it| text.contains(it))
            || words.iter().any(|it| self.is_address(it))
        {
            return Some(Sign::Sure);
        }
        let is_pid = words.iter().any(|&word| Some(word) == self.pid.as_deref());
        (is_pid || words.iter().any(|word| self.is_time(word)) || self.has_date(text, &words))
            .then_some(Sign::Likely)
    }

    fn is_address(&self, word: &str) -> bool {
        let number = word.strip_prefix("0x").and_then(|it| usize::from_str_radix(it, 16).ok());
        number
            .is_some_and(|number| self.addresses.iter().any(|own| number.abs_diff(*own) < own / 8))
    }

    /// Since 1970, in any unit from days to nanoseconds.
    fn is_time(&self, word: &str) -> bool {
        let units = [DAY, 3_600.0, 60.0, 1.0, 1e-3, 1e-6, 1e-9];
        let is_near = |count: u64, unit: f64| {
            if unit > 1.0 { ABOUT_NOW } else { SOON }
                .contains(&((count as f64 * unit - self.seconds) / DAY))
        };
        word.parse().is_ok_and(|count| units.iter().any(|&unit| is_near(count, unit)))
    }

    /// Such as `2026-12-26` or `26 Dec 2026`. One with a time of day may lie ahead.
    fn has_date(&self, text: &str, words: &[&str]) -> bool {
        let is_clock =
            |window: &[u8]| matches!(window, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']);
        let span = if text.as_bytes().windows(4).any(is_clock) { SOON } else { ABOUT_NOW };
        let number = |word: &str| word.split('T').next()?.parse::<u32>().ok();
        let days = |date: &[&str]| {
            let (year, month, day) = match MONTHS.iter().position(|&name| name == date[1]) {
                Some(nth) => (number(date[2])?, nth as u32 + 1, number(date[0])?),
                None => (
                    number(date[0])?,
                    number(date[1]).filter(|it| (1..=12).contains(it))?,
                    number(date[2]).filter(|&it| it < 32)?,
                ),
            };
            // Counted from March, so that a leap day comes last.
            let (year, month) =
                (f64::from(year) - f64::from(month < 3), f64::from((month + 9) % 12));
            Some(
                (year * 365.25).floor() + (month * 30.6 + 0.4).floor() + f64::from(day) - 719_484.0,
            )
        };
        words.windows(3).filter_map(days).any(|days| span.contains(&(days - self.seconds / DAY)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_belongs_to_this_time_and_place_is_a_sign() {
        let signs = Signs {
            // Noon on 26 December 2026.
            seconds: 1_798_286_400.0,
            pid: Some("31337".to_owned()),
            addresses: [0x7ffd_0000; 3],
            folders: vec!["/home/me".to_owned()],
        };
        let sure =
            ["\"at 0x7ffd3c40\"", "\"/home/me/x\"", "\"at src/a.rs:3:9\"", "Instant { t: 1 }"];
        let likely = [
            "1798286399",
            "1798286400123.5",
            "1800878400",
            "29971440",
            "31337",
            "2026-12-25",
            "2027-01-25T12:00:00Z",
            "\"Sat, 26 Dec 2026 09:05 GMT\"",
        ];
        let none = [
            "1500000000",
            "500000",
            "\"due 2026-03-01\"",
            "2026-12-30",
            "0x100000003",
            "313370",
            "18446744073709551615",
            "Location { x: 1 }",
        ];
        for (texts, sign) in
            [(&sure[..], Some(Sign::Sure)), (&likely, Some(Sign::Likely)), (&none, None)]
        {
            for text in texts {
                assert_eq!(signs.of(&Node::parse(text)), sign, "{text}");
                assert!(sign.is_none() || Signs::may_show_in(text), "{text}");
            }
        }
    }
}
