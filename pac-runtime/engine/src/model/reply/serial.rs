//! serde's traits for [`Reply`]. Only `outcome` is always written.

use super::Reply;
use serde_core::de::{Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_core::ser::SerializeStruct;
use serde_core::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;

impl Serialize for Reply {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self { outcome, output, ends, value } = self;
        let optional = [output.is_some(), *ends, value.is_some()];
        let count = 1 + optional.into_iter().filter(|&is_written| is_written).count();
        let mut fields = to.serialize_struct("Reply", count)?;
        fields.serialize_field("outcome", outcome)?;
        if output.is_some() {
            fields.serialize_field("output", output)?;
        }
        if *ends {
            fields.serialize_field("ends", ends)?;
        }
        if value.is_some() {
            fields.serialize_field("value", value)?;
        }
        fields.end()
    }
}

impl<'de> Deserialize<'de> for Reply {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_struct("Reply", &["outcome", "output", "ends", "value"], Fields)
    }
}

/// Reads the fields of a [`Reply`].
struct Fields;

impl<'de> Visitor<'de> for Fields {
    type Value = Reply;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("struct Reply")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Reply, A::Error> {
        let (mut outcome, mut output, mut ends, mut value) = (None, None, false, None);
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "outcome" => outcome = Some(map.next_value()?),
                "output" => output = map.next_value()?,
                "ends" => ends = map.next_value()?,
                "value" => value = map.next_value()?,
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(Reply {
            outcome: outcome.ok_or_else(|| Error::missing_field("outcome"))?,
            output,
            ends,
            value,
        })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Reply, A::Error> {
        Ok(Reply {
            outcome: fields.next_element()?.ok_or(Error::missing_field("outcome"))?,
            output: fields.next_element()?.unwrap_or_default(),
            ends: fields.next_element()?.unwrap_or_default(),
            value: fields.next_element()?.unwrap_or_default(),
        })
    }
}
