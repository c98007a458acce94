//! A driver that is there already: what it has, and where in its file new actions go.

use super::lines::{self, LEFT_OUT, Lines};
use super::plan::{Owner, Plan};
use super::writer::{Part, Role};
use crate::api::{DefId, Driver, Index, Ty};
use anyhow::{Context, Result, bail};
use quote::ToTokens;
use std::collections::BTreeSet;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{FnArg, Item, Pat};

/// A driver's file, and the places in it where things are added.
pub struct Existing {
    text: String,
    op: String,
    pub variants: Vec<String>,
    /// The names that the file has already.
    taken: BTreeSet<String>,
    imports_at: usize,
    variants_at: Gap,
    arms_at: Gap,
}

/// Just after a list's last entry, and where that list's closing line starts.
struct Gap {
    after_last: usize,
    lacks_comma: bool,
    end: usize,
}

impl Gap {
    fn new(text: &str, after_last: usize, lacks_comma: bool, brace: usize) -> Self {
        let line = text[..brace].trim_end_matches([' ', '\t']);
        Self { after_last, lacks_comma, end: if line.ends_with('\n') { line.len() } else { brace } }
    }
}

struct Matches<'f>(String, Option<&'f syn::ExprMatch>);

impl<'f> Visit<'f> for Matches<'f> {
    fn visit_expr_match(&mut self, found: &'f syn::ExprMatch) {
        if found.expr.to_token_stream().to_string() == self.0 {
            self.1.get_or_insert(found);
        }
        syn::visit::visit_expr_match(self, found);
    }
}

fn names_in(tree: &syn::UseTree, names: &mut BTreeSet<String>) {
    match tree {
        syn::UseTree::Path(it) => names_in(&it.tree, names),
        syn::UseTree::Group(it) => it.items.iter().for_each(|tree| names_in(tree, names)),
        syn::UseTree::Name(it) => _ = names.insert(it.ident.to_string()),
        syn::UseTree::Rename(it) => names.extend([&it.ident, &it.rename].map(ToString::to_string)),
        syn::UseTree::Glob(_) => {}
    }
}

impl Existing {
    pub fn read(text: String, function: &str) -> Result<Self> {
        let file = crate::source::parse(&text)?;
        let (mut taken, mut driver, mut imports_at) = (BTreeSet::new(), None, None);
        for item in &file.items {
            match item {
                Item::Use(it) => {
                    names_in(&it.tree, &mut taken);
                    imports_at.get_or_insert(it.span().byte_range().start);
                }
                Item::Fn(it) => {
                    taken.insert(it.sig.ident.to_string());
                    driver = driver.or((it.sig.ident == function).then_some(it));
                }
                Item::Enum(it) => _ = taken.insert(it.ident.to_string()),
                Item::Struct(it) => _ = taken.insert(it.ident.to_string()),
                Item::Type(it) => _ = taken.insert(it.ident.to_string()),
                _ => {}
            }
        }
        let driver = driver.context("it is not at the top of its file")?;
        let Some(FnArg::Typed(action)) = driver.sig.inputs.get(1) else {
            bail!("it is not of the step form")
        };
        if !driver.sig.output.to_token_stream().to_string().contains("Reply") {
            bail!("it does not return a `Reply`; wrap the result of each arm in `reply!(..)`");
        }
        let op = action.ty.to_token_stream().to_string();
        let declared = file.items.iter().find_map(|item| match item {
            Item::Enum(it) if it.ident == op => Some(it),
            _ => None,
        });
        let declared = declared.with_context(|| format!("`{op}` is no enum of its file"))?;
        let mut matches = Matches(action.pat.to_token_stream().to_string(), None);
        matches.visit_block(&driver.block);
        let matched = matches.1.context("it has no `match` on its action")?;
        let Some(last) =
            matched.arms.last().filter(|arm| !matches!(arm.pat, Pat::Wild(_) | Pat::Ident(_)))
        else {
            bail!("its `match` ends in an arm for any action, which would take the new ones")
        };
        let (end, close) = (
            |span: proc_macro2::Span| span.byte_range().end,
            |brace: syn::token::Brace| brace.span.close().byte_range().start,
        );
        let is_block = matches!(*last.body, syn::Expr::Block(_));
        Ok(Self {
            variants: declared.variants.iter().map(|it| it.ident.to_string()).collect(),
            imports_at: imports_at
                .or(file.items.first().map(|it| it.span().byte_range().start))
                .unwrap_or(0),
            variants_at: Gap::new(
                &text,
                end(declared.variants.span()),
                !declared.variants.trailing_punct(),
                close(declared.brace_token),
            ),
            arms_at: Gap::new(
                &text,
                end(last.span()),
                last.comma.is_none() && !is_block,
                close(matched.brace_token),
            ),
            text,
            op,
            taken,
        })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether a comment says that it is not called.
    pub fn leaves_out(&self, method: &str) -> bool {
        let mut comments = self.text.split(LEFT_OUT).skip(1);
        comments.any(|rest| {
            let lines = rest
                .lines()
                .enumerate()
                .take_while(|(nth, line)| *nth == 0 || line.trim_start().starts_with("//"));
            let comment: String = lines.map(|(_, line)| line).collect();
            comment.split('(').next().is_some_and(|names| names.contains(&format!("`{method}`")))
        })
    }

    pub fn render(&self, plan: &Plan) -> Lines {
        let (imports, items) = lines::support(plan, "", &self.taken);
        let mut additions = vec![(self.imports_at, imports), (self.text.len(), items)];
        let lists = [
            (&self.variants_at, lines::variants(None, &plan.arms)),
            (&self.arms_at, lines::match_arms(None, &self.op, &plan.arms)),
        ];
        for (gap, added) in lists.into_iter().filter(|(_, added)| !added.text.is_empty()) {
            let mut comma = Lines::default();
            comma.write(Owner::Nobody, if gap.lacks_comma { "," } else { "" });
            additions.extend([(gap.after_last, comma), (gap.end, added)]);
        }
        additions.sort_by_key(|&(at, _)| at);
        let (mut file, mut done) = (Lines::default(), 0);
        for (at, added) in additions {
            file.write(Owner::Nobody, &self.text[done..at]);
            file.append(added);
            done = at;
        }
        file
    }
}

/// The values in a driver's system, by the names that its first parameter gives them.
pub fn parts(index: &Index, driver: &Driver, subject: DefId) -> Vec<Part> {
    let mut found = Vec::new();
    if let (Some(FnArg::Typed(first)), Some(system)) =
        (driver.function.sig.inputs.first(), driver.system())
    {
        bound(index, &first.pat, &system, subject, &mut found);
    }
    let mut parts: Vec<Part> = Vec::new();
    for (name, is_reference, ty) in found {
        let (role, ty) = match &ty {
            Ty::Named(name, args) if name.word() == "Handles" && args.len() == 1 => {
                (Role::Handles, args[0].clone())
            }
            _ if ty.def() != Some(subject) => (Role::Lent, ty),
            _ if parts.iter().any(|it| it.role == Role::Core) => (Role::Spare, ty),
            _ => (Role::Core, ty),
        };
        let place = if is_reference { format!("*{name}") } else { name.clone() };
        parts.push(Part { name, place, ty, written: "_".to_owned(), role });
    }
    parts
}

/// Each with whether its name is a reference.
fn bound(
    index: &Index,
    pattern: &Pat,
    ty: &Ty,
    subject: DefId,
    found: &mut Vec<(String, bool, Ty)>,
) {
    let members: Vec<(String, Ty)> = match ty {
        Ty::Tuple(types) => {
            types.iter().enumerate().map(|(nth, ty)| (nth.to_string(), ty.clone())).collect()
        }
        _ if ty.def() == Some(subject) => Vec::new(),
        _ => index.fields(ty),
    };
    let is_system = members.iter().any(|(_, member)| member.def() == Some(subject));
    match pattern {
        Pat::Ident(it) if is_system => found.extend(
            members.into_iter().map(|(name, ty)| (format!("{}.{name}", it.ident), false, ty)),
        ),
        Pat::Ident(it) => found.push((it.ident.to_string(), true, ty.clone())),
        Pat::Tuple(syn::PatTuple { elems, .. })
        | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }) => {
            let leading = elems.iter().take_while(|it| !matches!(it, Pat::Rest(_)));
            leading
                .zip(&members)
                .for_each(|(pattern, (_, ty))| bound(index, pattern, ty, subject, found));
        }
        Pat::Struct(it) => {
            for field in &it.fields {
                let named = members
                    .iter()
                    .filter(|(name, _)| *name == field.member.to_token_stream().to_string());
                named.for_each(|(_, ty)| bound(index, &field.pat, ty, subject, found));
            }
        }
        _ => {}
    }
}
