//! The getters that a view is made of. It must be the same on every run of a sequence.

use super::names::INTEGERS;
use super::{Part, Writer, docs};
use crate::api::{Effect, Method, Name, Receiver, Ty};

/// A getter with one of these in its name may differ from run to run.
const UNSTEADY: [&str; 8] = ["id", "ptr", "addr", "address", "hash", "time", "elapsed", "seed"];
const READING: [&str; 8] = ["is", "has", "can", "len", "size", "count", "capacity", "available"];
/// A view is taken at each step, so all of a growing list would cost the square of its length.
/// This many hold every `u8` key. Which items come first in a hash table varies, so what may hold one is not cut.
const MOST_ITEMS: usize = 256;

impl Writer<'_> {
    /// `method` takes only `&self`.
    pub(super) fn getter(&mut self, part: &Part, method: &Method) -> Option<String> {
        let call = format!("{}.{}()", part.name, method.name);
        if method.name == "iter" {
            // Sorted, since it may come in a hash order. Of pairs, the keys decide what is refused.
            let (item, _) = self.as_iterator(&method.output)?;
            let is_map = self.methods(&part.ty).iter().any(|(_, it)| it.name == "keys");
            let has_pairs =
                matches!(item, Ty::Tuple(_)) || is_map && matches!(item, Ty::Unknown(_));
            let keys = if has_pairs { ".map(|it| it.0)" } else { "" };
            let is_hidden = |it: &Ty| match it {
                Ty::Named(name @ Name::Foreign(_), _) => !name.is_standard(),
                other => matches!(other, Ty::Any(_) | Ty::Unknown(_)),
            };
            let may_be_hashed = self.holds_any(&part.ty, &["Hash", "RandomState"])
                || self.index.holds(&part.ty, &is_hidden);
            let first = if may_be_hashed { String::new() } else { format!(".take({MOST_ITEMS})") };
            return Some(format!(
                "{call}{first}{keys}.collect::<{}<_>>()",
                self.import("std::collections::BTreeSet")
            ));
        }
        // A hash table's capacity depends on where its deleted entries lay.
        let holds_table = self.holds_any(&part.ty, &["Hash", "Index", "RandomState"]);
        let is_unsteady = |word| UNSTEADY.contains(&word) || (holds_table && word == "capacity");
        let plain = match method.output.standard() {
            ("Option", [inner]) => inner.standard().0,
            (name, _) => name,
        };
        let is_plain = plain == "bool" || plain.starts_with("NonZero") || INTEGERS.contains(&plain);
        // Where `&self` can change it, as a channel's `close` does, a getter has the name of one, or a
        // body that plainly only reads.
        let methods = self.methods(&part.ty);
        let is_shared = self.index.changes_within(&part.ty)
            || methods.iter().all(|(_, it)| it.receiver != Receiver::Mutable);
        let effects = self.graph.effects(method);
        let is_read_only = effects.is_disjoint(&[Effect::WritesShared, Effect::OtherCrate].into());
        let only_reads = !is_shared
            || is_read_only
            || method.name.split('_').any(|word| READING.contains(&word));
        // Going through a hash table, as to find its largest value, settles a tie by chance.
        let is_by_chance = effects.contains(&Effect::Random)
            || (effects.contains(&Effect::Iterates) && plain != "bool" && self.is_hashed(&part.ty));
        let is_safe =
            only_reads && !method.is_async && !is_by_chance && docs::panics(&method.docs).is_none();
        (is_plain && is_safe && !method.name.split('_').any(is_unsteady)).then_some(call)
    }
}
