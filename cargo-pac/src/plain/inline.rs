//! Follows a driver's code for known actions, and keeps the calls that it comes to.

use super::mirrors::Mirrors;
use super::substitute::{Binding, Names, Substitution, as_call, name_and_fields, name_of, parts};
use super::{Examples, Line};
use crate::api::{Driver, Found, Index, ModuleId, Space};
use quote::{ToTokens, format_ident};
use std::ops::Range;
use syn::{Expr, ExprMatch, FnArg, Ident, Item, ItemFn, Pat, Stmt, Type, parse_quote};

/// `init` writes no helper that calls itself, so deeper calls are not followed.
const DEEPEST_HELPER: usize = 8;
const MOST_TAKEN_SINGLY: usize = 4;

/// Inlines the body of a driver once for each action of a sequence, with that action's arguments.
pub struct Inliner<'a> {
    index: &'a Index,
    module: ModuleId,
    function: &'a ItemFn,
    mirrors: Mirrors,
    examples: Examples,
    /// What a closure that is passed to a method answers. Without it, every call is made as the driver
    /// makes it, as a fault needs.
    choice: Option<&'a str>,
    /// The type of each variable of the system.
    pub types: Vec<(Ident, Type)>,
    pub lines: Vec<Line>,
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
    /// It starts with the lines that build the system. `None` if the driver is not of the form that `init` writes.
    pub fn new(
        index: &'a Index,
        driver: &Driver<'a>,
        choice: Option<&'a str>,
        examples: Examples,
    ) -> Option<Self> {
        let mut inliner = Self {
            index,
            module: index.module_of(driver.def),
            function: driver.function,
            mirrors: Mirrors::read(index.file(driver.def)),
            examples,
            choice,
            types: Vec::new(),
            lines: Vec::new(),
            is_focus: false,
            has_returned: false,
            depth: 0,
        };
        let [(system, Type::Reference(system_type)), _] = parameters(driver.function)?[..] else {
            return None;
        };
        let init = driver.option("init").unwrap_or(parse_quote!(Default::default()));
        inliner.build(system, &system_type.elem, &init).map(|()| inliner)
    }

    /// Adds the lines of one action, and gives their places. The test is about the one that `is_focus`.
    pub fn step(&mut self, action: &str, is_focus: bool) -> Option<Range<usize>> {
        let (start, (op, value)) = (self.lines.len(), self.action(action)?);
        let place = |(name, _): &(Ident, Type)| (name.to_string(), Binding::Place(name.clone()));
        let mut names: Names = self.types.iter().map(place).collect();
        names.insert(op, value);
        self.is_focus = is_focus;
        self.block(&self.function.block.stmts, &names).map(|()| start..self.lines.len())
    }

    /// The name of the driver's second parameter, and what it stands for.
    fn action(&self, action: &str) -> Option<(String, Binding)> {
        let (op, ty) = *parameters(self.function)?.get(1)?;
        Some((ident(op)?.to_string(), Binding::value(&syn::parse_str(&as_rust(action)).ok()?, ty)))
    }

    /// The statements of `code`, which a law wrote in its own names. The law's `on` pattern, if it has one,
    /// binds the arguments of `action`.
    pub fn law(&self, code: &str, on: Option<&Pat>, action: &str) -> Option<Vec<Stmt>> {
        let cases = match on {
            Some(Pat::Or(it)) => it.cases.iter().collect(),
            one => Vec::from_iter(one),
        };
        let names = match self.action(action) {
            Some((_, Binding::Value(value))) => {
                cases.into_iter().find_map(|it| self.bindings(it, &value)).unwrap_or_default()
            }
            _ => Names::new(),
        };
        let block = Expr::Block(syn::parse_str(&format!("{{ {code} }}")).ok()?);
        let Expr::Block(plain) = self.plain(&block, &names) else { return None };
        Some(plain.block.stmts)
    }

    /// What `pattern` binds, if it is of the variant of the action `value`.
    fn bindings(&self, pattern: &Pat, value: &(Expr, Type)) -> Option<Names> {
        let (variant, values) = name_and_fields(&value.0)?;
        let (path, patterns) = match pattern {
            Pat::Path(it) => (&it.path, Vec::new()),
            Pat::TupleStruct(it) => (&it.path, it.elems.iter().collect()),
            _ => return None,
        };
        path.segments.last().filter(|it| it.ident == variant)?;
        let Item::Enum(actions) = self.item(&parts(&value.1).0, Space::Types)? else { return None };
        let fields = &actions.variants.iter().find(|it| it.ident == variant)?.fields;
        let each = patterns.into_iter().zip(values).zip(fields);
        let bound = each.filter_map(|((pattern, value), field)| {
            Some((ident(pattern)?.to_string(), Binding::value(value, &field.ty)))
        });
        Some(bound.collect())
    }

    /// The body of the file's function `name`, if that is one expression.
    pub fn body_of(&self, name: &str) -> Option<Expr> {
        let Item::Fn(function) = self.item(name, Space::Values)? else { return None };
        let [Stmt::Expr(body, None)] = &function.block.stmts[..] else { return None };
        Some(self.plain(body, &Names::new()))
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
        let init = if let Expr::Await(it) = init { &*it.base } else { init };
        let helper = as_call(init).filter(|it| it.1.is_empty()).and_then(|it| self.body_of(&it.0));
        let init = helper.as_ref().unwrap_or(init);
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
            let ty = match parts(ty) {
                (name, given) if name == "Handles" => parse_quote!(Vec<#(#given)*>),
                _ => (*ty).clone(),
            };
            self.types.push((ident(name)?.clone(), ty));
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
        let Self { choice, mirrors, examples, .. } = self;
        Substitution { names, choice: *choice, mirrors, examples }.of(expr)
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
                Stmt::Local(it)
                    if ident(&it.pat).is_some_and(|it| it == "reply" || it == "step") =>
                {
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
            Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Async(syn::ExprAsync { block, .. }) => self.block(&block.stmts, names),
            // The step of an async driver has been followed, and this waits for it.
            Expr::MethodCall(it)
                if it.method == "unwrap_or"
                    && it.receiver.to_token_stream().to_string().contains("(step") =>
            {
                Some(())
            }
            Expr::Macro(it) => self.reply(&it.mac, names),
            Expr::Match(it) => self.choose(it, names),
            // Both branches make the same call, and only one may panic.
            Expr::If(it) => self.block(&it.then_branch.stmts, names),
            Expr::Assign(_) => self.observe(expr, names),
            Expr::MethodCall(it) if name_of(&it.receiver).is_some_and(|it| it == "replies") => {
                Some(())
            }
            Expr::MethodCall(_) => self.observe(expr, names),
            // The steps met their preconditions.
            Expr::Try(it) if as_call(&it.expr)?.0 == "require" => Some(()),
            Expr::Try(it) => self.follow(&it.expr, names),
            Expr::Return(it) => {
                self.follow(it.expr.as_ref()?, names).map(|()| self.has_returned = true)
            }
            Expr::ForLoop(it) => {
                let Binding::Value(list) = names.get(&name_of(&it.expr)?)? else { return None };
                let (Expr::Array(items), [ty]) = (&list.0, &parts(&list.1).1[..]) else {
                    return None;
                };
                let mut names = names.clone();
                items.elems.iter().try_for_each(|item| {
                    names.insert(ident(&it.pat)?.to_string(), Binding::value(item, ty));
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
        let Some(Binding::Value(value)) = name_of(&choice.expr).and_then(|it| names.get(&it))
        else {
            // Which variant an entry is, only a run shows.
            let first = choice.arms.first()?;
            self.lines
                .push(Line::Expect(Box::new(first.pat.clone()), self.plain(&choice.expr, names)));
            return self.follow(&first.body, names);
        };
        let (own, arm) =
            choice.arms.iter().find_map(|arm| Some((self.bindings(&arm.pat, value)?, arm)))?;
        let mut names = Names::from_iter(names.clone().into_iter().chain(own));
        // A buffer that the call fills is read afterwards, so it must be a variable.
        let fields = match &arm.pat {
            Pat::TupleStruct(it) => it.elems.iter().collect(),
            _ => Vec::new(),
        };
        for field in fields {
            if let Pat::Ident(syn::PatIdent { ident, mutability: Some(_), .. }) = field {
                self.lines
                    .push(Line::Hold(ident.clone(), self.plain(&parse_quote!(#ident), &names)));
                names.remove(&ident.to_string());
            }
        }
        self.follow(&arm.body, &names)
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
                let items = self.plain(given.first()?, names);
                match self.choice {
                    Some(_) => self.iterate(items, name == "from_ends"),
                    None => self.iterate_as_drawn(items, &self.plain(given.last()?, names)),
                }
            }
            (Expr::Tuple(it), _) if it.elems.is_empty() => {}
            (Expr::Assign(it), _) => {
                let targets = match &*it.left {
                    Expr::Tuple(several) => several.elems.iter().collect(),
                    one => vec![one],
                };
                let variable = |target| Some(format_ident!("{}", name_of(target)?));
                self.declare(targets.into_iter().map(variable).collect::<Option<_>>()?, *it.right)?;
            }
            (other, _) => self.lines.push(Line::Check(other)),
        }
        Some(())
    }

    /// As `from_ends` and `from_front` do, where `how` is their second argument.
    fn iterate_as_drawn(&mut self, items: Expr, how: &Expr) {
        let how = how.to_token_stream().to_string();
        let calls: Vec<Expr> = match how.parse::<usize>() {
            Ok(first) => vec![parse_quote!(items.next()); first.min(MOST_TAKEN_SINGLY)],
            Err(_) => how
                .split(|it: char| !it.is_alphabetic())
                .filter_map(|word| match word {
                    "true" => Some(parse_quote!(items.next_back())),
                    "false" => Some(parse_quote!(items.next())),
                    _ => None,
                })
                .collect(),
        };
        let rest = (calls.len() != 1).then(|| quote::quote!(items.collect::<Vec<_>>()));
        let all = match calls.is_empty() {
            true => parse_quote!({ let items = #items; (items.size_hint(), #rest) }),
            false => {
                parse_quote!(match #items { mut items => (#(#calls,)* items.size_hint(), #rest) })
            }
        };
        self.lines.push(Line::Check(all));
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

/// Turns an action's `Debug` text into an expression. Only `NaN`, infinities and durations need a change.
pub(super) fn as_rust(action: &str) -> String {
    let word = |piece: &str| {
        let digits =
            piece.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(piece.len());
        let nanoseconds = pac_engine::debug_text::nanoseconds(piece)
            .filter(|_| digits > 0 && digits < piece.len());
        match (piece, nanoseconds) {
            ("NaN", _) => "0.0 / 0.0".to_owned(),
            ("inf" | "-inf", _) => piece.replace("inf", "1.0 / 0.0"),
            (_, Some(count)) => format!("std::time::Duration::from_nanos({count})"),
            _ => piece.to_owned(),
        }
    };
    let mut text = action.to_owned();
    let mut leaves = Vec::new();
    pac_engine::debug_text::Node::parse(action).visit_leaves(&mut |leaf| {
        leaves.push((leaf.span.clone(), word(leaf.head), leaf.head.len()))
    });
    for (span, rust, len) in leaves.into_iter().rev() {
        text.replace_range(span.end - len..span.end, &rust);
    }
    text
}
