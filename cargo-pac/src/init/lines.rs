//! A plan's parts as lines of Rust, each with what it is there for.

use super::plan::{Arm, Call, Guard, Owner, Plan, Usage, mentions};
use std::collections::BTreeSet;

/// A method that such a comment names is not added by an update.
pub const LEFT_OUT: &str = "// Not called:";
const WIDEST_COMMENT: usize = 88;

#[derive(Default)]
pub struct Lines {
    pub text: String,
    /// Where each owner's text starts.
    starts: Vec<(usize, Owner)>,
}

impl Lines {
    pub fn write(&mut self, owner: Owner, text: &str) {
        self.starts.push((self.text.len(), owner));
        self.text.push_str(text);
    }

    pub fn line(&mut self, owner: Owner, text: &str) {
        self.write(owner, &format!("{text}\n"));
    }

    pub fn append(&mut self, other: Self) {
        self.starts
            .extend(other.starts.into_iter().map(|(at, owner)| (at + self.text.len(), owner)));
        self.text.push_str(&other.text);
    }

    pub fn owner(&self, byte: usize) -> Owner {
        self.starts
            .iter()
            .rfind(|(start, _)| *start <= byte)
            .map_or(Owner::Nobody, |it| it.1.clone())
    }

    /// `start` begins with `//`. Nothing in `text` can end the comment.
    fn comment(&mut self, start: &str, text: &str) {
        let mut line = start.to_owned();
        for word in text.split_whitespace().map(pac_engine::text::printable) {
            if line.len() + word.len() >= WIDEST_COMMENT {
                self.line(
                    Owner::Nobody,
                    &format!("        {}", std::mem::replace(&mut line, "//".to_owned())),
                );
            }
            line.extend([" ", &word]);
        }
        self.line(Owner::Nobody, &format!("        {line}"));
    }
}

fn live(arms: &[Arm]) -> impl Iterator<Item = (usize, &Arm, &Call)> {
    arms.iter().enumerate().filter_map(|(nth, arm)| Some((nth, arm, arm.calls.front()?)))
}

fn parenthesised(parts: impl Iterator<Item = String>) -> String {
    let parts = Vec::from_iter(parts);
    if parts.is_empty() { String::new() } else { format!("({})", parts.join(", ")) }
}

pub fn variants(guard: Option<usize>, arms: &[Arm]) -> Lines {
    let mut lines = Lines::default();
    for (nth, Arm { variant, .. }, call) in live(arms) {
        let fields = parenthesised(call.fields.iter().map(|field| field.declaration.clone()));
        lines.line(Owner::Arm(guard, nth), &format!("    {variant}{fields},"));
    }
    lines
}

pub fn match_arms(guard: Option<usize>, op: &str, arms: &[Arm]) -> Lines {
    let mut lines = Lines::default();
    for (nth, Arm { variant, remark, .. }, Call { fields, body, .. }) in live(arms) {
        remark.iter().for_each(|remark| lines.comment("//", remark));
        let names =
            fields.iter().map(|it| format!("{}{}", if it.is_mut { "mut " } else { "" }, it.name));
        lines.line(
            Owner::Arm(guard, nth),
            &format!("        {op}::{variant}{} => {body},", parenthesised(names)),
        );
    }
    let is_called = |name: &str| live(arms).any(|(_, arm, _)| arm.method == name);
    let mut left_out: Vec<(&String, Vec<String>)> = Vec::new();
    for arm in arms.iter().filter(|arm| !is_called(&arm.method)) {
        let (Some(reason), name) = (&arm.reason, format!("`{}`", arm.method)) else { continue };
        match left_out.iter_mut().find(|(other, names)| *other == reason || names.contains(&name)) {
            Some((_, names)) => names.extend((!names.contains(&name)).then_some(name)),
            None => left_out.push((reason, vec![name])),
        }
    }
    for (reason, names) in left_out {
        lines.comment(LEFT_OUT, &format!("{} ({reason}).", names.join(", ")));
    }
    lines
}

fn guard(nth: usize, Guard { op, function, binding, ty, others, usage, arms }: &Guard) -> Lines {
    let (mut lines, owner) = (Lines::default(), || Owner::Name(function.clone()));
    let mutability = if live(arms).any(|(.., call)| call.mutates) { "mut " } else { "" };
    lines.line(owner(), &format!("\n#[derive(Action, Clone, Debug)]\nenum {op} {{"));
    lines.append(variants(Some(nth), arms));
    let (opening, closing) = match usage {
        Usage::Once => (format!("op: {op}) -> Reply {{\n    match op {{"), "    }\n}"),
        Usage::Setting => (format!("op: {op}) -> {ty} {{\n    match op {{"), "    }\n}"),
        Usage::Several => (
            format!(
                "ops: Vec<{op}>) -> Reply {{\n    let mut replies = Vec::new();\n    \
                 for op in ops {{\n    let reply = match op {{"
            ),
            "    };\n    replies.push(reply);\n    }\n    joined(replies, reply!(()))\n}",
        ),
    };
    lines.line(
        owner(),
        &format!("}}\n\nfn {function}({mutability}{binding}: {ty}{others}, {opening}"),
    );
    lines.append(match_arms(Some(nth), op, arms));
    lines.line(owner(), closing);
    lines
}

/// What the driver's arms, and `code` around them, need besides: the imports, and the items.
/// Nothing is written for a name that is `taken`.
pub fn support(plan: &Plan, code: &str, taken: &BTreeSet<String>) -> (Lines, Lines) {
    let needs = |arms| live(arms).flat_map(|(.., call)| call.mentions()).collect::<Vec<_>>();
    let mut wanted: BTreeSet<String> =
        mentions(code).into_iter().chain(needs(&plan.arms)).collect();
    wanted.extend(
        plan.fresh
            .front()
            .into_iter()
            .flat_map(Call::mentions)
            .filter(|_| code.contains("fn fresh")),
    );
    let is_wanted =
        |wanted: &BTreeSet<String>, name: &String| wanted.contains(name) && !taken.contains(name);
    loop {
        let items = plan
            .items
            .iter()
            .filter(|(name, _)| is_wanted(&wanted, name))
            .flat_map(|(_, text)| mentions(text));
        let guards = plan.guards.iter().filter(|it| is_wanted(&wanted, &it.function));
        let guards = guards.flat_map(|it| {
            let helper = if it.usage == Usage::Several { "joined" } else { "" };
            needs(&it.arms).into_iter().chain(mentions(&format!("{} Action Reply {helper}", it.ty)))
        });
        let more: BTreeSet<String> =
            items.chain(guards).filter(|name| !wanted.contains(name)).collect();
        if more.is_empty() {
            break;
        }
        wanted.extend(more);
    }
    let (mut imports, mut items) = (Lines::default(), Lines::default());
    let named = plan
        .imports
        .iter()
        .filter(|(name, _)| is_wanted(&wanted, name))
        .map(|(name, path)| (name.clone(), path.clone()));
    let mut paths: Vec<(String, String)> = named.collect();
    for path in wanted.iter().filter(|it| it.contains("::")) {
        let name = path.rsplit(':').next().unwrap_or(path);
        if !taken.contains(name) && paths.iter().all(|(_, known)| known != path) {
            let is_free = !wanted.contains(name)
                && paths.iter().all(|(_, known)| !known.ends_with(&format!("::{name}")));
            paths.push((path.clone(), if is_free { path.clone() } else { format!("{path} as _") }));
        }
    }
    paths.sort_by(|a, b| a.1.rsplit_once("::").cmp(&b.1.rsplit_once("::")));
    let module = |path: &str| path.rsplit_once("::").map(|(module, _)| module.to_owned());
    for group in paths.chunk_by(|a, b| module(&a.1) == module(&b.1)) {
        let braces = if group.len() > 1 { ["{", "}"] } else { ["", ""] };
        imports.write(
            Owner::Name(group[0].0.clone()),
            &format!("use {}::{}", module(&group[0].1).unwrap_or_default(), braces[0]),
        );
        for (nth, (name, path)) in group.iter().enumerate() {
            let last = path.rsplit("::").next().unwrap_or(path);
            imports.write(
                Owner::Name(name.clone()),
                &format!("{}{last}", if nth == 0 { "" } else { ", " }),
            );
        }
        imports.line(Owner::Nobody, &format!("{};", braces[1]));
    }
    for (nth, it) in
        plan.guards.iter().enumerate().filter(|(_, it)| is_wanted(&wanted, &it.function))
    {
        items.append(guard(nth, it));
    }
    for (name, text) in plan.items.iter().filter(|(name, _)| is_wanted(&wanted, name)) {
        items.line(Owner::Name(name.clone()), &format!("\n{}", text.trim()));
    }
    (imports, items)
}
