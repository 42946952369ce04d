//! The models that are part of the program, as `training/store.py` writes them.

use std::io::read_to_string;

use flate2::bufread::GzDecoder;
use serde::de::DeserializeOwned;

pub fn unpack<Model: DeserializeOwned>(gzipped: &[u8]) -> Model {
    let json = read_to_string(GzDecoder::new(gzipped)).expect("a built-in model is gzipped text");
    serde_json::from_str(&json).expect("a built-in model is sound")
}
