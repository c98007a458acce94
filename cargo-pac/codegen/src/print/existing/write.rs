//! Writes additions into the file of a driver, and leaves the rest of its text as it is.

use super::{Additions, End, Existing, MatchedEnum};
use crate::plan::Plan;
use crate::print::file::record;
use crate::print::lines::{Lines, Owner};
use crate::print::mirrors::drawn_module;
use crate::print::scope::{Scope, some_if};
use crate::print::{Printed, Printer};
use std::collections::BTreeSet;

impl End {
    fn insertions(self, added: Lines) -> Vec<(usize, Lines)> {
        let comma = Lines::plain(if self.lacks_comma { "," } else { "" });
        if added.text.is_empty() {
            Vec::new()
        } else {
            vec![(self.after_last, comma), (self.at, added)]
        }
    }
}

impl MatchedEnum {
    fn insertions(&self, variants: Lines, arms: Lines) -> Vec<(usize, Lines)> {
        [self.variants_end.insertions(variants), self.arms_end.insertions(arms)].concat()
    }
}

impl Existing {
    /// The file with the arms of the printer's plan, and with `additions`.
    pub fn print(&self, mut printer: Printer, additions: &Additions) -> Printed {
        (printer.imported, printer.defined) = (self.imported.clone(), self.defined.clone());
        let mut insertions = self.new_actions(&mut printer, additions);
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
            insertions.extend(own.insertions(variants, arms));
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
        if file.text.is_empty() {
            return printer.finish(Lines::plain(&self.text));
        }
        let comment = record(&written).text;
        let comment = if self.record.is_some() { comment.trim_start() } else { &comment };
        let rest = [&self.text[done..end.start], comment, &self.text[end.end..]];
        file.write(&Owner::Nobody, &rest.concat());
        printer.finish(file)
    }

    /// The variants and the arms, each arm fitted to what the driver's `match` allows; and their places in the laws.
    fn new_actions(&self, printer: &mut Printer, additions: &Additions) -> Vec<(usize, Lines)> {
        let (mut arms, own) = (printer.arms(Plan::DRIVER), &self.actions);
        for arm in &mut arms.arms {
            let body = some_if(arm.can_fail, &arm.body);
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
        let mut insertions = own.insertions(arms.variants(), matching);
        for (place, law) in self.laws.iter().enumerate() {
            let is_left_out =
                |key: &str| additions.left_out.iter().any(|it| it.0 == place && it.1 == key);
            let planned = printer.plan.arms().iter().enumerate();
            let places =
                Vec::from_iter(planned.filter(|it| is_left_out(it.1.key())).map(|it| it.0));
            let added = arms.pattern(&self.op, &places).map(|it| format!("{}{it}", law.joint));
            insertions.extend(added.map(|it| (law.end, Lines::plain(&it))));
        }
        insertions
    }
}
