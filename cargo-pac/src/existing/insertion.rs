//! Adds the recorder's field to a literal or a pattern that the compiler says lacks it.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

const RECORDER: &str = "__pac::Recorder::new()";

/// A piece of text that is inserted at a byte offset of a user's file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Insertion {
    pub at: usize,
    pub text: String,
}

/// The insertion that answers an error with this `code`, which starts `at` a place in `source`.
pub fn for_error(code: &str, source: &str, at: usize) -> Option<Insertion> {
    let tokens = || source.parse().ok();
    let first = |group: Group, text| Insertion { at: group.span_open().byte_range().end, text };
    let last = |group: Group, text: &str| {
        let comma = match group.stream().into_iter().last() {
            Some(TokenTree::Punct(mark)) if mark.as_char() == ',' => "",
            None => "",
            Some(_) => ", ",
        };
        Insertion { at: group.span_close().byte_range().start, text: format!("{comma}{text}") }
    };
    Some(match code {
        "E0063" => {
            first(after(tokens()?, at, Delimiter::Brace)?, format!("_pac_recorder: {RECORDER},"))
        }
        "E0027" => first(after(tokens()?, at, Delimiter::Brace)?, "_pac_recorder: _,".to_owned()),
        "E0061" => last(after(tokens()?, at, Delimiter::Parenthesis)?, RECORDER),
        "E0023" => last(around(tokens()?, at)?, "_"),
        _ => return None,
    })
}

/// The innermost group that holds the place, other than at its very start.
fn around(tokens: TokenStream, at: usize) -> Option<Group> {
    let outer = tokens.into_iter().find_map(|token| match token {
        TokenTree::Group(it)
            if it.span().byte_range().start < at && at < it.span().byte_range().end =>
        {
            Some(it)
        }
        _ => None,
    })?;
    around(outer.stream(), at).or(Some(outer))
}

/// The group that follows the path which starts at the place.
fn after(tokens: TokenStream, at: usize, delimiter: Delimiter) -> Option<Group> {
    let siblings = around(tokens.clone(), at).map_or(tokens, |group| group.stream());
    let mut later = siblings.into_iter().filter(|token| token.span().byte_range().start >= at);
    let group =
        later.find_map(|token| if let TokenTree::Group(it) = token { Some(it) } else { None });
    group.filter(|group| group.delimiter() == delimiter)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_gains_the_field_once() {
        for (code, before, after) in [
            ("E0063", "f(^a::S { x, /* { */ y })", "f(a::S {_pac_recorder: R, x, /* { */ y })"),
            ("E0027", "let \"é{\" | ^S { x } = s;", "let \"é{\" | S {_pac_recorder: _, x } = s;"),
            ("E0061", "{ ^Self::<u8>(g(1),) }", "{ Self::<u8>(g(1),R) }"),
            ("E0023", "let S(^(a, b), c) = s;", "let S((a, b), c, _) = s;"),
        ] {
            let mut source = before.replace('^', "");
            let fix = for_error(code, &source, before.find('^').unwrap()).unwrap();
            source.insert_str(fix.at, &fix.text.replace(RECORDER, "R"));
            assert_eq!(source, after);
        }
        assert_eq!(for_error("E0063", "#[derive(Arbitrary)] struct S {}", 9), None);
    }
}
