//! Follows a driver's code for known actions, and keeps the calls that it comes to.

use super::script::{Line, Script};
use super::substitute::{Bound, Names, Substitution, as_call, name_of, parts};
use crate::api::{Driver, Found, Index, ModuleId, Space};
use crate::suites::suggestion::Suggestion;
use quote::{ToTokens, format_ident};
use syn::{Expr, ExprMatch, FnArg, Ident, Item, ItemFn, Pat, Stmt, Type, parse_quote};

/// `init` writes no helper that calls itself, so deeper calls are not followed.
const DEEPEST_HELPER: usize = 8;

/// Inlines the body of a driver once for each action of a suggestion, with that action's arguments.
pub struct Inliner<'a> {
    index: &'a Index,
    module: ModuleId,
    /// What a closure that is passed to a method answers.
    choice: &'a str,
    /// The type of each variable of the system.
    types: Vec<(Ident, Type)>,
    lines: Vec<Line>,
    /// Whether the current step is the one that the test is about.
    is_focus: bool,
    /// Whether the helper function that is being followed has returned.
    has_returned: bool,
    depth: usize,
}

fn parameters(function: &ItemFn) -> Option<Vec<(&Pat, &Type)>> {
    let typed = function.sig.inputs.iter().map(|input| match input {
        FnArg::Typed(it) => Some((&*it.pat, &*it.ty)),
        FnArg::Receiver(_) => None,
    });
    typed.collect()
}

fn ident(pattern: &Pat) -> Option<&Ident> {
    if let Pat::Ident(it) = pattern { Some(&it.ident) } else { None }
}

impl<'a> Inliner<'a> {
    /// `None` if the driver is not of the form that `init` writes.
    pub fn script(
        index: &'a Index,
        driver: &Driver,
        suggestion: &Suggestion,
        choice: &'a str,
    ) -> Option<Script> {
        let (module, types, lines) = (index.module_of(driver.def), Vec::new(), Vec::new());
        let mut inliner = Self {
            index,
            module,
            choice,
            types,
            lines,
            is_focus: false,
            has_returned: false,
            depth: 0,
        };
        let [(system, Type::Reference(system_type)), (op, op_type)] =
            parameters(driver.function)?[..]
        else {
            return None;
        };
        let init = driver.option("init").unwrap_or(parse_quote!(Default::default()));
        inliner.build(system, &system_type.elem, &init)?;
        let place = |(name, _): &(Ident, Type)| (name.to_string(), Bound::Place(name.clone()));
        let (mut names, mut focus) = (inliner.types.iter().map(place).collect::<Names>(), 0..0);
        for (step, action) in suggestion.actions.iter().enumerate() {
            let value = Box::new((syn::parse_str(action).ok()?, op_type.clone()));
            names.insert(ident(op)?.to_string(), Bound::Value(value));
            let start = inliner.lines.len();
            inliner.is_focus = step == suggestion.step;
            inliner.block(&driver.function.block.stmts, &names)?;
            focus = if inliner.is_focus { start..inliner.lines.len() } else { focus };
        }
        Some(Script::new(inliner.lines, focus))
    }

    fn item(&self, name: &str, space: Space) -> Option<&'a Item> {
        let Found::Def(def) = self.index.resolve(self.module, &[name.to_owned()], space)? else {
            return None;
        };
        (self.index.module_of(def) == self.module).then(|| self.index.item(def))
    }

    fn build(&mut self, pattern: &Pat, ty: &Type, init: &Expr) -> Option<()> {
        let ty = match self.item(&parts(ty).0, Space::Types) {
            Some(Item::Type(alias)) => &alias.ty,
            _ => ty,
        };
        let helper = as_call(init)
            .filter(|it| it.1.is_empty())
            .and_then(|it| self.item(&it.0, Space::Values));
        let init = match helper {
            Some(Item::Fn(it)) => {
                if let [Stmt::Expr(body, None)] = &it.block.stmts[..] {
                    body
                } else {
                    init
                }
            }
            _ => init,
        };
        let names = match (pattern, ty, init) {
            (Pat::Tuple(names), Type::Tuple(types), Expr::Tuple(values)) => {
                let mut each = names.elems.iter().zip(&types.elems).zip(&values.elems);
                return each.try_for_each(|((name, ty), value)| self.build(name, ty, value));
            }
            (Pat::Tuple(names), Type::Tuple(types), _) => {
                names.elems.iter().zip(&types.elems).collect()
            }
            _ => vec![(pattern, ty)],
        };
        for (name, ty) in &names {
            self.types.push((ident(name)?.clone(), (*ty).clone()));
        }
        self.declare(names.iter().filter_map(|it| ident(it.0).cloned()).collect(), init.clone())
    }

    fn declare(&mut self, names: Vec<Ident>, value: Expr) -> Option<()> {
        let type_of = |name: &Ident| Some(&self.types.iter().find(|it| it.0 == *name)?.1);
        let ty = match &names.iter().map(type_of).collect::<Option<Vec<_>>>()?[..] {
            _ if matches!(&value, Expr::MethodCall(it) if it.method == "clone") => None,
            [only] => Some((*only).clone()),
            several => Some(parse_quote!((#(#several),*))),
        };
        self.lines.push(Line::Let { names, ty: ty.map(Box::new), value });
        Some(())
    }

    fn plain(&self, expr: &Expr, names: &Names) -> Expr {
        Substitution { names, choice: self.choice }.of(expr)
    }

    fn block(&mut self, statements: &[Stmt], names: &Names) -> Option<()> {
        let names = &mut names.clone();
        for statement in statements {
            let is_about_replies =
                statement.to_token_stream().to_string().starts_with("let mut replies");
            match statement {
                _ if self.has_returned || is_about_replies => {}
                Stmt::Expr(expr, _) => self.follow(expr, names)?,
                Stmt::Macro(it) => self.reply(&it.mac, names)?,
                Stmt::Local(it) if ident(&it.pat)? == "reply" => {
                    self.follow(&it.init.as_ref()?.expr, names)?
                }
                Stmt::Local(it) => {
                    let value = self.plain(&it.init.as_ref()?.expr, names);
                    self.lines.push(Line::Hold(ident(&it.pat)?.clone(), value));
                    // From here on, the name is the test's own variable.
                    names.remove(&ident(&it.pat)?.to_string());
                }
                Stmt::Item(_) => return None,
            }
        }
        Some(())
    }

    fn follow(&mut self, expr: &Expr, names: &Names) -> Option<()> {
        match expr {
            Expr::Block(it) => self.block(&it.block.stmts, names),
            Expr::Macro(it) => self.reply(&it.mac, names),
            Expr::Match(it) => self.choose(it, names),
            // Both branches make the same call, and only one may panic.
            Expr::If(it) => self.block(&it.then_branch.stmts, names),
            Expr::Assign(_) => self.observe(expr, names),
            Expr::MethodCall(it) if name_of(&it.receiver)? == "replies" => Some(()),
            Expr::MethodCall(_) => self.observe(expr, names),
            // The suggested steps met their preconditions.
            Expr::Try(it) if as_call(&it.expr)?.0 == "require" => Some(()),
            Expr::Return(it) => {
                self.follow(it.expr.as_ref()?, names).map(|()| self.has_returned = true)
            }
            Expr::ForLoop(it) => {
                let Bound::Value(list) = names.get(&name_of(&it.expr)?)? else { return None };
                let (Expr::Array(items), [ty]) = (&list.0, &parts(&list.1).1[..]) else {
                    return None;
                };
                let mut names = names.clone();
                items.elems.iter().try_for_each(|item| {
                    let value = Bound::Value(Box::new((item.clone(), (*ty).clone())));
                    names.insert(ident(&it.pat)?.to_string(), value);
                    self.block(&it.body.stmts, &names)
                })
            }
            _ => match as_call(expr)? {
                (name, given) if name == "joined" || name == "Some" => {
                    self.follow(given.last()?, names)
                }
                (name, given)
                    if ["may_panic", "may_panic_up_to", "panics_as_documented"]
                        .contains(&&*name) =>
                {
                    let Expr::Closure(closure) = given.last()? else { return None };
                    self.follow(&closure.body, names)
                }
                (name, given) => self.enter(&name, &given, names),
            },
        }
    }

    fn choose(&mut self, choice: &ExprMatch, names: &Names) -> Option<()> {
        let Some(Bound::Value(value)) = name_of(&choice.expr).and_then(|it| names.get(&it)) else {
            // Which variant an entry is, only a run shows.
            let first = choice.arms.first()?;
            self.lines
                .push(Line::Expect(Box::new(first.pat.clone()), self.plain(&choice.expr, names)));
            return self.follow(&first.body, names);
        };
        let (variant, values) =
            as_call(&value.0).or_else(|| Some((name_of(&value.0)?, Vec::new())))?;
        let Item::Enum(actions) = self.item(&parts(&value.1).0, Space::Types)? else { return None };
        let fields = &actions.variants.iter().find(|it| it.ident == variant)?.fields;
        let (patterns, body) = choice.arms.iter().find_map(|arm| {
            let (path, patterns) = match &arm.pat {
                Pat::Path(it) => (&it.path, Vec::new()),
                Pat::TupleStruct(it) => (&it.path, it.elems.iter().collect()),
                _ => return None,
            };
            (path.segments.last()?.ident == variant).then_some((patterns, &arm.body))
        })?;
        let mut names = names.clone();
        for ((pattern, value), field) in patterns.into_iter().zip(values).zip(fields) {
            let value = Bound::Value(Box::new((value.clone(), field.ty.clone())));
            names.insert(ident(pattern)?.to_string(), value);
        }
        self.follow(body, &names)
    }

    /// Follows one of the file's functions, such as the one that uses an entry.
    fn enter(&mut self, name: &str, given: &[&Expr], outer: &Names) -> Option<()> {
        let Item::Fn(function) =
            self.item(name, Space::Values).filter(|_| self.depth < DEEPEST_HELPER)?
        else {
            return None;
        };
        let mut names = Names::new();
        for ((pattern, _), argument) in parameters(function)?.into_iter().zip(given) {
            let own = ident(pattern)?;
            match (name_of(argument).and_then(|it| outer.get(&it)), self.lines.last_mut()) {
                (Some(bound), _) => _ = names.insert(own.to_string(), bound.clone()),
                (None, Some(Line::Expect(taken, _))) if name_of(argument).is_some() => {
                    let Pat::TupleStruct(taken) = &mut **taken else { return None };
                    *taken.elems.first_mut()? = parse_quote!(mut #own);
                }
                (None, _) => self.lines.push(Line::Hold(own.clone(), self.plain(argument, outer))),
            }
        }
        self.depth += 1;
        self.block(&function.block.stmts, &names)?;
        (self.depth, self.has_returned) = (self.depth - 1, false);
        Some(())
    }

    fn reply(&mut self, call: &syn::Macro, names: &Names) -> Option<()> {
        let expr: Expr = call.parse_body().ok().filter(|_| call.path.is_ident("reply"))?;
        self.observe(&expr, names)
    }

    fn observe(&mut self, expr: &Expr, names: &Names) -> Option<()> {
        match (self.plain(expr, names), as_call(expr)) {
            (_, Some((name, given))) if name == "from_ends" || name == "from_front" => {
                self.iterate(self.plain(given.first()?, names), name == "from_ends");
            }
            (Expr::Tuple(it), _) if it.elems.is_empty() => {}
            (Expr::Assign(it), _) => {
                let targets = match &*it.left {
                    Expr::Tuple(several) => several.elems.iter().collect(),
                    one => vec![one],
                };
                let variable =
                    |target| Some(format_ident!("{}", name_of(target)?.trim_start_matches("r#")));
                self.declare(targets.into_iter().map(variable).collect::<Option<_>>()?, *it.right)?;
            }
            (other, _) => self.lines.push(Line::Check(other)),
        }
        Some(())
    }

    fn iterate(&mut self, items: Expr, has_two_ends: bool) {
        if !self.is_focus {
            let mut call: syn::ExprMethodCall = parse_quote!(items.collect::<Vec<_>>());
            *call.receiver = items;
            return self.lines.push(Line::Check(Expr::MethodCall(call)));
        }
        self.lines.push(Line::Hold(format_ident!("items"), items));
        let first =
            if has_two_ends { parse_quote!(items.next_back()) } else { parse_quote!(items.next()) };
        let checks =
            [first, parse_quote!(items.size_hint()), parse_quote!(items.collect::<Vec<_>>())];
        self.lines.extend(checks.map(Line::Check));
    }
}
