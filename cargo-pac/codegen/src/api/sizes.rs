//! Finds the numbers that size an allocation or bound a loop, which a driver must keep modest.
//!
//! A number is followed through variables, fields and calls, by their names and in any order. Where
//! there is doubt, it counts as a size. It is not followed into another crate, so a call that reaches
//! one is taken to use each `usize` as a size.

use super::bodies::{Bodies, Function};
use super::{DefId, Effect, Effects, Index, Method, Ty};
use crate::source::{bound_names, is_self, parameters};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Member};

/// A function whose name starts with one of these allocates, or works, in proportion to a number.
const SIZING: [&str; 12] = [
    "with_capacity",
    "reserve",
    "try_reserve",
    "resize",
    "from_elem",
    "repeat",
    "array",
    "from_size_align",
    "new_uninit_slice",
    "sync_channel",
    "take",
    "grow",
];
/// The result of one of these is small, however large a number went in.
const BOUNDED: [&str; 8] =
    ["len", "count", "capacity", "min", "clamp", "ilog2", "leading_zeros", "trailing_zeros"];
/// The result of a method whose name has one of these grows with its arguments.
const ARITHMETIC: [&str; 7] = ["add", "mul", "sub", "div", "max", "unwrap_or", "multiple_of"];

/// What a function does with a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum NumberUse {
    /// Nothing that takes longer, or more memory, if the number is large.
    #[default]
    Plain,
    Size,
    /// A size is a power, and this is its exponent.
    Exponent,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Variable {
    /// In the function with this number.
    Local(usize, String),
    /// Of any type.
    Field(String),
}

/// A variable that a value is computed from, and whether it is an exponent there.
type Input = (Variable, bool);

/// What a crate does with the numbers in its variables.
pub struct Sizes {
    /// The use of each variable that is not plain.
    uses: BTreeMap<Variable, NumberUse>,
    /// The variables that a `usize` is made from.
    converted: BTreeSet<Variable>,
}

impl Sizes {
    fn of(bodies: &Bodies) -> Self {
        let mut by_name = BTreeMap::<&str, Vec<usize>>::new();
        for (nth, function) in bodies.functions.iter().enumerate() {
            by_name.entry(&function.name).or_default().push(nth);
        }
        let mut flow = Flow {
            bodies,
            by_name,
            nth: 0,
            is_in_loop: false,
            inputs: BTreeMap::new(),
            sizes: Vec::new(),
            converted: Vec::new(),
        };
        for (nth, function) in bodies.functions.iter().enumerate() {
            flow.nth = nth;
            function.visit(&mut flow);
            let unread = function.params.iter().filter(|_| function.statements.is_none());
            flow.sizes.extend(unread.map(|name| (Variable::Local(nth, name.clone()), false)));
        }
        Self {
            uses: flow.trace_back(&flow.sizes),
            converted: flow.trace_back(&flow.converted).into_keys().collect(),
        }
    }

    /// `variable` is of type `ty`, and is given to a call that has these `effects`.
    fn number_use(&self, variable: &Variable, ty: &Ty, effects: &Effects) -> NumberUse {
        let leaves_crate = !effects.is_disjoint(&[Effect::OtherCrate, Effect::SiblingCrate].into());
        let is_usize = ty.has(&|it| it.is("usize")) || self.converted.contains(variable);
        let least = if leaves_crate && is_usize { NumberUse::Size } else { NumberUse::Plain };
        self.uses.get(variable).map_or(least, |&found| found)
    }
}

impl Bodies {
    fn sizes(&self) -> &Sizes {
        self.sizes.get_or_init(|| Sizes::of(self))
    }
}

impl Index {
    /// What `method` does with its `nth` argument. `effects` are those of a call of it.
    pub fn use_of_argument(&self, method: &Method, nth: usize, effects: &Effects) -> NumberUse {
        let found =
            self.body(method).filter(|(_, function)| self.source(function.module.0).is_expanded);
        let Some((bodies, function)) = found else { return NumberUse::Size };
        // Several blocks may have a function of this name, as with `From`.
        let namesakes = bodies
            .functions
            .iter()
            .enumerate()
            .filter(|it| (it.1.def, &it.1.name) == (function.def, &function.name));
        let params = namesakes
            .filter_map(|(place, it)| Some(Variable::Local(place, it.params.get(nth)?.clone())));
        params
            .map(|it| bodies.sizes().number_use(&it, &method.inputs[nth].1, effects))
            .max()
            .unwrap_or_default()
    }

    /// What the crate of `user` does with a field of this name and type. `effects` are those of all its methods.
    pub fn use_of_field(&self, user: DefId, name: &str, ty: &Ty, effects: &Effects) -> NumberUse {
        self.bodies_of(user.0).sizes().number_use(&Variable::Field(name.to_owned()), ty, effects)
    }
}

/// Notes what each variable is computed from, and which are used as sizes.
struct Flow<'b> {
    bodies: &'b Bodies,
    by_name: BTreeMap<&'b str, Vec<usize>>,
    /// The function that is being read.
    nth: usize,
    is_in_loop: bool,
    inputs: BTreeMap<Variable, Vec<Input>>,
    sizes: Vec<Input>,
    /// What is turned into a `usize`.
    converted: Vec<Input>,
}

impl Flow<'_> {
    /// The use of each variable that one of `sizes` is computed from.
    fn trace_back(&self, sizes: &[Input]) -> BTreeMap<Variable, NumberUse> {
        let (mut uses, mut waiting) = (BTreeMap::new(), sizes.to_vec());
        while let Some((variable, is_exponent)) = waiting.pop() {
            let found = if is_exponent { NumberUse::Exponent } else { NumberUse::Size };
            if uses.get(&variable) < Some(&found) {
                let inputs = self.inputs.get(&variable).into_iter().flatten();
                waiting
                    .extend(inputs.map(|(input, is_own)| (input.clone(), is_exponent || *is_own)));
                uses.insert(variable, found);
            }
        }
        uses
    }

    fn function(&self) -> &Function {
        &self.bodies.functions[self.nth]
    }

    fn field(&self, member: &Member) -> Variable {
        Variable::Field(match member {
            Member::Named(name) => name.to_string(),
            Member::Unnamed(at) => format!("{}.{}", self.function().owner, at.index),
        })
    }

    /// The variables that the value of `expr` grows with.
    fn sources(&self, expr: &Expr) -> Vec<Input> {
        let all = |exprs: &mut dyn Iterator<Item = &Expr>| {
            Vec::from_iter(exprs.flat_map(|it| self.sources(it)))
        };
        let exponents = |expr| self.sources(expr).into_iter().map(|it| (it.0, true)).collect();
        let last = |block: &syn::Block| match block.stmts.last() {
            Some(syn::Stmt::Expr(expr, None)) => self.sources(expr),
            _ => Vec::new(),
        };
        match expr {
            Expr::Path(it) => Vec::from_iter(
                it.path
                    .get_ident()
                    .filter(|it| *it != "self")
                    .map(|it| (Variable::Local(self.nth, it.to_string()), false)),
            ),
            // A number inside a newtype or a range is that argument still.
            Expr::Field(it) => [
                vec![(self.field(&it.member), false)],
                self.sources(&it.base).into_iter().filter(|_| is_whole(&it.member)).collect(),
            ]
            .concat(),
            Expr::Binary(it) => match it.op {
                BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::BitOr(_) => {
                    all(&mut [&*it.left, &it.right].into_iter())
                }
                BinOp::Div(_) | BinOp::Shr(_) | BinOp::BitAnd(_) => self.sources(&it.left),
                BinOp::Shl(_) => [self.sources(&it.left), exponents(&it.right)].concat(),
                _ => Vec::new(),
            },
            Expr::MethodCall(it) => {
                let name = it.method.to_string();
                let is_growing = ARITHMETIC.iter().any(|word| name.contains(word))
                    || self.by_name.contains_key(&*name);
                match it.args.first() {
                    _ if BOUNDED.contains(&&*name) => Vec::new(),
                    Some(power) if name.ends_with("pow") || name.ends_with("shl") => {
                        [self.sources(&it.receiver), exponents(power)].concat()
                    }
                    _ => all(&mut it.args.iter().filter(|_| is_growing).chain([&*it.receiver])),
                }
            }
            Expr::Call(it) => all(&mut it.args.iter()),
            Expr::Tuple(it) => all(&mut it.elems.iter()),
            Expr::Range(it) => all(&mut it.start.iter().chain(&it.end).map(|it| &**it)),
            Expr::Cast(syn::ExprCast { expr, .. })
            | Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Try(syn::ExprTry { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. }) => self.sources(expr),
            Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => last(block),
            Expr::If(it) => {
                [last(&it.then_branch), all(&mut it.else_branch.iter().map(|it| &*it.1))].concat()
            }
            Expr::Match(it) => all(&mut it.arms.iter().map(|arm| &*arm.body)),
            _ => Vec::new(),
        }
    }

    fn assign(&mut self, target: Variable, value: &Expr) {
        let sources = self.sources(value);
        self.inputs.entry(target).or_default().extend(sources);
    }

    fn bind(&mut self, pattern: &syn::Pat, sources: &[Input]) {
        for name in bound_names(pattern) {
            self.inputs
                .entry(Variable::Local(self.nth, name))
                .or_default()
                .extend_from_slice(sources);
        }
    }

    /// The argument at this place of a function or a closure that the current function defines.
    fn inner_argument(&self, function: &impl Display, at: usize) -> Variable {
        Variable::Local(self.nth, format!("{function}.{at}"))
    }

    fn bind_params<'p>(
        &mut self,
        function: &syn::Ident,
        params: impl Iterator<Item = &'p syn::Pat>,
    ) {
        for (at, param) in params.enumerate() {
            self.bind(param, &[(self.inner_argument(function, at), false)]);
        }
    }

    fn use_as_size(&mut self, expr: &Expr) {
        let sources = self.sources(expr);
        self.sizes.extend(sources);
    }

    /// A call of the functions of this `name`, of which only those of `owner` count if it has any.
    fn call(&mut self, owner: &str, name: &str, arguments: &[&Expr]) {
        let functions = &self.bodies.functions;
        let mut callees = self.by_name.get(name).cloned().unwrap_or_default();
        if callees.iter().any(|&it| functions[it].owner == owner) && !owner.is_empty() {
            callees.retain(|&it| functions[it].owner == owner);
        }
        for &callee in &callees {
            // A call by path may pass `self` first, so the arguments are matched from the end.
            for (param, argument) in
                functions[callee].params.iter().rev().zip(arguments.iter().rev())
            {
                self.assign(Variable::Local(callee, param.clone()), argument);
            }
        }
        let is_own_type = functions.iter().any(|it| it.owner == owner);
        let may_allocate = !owner.is_empty()
            && !is_own_type
            && (name == "new" || name.starts_with("with_"))
            && !["Box", "Rc", "Arc", "Cell", "Mutex", "Duration", "Decimal", "NonZero", "Atomic"]
                .iter()
                .any(|it| owner.contains(it));
        if may_allocate || SIZING.iter().any(|it| name.starts_with(it)) {
            // `vec![item; size]` is the only one that takes its size last and something else first.
            arguments
                .iter()
                .skip(usize::from(name == "from_elem"))
                .for_each(|it| self.use_as_size(it));
        }
    }
}

fn is_whole(member: &Member) -> bool {
    match member {
        Member::Named(name) => name == "start" || name == "end",
        Member::Unnamed(_) => true,
    }
}

impl<'e> Visit<'e> for Flow<'_> {
    fn visit_local(&mut self, local: &'e syn::Local) {
        local.init.iter().for_each(|init| self.bind(&local.pat, &self.sources(&init.expr)));
        if let (syn::Pat::Ident(name), Some(Expr::Closure(closure))) =
            (&local.pat, local.init.as_ref().map(|it| &*it.expr))
        {
            self.bind_params(&name.ident, closure.inputs.iter());
        }
        visit::visit_local(self, local);
    }

    fn visit_item_fn(&mut self, function: &'e syn::ItemFn) {
        self.bind_params(&function.sig.ident, parameters(&function.sig).map(|it| &*it.pat));
        visit::visit_item_fn(self, function);
    }

    fn visit_field_pat(&mut self, field: &'e syn::FieldPat) {
        self.bind(&field.pat, &[(self.field(&field.member), false)]);
        visit::visit_field_pat(self, field);
    }

    fn visit_expr(&mut self, expr: &'e Expr) {
        let outer = self.is_in_loop;
        match expr {
            Expr::Let(it) => self.bind(&it.pat, &self.sources(&it.expr)),
            Expr::Match(it) => {
                it.arms.iter().for_each(|arm| self.bind(&arm.pat, &self.sources(&it.expr)))
            }
            Expr::Struct(it) => {
                it.fields.iter().for_each(|it| self.assign(self.field(&it.member), &it.expr))
            }
            Expr::Assign(syn::ExprAssign { left, right, .. })
            | Expr::Binary(syn::ExprBinary {
                left,
                right,
                op: BinOp::AddAssign(_) | BinOp::MulAssign(_),
                ..
            }) => {
                self.sources(left)
                    .into_iter()
                    .take(1)
                    .for_each(|(target, _)| self.assign(target, right));
            }
            Expr::Binary(it)
                if outer
                    && matches!(
                        it.op,
                        BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_) | BinOp::Ne(_)
                    ) =>
            {
                [&it.left, &it.right].into_iter().for_each(|side| self.use_as_size(side));
            }
            Expr::Cast(it) if matches!(&*it.ty, syn::Type::Path(to) if to.path.is_ident("usize")) =>
            {
                self.converted.extend(self.sources(&it.expr));
            }
            Expr::While(_) | Expr::Loop(_) => self.is_in_loop = true,
            Expr::ForLoop(it) => self.use_as_size(&it.expr),
            Expr::MethodCall(it) => {
                if matches!(&*it.receiver, Expr::Paren(it) if matches!(*it.expr, Expr::Range(_)))
                    && it.method != "contains"
                {
                    self.use_as_size(&it.receiver);
                }
                // As in `width.map(|it| " ".repeat(it))`.
                for argument in &it.args {
                    if let Expr::Closure(closure) = argument {
                        closure
                            .inputs
                            .iter()
                            .for_each(|param| self.bind(param, &self.sources(&it.receiver)));
                    }
                }
                if it.method == "try_into" {
                    self.converted.extend(self.sources(&it.receiver));
                }
                let owner = if is_self(&it.receiver) {
                    self.function().owner.clone()
                } else {
                    String::new()
                };
                self.call(&owner, &it.method.to_string(), &Vec::from_iter(&it.args));
            }
            Expr::Call(syn::ExprCall { func, args, .. }) => {
                if let Expr::Path(path) = &**func {
                    let (owner, name) = self.function().callee(&path.path);
                    if path.path.segments.first().is_some_and(|it| it.ident == "usize") {
                        self.converted.extend(self.sources(expr));
                    }
                    let built =
                        if name == "Self" { self.function().owner.clone() } else { name.clone() };
                    for (at, argument) in
                        args.iter().enumerate().filter(|_| name.starts_with(char::is_uppercase))
                    {
                        self.assign(Variable::Field(format!("{built}.{at}")), argument);
                    }
                    for (at, argument) in args.iter().enumerate().filter(|_| owner.is_empty()) {
                        self.assign(self.inner_argument(&name, at), argument);
                    }
                    self.call(&owner, &name, &Vec::from_iter(args));
                }
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
        self.is_in_loop = outer;
    }
}

#[cfg(test)]
mod tests {
    use super::NumberUse::*;
    use crate::api::CallGraph;
    use crate::testing::Library;

    #[test]
    fn a_number_is_a_size_by_its_use_whatever_its_name() {
        let library = Library::of(
            "pub struct Subject { items: Vec<u8>, later: usize, room: usize, total: u64, list: other::List }
            fn fill(items: &mut Vec<u8>, to: usize) { items.resize(to + 1, 0) }
            impl Subject {
                pub fn allocated(&mut self, x: u32) { self.items = vec![0; x as usize] }
                pub fn passed_on(&mut self, x: usize) { let twice = x * 2; fill(&mut self.items, twice) }
                pub fn stored(&mut self, x: usize) { self.later = x }
                pub fn grow(&mut self) { while self.items.len() < self.later { self.items.push(0) } }
                pub fn unpacked(&mut self, x: usize) { self.room = x }
                pub fn open(&mut self) { let Self { room: size, items, .. } = self; *items = vec![0; *size] }
                pub fn nested(&mut self, x: usize) { fn pad(_: u8, n: usize) { \" \".repeat(n); } pad(0, x) }
                pub fn enclosed(&mut self, x: usize) { let pad = |n| \" \".repeat(n); pad(x); }
                pub fn mapped(&mut self, x: Option<usize>) { x.map(|n| \" \".repeat(n)); }
                pub fn counted(&mut self, x: u64) { for _ in 0..x { self.total += 1 } }
                pub fn handed_over(&mut self, x: usize) { other::Ring::new(x); }
                pub fn pack_to(&mut self, x: usize) { self.list.pack_to(x) }
                pub fn cast(&mut self, x: u32) { let y = x + 1; self.list.widen(y as usize) }
                pub fn converted(&mut self, x: u64) { other::widen(usize::try_from(x).unwrap()) }
                pub fn logged(&mut self, x: u64) { other::log(x) }
                pub fn shifted(&mut self, x: u32) { self.items.reserve(1 << x) }
                pub fn added(&mut self, size: u64) { self.total += size }
                pub fn looked_up(&self, len: usize) -> Option<&u8> { self.items.get(len) }
                pub fn limited(&mut self, x: usize) { self.items.reserve(x.min(8)) }
            }",
        );
        for (name, expected) in [
            ("allocated", Size),
            ("passed_on", Size),
            ("stored", Size),
            ("unpacked", Size),
            ("nested", Size),
            ("enclosed", Size),
            ("mapped", Size),
            ("counted", Size),
            ("handed_over", Size),
            ("pack_to", Size),
            ("cast", Size),
            ("converted", Size),
            ("logged", Plain),
            ("shifted", Exponent),
            ("added", Plain),
            ("looked_up", Plain),
            ("limited", Plain),
        ] {
            let method = library.method(name);
            let reach = CallGraph::new(&library.index, library.def("Subject")).reach(&method);
            assert_eq!(
                library.index.use_of_argument(&method, 0, &reach.effects),
                expected,
                "{name}"
            );
        }
    }
}
