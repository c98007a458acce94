//! serde's traits for enums without fields. Its derives would keep this crate waiting for syn.

use serde_core::de::{self, DeserializeSeed, Deserializer, EnumAccess, VariantAccess, Visitor};
use std::fmt;

/// Names each variant, in the order of their declaration.
macro_rules! serde_variants {
    ($type:ident { $($variant:ident = $name:literal),* $(,)? }) => {
        impl $type {
            pub(crate) fn spelling(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl serde_core::Serialize for $type {
            fn serialize<S: serde_core::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                to.serialize_unit_variant(stringify!($type), *self as u32, self.spelling())
            }
        }

        impl<'de> serde_core::Deserialize<'de> for $type {
            fn deserialize<D: serde_core::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let names = &[$($name),*];
                let place =
                    from.deserialize_enum(stringify!($type), names, $crate::variants::VariantIndex(names))?;
                Ok([$(Self::$variant),*][place])
            }
        }
    };
}
pub(crate) use serde_variants;

/// Reads a variant as its place among these names. Compact formats store that place.
#[derive(Clone, Copy)]
pub struct VariantIndex(pub &'static [&'static str]);

impl<'de> Visitor<'de> for VariantIndex {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "one of {}", self.0.join(", "))
    }

    fn visit_enum<A: EnumAccess<'de>>(self, data: A) -> Result<usize, A::Error> {
        let (place, variant) = data.variant_seed(self)?;
        variant.unit_variant().map(|()| place)
    }

    fn visit_u64<E: de::Error>(self, place: u64) -> Result<usize, E> {
        let known = usize::try_from(place).ok().filter(|&place| place < self.0.len());
        known.ok_or_else(|| E::invalid_value(de::Unexpected::Unsigned(place), &self))
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<usize, E> {
        self.0.iter().position(|it| *it == name).ok_or_else(|| E::unknown_variant(name, self.0))
    }

    fn visit_bytes<E: de::Error>(self, name: &[u8]) -> Result<usize, E> {
        self.visit_str(&String::from_utf8_lossy(name))
    }
}

impl<'de> DeserializeSeed<'de> for VariantIndex {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<usize, D::Error> {
        from.deserialize_identifier(self)
    }
}
