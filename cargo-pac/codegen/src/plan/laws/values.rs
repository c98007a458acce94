//! The laws of the standard traits: equality, hashing, order, clones, and round trips through text and serde.

use super::{Law, Subject};
use crate::plan::{Access, Planner, Value, docs};

impl Planner<'_> {
    pub(super) fn value_laws(&self, subject: &Subject) -> Vec<Law> {
        let (ty, mut laws) = (&subject.ty, Vec::new());
        let (has, is_written) =
            (|name| self.implements(ty, name), |name| self.is_hand_written(ty, name));
        let spare = subject.spare.map(|it| Value::Part(it, Access::Receiver));
        // Two values with the same items in another order are seldom met by chance.
        let is_rebuilt =
            ["Clone", "FromIterator", "IntoIterator"].into_iter().all(has) && subject.is_plain;
        let reversed = is_rebuilt
            .then(|| subject.code("&Vec::from_iter($0.clone()).into_iter().rev().collect()"));
        let order = if has("Ord") { ("order", "Ord") } else { ("partial_order", "PartialOrd") };
        for (name, of_trait) in [("equality", "PartialEq"), ("hash", "Hash"), order] {
            if has("PartialEq")
                && has(of_trait)
                && (is_written(of_trait) || is_written("PartialEq"))
            {
                let others = spare.iter().chain(reversed.iter().filter(|_| name != "equality"));
                laws.extend(others.map(|other| Law::of(name, [subject.this(), other.clone()])));
            }
        }
        let items = |part| Some(self.items_of(subject, part?)?.0);
        if let (Some(spare), Some(own), Some(others), true) =
            (spare, items(Some(subject.part)), items(subject.spare), has("PartialEq"))
        {
            // A value that is built from its items alone has nothing else to differ in, but for a limit.
            let is_only_items =
                has("FromIterator") && subject.method("is_full").is_none() && subject.is_plain;
            // A type with texts or data of its own may take some that differ for equal, as when it ignores case.
            let is_of_numbers = self.items_of(subject, subject.part).is_some_and(|it| {
                !it.1.has(&|it| it.is_text() || it.is("char") || it.def().is_some())
            });
            let is_generic =
                ty.def().is_some_and(|def| !self.index.generics(def).params.is_empty());
            laws.push(
                Law::of(
                    "equal_items",
                    [Value::code("$0 == $1", [subject.this(), spare]), own, others],
                )
                .enforced_if(is_only_items && (is_generic || is_of_numbers)),
            );
        }
        if has("Clone") && has("PartialEq") && (is_written("Clone") || is_written("PartialEq")) {
            laws.push(
                Law::of("equal_clone", [subject.this()]).enforced_if(subject.clones_exactly()),
            );
        }
        if let Some(parse) = subject.method("from_str").filter(|_| has("Display") && has("FromStr"))
        {
            let texts = [&parse.docs, &self.index.docs_of(self.subject)];
            let is_promised = texts.iter().any(|it| {
                docs::mentions(it, &["round trip", "round-trip", "roundtrip", "inverse of"])
            });
            laws.push(Law::of("text_round_trip", [subject.this()]).enforced_if(is_promised));
        }
        if ["serialize", "deserialize"].iter().all(|name| {
            subject.steps().any(|it| it.1.method == *name && matches!(it.2.value, Value::Code(_)))
        }) {
            laws.push(Law::of("serde_round_trip", [subject.this()]));
        }
        laws
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::driver;

    #[test]
    fn a_trait_that_is_written_by_hand_owes_its_law_and_a_derived_one_does_not() {
        let source = "#[derive(Clone, Default, PartialEq, Eq, Hash)] pub struct Subject(Inner); #[derive(Clone, Default, Eq, Hash)] struct Inner(u8);
            impl PartialEq for Inner { fn eq(&self, other: &Self) -> bool { true } }";
        driver(source)
            .has(&["equality(subject, spare), hash(subject, spare), equal_clone(subject),"]);
        driver("#[derive(Clone, Default, PartialEq, Eq, Hash)] pub struct Subject(u8);")
            .lacks(&["laws"]);
    }

    #[test]
    fn serde_promises_a_round_trip_and_display_does_not() {
        driver(
            "#[derive(Default)] pub struct Subject;
            impl std::fmt::Display for Subject { fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { Ok(()) } }
            impl std::str::FromStr for Subject { type Err = (); fn from_str(text: &str) -> Result<Self, ()> { Ok(Self) } }
            impl serde::Serialize for Subject { fn serialize<S>(&self, to: S) {} }
            impl<'d> serde::Deserialize<'d> for Subject { fn deserialize<D>(from: D) -> Result<Self, ()> {} }",
        )
        .has(&["offer(text_round_trip(subject)), serde_round_trip(subject),"]);
    }
}
