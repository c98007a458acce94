//! The statements of one test, before and after it is known what its calls return.

use super::literal;
use crate::plain::{Inliner, Line, name_of};
use crate::suites::suggestion::Suggestion;
use crate::tokens::identifiers;
use pac_engine::recorder::KEY_MARK;
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use syn::Expr;

const MOST_STEPS: usize = 8;
/// Starts a line that a probe prints.
const MARK: &str = "\u{1}pac returned ";

/// The statements of one test, without the values to assert.
pub struct Script {
    /// Each line comes with whether it belongs to the step that the test is about.
    lines: Vec<(Line, bool)>,
}

/// What each line of a script returned when it was run: the name of the type, and the `Debug` text
/// if there is one that never varies.
#[derive(Default)]
pub struct Returned(BTreeMap<usize, (String, Option<String>)>);

impl Returned {
    /// Reads what the runs of a probe printed.
    pub fn read<'p>(runs: impl Iterator<Item = &'p str>) -> Self {
        let mut returned = Self::default();
        for line in runs.flat_map(str::lines) {
            let parse = || {
                let (nth, rest) = line.split_once(MARK)?.1.split_once('\t')?;
                Some((nth.parse().ok()?, rest.split_once('\t')?))
            };
            let Some((nth, (ty, text))) = parse() else { continue };
            let text = (!text.is_empty() && !text.starts_with(KEY_MARK))
                .then(|| text.replace('\u{1e}', "\n"));
            let known = returned.0.entry(nth).or_insert((ty.to_owned(), text.clone()));
            known.1.take_if(|known| Some(&*known) != text.as_ref());
        }
        returned
    }

    fn text(&self, line: usize) -> Option<&str> {
        self.0.get(&line)?.1.as_deref()
    }
}

impl Script {
    /// `None` if the driver is not of the form that `init` writes.
    pub fn of(mut inliner: Inliner, suggestion: &Suggestion) -> Option<Self> {
        let mut focus = 0..0;
        for (step, action) in suggestion.actions.iter().enumerate() {
            let own = inliner.step(action, step == suggestion.step)?;
            focus = if step == suggestion.step { own } else { focus };
        }
        Some(Self::new(inliner.lines, focus))
    }

    /// A variable of the system is left out if nothing uses it.
    fn new(lines: Vec<Line>, focus: Range<usize>) -> Self {
        let (mut kept, mut used) = (Vec::new(), BTreeSet::new());
        for (nth, line) in lines.into_iter().enumerate().rev() {
            if let Line::Let { names, .. } = &line
                && names.iter().filter(|name| used.remove(&name.to_string())).count() == 0
                && !focus.contains(&nth)
            {
                continue;
            }
            used.extend(identifiers(line.value()));
            kept.push((line, focus.contains(&nth)));
        }
        kept.reverse();
        Self { lines: kept }
    }

    /// A test that prints what [`Returned`] reads.
    pub fn probe(&self, name: &str) -> String {
        let statement = |(nth, (line, _)): (usize, &(Line, bool))| {
            let value = line.value();
            line.binding().unwrap_or(quote!(match &(#value) {
                it => println!(
                    "{}{}\t{}\t{}", #MARK, #nth, ::std::any::type_name_of_val(it),
                    __pac::text!(it).replace('\n', "\u{1e}")
                ),
            }))
        };
        let body: TokenStream = self.lines.iter().enumerate().map(statement).collect();
        format!("\n#[test] fn {name}() {{ {body} }}\n")
    }

    /// What the step that the test is about does, for its name.
    pub fn claim(&self, suggestion: &Suggestion, returned: &Returned) -> String {
        let mut focus = self.lines.iter().enumerate().filter(|(_, (_, is_focus))| *is_focus);
        let iterates = focus
            .clone()
            .any(|(_, (line, _))| matches!(line, Line::Hold(name, _) if name == "items"));
        let Some((nth, (last, _))) = focus.next_back() else {
            return suggestion.outcome().to_owned();
        };
        let text = returned.text(nth).unwrap_or("()");
        let word = text.split('(').next().unwrap_or_default();
        match (last, suggestion.changes) {
            _ if suggestion.panics => "panics",
            _ if iterates => "yields each item",
            // Its call is made by another, whose result says nothing of its own.
            (Line::Check(Expr::MethodCall(call)), _)
                if !suggestion.is_about(&call.method.to_string()) =>
            {
                suggestion.outcome()
            }
            (Line::Check(value), _) if name_of(value).is_some() => "shows the contents",
            _ if ["None", "Some", "Ok", "Err", "true", "false"].contains(&word)
                || word.parse::<u32>().is_ok() =>
            {
                return format!("returns {word}");
            }
            (Line::Let { value: Expr::MethodCall(_), .. }, false) => "keeps the contents",
            (Line::Let { .. }, _) => "builds a working value",
            (_, true) => "changes the contents",
            (_, false) if text == "()" => "keeps the contents",
            (_, false) => "reflects the contents",
        }
        .to_owned()
    }

    /// `None` if it is too long, or would assert nothing from its own step on.
    pub fn test(&self, name: &str, returned: &Returned, panics: bool) -> Option<String> {
        let (mut body, mut is_reached, mut asserts) = (TokenStream::new(), false, panics);
        for (nth, (line, is_focus)) in self.lines.iter().enumerate() {
            let (value, ty) = (line.value(), returned.0.get(&nth).map_or("", |it| &it.0));
            let assertion = returned
                .text(nth)
                .filter(|_| ty != "()")
                .map(|text| literal::assertion(value, ty, text));
            is_reached |= is_focus;
            asserts |= is_reached && assertion.is_some();
            let bare = if ty == "()" { quote!(#value;) } else { quote!(let _ = #value;) };
            body.extend(line.binding().or(assertion).unwrap_or(bare));
        }
        let steps = self.lines.iter().filter(|(line, _)| matches!(line, Line::Check(_))).count();
        let attribute = if panics { "#[should_panic]\n" } else { "" };
        (asserts && steps <= MOST_STEPS)
            .then(|| format!("\n#[test]\n{attribute}fn {name}() {{\n{body}\n}}\n"))
    }
}
