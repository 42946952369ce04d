//! The sizes of a classifier's hidden layers, written as `30+30+30`.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

const MOST_LAYERS: usize = 16;
const MOST_UNITS: usize = 4096;

/// The units of each hidden dense layer.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "String")]
pub struct Widths(Vec<usize>);

/// A setting of one layer arrives as a number.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected the units of each layer, such as 30+30+30")]
enum Written {
    One(usize),
    Several(String),
}

impl Widths {
    pub fn units(&self) -> &[usize] {
        &self.0
    }
}

impl std::str::FromStr for Widths {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let layer = |units: &str| units.trim().parse().ok().filter(|units| (1..=MOST_UNITS).contains(units));
        match text.split('+').map(layer).collect::<Option<Vec<usize>>>() {
            Some(layers) if layers.len() <= MOST_LAYERS => Ok(Self(layers)),
            _ => Err(format!("expected up to {MOST_LAYERS} layers of 1 to {MOST_UNITS} units, such as 30+30+30")),
        }
    }
}

impl TryFrom<Written> for Widths {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        match written {
            Written::One(units) => units.to_string().parse(),
            Written::Several(text) => text.parse(),
        }
    }
}

impl From<Widths> for String {
    fn from(widths: Widths) -> Self {
        widths.0.iter().join("+")
    }
}
