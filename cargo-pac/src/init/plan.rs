//! A driver as it is to be written: what is left of it once the compiler has had its say.

use crate::api::{Effect, Effects};
use proc_macro2::{TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// The type that gives a system the test's clock, through the crate's own trait.
pub const TEST_CLOCK: &str = "TestClock";
pub const SIMULATED_CLOCK: &str = "clock = simulated";
pub const SEEDED_RANDOM: &str = "random = seeded";

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    /// With any `#[action(..)]` before it.
    pub declaration: String,
    pub is_mut: bool,
}

/// One way to write an arm.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Call {
    pub fields: Vec<Field>,
    pub body: String,
    /// The paths of the traits that must be in scope.
    pub traits: Vec<String>,
    pub can_refuse: bool,
    pub mutates: bool,
    pub consumes: bool,
    pub effects: Effects,
}

#[derive(Clone, Debug, Default)]
pub struct Arm {
    pub method: String,
    pub variant: String,
    /// The first is written. The others are for when it does not compile.
    pub calls: VecDeque<Call>,
    /// Why there is no call, once there is none. Without one, it is left out in silence.
    pub reason: Option<String>,
    pub remark: Option<String>,
    /// An expression for the view.
    pub getter: Option<String>,
    /// For a constructor, an expression that gives the system's core.
    pub start: Option<Call>,
    /// It is one of the subject's methods that `api` counts.
    pub is_owed: bool,
}

/// What a guard's function does with it.
#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    /// Takes one action.
    Once,
    /// Takes actions until one consumes it.
    Several,
    /// Takes one action on a builder, and gives it back.
    Setting,
}

/// The actions of something that a call gives, such as an entry, and the function that takes them.
pub struct Guard {
    pub op: String,
    pub function: String,
    pub binding: String,
    pub ty: String,
    /// Further parameters, each after a comma.
    pub others: String,
    pub usage: Usage,
    pub arms: Vec<Arm>,
}

#[derive(Default)]
pub struct Plan {
    pub arms: Vec<Arm>,
    pub guards: Vec<Guard>,
    /// By name, the items and the imports' paths. Each is written if something mentions it.
    pub items: BTreeMap<String, String>,
    pub imports: BTreeMap<String, String>,
    /// The bodies to try for `fresh`.
    pub fresh: VecDeque<Call>,
    pub has_runtime: bool,
    pub has_view: bool,
    pub allowed_lints: BTreeSet<String>,
}

/// What a line of the file is there for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    /// The guard, if it is not the driver's own; and the arm.
    Arm(Option<usize>, usize),
    /// An item or an import.
    Name(String),
    Fresh,
    /// That of this arm.
    Getter(usize),
    View,
    Nobody,
}

/// The names in `code` that must be in scope.
pub fn mentions(code: &str) -> BTreeSet<String> {
    fn scan(tokens: TokenStream, found: &mut BTreeSet<String>) {
        let mut before = String::new();
        for token in tokens {
            match &token {
                TokenTree::Ident(name) if before != "." && !before.ends_with("::") => {
                    _ = found.insert(name.to_string())
                }
                TokenTree::Group(group) => scan(group.stream(), found),
                _ => {}
            }
            if let TokenTree::Punct(mark) = token {
                before.push(mark.as_char())
            } else {
                before.clear()
            }
        }
    }
    let mut found = BTreeSet::new();
    scan(code.parse().unwrap_or_default(), &mut found);
    found
}

impl Call {
    pub fn mentions(&self) -> BTreeSet<String> {
        let declarations = self.fields.iter().map(|field| &field.declaration);
        declarations
            .chain([&self.body])
            .flat_map(|code| mentions(code))
            .chain(self.traits.clone())
            .collect()
    }
}

impl Arm {
    fn give_up(&mut self, error: &str) {
        self.calls.pop_front();
        if self.reason.is_some() {
            self.reason = Some(format!("did not compile: {error}"));
        }
    }
}

/// The options that control what the calls take from the world. `has_test_clock` says that the system
/// is given one.
pub fn world_options(effects: &Effects, has_test_clock: bool) -> Vec<&'static str> {
    let clock = match [Effect::Clock, Effect::ClockTrait].map(|it| effects.contains(&it)) {
        [false, false] => None,
        [false, true] if has_test_clock => Some("clock = manual"),
        _ => Some(SIMULATED_CLOCK),
    };
    let random = effects.contains(&Effect::Random).then_some(SEEDED_RANDOM);
    ["sandbox"].into_iter().chain(clock).chain(random).collect()
}

impl Plan {
    /// Of all the calls that are to be written.
    pub fn effects(&self) -> Effects {
        let arms = self.arms.iter().chain(self.guards.iter().flat_map(|guard| &guard.arms));
        let calls = arms.filter_map(|arm| arm.calls.front()).chain(self.fresh.front());
        let mut effects: Effects = calls.flat_map(|call| call.effects.iter().copied()).collect();
        // The uuid crate keeps its latest time in a static, and never goes back before it. So under a
        // clock that starts anew, its ids would hold the times of earlier sequences.
        if effects.contains(&Effect::IdTime) {
            effects.remove(&Effect::Clock);
        }
        effects
    }

    pub fn called(&self) -> usize {
        self.arms.iter().filter(|arm| arm.is_owed && !arm.calls.is_empty()).count()
    }

    /// Turns to the next way of writing what `owner` stands for. False if there is no other.
    pub fn give_up(&mut self, owner: &Owner, error: &str) -> bool {
        match owner {
            Owner::Arm(None, nth) => self.arms[*nth].give_up(error),
            Owner::Arm(Some(guard), nth) => self.guards[*guard].arms[*nth].give_up(error),
            Owner::Name(name) => return self.give_up_on_name(name, error),
            Owner::Fresh => return self.fresh.pop_front().is_some() && !self.fresh.is_empty(),
            Owner::Getter(nth) => self.arms[*nth].getter = None,
            // Only the contents can lack `Debug`.
            Owner::View => {
                let contents = self
                    .arms
                    .iter_mut()
                    .filter_map(|arm| arm.getter.take_if(|it| it.contains("BTreeSet")));
                return contents.count() > 0 || std::mem::take(&mut self.has_view);
            }
            Owner::Nobody => return false,
        }
        true
    }

    fn give_up_on_name(&mut self, name: &str, error: &str) -> bool {
        let users = self
            .items
            .iter()
            .filter(|(_, text)| mentions(text).contains(name))
            .map(|(user, _)| user.clone());
        let guards =
            self.guards.iter().filter(|it| it.op == name || mentions(&it.ty).contains(name));
        let names: BTreeSet<String> =
            users.chain(guards.map(|it| it.function.clone())).chain([name.to_owned()]).collect();
        let mut has_changed = false;
        for arm in
            self.arms.iter_mut().chain(self.guards.iter_mut().flat_map(|guard| &mut guard.arms))
        {
            if arm.calls.front().is_some_and(|call| !call.mentions().is_disjoint(&names)) {
                arm.give_up(error);
                has_changed = true;
            }
        }
        has_changed
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_member_a_comment_and_a_string_mention_nothing() {
        let found =
            super::mentions("Op::Entry(key) => map.bump(..end, \"Pick\", it: Range) // Handles");
        assert_eq!(Vec::from_iter(found), ["Op", "Range", "end", "it", "key", "map"]);
    }
}
