//! How a driver gets each value that it needs, and what it does with each result.

use crate::api::{Bound, DefId, Style, Ty};

/// A part of the system, by its place in [`Plan::parts`](super::Plan::parts).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PartId(pub usize);

/// A mirror type, by its place in [`Plan::mirrors`](super::Plan::mirrors).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MirrorId(pub usize);

/// A set of actions, by its place in [`Plan::sets`](super::Plan::sets).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SetId(pub usize);

/// An expression of a driver. Each `name` is the wish for a field of the action, which is drawn.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Drawn(Draw),
    /// A drawn mirror type, and the value that it builds.
    Mirror {
        name: String,
        mirror: MirrorId,
    },
    /// A drawn number of drawn items.
    Each {
        name: String,
        container: Container,
        item: Box<Value>,
    },
    /// A drawn `Ok` or `Err`.
    Either {
        name: String,
        ok: Box<Value>,
        error: Box<Value>,
    },
    /// One of the handles that earlier calls returned. With `or_drawn`, it may also be a new value.
    Pick {
        name: String,
        handles: PartId,
        access: Access,
        or_drawn: Option<Box<Value>>,
    },
    /// A drawn path in the scratch folder.
    Scratch {
        name: String,
        is_folder: bool,
    },
    /// `start`, after a drawn list of the actions in `settings`.
    Configured {
        start: Box<Value>,
        settings: SetId,
    },
    /// An argument of which the driver has only one value. The driver and its report say so.
    Constant {
        name: String,
        value: Box<Value>,
    },
    Part(PartId, Access),
    /// What the variant of this name holds, if the part is that variant. It is an `Option`.
    Held(PartId, String),
    /// A new value of a core part's type.
    Fresh(PartId),
    /// The stub for this trait.
    Stub(DefId),
    /// A variable that a call gets a `&mut` to. If it `is_shown`, the reply holds what it is afterwards.
    Variable {
        name: String,
        value: Box<Value>,
        is_shown: bool,
    },
    /// What an `Option` or a `Result` holds. If it holds nothing, the step is skipped.
    Success(Box<Value>, Wrapper),
    Await(Box<Value>),
    Literal(Literal),
    Call(Box<Call>),
    Closure(Box<Closure>),
    Code(Code),
}

/// A field of an action whose type the runtime can draw.
#[derive(Clone, Debug, PartialEq)]
pub struct Draw {
    pub name: String,
    pub ty: Ty,
    pub setting: Setting,
}

/// What the `#[action(..)]` on a field says.
#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    None,
    /// As Rust.
    Range(String),
    Examples(Vec<String>),
    /// A few lower-case letters, which can name nothing outside a folder.
    FileName,
    Values(Vec<Value>),
}

/// What holds the items of a [`Value::Each`].
#[derive(Clone, Debug, PartialEq)]
pub enum Container {
    Option,
    Vec,
    /// Of this length.
    Array(Ty),
    /// Any other, by the type that is collected into.
    Collection(Option<Ty>),
}

/// A type that says whether a call succeeded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wrapper {
    Option,
    Result,
}

impl Wrapper {
    pub fn of(ty: &Ty) -> Option<Self> {
        match ty.standard().0 {
            "Option" => Some(Self::Option),
            "Result" => Some(Self::Result),
            _ => None,
        }
    }
}

/// How an expression uses a part of the system, or a handle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    /// Before `.method()`, where Rust borrows as it must.
    Receiver,
    Shared,
    Mutable,
    /// As a place, which copies or moves it.
    Place,
    Clone,
    /// It is moved out. A part gets a fresh value in its place, and a handle is gone.
    Take,
}

/// A struct or a variant, written with its fields.
#[derive(Clone, Debug, PartialEq)]
pub struct Literal {
    pub ty: Ty,
    pub variant: Option<String>,
    pub style: Style,
    pub fields: Vec<(String, Value)>,
}

/// A call of the code under test.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub name: String,
    pub target: Target,
    /// The type whose method it is.
    pub owner: Option<DefId>,
    /// The trait that must be in scope.
    pub import: Option<String>,
    /// The type arguments, if any must be written. `None` is `_`.
    pub turbofish: Vec<Option<Ty>>,
    /// Each with the name of its parameter.
    pub arguments: Vec<(String, Value)>,
    /// What the call asserts before it does anything. In each, `$0` stands for the first argument.
    pub preconditions: Vec<String>,
    /// When it is meant to panic, in words.
    pub panics: Option<String>,
}

/// What stands before the name in a [`Call`].
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// `receiver.name()`
    Method(Value),
    /// `Trait::name(receiver)`, where several traits have the name.
    Trait(Bound, Value),
    /// `Type::name()`, with the type's arguments if it `is_explicit`.
    Type { ty: Ty, is_explicit: bool },
    /// The path of a free function.
    Function(String),
}

impl Target {
    /// The part that the call is made on, if that is its receiver.
    pub fn part(&self) -> Option<PartId> {
        match self {
            Self::Method(Value::Part(part, _)) | Self::Trait(_, Value::Part(part, _)) => {
                Some(*part)
            }
            _ => None,
        }
    }
}

/// A closure that is passed to a call.
#[derive(Clone, Debug, PartialEq)]
pub struct Closure {
    pub arity: usize,
    /// It owns what it uses, since it may outlive the call.
    pub is_move: bool,
    pub body: ClosureBody,
}

/// What a closure does. None keeps state, so the order in which it is called does not matter.
#[derive(Clone, Debug, PartialEq)]
pub enum ClosureBody {
    /// Gives a value whose drawn parts follow from the closure's arguments.
    Chooses(Value),
    /// Gives the same value each time.
    Gives(Value),
    /// Assigns a value through the argument at this place.
    Assigns(usize, Value),
    /// Compares the first half of its arguments with the second.
    Compares { by_reference: bool },
    /// Gives a copy of its one argument.
    Copies,
    /// Adds its arguments to the reply.
    Logs,
}

/// Rust code around other values.
///
/// In the template, `$0` is the first of `parts`. `$T` is `ty` as it stands before `::`, and `$U` is
/// `ty` in full. `@[a::b]` is an item by its path, which is imported.
#[derive(Clone, Debug, PartialEq)]
pub struct Code {
    pub template: String,
    pub ty: Option<Ty>,
    pub parts: Vec<Value>,
}

impl Value {
    pub fn code(template: impl Into<String>, parts: impl IntoIterator<Item = Self>) -> Self {
        Self::Code(Code { template: template.into(), ty: None, parts: parts.into_iter().collect() })
    }

    /// As [`Self::code`], for a template that names `ty`.
    pub fn typed(
        template: impl Into<String>,
        ty: &Ty,
        parts: impl IntoIterator<Item = Self>,
    ) -> Self {
        let (template, parts) = (template.into(), parts.into_iter().collect());
        Self::Code(Code { template, ty: Some(ty.clone()), parts })
    }

    pub fn drawn(name: &str, ty: Ty, setting: Setting) -> Self {
        Self::Drawn(Draw { name: name.to_owned(), ty, setting })
    }

    pub fn tuple(parts: Vec<Self>) -> Self {
        let places = Vec::from_iter((0..parts.len()).map(|nth| format!("${nth}")));
        Self::code(
            format!("({}{})", places.join(", "), if parts.len() == 1 { "," } else { "" }),
            parts,
        )
    }

    /// The values that it is made of.
    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Each { item: inner, .. }
            | Self::Configured { start: inner, .. }
            | Self::Constant { value: inner, .. }
            | Self::Variable { value: inner, .. }
            | Self::Success(inner, _)
            | Self::Await(inner) => vec![inner],
            Self::Either { ok, error, .. } => vec![ok, error],
            Self::Pick { or_drawn, .. } => or_drawn.iter().map(|it| &**it).collect(),
            Self::Literal(it) => it.fields.iter().map(|it| &it.1).collect(),
            Self::Call(it) => {
                let receiver = match &it.target {
                    Target::Method(receiver) | Target::Trait(_, receiver) => Some(receiver),
                    _ => None,
                };
                receiver.into_iter().chain(it.arguments.iter().map(|it| &it.1)).collect()
            }
            Self::Closure(it) => match &it.body {
                ClosureBody::Chooses(it) | ClosureBody::Gives(it) | ClosureBody::Assigns(_, it) => {
                    vec![it]
                }
                _ => Vec::new(),
            },
            Self::Code(it) => it.parts.iter().collect(),
            Self::Drawn(_)
            | Self::Mirror { .. }
            | Self::Scratch { .. }
            | Self::Part(..)
            | Self::Held(..)
            | Self::Fresh(_)
            | Self::Stub(_) => Vec::new(),
        }
    }

    /// Whether it, or any of its [`parts`](Self::parts) at any depth, passes `test`.
    pub fn has(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self) || self.parts().into_iter().any(|it| it.has(test))
    }

    /// How many fields of an action it takes.
    pub fn field_count(&self) -> usize {
        match self {
            Self::Drawn(_)
            | Self::Mirror { .. }
            | Self::Each { .. }
            | Self::Either { .. }
            | Self::Pick { .. }
            | Self::Scratch { .. } => 1,
            Self::Configured { start, .. } => 1 + start.field_count(),
            other => other.parts().into_iter().map(Self::field_count).sum(),
        }
    }
}

/// What a driver does with a result, to make a reply of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Handling {
    /// The reply shows it as it is.
    #[default]
    Show,
    /// Its text would say nothing, or too much.
    Discard,
    /// This code is shown in its place, in which it is called `it`.
    Code(Box<Value>),
    /// It is changed through its reference.
    Bump,
    /// It is a handle, and later actions may pick it.
    Keep(PartId),
    /// As [`Self::Keep`], but it may be one that is kept already. The reply then tells which.
    Recognise(PartId),
    /// It is shown, and it or its field of this name is kept as a handle too.
    ShowAndKeep(PartId, Option<String>),
    /// It takes the place of these parts. The `stale` parts belonged to the old value, and start anew.
    Store {
        parts: Vec<PartId>,
        stale: Vec<PartId>,
    },
    /// Applies to what an `Option` or a `Result` holds.
    Map(Box<Handling>),
    /// Applies to each item of a `Vec`.
    Collect(Box<Handling>),
    Tuple(Vec<Handling>),
    /// An iterator is drained.
    Items {
        item: Box<Handling>,
        order: ItemOrder,
    },
    /// Further actions are taken on it, or on what its wrapper holds.
    Explore(SetId, Option<Wrapper>),
}

impl Handling {
    /// Whether the result takes the place of parts.
    pub fn is_store(&self) -> bool {
        matches!(self, Self::Store { .. })
    }

    /// Whether what an `Option` or a `Result` holds takes the place of parts.
    pub fn is_store_on_success(&self) -> bool {
        matches!(self, Self::Map(inner) if inner.is_store())
    }
}

/// How the items of an iterator are taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ItemOrder {
    BothEnds,
    Front,
    /// In a hash order the first few items differ from run to run, and all of them do not.
    All,
}
