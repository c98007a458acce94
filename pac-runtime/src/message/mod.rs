//! Writes and reads serde's data as JSON: the messages between our own processes, traces, and the
//! serde form of a type under test.
//!
//! The parser is nojson's, which names places and limits nesting, but has no support for serde.
//! [`crate::json`] says why it is not serde_json's.

mod read;
mod write;

use serde::Serialize;
use serde::de::DeserializeOwned;
use std::io;

/// Gives one line, without spaces.
pub fn encode(value: &impl Serialize) -> io::Result<String> {
    Ok(written(value)?.replace(write::NOT_FINITE, "null"))
}

/// As [`encode`], if JSON can hold all of `value`. It is an error only if no format could rely on `value`.
pub fn encode_exactly(value: &impl Serialize) -> Option<Result<String, String>> {
    match written(value).map_err(|it| it.to_string()) {
        Ok(json) => (!json.contains(write::NOT_FINITE)).then_some(Ok(json)),
        Err(error) => error.starts_with(write::WRONG_LENGTH).then_some(Err(error)),
    }
}

fn written(value: &impl Serialize) -> io::Result<String> {
    let mut json = String::new();
    value.serialize(write::Writer(&mut json)).map_err(io::Error::other)?;
    Ok(json)
}

/// The error names the cause and the column.
pub fn decode<T: DeserializeOwned>(json: impl AsRef<[u8]>) -> io::Result<T> {
    let json = str::from_utf8(json.as_ref()).map_err(io::Error::other)?;
    read::parse(json).map_err(io::Error::other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_and_numbers_come_back_as_they_went() {
        let texts = Vec::from_iter(
            ('\0'..'\u{250}').chain("\u{2028}\u{feff}😀".chars()).map(|it| format!("\\{it}\"")),
        );
        let sent = (texts, u64::MAX, [0.1, 1.0, 5e-324, 0.1 + 0.2, 1e300], None::<bool>);
        let json = encode(&sent).unwrap();
        assert!(!json.contains('\n'));
        assert_eq!(decode(json).ok(), Some(sent));
    }

    #[test]
    fn each_form_of_struct_and_enum_is_written_as_serde_json_writes_it() {
        #[derive(Debug, PartialEq, Serialize, serde::Deserialize)]
        enum Form {
            Unit,
            Newtype(Option<i8>),
            Tuple((), char),
            Struct { empty: Vec<u8>, map: std::collections::BTreeMap<String, bool> },
        }
        let last = Form::Struct { empty: Vec::new(), map: [("k".to_owned(), true)].into() };
        let sent = [Form::Unit, Form::Newtype(Some(-1)), Form::Tuple((), 'é'), last];
        let json = r#"["Unit",{"Newtype":-1},{"Tuple":[null,"é"]},{"Struct":{"empty":[],"map":{"k":true}}}]"#;
        assert_eq!(encode(&sent).unwrap(), json);
        assert_eq!(decode(json).ok(), Some(sent));
    }

    #[test]
    fn each_key_that_can_be_written_can_be_read_and_a_text_is_lent() {
        use std::collections::BTreeMap;
        let sent = (
            BTreeMap::from([(u128::MAX, 1)]),
            BTreeMap::from([(i128::MIN, 1)]),
            BTreeMap::from([(Some(7), 1)]),
            BTreeMap::from([(Some("a".to_owned()), 1)]),
        );
        assert_eq!(decode(encode(&sent).unwrap()).ok(), Some(sent));

        struct Length(usize);
        impl<'de> serde::Deserialize<'de> for Length {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                <&str>::deserialize(from).map(|it| Self(it.len()))
            }
        }
        assert_eq!(decode::<Length>("\"abc\"").unwrap().0, 3);
    }

    #[test]
    fn what_json_cannot_hold_is_null_or_an_error() {
        assert_eq!(encode(&[f64::NAN, f64::INFINITY]).unwrap(), "[null,null]");
        assert!(encode(&std::collections::BTreeMap::from([((1, 1), 2)])).is_err());
        assert!(decode::<(u8, u8)>("[1, 2, 3]").is_err());
        assert!(decode::<Vec<u8>>("[1, 256]").unwrap_err().to_string().ends_with("at column 5"));
    }
}
