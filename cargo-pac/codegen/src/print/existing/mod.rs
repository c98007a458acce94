//! A driver that is there already: what it has, and where in its file more can go.

mod additions;
mod laws;
mod write;

pub use additions::Additions;

use super::{LEFT_OUT, WRITTEN};
use crate::source::imports;
use proc_macro2::Span;
use quote::ToTokens;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, FnArg, Item, Pat};

/// A driver's file, and the places in it where things are added.
pub struct Existing {
    text: String,
    /// The driver's enum of actions, and its `match` on them.
    op: String,
    actions: MatchedEnum,
    /// The enums of `mod drawn`, by name.
    mirrors: BTreeMap<String, MatchedEnum>,
    /// Each `values = [..]`: the paths in it, and its end.
    value_lists: Vec<(Vec<String>, End)>,
    laws: Vec<laws::WrittenLaw>,
    imported: BTreeSet<String>,
    defined: BTreeSet<String>,
    imports_at: usize,
    /// The closing brace of `mod drawn`.
    drawn_end: Option<usize>,
    /// What earlier runs of `init` wrote, and where the comment that says so is.
    record: Option<(BTreeSet<String>, Range<usize>)>,
    is_async: bool,
}

/// An enum, and the `match` that has an arm for each of its variants.
struct MatchedEnum {
    variants: Vec<String>,
    variants_end: End,
    arms_end: End,
    /// The `match` is inside `Some(..)`, so an arm may use `?`; and it is inside an `async` block.
    can_fail: bool,
    can_await: bool,
}

/// Just after a list's last entry, and where the line that closes the list starts.
#[derive(Clone, Copy)]
struct End {
    after_last: usize,
    lacks_comma: bool,
    at: usize,
}

impl End {
    fn new(text: &str, last: Span, lacks_comma: bool, closing: Span) -> Self {
        let closing = closing.byte_range().start;
        let line = text[..closing].trim_end_matches([' ', '\t']);
        Self {
            after_last: last.byte_range().end,
            lacks_comma,
            at: if line.ends_with('\n') { line.len() } else { closing },
        }
    }
}

/// Finds the first `match` on a variable, and notes what is around it.
struct Matches<'f> {
    variable: String,
    /// Whether the visit is inside `Some(..)`, and inside an `async` block.
    around: [bool; 2],
    found: Option<(&'f syn::ExprMatch, [bool; 2])>,
}

impl<'f> Visit<'f> for Matches<'f> {
    fn visit_expr(&mut self, expr: &'f Expr) {
        let outer = self.around;
        match expr {
            Expr::Match(it) if it.expr.to_token_stream().to_string() == self.variable => {
                _ = self.found.get_or_insert((it, outer))
            }
            Expr::Call(it) if it.func.to_token_stream().to_string() == "Some" => {
                self.around[0] = true
            }
            Expr::Async(_) => self.around[1] = true,
            _ => {}
        }
        visit::visit_expr(self, expr);
        self.around = outer;
    }
}

impl MatchedEnum {
    /// `Err` says why no variant can be added.
    fn read(
        text: &str,
        declared: &syn::ItemEnum,
        body: &syn::Block,
        variable: String,
    ) -> Result<Self, &'static str> {
        let mut matches = Matches { variable, around: [false; 2], found: None };
        matches.visit_block(body);
        let (matched, [can_fail, can_await]) =
            matches.found.ok_or("it has no `match` on its action")?;
        let last =
            matched.arms.last().filter(|arm| !matches!(arm.pat, Pat::Wild(_) | Pat::Ident(_)));
        let last =
            last.ok_or("its `match` ends in an arm for any action, which would take the new ones")?;
        let (variants, lacks_comma) =
            (&declared.variants, last.comma.is_none() && !matches!(*last.body, Expr::Block(_)));
        Ok(Self {
            variants: variants.iter().map(|it| it.ident.to_string()).collect(),
            variants_end: End::new(
                text,
                variants.span(),
                !variants.trailing_punct(),
                declared.brace_token.span.close(),
            ),
            arms_end: End::new(text, last.span(), lacks_comma, matched.brace_token.span.close()),
            can_fail,
            can_await,
        })
    }
}

/// Collects each `#[action(values = [..])]`.
struct ValueLists<'t>(&'t str, Vec<(Vec<String>, End)>);

impl Visit<'_> for ValueLists<'_> {
    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        for setting in crate::source::arguments(&attribute.meta) {
            if let syn::Meta::NameValue(syn::MetaNameValue {
                path, value: Expr::Array(list), ..
            }) = setting
                && path.is_ident("values")
            {
                let paths = list
                    .elems
                    .iter()
                    .map(|it| it.to_token_stream().to_string().replace(' ', ""))
                    .collect();
                self.1.push((
                    paths,
                    End::new(
                        self.0,
                        list.elems.span(),
                        !list.elems.trailing_punct(),
                        list.bracket_token.span.close(),
                    ),
                ));
            }
        }
    }
}

/// The text of the comment lines that `text` starts with, and their length.
fn comment_at(text: &str) -> (String, usize) {
    let lines = text
        .split_inclusive('\n')
        .enumerate()
        .take_while(|(nth, line)| *nth == 0 || line.trim_start().starts_with("//"));
    let lines = Vec::from_iter(lines.map(|it| it.1));
    (lines.concat().replace("//", ""), lines.concat().len())
}

/// The names in the record that starts at this byte of `text`, and the place of that comment.
fn record_at(text: &str, start: usize) -> (BTreeSet<String>, Range<usize>) {
    let (comment, len) = comment_at(&text[start..]);
    let names = comment.replace(WRITTEN, "").split(',').map(|it| it.trim().to_owned()).collect();
    (names, start..start + len)
}

/// Whether a comment in `text` says that the method is not called.
fn is_said_to_be_left_out(text: &str, name: &str) -> bool {
    let start = format!("// {LEFT_OUT}");
    let mut comments = text.split(&start).skip(1).map(|rest| comment_at(rest).0);
    comments
        .any(|it| it.split('(').next().is_some_and(|names| names.contains(&format!("`{name}`"))))
}

/// Those of `methods` that `init` has never met, by the `text` of a driver's file. There are none if `init` has never
/// written to that file.
pub fn new_methods<'m>(text: &str, methods: &'m [String]) -> Vec<&'m String> {
    let records = Vec::from_iter(text.match_indices(WRITTEN).map(|it| record_at(text, it.0).0));
    let is_known = |name: &str| {
        records.iter().any(|it| it.contains(name)) || is_said_to_be_left_out(text, name)
    };
    let is_new = |name: &&String| !is_known(name) && !is_known(name.trim_start_matches("r#"));
    methods.iter().filter(|_| !records.is_empty()).filter(is_new).collect()
}

impl Existing {
    /// `Err` says why the driver `function` is not of a form that can be added to.
    pub fn read(text: String, function: &str) -> Result<Self, String> {
        let file = crate::source::parse(&text).map_err(|error| error.to_string())?;
        let (mut imported, mut defined, mut imports_at, mut drawn) =
            (BTreeSet::new(), BTreeSet::new(), None, None);
        for item in &file.items {
            match item {
                Item::Use(it) => {
                    imported.extend(
                        imports(it)
                            .into_iter()
                            .flat_map(|it| it.path.last().cloned().into_iter().chain([it.name])),
                    );
                    imports_at.get_or_insert(it.span().byte_range().start);
                }
                Item::Mod(it) if it.ident == "drawn" => drawn = it.content.as_ref(),
                other => defined.extend(name_of(other)),
            }
        }
        let driver = file.items.iter().find_map(|item| match item {
            Item::Fn(it) if it.sig.ident == function => Some(it),
            _ => None,
        });
        let driver = driver.ok_or("it is not at the top of its file")?;
        let Some(FnArg::Typed(action)) = driver.sig.inputs.get(1) else {
            return Err("it is not of the step form".to_owned());
        };
        if !driver.sig.output.to_token_stream().to_string().contains("Reply") {
            return Err(
                "it does not return a `Reply`; wrap the result of each arm in `reply!(..)`"
                    .to_owned(),
            );
        }
        let op = action.ty.to_token_stream().to_string();
        let declared =
            enum_named(&file.items, &op).ok_or(format!("`{op}` is no enum of its file"))?;
        let actions = MatchedEnum::read(
            &text,
            declared,
            &driver.block,
            action.pat.to_token_stream().to_string(),
        )?;
        let types = drawn.map_or(&[][..], |it| &it.1);
        defined.extend(types.iter().filter_map(name_of).map(|name| format!("drawn::{name}")));
        let mirror = |item: &Item| {
            let Item::Impl(block) = item else { return None };
            let name =
                block.self_ty.to_token_stream().to_string().strip_prefix("drawn :: ")?.to_owned();
            let syn::ImplItem::Fn(build) = block.items.first()? else { return None };
            Some((
                name.clone(),
                MatchedEnum::read(
                    &text,
                    enum_named(types, &name)?,
                    &build.block,
                    "self".to_owned(),
                )
                .ok()?,
            ))
        };
        let mut lists = ValueLists(&text, Vec::new());
        lists.visit_file(&file);
        // A file that two drivers were joined into has a record after each.
        let (mark, from) = (format!("// {WRITTEN}"), driver.span().byte_range().end);
        let record = text[from..].find(&mark).map(|it| record_at(&text, from + it));
        Ok(Self {
            mirrors: file.items.iter().filter_map(mirror).collect(),
            value_lists: lists.1,
            laws: laws::read(&driver.attrs, &op),
            imports_at: imports_at
                .or(file.items.first().map(|it| it.span().byte_range().start))
                .unwrap_or(0),
            drawn_end: drawn.map(|it| it.0.span.close().byte_range().start),
            is_async: driver.sig.asyncness.is_some(),
            text,
            op,
            actions,
            imported,
            defined,
            record,
        })
    }

    /// Whether `init` wrote it once, or a comment says that it is not called.
    fn leaves_out(&self, name: &str) -> bool {
        self.record.as_ref().is_some_and(|it| it.0.contains(name))
            || is_said_to_be_left_out(&self.text, name)
    }

    /// Whether `init` wrote this option of the attribute once. If it is gone, the user took it out.
    pub fn had_option(&self, option: &str) -> bool {
        self.leaves_out(&option_key(option))
    }
}

/// What the record calls an option, such as `#[clock]`.
pub fn option_key(option: &str) -> String {
    format!("#[{}]", option.split(' ').next().unwrap_or(option))
}

fn name_of(item: &Item) -> Option<String> {
    match item {
        Item::Fn(it) => Some(it.sig.ident.to_string()),
        Item::Enum(it) => Some(it.ident.to_string()),
        Item::Struct(it) => Some(it.ident.to_string()),
        Item::Type(it) => Some(it.ident.to_string()),
        _ => None,
    }
}

fn enum_named<'f>(items: &'f [Item], name: &str) -> Option<&'f syn::ItemEnum> {
    items.iter().find_map(|item| match item {
        Item::Enum(it) if it.ident == name => Some(it),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::Paths;
    use crate::plan::{Part, Planner, Role};
    use crate::print::Printer;
    use crate::testing::{Library, Text, file_of};

    const SOURCE: &str = "#[derive(Clone, Debug)] pub enum Mode { On, Off, /* Idle */ }
        pub enum Offer { None, Percent(u8), /* Fixed(u16) */ }
        #[derive(Default)] pub struct Subject;
        impl Subject { pub fn set(&mut self, mode: Mode, offer: Offer) {} pub fn stop(&mut self) {} /* pub fn go(&mut self) {} */ }";

    fn updated(source: &str, text: &str, called: &[&str]) -> String {
        let library = Library::of(source);
        let (index, def) = (&library.index, library.def("Subject"));
        let paths = Paths::new(index, library.test.root(), library.krate);
        let part = Part {
            name: "subject".to_owned(),
            is_reference: true,
            ty: crate::api::Ty::of(def),
            role: Role::Core,
        };
        let mut plan = Planner::new(index, &paths, def).existing_driver(vec![part], false);
        let existing = Existing::read(text.to_owned(), "subject").unwrap();
        let additions =
            existing.trim(&mut plan, &Vec::from_iter(called.iter().map(ToString::to_string)));
        existing.print(Printer::new(index, &paths, &plan, "pac_runtime"), &additions).text
    }

    #[test]
    fn a_method_is_new_though_the_driver_has_its_name_as_a_word() {
        let source = "#[derive(Default)] pub struct Subject;
            impl Subject { pub fn stop(&mut self) {} pub unsafe fn raw(&mut self) {} }";
        let methods = ["stop", "raw", "update", "delete"].map(str::to_owned);
        assert_eq!(new_methods(&file_of(source, "Subject"), &methods), ["update", "delete"]);
        assert!(new_methods("fn driver() {}", &methods).is_empty());
    }

    #[test]
    fn a_new_action_is_left_out_of_the_laws_that_it_would_break() {
        let source = "#[derive(Default)] pub struct Subject(Vec<u8>);
            impl Clone for Subject { fn clone(&self) -> Self { Self(self.0.clone()) } }
            impl Subject {
                pub fn put(&mut self, byte: u8) { self.0.push(byte) }
                /// Goes back to the initial state.
                pub fn reset(&mut self) { self.0.clear() }
                /* pub fn capacity(&self) -> usize { self.0.capacity() }
                pub fn set_limit(&mut self, limit: u8) {}
                pub fn last(&self) -> Option<u8> { self.0.last().copied() } */
            }";
        let grown = source.replace("/*", "").replace("*/", "");
        Text::of(&updated(&grown, &file_of(source, "Subject"), &["put", "reset"])).has(&[
            "changes_nothing(Op::Clone, without = Op::Capacity),",
            "| Op::Capacity | Op::SetLimit(..)),",
        ]);
    }

    #[test]
    fn an_update_adds_new_methods_and_variants_and_not_what_was_deleted() {
        let written = file_of(SOURCE, "Subject").replace(", Mode::Off]", "]");
        let kept = written.lines().filter(|line| {
            line.starts_with("//") || !line.contains("Stop") && !line.contains("Percent(")
        });
        let edited = String::from_iter(kept.flat_map(|line| [line, "\n"]));
        assert_eq!(updated(SOURCE, &edited, &["set"]), edited);
        let grown = SOURCE.replace("/*", "").replace("*/", "");
        let updated_once = updated(&grown, &edited, &["set"]);
        Text::of(&updated_once)
            .has(&[
                "Op::Go => reply!(subject.go())",
                "[Mode::On, Mode::Idle]",
                "Fixed(u16),",
                "Self::Fixed(value) => Offer::Fixed(value)",
            ])
            .lacks(&["Op::Stop", "Percent(", "Mode::Off]"]);
        assert_eq!(updated(&grown, &updated_once, &["set", "go"]), updated_once);
    }
}
