//! An array's description, from the JSON of Zarr 2 or 3.

use itertools::Itertools;
use serde_json::Value;

use crate::formats::contents::{Cause, unsupported};

/// A step from stored bytes towards a chunk's elements.
#[derive(Clone, Copy)]
pub(super) enum Codec {
    Blosc,
    Gzip,
    Lz4,
    Zlib,
    Zstandard,
    Crc32c,
}

/// Several chunks in one file, with an index of where each is.
#[derive(Clone)]
pub(super) struct Shards {
    /// The chunks of a shard along each axis.
    pub chunks: Vec<u64>,
    pub index_first: bool,
    pub index_codecs: Vec<Codec>,
}

#[derive(Clone, Default)]
pub(super) struct Layout {
    pub chunk: Vec<u64>,
    /// The axes, from the one that varies slowest in a chunk.
    pub order: Vec<usize>,
    pub big_endian: bool,
    /// In the order in which they were applied.
    pub codecs: Vec<Codec>,
    pub shards: Option<Shards>,
    /// A chunk's file is named with these before and between the numbers of its place.
    pub prefix: Option<&'static str>,
    pub separator: &'static str,
}

/// NumPy's name for strings that each have their own length.
pub(super) const VARIABLE_TEXT: &str = "|T";

pub(super) struct Metadata(pub Value);

fn numbers(list: &Value) -> Result<Vec<u64>, Cause> {
    let numbers = list.as_array().and_then(|list| list.iter().map(Value::as_u64).collect());
    numbers.ok_or_else(|| format!("`{list}` is not a shape").into())
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Of a codec or a type, which may be given by that alone.
fn name_of(step: &Value) -> &str {
    [step, &step["name"], &step["id"]].into_iter().find_map(Value::as_str).unwrap_or_default()
}

impl Layout {
    fn add(&mut self, step: &Value) -> Result<(), Cause> {
        let settings = &step["configuration"];
        match name_of(step).trim_start_matches("numcodecs.") {
            "blosc" => self.codecs.push(Codec::Blosc),
            "gzip" => self.codecs.push(Codec::Gzip),
            "lz4" => self.codecs.push(Codec::Lz4),
            "zlib" => self.codecs.push(Codec::Zlib),
            "zstd" => self.codecs.push(Codec::Zstandard),
            "crc32c" => self.codecs.push(Codec::Crc32c),
            "vlen-utf8" => {}
            "bytes" => self.big_endian = settings["endian"] == "big",
            "transpose" => {
                let order = numbers(&settings["order"])?;
                if !order.iter().copied().sorted().eq(0..self.order.len() as u64) {
                    return Err(format!("{order:?} is no order of the array's axes").into());
                }
                self.order = order.iter().map(|&axis| self.order[axis as usize]).collect();
            }
            other => {
                return Err(unsupported(format!("the codec `{other}` is not supported; use Zstandard, Blosc or gzip")));
            }
        }
        Ok(())
    }

    /// Goes from the shards to the chunks in them.
    fn split_into_shards(&mut self, settings: &Value) -> Result<(), Cause> {
        let inner = numbers(&settings["chunk_shape"])?;
        let divides = |(outer, inner): (&u64, &u64)| *inner > 0 && *outer > 0 && outer % inner == 0;
        if inner.len() != self.chunk.len() || !self.chunk.iter().zip(&inner).all(divides) {
            return Err(format!("chunks of shape {inner:?} do not fill shards of shape {:?}", self.chunk).into());
        }
        let mut index = Self::default();
        items(&settings["index_codecs"]).try_for_each(|step| index.add(step))?;
        if index.big_endian || !index.codecs.iter().all(|codec| matches!(codec, Codec::Crc32c)) {
            return Err(unsupported("the shards' indexes are stored in a way that is not supported"));
        }
        let chunks = self.chunk.iter().zip(&inner).map(|(outer, inner)| outer / inner).collect();
        self.shards =
            Some(Shards { chunks, index_first: settings["index_location"] == "start", index_codecs: index.codecs });
        self.chunk = inner;
        items(&settings["codecs"]).try_for_each(|step| self.add(step))
    }
}

impl Metadata {
    fn is_version_2(&self) -> bool {
        self.0["zarr_format"] == 2
    }

    pub fn shape(&self) -> Result<Vec<u64>, Cause> {
        numbers(&self.0["shape"])
    }

    /// The elements' type as NumPy describes it, such as `<i2`. In version 3 the layout has the byte order.
    pub fn descr(&self) -> String {
        if self.is_version_2() {
            let is_text = items(&self.0["filters"]).any(|step| name_of(step) == "vlen-utf8");
            return if is_text { VARIABLE_TEXT } else { self.0["dtype"].as_str().unwrap_or("records") }.to_owned();
        }
        let name = name_of(&self.0["data_type"]);
        let length = self.0["data_type"]["configuration"]["length_bytes"].as_u64().unwrap_or(0);
        let word = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        match (word, name[word.len()..].parse::<u64>()) {
            ("int" | "uint" | "float" | "complex", Ok(bits)) if bits % 8 == 0 => format!("{}{}", &word[..1], bits / 8),
            ("bool", _) => "b1".to_owned(),
            ("string", _) => VARIABLE_TEXT.to_owned(),
            ("fixed_length_utf", _) => format!("U{}", length / 4),
            ("null_terminated_bytes", _) => format!("S{length}"),
            _ => name.to_owned(),
        }
    }

    /// What stands in chunks that were never written: a number, or the two parts of a complex one.
    pub fn fill(&self) -> Vec<f64> {
        let number = |part: &Value| match part {
            Value::Bool(flag) => f64::from(*flag),
            Value::String(_) => f64::NAN,
            other => other.as_f64().unwrap_or(0.0),
        };
        match &self.0["fill_value"] {
            Value::Array(parts) => parts.iter().map(number).collect(),
            whole => vec![number(whole)],
        }
    }

    pub fn layout(&self) -> Result<Layout, Cause> {
        let json = &self.0;
        let mut layout = Layout { order: (0..self.shape()?.len()).collect(), separator: ".", ..Layout::default() };
        if self.is_version_2() {
            layout.chunk = numbers(&json["chunks"])?;
            layout.big_endian = self.descr().starts_with('>');
            if json["order"] == "F" {
                layout.order.reverse();
            }
            if json["dimension_separator"] == "/" {
                layout.separator = "/";
            }
            let compressor = json["compressor"].as_object().map(|_| &json["compressor"]);
            items(&json["filters"]).chain(compressor).try_for_each(|step| layout.add(step))?;
            return Ok(layout);
        }
        if name_of(&json["chunk_grid"]) != "regular" || items(&json["storage_transformers"]).next().is_some() {
            return Err(unsupported("only arrays on a regular grid of chunks are supported"));
        }
        layout.chunk = numbers(&json["chunk_grid"]["configuration"]["chunk_shape"])?;
        let keys = &json["chunk_key_encoding"];
        let separator = &keys["configuration"]["separator"];
        if name_of(keys) != "v2" {
            layout.prefix = Some("c");
        }
        if separator == "/" || separator.is_null() && layout.prefix.is_some() {
            layout.separator = "/";
        }
        match items(&json["codecs"]).collect_vec()[..] {
            [only] if name_of(only) == "sharding_indexed" => layout.split_into_shards(&only["configuration"])?,
            _ => items(&json["codecs"]).try_for_each(|step| layout.add(step))?,
        }
        Ok(layout)
    }
}
