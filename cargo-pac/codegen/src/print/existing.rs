//! A driver that is there already: what it has, what it lacks, and where in its file that goes.

use super::file::record;
use super::lines::{Lines, Owner};
use super::mirrors::drawn_module;
use super::scope::{Scope, some};
use super::{LEFT_OUT, Printed, Printer, WRITTEN};
use crate::plan::{Draw, MirrorId, Plan, Setting, Value, make_unique};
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
    actions: Choice,
    /// The enums of `mod drawn`, by name.
    mirrors: BTreeMap<String, Choice>,
    /// Each `values = [..]`: the paths in it, and its end.
    value_lists: Vec<(Vec<String>, End)>,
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
struct Choice {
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

/// What an update adds besides the arms of its plan.
#[derive(Default)]
pub struct Additions {
    /// Variants for mirrors, and values for the list with this number.
    ways: Vec<(MirrorId, usize)>,
    values: Vec<(usize, Value, String)>,
    /// All that there is to write, whether the file has it or not.
    known: BTreeSet<String>,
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

    fn insertions(self, added: Lines) -> Vec<(usize, Lines)> {
        let comma = Lines::plain(if self.lacks_comma { "," } else { "" });
        if added.text.is_empty() {
            Vec::new()
        } else {
            vec![(self.after_last, comma), (self.at, added)]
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

impl Choice {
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
        let driver = file.items.iter().find_map(|it| {
            if let Item::Fn(it) = it {
                Some(it).filter(|it| it.sig.ident == function)
            } else {
                None
            }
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
        let actions =
            Choice::read(&text, declared, &driver.block, action.pat.to_token_stream().to_string())?;
        let types = drawn.map_or(&[][..], |it| &it.1);
        defined.extend(types.iter().filter_map(name_of).map(|name| format!("drawn::{name}")));
        let mirror = |item: &Item| {
            let Item::Impl(block) = item else { return None };
            let name =
                block.self_ty.to_token_stream().to_string().strip_prefix("drawn :: ")?.to_owned();
            let syn::ImplItem::Fn(build) = block.items.first()? else { return None };
            Some((
                name.clone(),
                Choice::read(&text, enum_named(types, &name)?, &build.block, "self".to_owned())
                    .ok()?,
            ))
        };
        let mut lists = ValueLists(&text, Vec::new());
        lists.visit_file(&file);
        let record = text.find(&format!("// {WRITTEN}")).map(|start| {
            let (comment, len) = comment_at(&text[start..]);
            (
                comment.replace(WRITTEN, "").split(',').map(|it| it.trim().to_owned()).collect(),
                start..start + len,
            )
        });
        Ok(Self {
            mirrors: file.items.iter().filter_map(mirror).collect(),
            value_lists: lists.1,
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
        let mut comments = self
            .text
            .split(&format!("// {LEFT_OUT}"))
            .skip(1)
            .map(|rest| comment_at(rest).0)
            .collect::<Vec<_>>()
            .into_iter();
        self.record.as_ref().is_some_and(|it| it.0.contains(name))
            || comments.any(|it| {
                it.split('(').next().is_some_and(|names| names.contains(&format!("`{name}`")))
            })
    }

    /// Whether `init` wrote this option of the attribute once. If it is gone, the user took it out.
    pub fn had_option(&self, option: &str) -> bool {
        self.leaves_out(&option_key(option))
    }

    /// Takes out of `plan` the arms that the driver has, or is not meant to have, and finds the
    /// variants that it lacks. `called` are the methods that it calls.
    pub fn trim(&self, plan: &mut Plan, called: &[String]) -> Additions {
        let known = plan.world_options().into_iter().map(option_key).collect();
        let mut additions = Additions { known, ..Additions::default() };
        for step in plan.arms().iter().filter_map(|arm| arm.steps.front()) {
            plan.visit(&step.value, &mut |value| self.note_variants(plan, value, &mut additions));
        }
        let arms = &mut plan.sets[Plan::DRIVER.0].arms;
        // Without a record, only the methods that API coverage asks for are known to be lacking.
        let is_offered = |arm: &crate::plan::Arm| {
            arm.is_owed || self.record.is_some() || arm.variant.starts_with("Advance")
        };
        let is_there = |arm: &crate::plan::Arm| {
            called.contains(&arm.method)
                || !arm.is_owed && self.actions.variants.contains(&arm.variant)
        };
        additions.known.extend(
            arms.iter()
                .filter(|arm| !arm.steps.is_empty() && (is_there(arm) || !is_offered(arm)))
                .map(|arm| arm.key().to_owned()),
        );
        arms.retain(|arm| is_offered(arm) && !is_there(arm) && !self.leaves_out(arm.key()));
        make_unique(arms, &self.actions.variants);
        additions
    }

    fn note_variants(&self, plan: &Plan, value: &Value, additions: &mut Additions) {
        match value {
            Value::Mirror { mirror, .. } => {
                let planned = &plan.mirrors[mirror.0];
                let Some(own) = self.mirrors.get(&planned.name) else { return };
                for (nth, name) in planned
                    .ways
                    .iter()
                    .enumerate()
                    .filter_map(|(nth, way)| Some((nth, way.name.as_ref()?)))
                {
                    let key = format!("{}::{name}", planned.name.trim_start_matches("Inner"));
                    let is_added = additions
                        .ways
                        .iter()
                        .any(|it| plan.mirrors[it.0.0].name == planned.name && it.1 == nth);
                    match own.variants.contains(name) {
                        true => _ = additions.known.insert(key),
                        false => additions.ways.extend(
                            (!is_added && !self.leaves_out(&key)).then_some((*mirror, nth)),
                        ),
                    }
                }
            }
            Value::Drawn(Draw { setting: Setting::Values(values), .. }) => {
                let names = Vec::from_iter(values.iter().map(|it| {
                    if let Value::Literal(it) = it { it.variant.as_deref() } else { None }
                }));
                for (place, (paths, _)) in self.value_lists.iter().enumerate() {
                    let Some((ty, _)) = paths.first().and_then(|it| it.rsplit_once("::")) else {
                        continue;
                    };
                    let has = |name: &str| paths.contains(&format!("{ty}::{name}"));
                    // A list is of this enum if all that it holds is.
                    if names.iter().flatten().filter(|name| has(name)).count() < paths.len() {
                        continue;
                    }
                    for (value, name) in values
                        .iter()
                        .zip(&names)
                        .filter_map(|(value, name)| Some((value, (*name)?)))
                    {
                        let key = format!("{}::{name}", ty.rsplit(':').next().unwrap_or(ty));
                        let is_added =
                            additions.values.iter().any(|it| (it.0, &it.2) == (place, &key));
                        match has(name) {
                            true => _ = additions.known.insert(key),
                            false => additions.values.extend(
                                (!is_added && !self.leaves_out(&key))
                                    .then(|| (place, value.clone(), key)),
                            ),
                        }
                    }
                }
            }
            _ => {}
        }
    }

    /// The file with the arms of the printer's plan, and with `additions`.
    pub fn print(&self, mut printer: Printer, additions: &Additions) -> Printed {
        (printer.imported, printer.defined) = (self.imported.clone(), self.defined.clone());
        let mut insertions = self.new_actions(&mut printer);
        for (name, own) in &self.mirrors {
            let (mut variants, mut arms) = (Lines::default(), Lines::default());
            for &(mirror, nth) in additions
                .live_ways(printer.plan)
                .filter(|it| printer.plan.mirrors[it.0.0].name == *name)
            {
                let mut way = printer.way(mirror, nth);
                variants.append(way.variant());
                arms.append(way.arm());
            }
            insertions.extend(
                own.variants_end
                    .insertions(variants)
                    .into_iter()
                    .chain(own.arms_end.insertions(arms)),
            );
        }
        for (place, (_, end)) in self.value_lists.iter().enumerate() {
            let values = additions.values.iter().filter(|it| it.0 == place);
            let codes = Vec::from_iter(
                values.map(|it| format!(" {}", printer.value(&it.1, &mut Scope::default()))),
            );
            insertions.extend(end.insertions(Lines::plain(&codes.join(","))));
        }
        let (drawn, items) = printer.new_items();
        let end = self.record.as_ref().map_or(self.text.len()..self.text.len(), |it| it.1.clone());
        let mut written = BTreeSet::from_iter(
            self.record.iter().flat_map(|it| &it.0).chain(&additions.known).cloned(),
        );
        written.extend(printer.written.iter().cloned());
        let items_at = self.text[..end.start].trim_end().len() + 1;
        insertions.push((self.imports_at, printer.use_items()));
        insertions.push(match self.drawn_end {
            Some(at) => (at, drawn),
            None => (items_at, drawn_module(drawn)),
        });
        insertions.push((items_at, items));
        insertions.sort_by_key(|&(at, _)| at);
        let (mut file, mut done) = (Lines::default(), 0);
        for (at, added) in insertions.into_iter().filter(|it| !it.1.text.is_empty()) {
            let at = at.min(end.start)
                + usize::from(
                    self.text[..end.start].get(at.saturating_sub(1)..=at) == Some("\r\n"),
                );
            file.write(&Owner::Nobody, &self.text[done..at]);
            file.append(added);
            done = at;
        }
        let is_unchanged = file.text.is_empty();
        file.write(
            &Owner::Nobody,
            &self.text[done..if is_unchanged { self.text.len() } else { end.start }],
        );
        if !is_unchanged {
            let comment = record(&written).text;
            file.write(
                &Owner::Nobody,
                &format!(
                    "{}{}",
                    if self.record.is_some() { comment.trim_start() } else { &comment },
                    &self.text[end.end..]
                ),
            );
        }
        printer.finish(file)
    }

    /// The variants and the arms, each arm fitted to what the driver's `match` allows.
    fn new_actions(&self, printer: &mut Printer) -> Vec<(usize, Lines)> {
        let (mut arms, own) = (printer.arms(Plan::DRIVER), &self.actions);
        for arm in &mut arms.arms {
            let body = if arm.can_fail { some(&arm.body) } else { arm.body.clone() };
            if arm.is_async && !own.can_await {
                let future = printer.finished(
                    &format!("async {{ {body} }}"),
                    self.is_async && printer.plan.has_runtime,
                );
                arm.body = format!(
                    "{future}{}.unwrap_or({})",
                    if arm.can_fail { ".flatten()" } else { "" },
                    printer.reply_of("false")
                );
            } else if arm.can_fail && !own.can_fail {
                arm.body = format!("{}(|| {body})", printer.runtime("drive::may_skip"));
            }
        }
        let matching = arms.matching(&self.op, if own.can_await { 4 } else { 0 });
        own.variants_end
            .insertions(arms.variants())
            .into_iter()
            .chain(own.arms_end.insertions(matching))
            .collect()
    }
}

impl Additions {
    fn live_ways<'a>(&'a self, plan: &'a Plan) -> impl Iterator<Item = &'a (MirrorId, usize)> {
        self.ways.iter().filter(|(mirror, nth)| !plan.mirrors[mirror.0].ways[*nth].is_dropped)
    }

    /// The methods and the variants that an update adds.
    pub fn names(&self, plan: &Plan) -> BTreeSet<String> {
        let arms = plan.arms().iter().filter(|arm| !arm.steps.is_empty() && !arm.method.is_empty());
        let way = |(mirror, nth): &(MirrorId, usize)| {
            let mirror = &plan.mirrors[mirror.0];
            Some(format!("{}::{}", mirror.name, mirror.ways[*nth].name.as_ref()?))
        };
        let variants =
            self.live_ways(plan).filter_map(way).chain(self.values.iter().map(|it| it.2.clone()));
        arms.map(|arm| arm.method.clone()).chain(variants).collect()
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
    items.iter().find_map(|it| {
        if let Item::Enum(it) = it { Some(it).filter(|it| it.ident == name) } else { None }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::Paths;
    use crate::plan::{Part, Planner, Role};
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
