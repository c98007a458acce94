//! Lets serde read a value that nojson has parsed.

use crate::text::printable;
use nojson::{JsonParseError, JsonValueKind, RawJson, RawJsonValue};
use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use std::borrow::Cow;
use std::fmt;

pub(super) fn parse<T: DeserializeOwned>(json: &str) -> Result<T, String> {
    let parsed = RawJson::parse(json).map_err(Error::Placed);
    parsed.and_then(|it| T::deserialize(Value(it.value()))).map_err(|error| match error {
        Error::Placed(error) => crate::json::describe(&error, json),
        Error::Unplaced(cause) => cause,
    })
}

/// serde's errors have no place, and get that of the innermost value which they pass through.
#[derive(Debug)]
enum Error {
    Unplaced(String),
    Placed(JsonParseError),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unplaced(cause) => cause.fmt(f),
            Self::Placed(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

impl de::Error for Error {
    fn custom<T: fmt::Display>(cause: T) -> Self {
        Self::Unplaced(printable(&cause.to_string()).into_owned())
    }
}

/// One value in the parsed text.
#[derive(Clone, Copy)]
struct Value<'t, 'j>(RawJsonValue<'t, 'j>);

impl<'t, 'j> Value<'t, 'j> {
    fn place(self, error: Error) -> Error {
        match error {
            Error::Unplaced(cause) => Error::Placed(self.0.invalid(cause)),
            placed => placed,
        }
    }

    fn text(self) -> Result<Cow<'t, str>, Error> {
        self.0.to_unquoted_string_str().map_err(Error::Placed)
    }

    fn members(self) -> Result<impl Iterator<Item = (Key<'t, 'j>, Self)>, Error> {
        Ok(self
            .0
            .to_object()
            .map_err(Error::Placed)?
            .map(|(key, value)| (Key(Self(key)), Self(value))))
    }
}

impl<'de> IntoDeserializer<'de, Error> for Value<'de, '_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Value<'de, '_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let raw = self.0.as_raw_str();
        let result = match self.0.kind() {
            JsonValueKind::Null => visitor.visit_unit(),
            JsonValueKind::Boolean => visitor.visit_bool(raw == "true"),
            JsonValueKind::Integer | JsonValueKind::Float => match (raw.parse(), raw.parse()) {
                (Ok(unsigned), _) => visitor.visit_u64(unsigned),
                (_, Ok(signed)) => visitor.visit_i64(signed),
                _ => visitor.visit_f64(raw.parse().map_err(de::Error::custom)?),
            },
            // A hand-written `Deserialize` may ask for a `&str`.
            JsonValueKind::String => match self.text()? {
                Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
                Cow::Owned(text) => visitor.visit_string(text),
            },
            JsonValueKind::Array => {
                let items = self.0.to_array().map_err(Error::Placed)?;
                SeqDeserializer::new(items.map(Self)).deserialize_any(visitor)
            }
            JsonValueKind::Object => MapDeserializer::new(self.members()?).deserialize_any(visitor),
        };
        result.map_err(|error| self.place(error))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.0.kind().is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    /// A variant is its name, or an object with that name as its one key.
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let result = match self.0.kind().is_object() {
            true => visitor
                .visit_enum(MapAccessDeserializer::new(MapDeserializer::new(self.members()?))),
            false => visitor.visit_enum(self.text()?.into_deserializer()),
        };
        result.map_err(|error| self.place(error))
    }

    fn deserialize_i128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_i128(self.0.as_raw_str().parse().map_err(de::Error::custom)?)
    }

    fn deserialize_u128<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_u128(self.0.as_raw_str().parse().map_err(de::Error::custom)?)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        seq tuple tuple_struct map struct identifier ignored_any
    }
}

/// The key of an object. It is always a text, and may stand for a number or a flag.
struct Key<'t, 'j>(Value<'t, 'j>);

impl<'de> IntoDeserializer<'de, Error> for Key<'de, '_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! quoted {
    ($($method:ident => $visit:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.$visit(self.0.text()?.parse().map_err(de::Error::custom)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Key<'de, '_> {
    type Error = Error;

    quoted!(deserialize_u8 => visit_u8, deserialize_u16 => visit_u16, deserialize_u32 => visit_u32);
    quoted!(deserialize_i8 => visit_i8, deserialize_i16 => visit_i16, deserialize_i32 => visit_i32);
    quoted!(deserialize_u64 => visit_u64, deserialize_i64 => visit_i64, deserialize_bool => visit_bool);
    quoted!(deserialize_u128 => visit_u128, deserialize_i128 => visit_i128);
    quoted!(deserialize_f32 => visit_f32, deserialize_f64 => visit_f64);

    /// A map whose key is `None` can't be written.
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.0.deserialize_any(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.0.deserialize_enum("", &[], visitor)
    }

    serde::forward_to_deserialize_any! {
        char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct identifier
        ignored_any
    }
}
