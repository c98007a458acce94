//! Types and bounds, with their names resolved and their aliases expanded.

use super::DefId;
use std::collections::BTreeMap;

/// What a type or a trait is called.
#[derive(Clone, Debug, PartialEq)]
pub enum Name {
    Def(DefId),
    /// By its path; or by its name alone, if it is primitive or of the prelude.
    Foreign(String),
    /// A type that a generated driver defines, to implement this trait.
    Stub(DefId),
}

/// A type.
#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    /// With its type and const arguments.
    Named(Name, Vec<Ty>),
    /// `Self` too.
    Param(String),
    Ref {
        is_mut: bool,
        lifetime: Option<String>,
        to: Box<Ty>,
    },
    Slice(Box<Ty>),
    Array(Box<Ty>, Box<Ty>),
    Tuple(Vec<Ty>),
    /// `T::Item`.
    Assoc(Box<Ty>, String),
    /// `impl` or `dyn`.
    Any(Vec<Bound>),
    Const(String),
    Pointer,
    /// As it is written.
    Unknown(String),
}

/// `Fn(A) -> B` has the argument `A`, and `B` for `Output`.
#[derive(Clone, Debug, PartialEq)]
pub struct Bound {
    pub name: Name,
    pub args: Vec<Ty>,
    pub assoc: Vec<(String, Ty)>,
}

/// One generic parameter of a type or a const.
#[derive(Clone, Debug)]
pub struct Param {
    pub name: String,
    pub default: Option<Ty>,
    /// Its type, if it is a const.
    pub constant: Option<Ty>,
}

/// The parameters of an item, and their bounds, wherever those are written.
#[derive(Clone, Debug, Default)]
pub struct Generics {
    pub lifetimes: Vec<String>,
    pub params: Vec<Param>,
    pub bounds: Vec<(Ty, Bound)>,
}

/// A type for each of some parameters, by its name.
pub type Substitution = BTreeMap<String, Ty>;

impl Name {
    /// The last segment of a foreign name, and else nothing.
    pub fn word(&self) -> &str {
        if let Self::Foreign(path) = self { path.rsplit(':').next().unwrap_or(path) } else { "" }
    }

    pub fn is_standard(&self) -> bool {
        matches!(self, Self::Foreign(path) if path.starts_with("std::") || !path.contains(':'))
    }

    pub fn def(&self) -> Option<DefId> {
        if let Self::Def(def) = self { Some(*def) } else { None }
    }
}

impl Ty {
    pub fn foreign(path: &str, args: impl IntoIterator<Item = Self>) -> Self {
        Self::Named(Name::Foreign(path.to_owned()), args.into_iter().collect())
    }

    /// A definition, with no arguments.
    pub fn of(def: DefId) -> Self {
        Self::Named(Name::Def(def), Vec::new())
    }

    pub fn unit() -> Self {
        Self::Tuple(Vec::new())
    }

    /// A type of which nothing is known.
    pub fn unknown() -> Self {
        Self::Unknown(String::new())
    }

    pub fn vec(item: Self) -> Self {
        Self::foreign("Vec", [item])
    }

    /// A reference to it, with no lifetime written.
    pub fn reference(&self, is_mut: bool) -> Self {
        Self::Ref { is_mut, lifetime: None, to: Box::new(self.clone()) }
    }

    /// The last segment of a standard type's name, and its arguments.
    pub fn standard(&self) -> (&str, &[Self]) {
        match self {
            Self::Named(name, args) if name.is_standard() => (name.word(), args),
            _ => ("", &[]),
        }
    }

    pub fn is(&self, standard: &str) -> bool {
        self.standard().0 == standard
    }

    pub fn is_integer(&self) -> bool {
        let bits = self.standard().0.strip_prefix(['u', 'i']);
        bits.is_some_and(|bits| ["8", "16", "32", "64", "128", "size"].contains(&bits))
    }

    pub fn is_text(&self) -> bool {
        self.is("str") || self.is("String")
    }

    pub fn is_non_zero(&self) -> bool {
        self.standard().0.starts_with("NonZero")
    }

    /// Whether some part of it could not be worked out.
    pub fn is_open(&self) -> bool {
        self.has(&|it| matches!(it, Self::Param(_) | Self::Assoc(..) | Self::Unknown(_)))
    }

    /// Without its lifetimes, which play no part in whether two types are the same.
    pub fn erased(&self) -> Self {
        self.map(&|part| match part {
            Self::Ref { is_mut, to, .. } => Self::Ref { is_mut, lifetime: None, to },
            other => other,
        })
    }

    pub fn def(&self) -> Option<DefId> {
        if let Self::Named(name, _) = self { name.def() } else { None }
    }

    pub fn without_refs(&self) -> &Self {
        if let Self::Ref { to, .. } = self { to.without_refs() } else { self }
    }

    /// What a success holds, if it is an `Option` or a `Result`.
    pub fn payload(&self) -> Option<&Self> {
        match self.standard() {
            ("Option" | "Result", [inner, ..]) => Some(inner),
            _ => None,
        }
    }

    /// Its [`payload`](Self::payload), or else the type itself.
    pub fn unwrapped(&self) -> &Self {
        self.payload().unwrap_or(self)
    }

    /// With `change` applied to each part, the innermost first.
    pub fn map(&self, change: &dyn Fn(Self) -> Self) -> Self {
        let all = |types: &[Self]| types.iter().map(|it| it.map(change)).collect();
        let boxed = |inner: &Self| Box::new(inner.map(change));
        change(match self {
            Self::Named(name, args) => Self::Named(name.clone(), all(args)),
            Self::Ref { is_mut, lifetime, to } => {
                Self::Ref { is_mut: *is_mut, lifetime: lifetime.clone(), to: boxed(to) }
            }
            Self::Slice(item) => Self::Slice(boxed(item)),
            Self::Array(item, len) => Self::Array(boxed(item), boxed(len)),
            Self::Tuple(parts) => Self::Tuple(all(parts)),
            Self::Assoc(base, name) => Self::Assoc(boxed(base), name.clone()),
            Self::Any(bounds) => {
                Self::Any(bounds.iter().map(|it| it.map_types(&|ty| ty.map(change))).collect())
            }
            other => other.clone(),
        })
    }

    /// Whether it, or any part of it, passes `test`.
    pub fn has(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        let found = std::cell::Cell::new(false);
        self.map(&|part| {
            found.set(found.get() || test(&part));
            part
        });
        found.get()
    }

    /// The definitions that it names.
    pub(super) fn defs(&self) -> Vec<DefId> {
        let found = std::cell::RefCell::new(Vec::new());
        self.map(&|part| {
            found.borrow_mut().extend(part.def());
            part
        });
        found.into_inner()
    }

    pub fn substitute(&self, given: &Substitution) -> Self {
        self.map(&|part| match &part {
            Self::Param(name) => given.get(name).cloned().unwrap_or(part),
            _ => part,
        })
    }

    /// Binds the parameters in `self` to the parts of `actual` that stand where they do.
    pub fn unify(&self, actual: &Self, found: &mut Substitution) {
        match (self, actual) {
            (Self::Param(name), _) => _ = found.entry(name.clone()).or_insert(actual.clone()),
            (Self::Named(_, own), Self::Named(_, others))
            | (Self::Tuple(own), Self::Tuple(others)) => {
                own.iter().zip(others).for_each(|(own, other)| own.unify(other, found))
            }
            (Self::Array(item, len), Self::Array(other, other_len)) => {
                item.unify(other, found);
                len.unify(other_len, found);
            }
            (Self::Slice(item), Self::Slice(other)) => item.unify(other, found),
            (Self::Ref { to, .. }, _) => to.unify(actual.without_refs(), found),
            _ => {}
        }
    }
}

impl Bound {
    pub fn map_types(&self, change: &dyn Fn(&Ty) -> Ty) -> Self {
        Self {
            name: self.name.clone(),
            args: self.args.iter().map(change).collect(),
            assoc: self.assoc.iter().map(|(name, ty)| (name.clone(), change(ty))).collect(),
        }
    }

    pub fn substitute(&self, given: &Substitution) -> Self {
        self.map_types(&|ty| ty.substitute(given))
    }

    pub fn assoc(&self, name: &str) -> Option<&Ty> {
        self.assoc.iter().find(|(own, _)| own == name).map(|(_, ty)| ty)
    }
}

impl Generics {
    /// Its bounds, with `change` applied to each type in them.
    pub fn map_bounds(&self, change: &dyn Fn(&Ty) -> Ty) -> Vec<(Ty, Bound)> {
        self.bounds.iter().map(|(ty, bound)| (change(ty), bound.map_types(change))).collect()
    }

    /// Its parameters, bound to `args` and then to their defaults.
    pub fn given(&self, args: &[Ty]) -> Substitution {
        let mut given = Substitution::new();
        for (nth, Param { name, default, .. }) in self.params.iter().enumerate() {
            let arg = args.get(nth).cloned().or_else(|| Some(default.as_ref()?.substitute(&given)));
            given.extend(arg.map(|arg| (name.clone(), arg)));
        }
        given
    }
}
