//! What the output of `laws = [..]` calls, beside the methods of [`Check`].

use crate::collections::CollectVec;
use crate::rules::Pattern;
use crate::{Actions, Adequacy, message};
use pac_engine::laws::{Backwards, Law, SequenceLaw};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt::Debug;
use std::ops::Deref;

use super::generated::Matching;
pub use pac_engine::laws::{Check, Holds, Relation};
pub use pac_engine::system::{Line, When};

/// Adds a law to the test's list. The laws of a state are checked by the driver's own loop.
pub fn law(
    mut adequacy: Adequacy,
    name: &'static str,
    text: &str,
    is_offer: bool,
    of_sequences: Option<SequenceLaw>,
) -> Adequacy {
    let text = text.split_whitespace().collect_vec().join(" ").replace(" :: ", "::");
    adequacy.plan.options.laws.push(Law { name, text, is_offer, of_sequences });
    adequacy
}

pub fn of_sequences<A: Debug + 'static>(
    actions: Actions<A>,
    relation: Relation,
    action: Matching<A>,
    without: Option<Matching<A>>,
) -> SequenceLaw {
    let pattern = |(text, test)| Pattern::typed(text, actions.clone(), test);
    SequenceLaw { relation, action: pattern(action), without: without.map(pattern) }
}

/// Gives the closure of `invariant = ..` the type of its parameter.
pub fn invariant<S, H: Holds>(check: &mut Check, system: &S, holds: impl FnOnce(&S) -> H) {
    check.invariant(holds(system));
}

pub fn serde_round_trip<T: Serialize + DeserializeOwned>(check: &mut Check, value: &T) {
    // JSON can't hold every value, and that is no fault of the type's.
    let json = match message::encode_exactly(value) {
        Some(Ok(json)) => json,
        Some(Err(wrong_length)) => {
            let assertion = "fn reread<T: serde::Serialize + serde::de::DeserializeOwned>(it: &T) {
                let bytes = postcard::to_extend(it, Vec::new()).unwrap(); assert!(postcard::take_from_bytes::<T>(&bytes).unwrap().1.is_empty()); } reread($0);";
            return check.expect(false, &|| (wrong_length.clone(), assertion.to_owned()));
        }
        None => return,
    };
    let error = message::decode::<T>(&json).err().map(|it| it.to_string());
    check.expect(error.is_none(), &|| {
        let (json, error) =
            (crate::text::shortened(&json, 200), error.as_deref().unwrap_or_default());
        let assertion =
            "fn reread<T: serde::Serialize + serde::de::DeserializeOwned>(it: &T) -> T {
            serde_json::from_str(&serde_json::to_string(it).unwrap()).unwrap() } reread($0);";
        (format!("it writes the JSON {json}, and can't read that: {error}"), assertion.to_owned())
    });
}

/// Finds which optional traits a value has. As with a [`Probe`](crate::values::Probe), a method here is
/// taken if its bounds hold, and else the one of [`Lacking`].
pub struct Traits<'v, T: ?Sized>(pub &'v T);
/// The methods of [`Traits`] for a value that lacks the trait.
pub struct Lacking;

impl<T: ?Sized> Deref for Traits<'_, T> {
    type Target = Lacking;

    fn deref(&self) -> &Lacking {
        &Lacking
    }
}

impl<I: DoubleEndedIterator<Item: Debug>> Traits<'_, I> {
    pub fn backwards(&self) -> Option<Backwards<I>> {
        Some(Backwards::default())
    }
}

impl<I: ExactSizeIterator> Traits<'_, I> {
    pub fn exact_len(&self) -> Option<fn(&I) -> usize> {
        Some(I::len)
    }
}

impl<T: Debug + ?Sized> Traits<'_, T> {
    pub fn shown(&self) -> Option<&dyn Debug> {
        Some(&self.0)
    }
}

impl Lacking {
    pub fn backwards<I: Iterator>(&self) -> Option<Backwards<I>> {
        None
    }

    pub fn exact_len<I>(&self) -> Option<fn(&I) -> usize> {
        None
    }

    pub fn shown(&self) -> Option<&dyn Debug> {
        None
    }
}
