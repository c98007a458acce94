//! The law that each item is dropped once. Only a type that manages memory by hand can break it, so only
//! such a type gets items that count their drops.

use super::{Law, Subject};
use crate::api::{Bound, Method, Ty};
use crate::plan::generics::{key, value};
use crate::plan::naming::has_word;
use crate::plan::{Planner, Value};

const BY_HAND: [&str; 3] = ["MaybeUninit", "ManuallyDrop", "NonNull"];
/// A type that holds one of these may drop an item later, or on another thread.
const DEFERRING: [&str; 4] = ["Atomic", "Collector", "JoinHandle", "Sender"];
/// The traits that a counted item has.
const TRAITS: [&str; 17] = [
    "Clone",
    "Debug",
    "Default",
    "Display",
    "Eq",
    "PartialEq",
    "Ord",
    "PartialOrd",
    "Hash",
    "Sized",
    "Send",
    "Sync",
    "Unpin",
    "Borrow",
    "Serialize",
    "Deserialize",
    "DeserializeOwned",
];
/// Counting is worth the loss of one method in this many, as of those that need `Copy`.
const FEWEST_METHODS_FOR_EACH_LOST: usize = 8;

/// The type of an item that counts its drops.
pub fn counted() -> Ty {
    Ty::foreign("pac_runtime::drive::Counted", [])
}

impl Planner<'_> {
    /// `ty` with counted items, if that is worth it. They stand for its values, or else for its keys.
    pub(in crate::plan) fn with_counted_items(&mut self, ty: &Ty) -> Option<Ty> {
        let is_by_hand = self.index.holds_any(ty, &BY_HAND)
            || self.index.holds(ty, &|it| *it == Ty::Pointer)
            || self.implements(ty, "Drop");
        let Ty::Named(name, args) = ty else { return None };
        let is_plain = |it: &Ty| *it == value() || *it == key();
        let at = args
            .iter()
            .position(|it| it.has(&|it| *it == value()))
            .or(args.iter().rposition(|it| it.has(&is_plain)))
            .filter(|_| is_by_hand)?;
        let (is_value, mut args) = (args[at].has(&|it| *it == value()), args.clone());
        // A later argument, such as the type of its storage, may name the item again.
        args[at..].iter_mut().for_each(|arg| {
            *arg = arg.map(&|part| {
                if part == if is_value { value() } else { key() } { counted() } else { part }
            })
        });
        let ty = &Ty::Named(name.clone(), args);
        let (blocks, owed) =
            (self.index.blocks(self.subject), self.index.owed_methods(self.subject));
        let mut lost = 0;
        for block in blocks.iter() {
            let given = block.given(ty);
            let lacks = |bounds: &[(Ty, Bound)]| {
                let is_item = |it: &Ty| self.normalise(&it.substitute(&given)) == counted();
                // A range of keys is drawn with its ends in order, which takes plain numbers.
                let has_range = bounds.iter().any(|it| {
                    it.1.name.word() == "RangeBounds" && it.1.args.iter().any(|it| !it.is("usize"))
                });
                has_range && at == 0 && !is_value
                    || bounds.iter().any(|(ty, bound)| {
                        is_item(ty) && !TRAITS.contains(&self.index.origin(&bound.name).1)
                    })
            };
            let is_lost = |it: &&Method| {
                owed.contains(&it.name)
                    && (lacks(&block.generics.bounds) || lacks(&it.generics.bounds))
            };
            lost += block.methods.iter().filter(is_lost).count();
        }
        let may_leak =
            owed.iter().any(|it| has_word(it, &["leak", "forget"]) || it.starts_with("into_raw"));
        if lost * FEWEST_METHODS_FOR_EACH_LOST > owed.len()
            || may_leak
            || self.index.holds_any(ty, &DEFERRING)
        {
            return None;
        }
        self.changes_counted = is_value;
        Some(ty.clone())
    }

    pub(super) fn drop_laws(&self, subject: &Subject) -> Vec<Law> {
        let is_leak =
            |part: &Value| matches!(part, Value::Code(it) if it.template.contains("leak("));
        let leaks = self.plan.steps().any(|step| self.plan.has(&step.value, is_leak));
        Vec::from_iter(
            (subject.ty.has(&|it| *it == counted()) && !leaks).then(|| Law::of("drops", [])),
        )
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::driver;

    const CELL: &str = "pub struct Subject<T>(std::mem::MaybeUninit<T>);
        impl<T> Subject<T> { pub fn new() -> Self { loop {} } pub fn set(&mut self, item: T) {} pub fn get(&mut self) -> &mut T { loop {} } }";

    #[test]
    fn only_a_type_that_manages_its_memory_gets_counted_items() {
        driver(CELL).has(&[
            "Subject<Counted>",
            "subject.set(Counted::new(item))",
            "bump(subject.get())",
            "drops(),",
        ]);
        driver(&CELL.replace("std::mem::MaybeUninit", "Option"))
            .has(&["Subject<u16>"])
            .lacks(&["drops"]);
        let in_union = "Slot<T>); union Slot<T> { item: std::mem::ManuallyDrop<T> }";
        driver(&CELL.replace("std::mem::MaybeUninit<T>);", in_union)).has(&["drops(),"]);
        driver(&CELL.replace("impl<T>", "impl<T: Copy>")).has(&["Subject<u16>"]);
    }
}
