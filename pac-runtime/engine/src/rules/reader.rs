//! A rule from its text, for actions that are known only by name.

use super::pattern::{Entity, Fit, Matcher, NO_FIT, Pattern};
use super::{Rule, RuleKind};
use crate::collections::CollectVec;
use crate::json::unquoted;
use crate::model::variant_of;
use crate::text;
use std::sync::Arc;

const FORMS: &str = "write `never(X, after = A, until = B)`, `only(X, after = A, until = B)` or `possible(X)`; `until` is optional, and so is the `after` of `never`";

/// With `are_samples`, there are more actions than these, of the same variants.
pub(super) fn rule(text: &str, actions: &[String], are_samples: bool) -> Result<Rule, String> {
    let (name, inside) = call(text.trim()).ok_or(FORMS)?;
    let mut parts = split(inside, ',');
    let named = |part: &str| {
        Some(part.strip_prefix("same")?.trim_start().strip_prefix('=')?.trim().to_owned())
    };
    let same = parts.iter().skip(1).find_map(|it| named(it));
    parts.retain(|it| same.is_none() || named(it) != same);
    let pattern = |text| pattern(text, actions, are_samples, same.as_deref());
    let (mut after, mut until) = (None, None);
    let (action, others) = parts.split_first().ok_or(FORMS)?;
    for part in others {
        let (key, value) = part.split_once('=').ok_or(FORMS)?;
        let slot = match key.trim() {
            "after" => &mut after,
            "until" => &mut until,
            _ => return Err(FORMS.to_owned()),
        };
        if slot.replace(pattern(value.trim())?).is_some() {
            return Err(format!("`{}` is given twice", key.trim()));
        }
    }
    let kind = match (name, &after, &until) {
        ("never", ..) => RuleKind::Never,
        ("only", Some(_), _) => RuleKind::Only,
        ("possible", None, None) if same.is_none() => RuleKind::Possible,
        _ => return Err(FORMS.to_owned()),
    };
    let action = pattern(action)?;
    let is_named = |name: &String| action.text.split(['(', ',', ')']).any(|it| it.trim() == name);
    match same.as_ref().filter(|it| !is_named(it)) {
        Some(name) => {
            Err(format!("its action must have an argument `{name}`, as in `Ship({name})`"))
        }
        None => Ok(Rule { kind, action, after, until, same }),
    }
}

fn call(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = text.split_once('(')?;
    Some((name.trim(), rest.strip_suffix(')')?))
}

/// Splits `text` at each `separator` that is outside brackets, strings and characters. There is
/// always a part.
fn split(text: &str, separator: char) -> Vec<&str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0usize);
    let (mut letters, mut is_quoted) = (text.char_indices(), false);
    while let Some((at, letter)) = letters.next() {
        match letter {
            '\\' if is_quoted => _ = letters.next(),
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '\'' => match text.as_bytes()[at + 1..] {
                [b'\\', _, b'\'', ..] => _ = letters.nth(2),
                [_, b'\'', ..] => _ = letters.nth(1),
                _ => {}
            },
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ if letter == separator && depth == 0 => {
                parts.push(text[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.push(text[start..].trim());
    parts
}

/// One of the alternatives of a pattern.
#[derive(Clone)]
struct Alternative {
    action: String,
    /// It names just one action, whatever it looks like.
    is_exact: bool,
    output: Option<String>,
    /// The place of the argument that the rule's `same` names.
    entity: Option<usize>,
}

impl Alternative {
    fn read(text: &str, actions: &[String], same: Option<&str>) -> Self {
        let is_action = |name: &str| actions.iter().any(|action| action == name);
        let (action, output) = match split(text, '/')[..] {
            [action, _, ..] if !is_action(text) => {
                (action, text[action.len()..].trim_start().strip_prefix('/').map(str::trim))
            }
            _ => (text, None),
        };
        let quoted = unquoted(action).filter(|_| !is_action(action));
        Self {
            entity: call(action)
                .and_then(|it| split(it.1, ',').iter().position(|it| Some(*it) == same)),
            is_exact: quoted.is_some() || is_action(action),
            action: quoted.unwrap_or(action.to_owned()),
            output: output.map(|it| unquoted(it).unwrap_or(it.to_owned())),
        }
    }

    fn fits(&self, name: &str) -> bool {
        if self.is_exact || self.action == name {
            return self.action == name;
        }
        let fits_each = |own: &str, theirs: &str| {
            let (own, theirs) = (split(own, ','), split(theirs, ','));
            let fixed = own.strip_suffix(&[".."]);
            let is_long_enough =
                fixed.map_or(own.len() == theirs.len(), |it| it.len() <= theirs.len());
            let mut pairs = fixed.unwrap_or(&own).iter().zip(theirs).enumerate();
            is_long_enough
                && pairs.all(|(at, (&own, theirs))| {
                    own == "_" || Some(at) == self.entity || own == theirs
                })
        };
        match (call(&self.action), call(name)) {
            (Some(own), Some(theirs)) => own.0 == theirs.0 && fits_each(own.1, theirs.1),
            _ => self.action == "_" || self.action == variant_of(name),
        }
    }

    fn fit(&self, name: &str, output: &str) -> (Fit, Entity) {
        let argument = |at| split(call(name)?.1, ',').into_iter().nth(at);
        let entity = self.entity.and_then(argument).unwrap_or_default().to_owned();
        match self.fits(name) {
            false => NO_FIT,
            true if self.output.as_ref().is_none_or(|own| own == output) => (Fit::Whole, entity),
            true => (Fit::Action, entity),
        }
    }
}

fn pattern(
    text: &str,
    actions: &[String],
    are_samples: bool,
    same: Option<&str>,
) -> Result<Pattern, String> {
    let alternatives: Vec<Alternative> =
        split(text, '|').iter().map(|it| Alternative::read(it, actions, same)).collect_vec();
    for alternative in &alternatives {
        let is_known = |name: &String| {
            alternative.fits(name)
                || (are_samples && variant_of(name) == variant_of(&alternative.action))
        };
        if !actions.iter().any(is_known) {
            return Err(text::unknown_action(&alternative.action, actions));
        }
    }
    let outputs: Vec<String> =
        alternatives.iter().filter_map(|alternative| alternative.output.clone()).collect_vec();
    if outputs.iter().any(String::is_empty) {
        return Err("there is no output after a `/`".to_owned());
    }
    let open = move || -> Matcher {
        let alternatives = alternatives.clone();
        Box::new(move |name, output| {
            alternatives
                .iter()
                .map(|alternative| alternative.fit(name, output))
                .max()
                .unwrap_or(NO_FIT)
        })
    };
    Ok(Pattern { text: text.to_owned(), outputs, open: Arc::new(open) })
}

#[cfg(test)]
mod tests {
    use super::*;

    const ACTIONS: [&str; 6] = ["Pay", "Put(1, 2)", "Put(2, 2)", "a/b", "x, y", "SYN+ACK(V,V,0)"];

    fn read(text: &str) -> Result<Rule, String> {
        rule(text, &ACTIONS.map(str::to_owned), false)
    }

    fn fitting(pattern: &str) -> Vec<&'static str> {
        let matcher = (read(&format!("never({pattern})")).unwrap().action.open)();
        ACTIONS.into_iter().filter(|name| matcher(name, "done").0 == Fit::Whole).collect()
    }

    #[test]
    fn patterns_take_variants_wildcards_odd_names_and_outputs() {
        assert_eq!(fitting("Put"), ["Put(1, 2)", "Put(2, 2)"]);
        assert_eq!(fitting("Put(1, _) | Pay"), ["Pay", "Put(1, 2)"]);
        assert_eq!(fitting("Put(2, ..)"), ["Put(2, 2)"]);
        assert_eq!(fitting(r#"a/b | "x, y" | SYN+ACK(V,V,0)"#), ACTIONS[3..]);
        assert_eq!(fitting("_ / done"), ACTIONS);
        assert_eq!(fitting("Pay / failed"), [""; 0]);
    }

    #[test]
    fn punctuation_in_a_character_or_a_string_is_part_of_its_argument() {
        let rule = rule("never(Put(_, 2))", &["Put('a', 2)".to_owned()], true).unwrap();
        for key in ["','", "'('", "')'", r#"'"'"#, r"'\''", r"'\\'", r#""a\",(""#, "isn't"] {
            assert!((rule.action.open)()(&format!("Put({key}, 2)"), "").0 == Fit::Whole, "{key}");
        }
    }

    #[test]
    fn a_rule_that_could_check_nothing_is_refused() {
        let error = |text| read(text).unwrap_err();
        assert!(error("never(Pay, after = Pya)").starts_with("there is no action `Pya`"));
        assert!(error("never(Put(_))").starts_with("there is no action `Put(_)`"));
        assert!(error("never(Pay, until = Pay, until = Pay)").ends_with("twice"));
        assert_eq!(error("never(same = x, same = x)"), FORMS);
        for text in ["only(Pay)", "possible(Pay, after = Pay)", "always(Pay)", "never(Pay", "é"] {
            assert_eq!(error(text), FORMS);
        }
    }

    #[test]
    fn same_names_an_argument_of_the_action() {
        let rule = read("never(Put(key, _), after = Pay, same = key)").unwrap();
        assert_eq!((rule.action.open)()("Put(2, 2)", "").1, "2");
        assert!(
            read("never(Pay, after = Put(key, _), same = key)")
                .unwrap_err()
                .starts_with("its action must")
        );
    }
}
