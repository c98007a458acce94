//! Reads the condition under which a method's docs say that it panics. A driver excuses a panic only
//! under that condition.

use super::naming::has_word;

/// What a condition may speak of.
pub struct Operands {
    /// The names and types of the method's arguments that are integers.
    pub numbers: Vec<(String, String)>,
    /// The name of each method of the type that gives a size, and its call.
    pub sizes: Vec<(String, String)>,
}

/// Each with `_` for its right side. A phrase comes before any that is a part of it.
const RELATIONS: [(&str, &str); 24] = [
    ("is greater than or equal to _", ">="),
    ("is larger than or equal to _", ">="),
    ("is equal to or greater than _", ">="),
    ("is less than or equal to _", "<="),
    ("is _ or more", ">="),
    ("is _ or greater", ">="),
    ("is _ or less", "<="),
    ("is at least _", ">="),
    ("is not less than _", ">="),
    ("is greater than _", ">"),
    ("is larger than _", ">"),
    ("is bigger than _", ">"),
    ("is more than _", ">"),
    ("exceeds _", ">"),
    ("is less than _", "<"),
    ("is smaller than _", "<"),
    ("and _ are equal", "=="),
    ("and _ are the same", "=="),
    ("is equal to _", "=="),
    ("is _", "=="),
    (">= _", ">="),
    ("> _", ">"),
    ("< _", "<"),
    ("== _", "=="),
];

const INDEX_NAMES: [&str; 9] = ["index", "idx", "i", "j", "at", "pos", "position", "a", "b"];

/// The words that follow the `if` of a remark of one sentence.
fn words(remark: &str) -> Option<Vec<&str>> {
    let remark = remark.trim_end_matches('.').trim_start_matches("* ").trim_start_matches("- ");
    let text = (remark.strip_prefix("If ").map(|text| ("", text)))
        .or(remark.split_once(" if "))
        .or(remark.split_once(" when "))
        .filter(|_| !remark.contains(". "))?;
    let is_filler = |word: &&str| ["", "the", "given", "provided"].contains(word);
    Some(text.1.split([' ', '`', '*', ',']).filter(|word| !is_filler(word)).collect())
}

impl Operands {
    /// The condition as Rust, if every part of it is understood.
    pub fn condition(&self, remark: &str) -> Option<String> {
        let (words, mut clauses) = (words(remark)?, Vec::new());
        let mut rest = &words[..];
        loop {
            let (clause, after) = self.clause(rest)?;
            clauses.push(clause);
            rest = match after {
                [] => return Some(clauses.join(" || ")),
                ["or", "if", after @ ..] | ["or", after @ ..] => after,
                _ => return None,
            };
        }
    }

    /// The comparison that `words` start with, and the words after it.
    fn clause<'w>(&self, words: &'w [&'w str]) -> Option<(String, &'w [&'w str])> {
        let (&left, rest) = words.split_first()?;
        let (_, ty) = self.numbers.iter().find(|(name, _)| name == left)?;
        if let ["is", "out", "of", "bounds" | "range", after @ ..] = rest {
            // A column or a bit has other bounds than the length.
            let is_index = ty == "usize" && INDEX_NAMES.contains(&left);
            return Some((
                format!("{left} >= {}", self.only_length().filter(|_| is_index)?),
                after,
            ));
        }
        RELATIONS.iter().find_map(|(phrase, operator)| {
            let (mut rest, mut right) = (rest, String::new());
            for part in phrase.split(' ').filter(|&it| it != "the") {
                let (&word, after) = rest.split_first()?;
                rest = after;
                match part {
                    "_" => right = self.operand(word)?,
                    _ if part == word => {}
                    _ => return None,
                }
            }
            Some((format!("{left} {operator} {right}"), rest))
        })
    }

    fn operand(&self, word: &str) -> Option<String> {
        let name = word.trim_start_matches("self.").trim_end_matches("()");
        let size =
            self.sizes.iter().find(|(own, _)| own == name || (own == "len" && name == "length"));
        match word {
            "zero" => Some("0".to_owned()),
            _ if word.parse::<u64>().is_ok() || self.numbers.iter().any(|it| it.0 == word) => {
                Some(word.to_owned())
            }
            _ => size.map(|(_, call)| call.clone()),
        }
    }

    /// What "out of bounds" must mean, where the type has only one length.
    fn only_length(&self) -> Option<&str> {
        let is_limit = |name: &str| has_word(name, &["capacity", "inline", "max", "limit"]);
        let is_plain = self.sizes.iter().all(|(name, _)| name == "len" || is_limit(name));
        self.sizes.iter().find(|(name, _)| is_plain && name == "len").map(|(_, call)| &**call)
    }
}

/// In how many places a method may panic, if its docs say `remark`. Each alternative may be a check
/// of its own, and so may each index, and each end of a range.
pub fn places(remark: &str, indices: usize) -> usize {
    let text = remark.to_lowercase().replace("or equal", "").replace("or more", "");
    // A later sentence often only explains the first.
    let is_cause = |it: &&str| {
        it.contains("panic")
            || ["if ", "also ", "or ", "- ", "* "].iter().any(|start| it.starts_with(start))
    };
    let mut sentences = text.split(". ");
    let causes = sentences.next().into_iter().chain(sentences.filter(is_cause));
    let sentences = causes.flat_map(|it| it.split(" - ")).flat_map(|it| it.split(" * "));
    // In "a, b or c", a comma before the last "or" parts two alternatives.
    let commas =
        |sentence: &str| match sentence.split_once("if ").and_then(|it| it.1.rsplit_once(" or ")) {
            Some((list, _)) => list.matches(", ").count() - list.matches(", or ").count(),
            None => sentence.matches(", if ").count(),
        };
    let alternatives = sentences.map(|it| 1 + it.matches(" or ").count() + commas(it));
    alternatives.sum::<usize>().max(indices)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn operands(sizes: &[&str]) -> Operands {
        Operands {
            numbers: ["at", "b", "column"].map(|it| (it.to_owned(), "usize".to_owned())).into(),
            sizes: sizes.iter().map(|it| ((*it).to_owned(), format!("x.{it}()"))).collect(),
        }
    }

    #[test]
    fn a_condition_is_read_only_if_all_of_it_is_understood() {
        for (remark, expected) in [
            ("It will panic if `at` and `b` are the same.", Some("at == b")),
            ("Panics if `at` is zero.", Some("at == 0")),
            ("Panics if `at` is 4 or more.", Some("at >= 4")),
            ("If `at > b`, or if `b` exceeds the length.", Some("at > b || b > x.len()")),
            ("Panics when `at >= self.len()`.", Some("at >= x.len()")),
            ("Panics if `at` is out of bounds.", Some("at >= x.len()")),
            ("Panics if `at > capacity`.", None),
            ("Panics if `column` is out of bounds.", None),
            ("Panics if `at` is 0, or it is full.", None),
            ("If full. Or if `at` is 0.", None),
            ("Panics if `at` is 0. It also does if it is full.", None),
        ] {
            assert_eq!(
                operands(&["len", "inline_size"]).condition(remark).as_deref(),
                expected,
                "{remark}"
            );
        }
        assert_eq!(operands(&["len", "rows"]).condition("Panics if `at` is out of bounds."), None);
    }

    #[test]
    fn each_alternative_may_be_a_panic_of_its_own() {
        assert_eq!(places("Panics if `at` is greater than or equal to the length.", 1), 1);
        assert_eq!(places("Panics if it is empty or closed. Also if it is full.", 0), 3);
        assert_eq!(places("Panics if there are too many keys. That takes billions.", 0), 1);
        assert_eq!(places("Panics if it is empty, closed or full.", 0), 3);
        assert_eq!(places("Panics if it is empty, if it is closed, or if it is full.", 0), 3);
        assert_eq!(places("Panics if an index is out of bounds.", 2), 2);
    }
}
