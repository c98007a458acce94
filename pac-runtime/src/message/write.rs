//! Writes serde's data as compact JSON, in the forms that serde_json reads.

use serde::de::value::Error;
use serde::ser::{self, Error as _, Serialize, Serializer};
use std::fmt::{Display, Write};

/// The result of writing one value.
type Written = Result<(), Error>;

/// Stands for a float that JSON can't hold. JSON never has this character outside an escape.
pub(super) const NOT_FINITE: char = '\0';

/// Begins the error of a value that a format which writes lengths first could not read again.
pub(super) const WRONG_LENGTH: &str = "it announces a length of";

/// Appends one value to a text.
pub(super) struct Writer<'t>(pub &'t mut String);

/// An array or an object that is being written.
pub(super) struct Open<'t> {
    text: &'t mut String,
    closing: &'static str,
    /// How many items were announced, and how many have come.
    length: Option<usize>,
    items: usize,
}

impl<'t> Writer<'t> {
    fn put(self, value: impl Display) -> Written {
        write!(self.0, "{value}").map_err(Error::custom)
    }

    fn open(self, opening: char, closing: &'static str) -> Result<Open<'t>, Error> {
        self.0.push(opening);
        Ok(Open { text: self.0, closing, length: None, items: 0 })
    }

    /// Opens the object whose one key is the name of a variant.
    fn variant(self, name: &str) -> Result<Self, Error> {
        write!(self.0, "{{{}:", nojson::Json(name)).map_err(Error::custom)?;
        Ok(self)
    }
}

impl Open<'_> {
    fn item(&mut self, item: &(impl Serialize + ?Sized)) -> Written {
        self.items += 1;
        if !self.text.ends_with(['[', '{']) {
            self.text.push(',');
        }
        item.serialize(Writer(self.text))
    }

    fn field(&mut self, name: &str, value: &(impl Serialize + ?Sized)) -> Written {
        self.item(name)?;
        ser::SerializeMap::serialize_value(self, value)
    }

    fn close(self) -> Written {
        if let Some(length) = self.length.filter(|&it| it != self.items) {
            return Err(Error::custom(format!(
                "{WRONG_LENGTH} {length}, but the items that it writes are {}",
                self.items
            )));
        }
        Writer(self.text).put(self.closing)
    }
}

macro_rules! displayed {
    ($($method:ident: $type:ty),*) => {$(
        fn $method(self, value: $type) -> Written {
            self.put(value)
        }
    )*};
}

impl<'t> Serializer for Writer<'t> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Open<'t>;
    type SerializeTuple = Open<'t>;
    type SerializeTupleStruct = Open<'t>;
    type SerializeTupleVariant = Open<'t>;
    type SerializeMap = Open<'t>;
    type SerializeStruct = Open<'t>;
    type SerializeStructVariant = Open<'t>;

    displayed!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64);
    displayed!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64);
    displayed!(serialize_bool: bool, serialize_i128: i128, serialize_u128: u128);

    fn serialize_f32(self, value: f32) -> Written {
        self.serialize_f64(value.into())
    }

    fn serialize_f64(self, value: f64) -> Written {
        if value.is_finite() { self.put(format_args!("{value:?}")) } else { self.put(NOT_FINITE) }
    }

    fn serialize_char(self, value: char) -> Written {
        self.collect_str(&value)
    }

    fn serialize_str(self, value: &str) -> Written {
        self.put(nojson::Json(value))
    }

    fn serialize_bytes(self, value: &[u8]) -> Written {
        self.collect_seq(value)
    }

    fn serialize_none(self) -> Written {
        self.put("null")
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Written {
        self.put("null")
    }

    fn serialize_unit_struct(self, _: &str) -> Written {
        self.put("null")
    }

    fn serialize_unit_variant(self, _: &str, _: u32, name: &str) -> Written {
        self.serialize_str(name)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Written {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        name: &str,
        value: &T,
    ) -> Written {
        self.collect_map([(name, value)])
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Open<'t>, Error> {
        Ok(Open { length, ..self.open('[', "]")? })
    }

    fn serialize_tuple(self, _: usize) -> Result<Open<'t>, Error> {
        self.open('[', "]")
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Open<'t>, Error> {
        self.open('[', "]")
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        name: &str,
        _: usize,
    ) -> Result<Open<'t>, Error> {
        self.variant(name)?.open('[', "]}")
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Open<'t>, Error> {
        Ok(Open { length, ..self.open('{', "}")? })
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Open<'t>, Error> {
        self.open('{', "}")
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        name: &str,
        _: usize,
    ) -> Result<Open<'t>, Error> {
        self.variant(name)?.open('{', "}}")
    }
}

impl ser::SerializeMap for Open<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Written {
        let mut text = String::new();
        key.serialize(Writer(&mut text))?;
        match text.chars().next() {
            Some('"') => self.item(key),
            // JSON has only texts for keys, so a number or a flag is quoted.
            Some('-' | '0'..='9' | 't' | 'f') => self.item(&text),
            _ => Err(Error::custom("a key must be a string")),
        }
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        self.text.push(':');
        value.serialize(Writer(self.text))
    }

    fn end(self) -> Written {
        self.close()
    }
}

/// Implements the traits that differ only in the name of the method which takes the next part.
macro_rules! parts {
    ($($name:ident::$method:ident($($key:ident)?) => $write:path;)*) => {$(
        impl ser::$name for Open<'_> {
            type Ok = ();
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? part: &T) -> Written {
                $write(self, $($key,)? part)
            }

            fn end(self) -> Written {
                self.close()
            }
        }
    )*};
}

parts! {
    SerializeSeq::serialize_element() => Open::item;
    SerializeTuple::serialize_element() => Open::item;
    SerializeTupleStruct::serialize_field() => Open::item;
    SerializeTupleVariant::serialize_field() => Open::item;
    SerializeStruct::serialize_field(key) => Open::field;
    SerializeStructVariant::serialize_field(key) => Open::field;
}
