//! Writes faults as tests that call the type under test, and need nothing of ours.

use super::mirrors::Mirrors;
use super::{Examples, Inliner, Line};
use crate::api::{Driver, Index};
use crate::source::{Import, imports};
use crate::tokens::{identifiers, is_member};
use pac_engine::laws::Check;
use pac_engine::text::printable;
use pac_runtime::__protocol::{FaultNote, FaultSort};
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use std::collections::BTreeSet;
use syn::{Item, Pat};

/// Why a fault has no plain form, in words that follow "since".
type Reason = String;

const NOT_FOLLOWED: &str = "the driver is not of the form that `cargo pac init` writes";
/// Stands for the runtime's `Counted`, in a test of the law `drops`.
const COUNTED: &str =
    "thread_local!(static LIVE: std::cell::Cell<i32> = const { std::cell::Cell::new(0) });\n
/// A number that counts how many of its kind there are.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)] struct Counted(u16);\n
impl Counted { fn new(number: u16) -> Self { LIVE.set(LIVE.get() + 1); Self(number) } }\n
impl Clone for Counted { fn clone(&self) -> Self { Self::new(self.0) } }\n
impl Default for Counted { fn default() -> Self { Self::new(0) } }\n
impl Drop for Counted { fn drop(&mut self) { LIVE.set(LIVE.get() - 1) } }\n\n";

/// Whether a fault of its sort can be shown by calls alone.
fn has_form(fault: &FaultNote) -> bool {
    matches!(fault.kind, FaultSort::Panic | FaultSort::Crash | FaultSort::Hang | FaultSort::Law)
}

/// Writes the faults of one driver.
pub struct FaultWriter<'a> {
    index: &'a Index,
    driver: &'a Driver<'a>,
    items: Vec<Item>,
    examples: Examples,
}

impl<'a> FaultWriter<'a> {
    pub fn new(index: &'a Index, driver: &'a Driver<'a>, examples: Examples) -> Self {
        Self { index, driver, items: Mirrors::read(index.file(driver.def)).items, examples }
    }

    fn inliner(&self) -> Option<Inliner<'a>> {
        Inliner::new(self.index, self.driver, None, self.examples.clone())
    }

    /// A test for each of `faults`, after the imports that they need. One that has no plain form is a
    /// comment; if none has, that is the error.
    pub fn file(&self, faults: &[FaultNote]) -> Result<String, Reason> {
        let (mut text, mut used, mut failures) = (String::new(), BTreeSet::new(), Vec::new());
        let driver = self.index.name(self.driver.def).trim_start_matches("r#").to_owned();
        for (nth, fault) in faults.iter().enumerate() {
            let number = if faults.len() > 1 { format!("_{}", nth + 1) } else { String::new() };
            let name = format_ident!("{driver}_fault{number}");
            text += &format!("// {}\n", printable(&fault.reason));
            match self.body(fault).and_then(|body| self.checked(body)) {
                Ok(body) => {
                    used.extend(identifiers(&body));
                    let start = if body.to_string().contains(". await") {
                        quote!(#[tokio::test] async)
                    } else {
                        quote!(#[test])
                    };
                    text += &format!("{}\n\n", quote!(#start fn #name() { #body }));
                }
                Err(reason) => {
                    text += &format!("// It has no plain form, since {reason}.\n\n");
                    failures.push(reason);
                }
            }
        }
        if failures.len() == faults.len() {
            return Err(failures.swap_remove(0));
        }
        let counted =
            if used.contains("Counted") && !self.has_own_counted() { COUNTED } else { "" };
        let mut crates = vec!["serde", "serde_json", "postcard"];
        crates.retain(|it| used.contains(*it));
        let needs = match crates[..] {
            [] => String::new(),
            _ => format!("// It needs these dev-dependencies: {}.\n", crates.join(", ")),
        };
        Ok(format!("{needs}#![allow(unused)]\n\n{}\n{counted}{text}", self.imports(&used)))
    }

    /// The statements that `actions` come to, after the one that makes the system, for a person to read. They may use the driver's helpers.
    pub fn calls(&self, actions: &[String]) -> Option<TokenStream> {
        let mut inliner = self.inliner()?;
        let start = inliner.lines.len();
        actions.iter().try_for_each(|action| inliner.step(action, false).map(drop))?;
        super::readable::tidy_lines(&mut inliner.lines, start);
        let fresh = inliner.body_of("fresh").map(ToTokens::into_token_stream);
        Some(rewritten(statements(&inliner.lines), fresh.as_ref(), self.has_own_counted()))
    }

    /// Each name that the driver's file imports, with its path.
    fn imported(&self) -> impl Iterator<Item = Import> {
        self.items.iter().flat_map(|item| match item {
            Item::Use(it) => imports(it),
            _ => Vec::new(),
        })
    }

    /// Whether the name `Counted` is a type of the user's, and not the runtime's.
    fn has_own_counted(&self) -> bool {
        self.imported().any(|it| it.name == "Counted" && !is_ours(&it.path))
    }

    /// The `use` lines of the tests. All imports from the user's crates are kept, since a trait is used
    /// without being named.
    fn imports(&self, used: &BTreeSet<String>) -> String {
        let is_needed = |it: &Import| {
            let is_plumbing =
                ["BTreeSet", "Debug", "Duration", "mem", "sleep"].contains(&&*it.name);
            !is_ours(&it.path) && (used.contains(&it.name) || !is_plumbing)
        };
        self.imported().filter(is_needed).map(|it| format!("use {};\n", it.text())).collect()
    }

    /// `body`, unless it still uses something of the runtime's or of the driver's.
    fn checked(&self, body: TokenStream) -> Result<TokenStream, Reason> {
        let declared = self.items.iter().filter_map(|item| match item {
            Item::Fn(it) => Some(it.sig.ident.to_string()),
            Item::Struct(it) => Some(it.ident.to_string()),
            _ => None,
        });
        let ours = self
            .imported()
            .filter(|it| is_ours(&it.path) && it.name != "Counted")
            .map(|it| it.name);
        // A variable or a method may have the name of the driver, or of a helper.
        let text = format!(" {body}");
        let is_used = |name: &String| {
            [" (", " ::", " >"].iter().any(|after| {
                text.replace(&format!(". {name} "), "")
                    .replace(&format!(":: {name} "), "")
                    .contains(&format!(" {name}{after}"))
                    || text.contains(&format!("({name}{after}"))
            })
        };
        match declared.chain(ours).find(is_used) {
            Some(name) => Err(format!("its steps need the driver's `{name}`")),
            None => Ok(body),
        }
    }

    fn body(&self, fault: &FaultNote) -> Result<TokenStream, Reason> {
        if !has_form(fault) {
            return Err("only a panic, a crash, a hang and a broken law have one".to_owned());
        }
        let is_of_drops = fault.law.as_deref() == Some("drops");
        let body = match &fault.twin {
            Some(twin) => self.comparison(fault, twin),
            None if is_of_drops => self.steps(fault).map(|steps| quote!({ #steps } assert_eq!(LIVE.get(), 0, "items were leaked or dropped twice");)),
            None => self.steps(fault),
        };
        let inliner = self.inliner().ok_or(NOT_FOLLOWED)?;
        let fresh = inliner.body_of("fresh").map(ToTokens::into_token_stream);
        let keeps_counted = is_of_drops || fault.kind == FaultSort::Crash || self.has_own_counted();
        Ok(rewritten(body.ok_or(NOT_FOLLOWED)?, fresh.as_ref(), keeps_counted))
    }

    /// The witness, with the assertion of its law if it has one.
    fn steps(&self, fault: &FaultNote) -> Option<TokenStream> {
        let mut inliner = self.inliner()?;
        let mut last = inliner.lines.len();
        for action in &fault.witness {
            last = inliner.step(action, false)?.start;
        }
        let (start, end) = inliner.lines.split_at(last);
        let Some(assertion) =
            fault.assertion.as_ref().filter(|_| fault.law.as_deref() != Some("drops"))
        else {
            return Some(statements(&inliner.lines));
        };
        let names = Vec::from_iter(inliner.types.iter().map(|it| &it.0));
        let on = pattern_after_on(&fault.message);
        let action = fault.witness.last().map_or("", String::as_str);
        let law = |code: &str| {
            let statements = inliner.law(code, on.as_ref(), action)?;
            let used = identifiers(quote!(#(#statements)*));
            let lent = names.iter().filter(|it| used.contains(&it.to_string()));
            let system = match &names[..] {
                _ if !used.contains("system") => quote!(#(let #lent = &#lent;)*),
                [only] => quote!(let system = #only;),
                several => quote!(let system = (#(#several),*);),
            };
            Some((system, statements))
        };
        let (before, after) = assertion.split_once(Check::LAST_STEP).unwrap_or(("", assertion));
        let ((_, before), (lent, after)) = (law(before)?, law(after)?);
        let (start, end) = (statements(start), statements(end));
        Some(quote!(#start #(#before)* #end #lent #(#after)*))
    }

    /// Both sequences, and an assertion that their last answers are the same.
    fn comparison(&self, fault: &FaultNote, twin: &[String]) -> Option<TokenStream> {
        // Where a split step is the last, its two parts together must give what it gives.
        let is_split_last = twin.len() > fault.witness.len() && twin.last() != fault.witness.last();
        let side = |actions: &[String], shown: usize| {
            let mut inliner = self.inliner()?;
            let ends = actions
                .iter()
                .map(|it| Some(inliner.step(it, false)?.end - 1))
                .collect::<Option<Vec<_>>>()?;
            let names = [format_ident!("first"), format_ident!("second")];
            for (name, &end) in names.iter().zip(&ends[ends.len().checked_sub(shown)?..]) {
                let Line::Check(value) = &inliner.lines[end] else { return None };
                inliner.lines[end] = Line::Hold(name.clone(), value.clone());
            }
            let steps = statements(&inliner.lines);
            let last = if shown == 1 { quote!(first) } else { quote!([first, second].concat()) };
            Some(quote!({ #steps format!("{:?}", #last) }))
        };
        let (one, other) = (side(&fault.witness, 1)?, side(twin, 1 + usize::from(is_split_last))?);
        Some(quote!(let one = #one; let other = #other; assert_eq!(one, other);))
    }
}

/// Whether `path` leads into the runtime, which a manifest may have renamed.
fn is_ours(path: &[String]) -> bool {
    path.first().is_some_and(|it| it == "pac" || it.starts_with("pac_"))
}

fn statements(lines: &[Line]) -> TokenStream {
    let each = lines.iter().map(|line| {
        let value = line.value();
        line.binding().unwrap_or(quote!(#value;))
    });
    each.collect()
}

/// The pattern of the `on` in a law's line.
fn pattern_after_on(law: &str) -> Option<Pat> {
    let law = law.replace("on=", "on =");
    let (_, rest) = law.rsplit_once(" on =")?;
    syn::parse::Parser::parse_str(Pat::parse_multi, rest.trim().strip_suffix(')')?).ok()
}

/// `tokens` with the body of `fresh` for each call of it. Unless the test `keeps_counted`, a `Counted`
/// becomes a plain number.
fn rewritten(tokens: TokenStream, fresh: Option<&TokenStream>, keeps_counted: bool) -> TokenStream {
    let (all, mut plain) = (Vec::from_iter(tokens), TokenStream::new());
    let mut rest = &all[..];
    while let [first, after @ ..] = rest {
        let (made, taken) = match (first, after, fresh) {
            (TokenTree::Ident(it), ..) if is_member(&all[..all.len() - rest.len()]) => {
                (it.to_token_stream(), 1)
            }
            (TokenTree::Ident(it), [TokenTree::Group(_), ..], Some(body)) if it == "fresh" => {
                (rewritten(body.clone(), None, keeps_counted), 2)
            }
            (TokenTree::Ident(it), ..) if it == "Counted" && !keeps_counted => match after {
                [_, _, TokenTree::Ident(new), TokenTree::Group(number), ..] if new == "new" => {
                    (number.stream(), 5)
                }
                [_, _, TokenTree::Ident(new), ..] if new == "new" => (quote!(u16::from), 4),
                _ => (quote!(u16), 1),
            },
            (TokenTree::Group(it), ..) => {
                let inside = rewritten(it.stream(), fresh, keeps_counted);
                (Group::new(it.delimiter(), inside).into_token_stream(), 1)
            }
            (other, ..) => (other.to_token_stream(), 1),
        };
        plain.extend(made);
        rest = &rest[taken..];
    }
    plain
}

#[cfg(test)]
mod tests {
    use quote::quote;

    #[test]
    fn only_the_drivers_own_helpers_are_written_out() {
        let code = quote!(Pot::fresh().fresh(
            fresh(),
            Pot { a: fresh(), ..fresh() },
            Mode::Counted,
            Counted::new(1)
        ));
        let plain = quote!(Pot::fresh().fresh(new(), Pot { a: new(), ..new() }, Mode::Counted, 1));
        assert_eq!(
            super::rewritten(code, Some(&quote!(new())), false).to_string(),
            plain.to_string()
        );
    }

    #[test]
    fn a_crate_whose_name_only_begins_as_ours_does_is_the_users() {
        let are_ours = ["pac_runtime", "pac", "packet"].map(|it| super::is_ours(&[it.to_owned()]));
        assert_eq!(are_ours, [true, true, false]);
    }
}
