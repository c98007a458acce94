//! serde's traits on the public types of the engine, which are not derived.

use pac_runtime::{Claim, Learner, Outcome, Reply, Sampler};
use serde::de::{IntoDeserializer, value};
use serde::{Deserialize, Serialize};
use serde_json::{Value, from_value, json};
use std::fmt::Debug;

fn assert_variants<T>(variants: &[(T, &str)])
where
    T: Serialize + for<'de> Deserialize<'de> + PartialEq + Debug,
{
    let by_place = |place: usize| {
        T::deserialize(IntoDeserializer::<value::Error>::into_deserializer(place as u32))
    };
    for (place, (variant, name)) in variants.iter().enumerate() {
        assert_eq!(json!(variant), json!(name));
        assert_eq!(&from_value::<T>(json!(name)).unwrap(), variant);
        assert_eq!(&by_place(place).unwrap(), variant);
    }
    assert!(by_place(variants.len()).is_err());
    assert!(from_value::<T>(json!("x")).unwrap_err().to_string().contains("unknown variant `x`"));
}

#[test]
fn a_variant_is_read_by_its_name_or_its_place() {
    assert_variants(&[
        (Outcome::Ok, "ok"),
        (Outcome::Refused, "refused"),
        (Outcome::Skipped, "skipped"),
    ]);
    assert_variants(&[(Learner::Thorough, "edsm"), (Learner::Active, "active")]);
    assert_variants(&[
        (Sampler::Steered, "steered"),
        (Sampler::Uniform, "uniform"),
        (Sampler::Paper, "paper"),
    ]);
    assert_variants(&[
        (Claim::Closed, "closed"),
        (Claim::Approximate, "approximate"),
        (Claim::Faults, "faults"),
    ]);
}

#[test]
fn a_reply_is_written_with_only_what_it_has() {
    let again = |json: Value| json!(from_value::<Reply>(json).unwrap());
    let whole = json!({"outcome": "refused", "output": "Locked", "ends": true, "value": "3"});
    assert_eq!(again(whole.clone()), whole);
    assert_eq!(again(json!(["refused", "Locked", true, "3"])), whole);
    assert_eq!(
        again(json!({"outcome": "ok", "output": null, "more": [1]})),
        json!({"outcome": "ok"})
    );
    assert!(from_value::<Reply>(json!({"output": "x"})).is_err());
}
