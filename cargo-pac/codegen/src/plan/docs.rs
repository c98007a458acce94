//! What a method's documentation says that a driver must heed.

/// Modest arguments don't reach these, so a driver that allowed them would only hide other panics.
const OUT_OF_REACH: [&str; 11] = [
    "overflow",
    "isize::max",
    "usize::max",
    "allocation",
    "allocator",
    "to allocate",
    "be allocated",
    "out of memory",
    " oom",
    "max value",
    "poison",
];
const WITHIN_REACH: [&str; 12] = [
    "bounds",
    "zero",
    "empty",
    "greater",
    "larger than the",
    "less",
    "invalid",
    "not associated",
    "not contain",
    "`0`",
    " 0",
    "exceeds the",
];
const DENIALS: [&str; 7] = ["never ", "not ", "n't ", "non-", "without ", "instead of ", "no "];

/// A sentence with one of these speaks of another method, or of the past.
const CONTRASTS: [&str; 8] = [
    "unlike ",
    "whereas ",
    "no longer panic",
    "used to panic",
    "previously panic",
    "which panic",
    "which will panic",
    "would panic",
];

/// The paragraphs of `docs`, each after the heading that it is under. Examples are left out.
fn paragraphs(docs: &str) -> Vec<(String, String)> {
    let (mut all, mut heading, mut is_code) =
        (vec![(String::new(), String::new())], String::new(), false);
    for line in docs.lines().map(str::trim) {
        let is_fence = line.starts_with("```");
        is_code ^= is_fence;
        if line.starts_with('#') && !is_code {
            heading = line.trim_matches(['#', ' ', ':']).to_lowercase();
        }
        let is_link_target = line.starts_with('[') && line.contains("]:");
        match all.last_mut() {
            Some((_, text))
                if !(is_code
                    || is_fence
                    || is_link_target
                    || line.is_empty()
                    || line.starts_with('#')) =>
            {
                text.extend([line, " "])
            }
            _ => all.push((heading.clone(), String::new())),
        }
    }
    all.retain(|(_, text)| !text.is_empty());
    all
}

/// Its paragraphs as one text.
fn prose(docs: &str) -> String {
    paragraphs(docs).into_iter().map(|(_, text)| text).collect()
}

/// Whether `text` has one of `phrases`, with no denial just before it.
fn affirms(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_lowercase().replace(['*', ','], "");
    let is_denied = |at: usize| DENIALS.iter().any(|denial| text[..at].ends_with(denial));
    phrases.iter().any(|phrase| text.match_indices(phrase).any(|(at, _)| !is_denied(at)))
}

/// Whether it speaks of more items than a walk can add, as in "more than 65,535 keys". A text with
/// code in it may speak of an argument, which can be that large.
fn names_a_vast_count(text: &str) -> bool {
    let is_vast =
        |word: &str| word.replace([',', '_', '.'], "").parse::<u64>().is_ok_and(|it| it >= 10_000);
    let mut counts = text.split("more than ").skip(1).filter_map(|it| it.split(' ').next());
    !text.contains('`') && counts.any(is_vast)
}

/// What it says of when the method panics, if a driver can bring that about.
pub fn panics(docs: &str) -> Option<String> {
    const PHRASES: [&str; 6] =
        ["panics if", "panics when", "will panic", "may panic", "panic if", "panics on"];
    let says_so = |(heading, text): &(String, String)| {
        let lower = text.to_lowercase();
        let is_own = |sentence: &&str| !CONTRASTS.iter().any(|it| sentence.contains(it));
        let own: String = lower.split_inclusive(". ").filter(is_own).collect();
        let is_denial = lower.contains("panic") && !affirms(&own, &["panic"]);
        (heading.starts_with("panic") && !is_denial) || affirms(&own, &PHRASES)
    };
    let text: String = paragraphs(docs).into_iter().filter(says_so).map(|(_, text)| text).collect();
    let has =
        |text: &str, phrases: &[&str]| phrases.iter().any(|it| text.to_lowercase().contains(it));
    let is_out_of_reach = |text: &str| has(text, &OUT_OF_REACH) || names_a_vast_count(text);
    // One cause that is out of reach says nothing of another sentence's.
    let is_own_cause = |sentence: &str| affirms(sentence, &PHRASES) && !is_out_of_reach(sentence);
    let can_happen =
        has(&text, &WITHIN_REACH) || !is_out_of_reach(&text) || text.split(". ").any(is_own_cause);
    (!text.is_empty() && can_happen).then(|| text.trim().to_owned())
}

/// Older docs say "fails" of a method that has no other way to fail.
pub fn fails(docs: &str) -> Option<String> {
    let mut texts = paragraphs(docs).into_iter().map(|(_, text)| text);
    texts.find(|text| affirms(text, &["fails if", "fails when"])).map(|text| text.trim().to_owned())
}

/// Gives `Vec` for docs such as "See `Vec::insert`", if `method` is `insert` and they name no difference.
pub fn wrapped_type(docs: &str, method: &str) -> Option<&'static str> {
    let text = prose(docs);
    let is_like = affirms(&text, &["see ", "same as ", "like ", "equivalent to ", "identical to "])
        && !names_a_difference(&text)
        && !text.to_lowercase().contains("panic");
    let is_named = |ty: &&str| {
        let mut paths = text.split(|it: char| !it.is_alphanumeric() && !"_:".contains(it));
        paths.any(|it| format!("::{it}").ends_with(&format!("::{ty}::{method}")))
    };
    ["Vec", "VecDeque", "String"].into_iter().find(is_named).filter(|_| is_like)
}

/// Gives `iter` for docs such as "See [`iter`] for more details", if they name no difference.
pub fn detailed_in(docs: &str) -> Option<String> {
    let text = prose(docs);
    let (link, _) = text.split_once("See ")?.1.split_once(" for more details")?;
    let path = link.trim_start_matches(['[', '`']).split(['`', ']', '(']).next()?;
    path.rsplit("::").next().filter(|_| !names_a_difference(&text)).map(str::to_owned)
}

fn names_a_difference(text: &str) -> bool {
    affirms(text, &CONTRASTS) || affirms(text, &[" but ", "except", "instead"])
}

/// Whether its prose has one of `phrases`, with no denial before it.
pub fn mentions(docs: &str, phrases: &[&str]) -> bool {
    paragraphs(docs).iter().any(|(_, text)| affirms(text, phrases))
}

/// Whether it leaves open which item a call gives, or in which order.
pub fn leaves_open(docs: &str) -> bool {
    mentions(
        docs,
        &[
            "arbitrary",
            "unspecified",
            "random",
            "unordered",
            "no particular",
            "not specified",
            "not guaranteed",
            "no guarantee",
        ],
    )
}

/// Whether it says that a call keeps something other than memory.
pub fn keeps_something(docs: &str) -> bool {
    const KEEPING: [&str; 10] = [
        "kept",
        "keep",
        "retain",
        "preserv",
        "except",
        "remain",
        "surviv",
        "unchanged",
        "not reset",
        "not clear",
    ];
    let says_so = |sentence: &str| {
        affirms(sentence, &KEEPING)
            && !["memory", "capacity", "alloc"].iter().any(|it| sentence.contains(it))
    };
    paragraphs(docs).iter().flat_map(|it| it.1.split(". ")).any(says_so)
}

/// Whether it says that a buffer for output has a least size of its own, whatever the input.
pub fn asks_for_room(docs: &str) -> bool {
    mentions(docs, &["output buffer must have at least", "output buffer must be at least"])
}

/// Whether it says that a call which fails changes nothing.
pub fn promises_no_change(docs: &str) -> bool {
    let says_so = |sentence: &str| {
        affirms(
            sentence,
            &["unchanged", "not modified", "not be modified", "untouched", "no effect"],
        ) && affirms(sentence, &["err", "fail"])
    };
    paragraphs(docs).iter().flat_map(|it| it.1.split(". ")).any(says_so)
}

/// The range that it gives for a function's one number, as in "on a scale of 0-9" or "between 1 and 22".
pub fn range(docs: &str) -> Option<(u64, u64)> {
    let spaced = prose(docs).replace('`', "").replace("..=", " to ").replace('-', " to ");
    let words =
        Vec::from_iter(spaced.split_whitespace().map(|it| it.trim_matches(['.', ',', '(', ')'])));
    words.windows(4).find_map(|words| match words {
        ["scale" | "range" | "of" | "from" | "between", low, "to" | "and", high] => {
            Some((low.parse().ok()?, high.parse().ok()?)).filter(|(low, high)| low < high)
        }
        _ => None,
    })
}

/// The texts that its examples pass first to the function `name`.
pub fn example_texts(docs: &str, name: &str) -> Vec<String> {
    const MOST: usize = 4;
    let start = format!("{name}(\"");
    let calls = docs.split(&start).skip(1).filter_map(|rest| Some(rest.split_once('"')?.0));
    let mut texts = Vec::from_iter(calls.filter(|it| !it.contains('\\')).map(str::to_owned));
    texts.dedup();
    texts.truncate(MOST);
    texts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_panic_that_is_documented_and_can_happen_is_allowed() {
        let under =
            |text| panics(&format!("Does it.\n\n# Panics\n\n{text}\n\n# Examples\n\nMore."));
        assert_eq!(under("If `key` is\nunknown.").as_deref(), Some("If `key` is unknown."));
        assert!(under("Panics if `at` is out of bounds, or the capacity overflows.").is_some());
        assert!(under("Panics if `at > len`.\n\nPanics if the length overflows.").is_some());
        assert!(panics("Does it.\n\n**Panics** if it is shut.").is_some());
        assert!(panics("Does it.\n\nPanics, if it is shut.").is_some());
        for text in [
            "Panics if the room is locked.",
            "Panics if the slot was deallocated.",
            "Panics if the key is no longer valid.",
            "Panics if it was previously closed.",
            "[`Pool::take`] panics if it is shut.",
        ] {
            assert_eq!(under(text).as_deref(), Some(text));
        }
        for text in [
            "Panics if there are more than 65,535 keys.",
            "Panics if the new capacity overflows `usize`.",
            "This never panics.",
            "Unlike `Vec::remove`, which panics if `at` is out of bounds, this returns `None`.",
            "This no longer panics if it is empty.",
            "Panics if the lock is poisoned.",
        ] {
            assert_eq!(under(text), None);
        }
        assert_eq!(panics("It will not panic if it is empty.\n```\n// panics if\n```"), None);
    }

    #[test]
    fn a_range_and_example_texts_are_read() {
        assert_eq!(range("The level is on a scale of 0-9."), Some((0, 9)));
        assert_eq!(range("It must be between `1` and `22`, inclusive."), Some((1, 22)));
        assert_eq!(range("Since 2020-2021, it is one of 3 sorts."), None);
        assert_eq!(example_texts("```\nlet it = Url::parse(\"a:b\")?;\n```", "parse"), ["a:b"]);
    }
}
