//! What a stored file's name says of a test that is gone.

use super::Selection;
use pac_runtime::__protocol::{Files, LONGEST_SLUG};

/// Whether the filter may select the test of the file with this stem. A hashed name has lost its
/// punctuation and perhaps its end, and then the doubt goes against the file.
pub fn may_match(selection: &Selection, stem: &str) -> bool {
    let Some(filter) = &selection.filter else { return true };
    match stem.rsplit_once('~') {
        Some(_) if selection.exact => stem_of(filter) == stem,
        Some((slug, _)) => {
            slug.len() >= LONGEST_SLUG || format!("-{slug}-").contains(&hyphenated(filter))
        }
        None => {
            let (name, filter) = (unescaped(&stem.replace('.', "::")), as_unescaped(filter));
            if selection.exact { name == filter } else { name.contains(&filter) }
        }
    }
}

fn stem_of(name: &str) -> String {
    let path = Files::new("lib", "", name).preferred("");
    path.rsplit('/').next().unwrap_or_default().trim_end_matches('.').to_owned()
}

/// With one `-` for each run of what a slug leaves out.
fn hyphenated(text: &str) -> String {
    let kept = |c: char| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' };
    let mut letters: Vec<char> = text.chars().map(kept).collect();
    letters.dedup_by(|a, b| (*a, *b) == ('-', '-'));
    letters.into_iter().collect()
}

fn unescaped(text: &str) -> String {
    let mut parts = text.split('%');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |done, part| {
        match part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(code) => format!("{done}{}{}", char::from(code), &part[2..]),
            None => format!("{done}%{part}"),
        }
    })
}

/// The first release wrote `→` as `%2192`, which reads back as `!92`.
fn as_unescaped(text: &str) -> String {
    let each = |c: char| match c.is_alphanumeric() {
        true => c.to_string(),
        false => unescaped(&format!("%{:02X}", u32::from(c))),
    };
    text.chars().map(each).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selects(filter: &str, exact: bool, stem: &str) -> bool {
        may_match(&Selection { filter: Some(filter.to_owned()), exact, ..Default::default() }, stem)
    }

    #[test]
    fn every_filter_that_selects_a_test_selects_its_file() {
        let long = format!("{}::End", "a".repeat(70));
        let today = ["m::door", "m::Big", "door (oak, 2)", "5%.a", "m::→", "aux::con", &long];
        let former = [("m::Big", "m.Big"), ("a→é", "a%2192é")];
        let today = today.map(|name| (name, stem_of(name)));
        for (name, stem) in today.into_iter().chain(former.map(|(name, it)| (name, it.into()))) {
            assert!(selects(name, true, &stem), "{stem}");
            for (cut, _) in name.char_indices() {
                let (start, end) = name.split_at(cut);
                assert!(selects(start, false, &stem) && selects(end, false, &stem), "{stem} {cut}");
            }
        }
    }

    #[test]
    fn another_filter_does_not() {
        for stem in ["m::big", "m::Big", "m::big door"].map(stem_of) {
            assert!(!selects("m::small", false, &stem) && !selects("m::", true, &stem), "{stem}");
        }
    }
}
