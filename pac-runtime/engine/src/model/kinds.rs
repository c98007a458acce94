//! What the names of actions say of them: their kinds, and their arguments.

use super::{Interner, Kind, Symbol};
use crate::collections::{CollectVec, SortedMap, SortedSet};
use crate::debug_text::{Atom, Node, atoms, nanoseconds, quoted_length};

/// Later arguments only tell actions apart.
pub const ARGUMENTS: usize = 2;

/// An argument of an action, reduced to what guards and walks can use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Argument {
    /// Equal for arguments that may name the same thing, such as a map's key.
    pub key: usize,
    /// A number itself, the length of a string, or 0.
    pub size: i32,
}

/// Groups the actions into kinds, such as all the `Put(..)`, and knows each action's arguments. All
/// of it is read from the actions' names.
pub struct Kinds {
    names: Interner,
    kinds: Vec<Kind>,
    actions: Vec<Vec<Symbol>>,
    arguments: Vec<Vec<Argument>>,
    milliseconds: Vec<i64>,
    keys: usize,
}

/// The values that one argument of one variant takes.
type Domain<'t> = SortedSet<Atom<'t>>;

impl Kinds {
    /// A kind is a variant. But `Send(Hello)` and `Send(Bye)` are two, as are the actions of a lone
    /// variant: there the argument says what is done, and not what it is done to.
    pub fn new(actions: &[String]) -> Self {
        Self::with_drawn(actions, |_| false)
    }

    /// As [`Self::new`], where an argument that was drawn is known to be data.
    pub fn with_drawn(actions: &[String], is_drawn: impl Fn(Symbol) -> bool) -> Self {
        let parsed: Vec<(&str, Vec<Atom>)> = actions.iter().map(|name| parse(name)).collect_vec();
        let mut domains = SortedMap::<(&str, usize), Domain>::new();
        for (variant, values) in &parsed {
            for (slot, &value) in values.iter().enumerate() {
                domains.get_or_default((variant, slot)).insert(value);
            }
        }
        // Two arguments name the same things if they take mostly the same values.
        let is_alike = |a: &Domain, b: &Domain| {
            let only_in_a = a.difference(b).count();
            5 * (a.len() - only_in_a) >= 3 * (b.len() + only_in_a)
        };
        let pools: SortedMap<(&str, usize), usize> = (domains.iter())
            .map(|(&place, own)| {
                (place, domains.values().position(|other| is_alike(own, other)).unwrap_or(0))
            })
            .collect();
        let is_alone = parsed.iter().all(|(variant, _)| *variant == parsed[0].0);

        let mut this = Self {
            names: Interner::default(),
            kinds: Vec::new(),
            actions: Vec::new(),
            arguments: Vec::new(),
            milliseconds: actions.iter().map(|name| milliseconds_in(name)).collect_vec(),
            keys: 0,
        };
        let mut keys = SortedMap::new();
        for (symbol, (variant, values)) in Symbol::all(actions.len()).zip(&parsed) {
            let is_data = |(slot, value): (usize, &Atom)| {
                let pool = pools[&(*variant, slot)];
                matches!(value, Atom::Number(_))
                    || pools.values().filter(|&&other| other == pool).count() > 1
            };
            let is_own_kind = (is_alone
                || !(is_drawn(symbol) || values.iter().enumerate().any(is_data)))
                && parsed.iter().filter(|(other, _)| other == variant).nth(MOST_SPLIT).is_none();
            let name = if is_own_kind { &actions[symbol.index()] } else { *variant };
            let kind = Kind(this.names.intern(name));
            this.actions.resize(this.names.texts().len(), Vec::new());
            this.actions[kind.index()].push(symbol);
            this.kinds.push(kind);
            let mut arguments = Vec::new();
            for (slot, &value) in values.iter().enumerate() {
                let unused = keys.len();
                // Among listed actions, equal numbers may be a size and a key. But the samples of two drawn
                // arguments seldom agree, though they name the same things.
                let is_pooled = !matches!(value, Atom::Quoted(_)) && !is_drawn(symbol);
                let pool = is_pooled.then(|| pools[&(*variant, slot)]);
                let key = *keys.get_or_insert((pool, value), unused);
                arguments.push(Argument { key, size: size(value) });
            }
            this.arguments.push(arguments);
        }
        this.keys = keys.len();
        this
    }

    /// For actions that are known by their kinds, of these `names`, and by one argument or none.
    pub fn of_calls(names: Interner, calls: &[(Kind, Option<Argument>)]) -> Self {
        let mut actions = vec![Vec::new(); names.texts().len()];
        for (symbol, (kind, _)) in Symbol::all(calls.len()).zip(calls) {
            actions[kind.index()].push(symbol);
        }
        Self {
            names,
            kinds: calls.iter().map(|(kind, _)| *kind).collect_vec(),
            actions,
            arguments: calls.iter().map(|(_, argument)| (*argument).collect_vec()).collect_vec(),
            milliseconds: vec![0; calls.len()],
            keys: calls.iter().filter_map(|(_, it)| Some((*it)?.key + 1)).max().unwrap_or(0),
        }
    }

    pub fn count(&self) -> usize {
        self.actions.len()
    }

    pub fn key_count(&self) -> usize {
        self.keys
    }

    #[inline(always)]
    pub fn of(&self, symbol: Symbol) -> Kind {
        self.kinds[symbol.index()]
    }

    pub fn name(&self, kind: Kind) -> &str {
        &self.names.texts()[kind.index()]
    }

    pub fn actions(&self, kind: Kind) -> &[Symbol] {
        &self.actions[kind.index()]
    }

    /// The action's first arguments, at most [`ARGUMENTS`] of them.
    pub fn arguments(&self, symbol: Symbol) -> &[Argument] {
        &self.arguments[symbol.index()]
    }

    /// The first duration in the action, or 0.
    pub fn milliseconds(&self, symbol: Symbol) -> i64 {
        self.milliseconds[symbol.index()]
    }

    /// The size of the first argument, or 0.
    pub fn size(&self, symbol: Symbol) -> i32 {
        self.arguments(symbol).first().map_or(0, |argument| argument.size)
    }
}

/// A variant with more values than this is data, whatever they are.
const MOST_SPLIT: usize = 64;

/// The first duration in the action's name, rounded to milliseconds, or 0.
fn milliseconds_in(name: &str) -> i64 {
    let mut first = None;
    Node::parse(name).visit_leaves(&mut |leaf| first = first.or_else(|| nanoseconds(leaf.head)));
    (first.unwrap_or(0).saturating_add(500_000) / 1_000_000).clamp(0, i64::MAX.into()) as i64
}

fn size(value: Atom) -> i32 {
    match value {
        Atom::Number(number) => number,
        Atom::Quoted(text) => quoted_length(text),
        _ => 0,
    }
}

/// The name of an action's variant. It is `_` for an action that is a number, a string or a tuple.
pub fn variant_of(name: &str) -> &str {
    let (bytes, mut end) = (name.as_bytes(), 0);
    while end < bytes.len() && !matches!(bytes[end], b'(' | b'{' | b'[' | b' ') {
        end += 1;
    }
    let is_word = matches!(bytes, [b'A'..=b'Z', ..]) || name.starts_with(char::is_alphabetic);
    if is_word { &name[..end] } else { "_" }
}

/// The variant and its first values. Names of fields, and wrappers such as `Some`, are no values.
fn parse(name: &str) -> (&str, Vec<Atom<'_>>) {
    let variant = variant_of(name);
    let (after_variant, mut values) =
        (if name.starts_with(variant) { variant.len() } else { 0 }, Vec::new());
    Node::parse(name).visit_leaves(&mut |Node { span, .. }| {
        atoms(&name[span.start.max(after_variant).min(span.end)..span.end], |it| values.push(it));
    });
    values.truncate(ARGUMENTS);
    (variant, values)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(names: &str) -> Kinds {
        Kinds::new(&names.split(';').map(str::to_owned).collect::<Vec<_>>())
    }

    fn names(kinds: &Kinds) -> Vec<&str> {
        Kind::all(kinds.count()).map(|kind| kinds.name(kind)).collect()
    }

    #[test]
    fn data_shares_a_kind_and_a_message_is_its_own() {
        let kinds = of(r#"Get("a");Get("b");Put("a");Put("b");Send(Bye);Send(Hi);Up(1);Up(2)"#);
        assert_eq!(names(&kinds), ["Get", "Put", "Send(Bye)", "Send(Hi)", "Up"]);
        assert_eq!(names(&of("Byte(1);Byte(2)")), ["Byte(1)", "Byte(2)"]);
    }

    #[test]
    fn a_string_is_one_key_wherever_it_stands() {
        let kinds = of(r#"Order(1, "pen");Order(2, Nothing);Stock("ink");Stock("pen")"#);
        assert_eq!(kinds.arguments(Symbol(0))[1].key, kinds.arguments(Symbol(3))[0].key);
    }

    #[test]
    fn a_size_is_not_taken_for_a_key() {
        let kinds =
            of("Get(1);Get(2);Get(3);Put { key: 1 };Put { key: 2 };Put { key: 3 };Resize(2)");
        let key = |action| kinds.arguments(Symbol(action))[0].key;
        assert!(key(1) == key(4) && key(1) != key(0) && key(1) != key(6));
        assert_eq!(kinds.size(Symbol(6)), 2);
    }
}
