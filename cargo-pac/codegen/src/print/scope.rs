//! What printing one expression gathers: the fields that it draws, and the statements that go before it.

use crate::plan::{PartId, free};
use std::collections::BTreeSet;
use syn::Expr;

/// A variant makes at most this many actions of the model from its listed fields. Further ones are drawn.
const MOST_LISTED: usize = 16;

/// Where drawn values come from.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Source {
    /// From the fields of an action.
    #[default]
    Action,
    /// Each is one plain example, as in `fresh`.
    Example,
    /// Numbers are the parameters of a closure that examples are tried on, and the rest are examples.
    Search,
}

/// One field of an action, or of a mirror.
#[derive(Clone, Default)]
pub struct Field {
    pub name: String,
    pub ty: String,
    /// What goes inside `#[action(..)]`.
    pub settings: Vec<String>,
    /// How many actions of the model its values make.
    pub listed: usize,
    pub is_mut: bool,
}

/// One arm, function or closure that is being printed.
#[derive(Default)]
pub struct Scope {
    pub source: Source,
    /// It is in the driver's own function, where the parts have the names that the user gave them.
    pub is_driver: bool,
    /// Its fields are declared inside `mod drawn`.
    pub is_mirror: bool,
    /// It is inside a closure that may be called again, and so must not move a field.
    pub is_repeated: bool,
    /// It has one field, which is an item of a container.
    pub is_item: bool,
    /// The variables that are in use.
    pub taken: Vec<String>,
    pub fields: Vec<Field>,
    pub statements: Vec<String>,
    /// The variables that the call fills, which the reply shows.
    pub shown: Vec<String>,
    pub parts: BTreeSet<PartId>,
    /// It uses `?`.
    pub can_fail: bool,
    pub is_async: bool,
}

impl Scope {
    /// For a closure or an arm inside this scope, which binds fields of its own.
    pub fn inner(&self) -> Self {
        let Self { source, is_driver, is_mirror, .. } = *self;
        Self { source, is_driver, is_mirror, taken: self.taken.clone(), ..Self::default() }
    }

    /// A free name for a variable.
    pub fn variable(&mut self, wish: &str) -> String {
        let name = free(&heck::ToSnakeCase::to_snake_case(wish), |name| {
            self.taken.iter().any(|it| it == name)
        });
        self.taken.push(name.clone());
        name
    }

    /// Adds `field` under a free name, and gives the expression for its value.
    pub fn add(&mut self, field: Field) -> String {
        let name = self.variable(if self.is_item { "item" } else { &field.name });
        let is_copy =
            field.ty.starts_with(|it: char| it.is_lowercase()) && !field.ty.contains("::");
        self.fields.push(Field { name: name.clone(), listed: field.listed.max(1), ..field });
        if self.is_repeated && !is_copy { format!("{name}.clone()") } else { name }
    }

    /// `code`, after the statements that it needs.
    pub fn block(&mut self, code: &str) -> String {
        match std::mem::take(&mut self.statements).join(" ") {
            statements if statements.is_empty() => code.to_owned(),
            statements => format!("{{ {statements} {code} }}"),
        }
    }

    /// The names of its fields, as a pattern's list.
    pub fn bindings(&self) -> String {
        Vec::from_iter(self.fields.iter().map(Field::binding)).join(", ")
    }

    /// Its fields as one value: the pattern, and the type.
    pub fn as_tuple(&self) -> (String, String) {
        let types = self.fields.iter().map(|it| it.ty.clone());
        (tuple(self.fields.iter().map(Field::binding)), tuple(types))
    }

    /// How many actions of the model its fields make together.
    pub fn listed(&self) -> usize {
        self.fields.iter().fold(1, |count, it| count.saturating_mul(it.listed))
    }

    /// Has listed fields drawn, the largest first, until their combinations are few. Gives that number.
    pub fn limit_listed(&mut self) -> usize {
        loop {
            let count = self.listed();
            match self.fields.iter_mut().rev().max_by_key(|it| it.listed) {
                Some(largest) if count > MOST_LISTED => {
                    largest.listed = 1;
                    largest.settings.insert(0, "drawn".to_owned());
                }
                _ => return count,
            }
        }
    }
}

impl Field {
    pub fn new(name: &str, ty: String) -> Self {
        Self { name: name.to_owned(), ty, ..Self::default() }
    }

    /// Its name, as a pattern binds it.
    fn binding(&self) -> String {
        format!("{}{}", if self.is_mut { "mut " } else { "" }, self.name)
    }

    /// Its attribute, if it needs one, with a space after it.
    pub fn attribute(&self) -> String {
        if self.settings.is_empty() {
            String::new()
        } else {
            format!("#[action({})] ", self.settings.join(", "))
        }
    }
}

/// `code`, in parentheses if it needs them before `.method()`.
pub fn receiver(code: &str) -> String {
    match syn::parse_str(code) {
        Ok(Expr::Unary(_) | Expr::Reference(_)) => format!("({code})"),
        _ => operand(code),
    }
}

/// `code`, in parentheses if it needs them after `&` or beside an operator.
pub fn operand(code: &str) -> String {
    match syn::parse_str(code) {
        Ok(
            Expr::Binary(_)
            | Expr::Cast(_)
            | Expr::Range(_)
            | Expr::Closure(_)
            | Expr::Match(_)
            | Expr::If(_)
            | Expr::Block(_),
        ) => format!("({code})"),
        _ => code.to_owned(),
    }
}

/// An `Option` of `code`, which may use `?`.
pub fn some(code: &str) -> String {
    match syn::parse_str(code) {
        Ok(Expr::Try(_)) => code.trim_end_matches('?').to_owned(),
        _ => format!("Some({code})"),
    }
}

/// [`some`] of `code` if it `can_fail`, and else `code` as it is.
pub fn some_if(can_fail: bool, code: &str) -> String {
    if can_fail { some(code) } else { code.to_owned() }
}

/// A tuple of `parts`. A single part stands alone.
pub fn tuple(parts: impl IntoIterator<Item = String>) -> String {
    match &Vec::from_iter(parts)[..] {
        [only] => only.clone(),
        parts => format!("({})", parts.join(", ")),
    }
}

/// A function that gives `body` of `pattern`, without a closure if it needs none.
pub fn function(pattern: &str, body: &str) -> String {
    let is_path = |it: &&str| syn::parse_str::<syn::Path>(it).is_ok();
    body.strip_suffix(&format!("({pattern})"))
        .filter(is_path)
        .map_or(format!("|{pattern}| {body}"), str::to_owned)
}
