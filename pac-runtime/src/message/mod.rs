//! serde's data as JSON, for what this product's own processes write. Users' JSON is read with
//! nojson, which names places and limits nesting. [`crate::json`] says why neither is serde_json.

use serde::Serialize;
use serde::de::DeserializeOwned;
use std::io;

pub fn encode(value: &impl Serialize) -> io::Result<String> {
    ser_write_json::to_string(value).map_err(io::Error::other)
}

pub fn decode<T: DeserializeOwned>(json: impl Into<Vec<u8>>) -> io::Result<T> {
    ser_write_json::from_mut_slice(&mut json.into()).map_err(io::Error::other)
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
}
