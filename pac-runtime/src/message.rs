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
