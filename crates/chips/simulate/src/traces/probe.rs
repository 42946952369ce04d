//! A near-field EM probe over the die. It sees changes of current, and most of all those right under it.

use std::fmt;
use std::str::FromStr;

use rand::Rng;
use serde::Serialize;

use super::SLOTS;
use super::recording::generator;

/// The probe's height over the die, in die widths.
const HEIGHT: f64 = 0.2;
/// How much larger a pulse right under the probe is than on the supply. The die as a whole then gives about half.
const GAIN: f64 = 3.0;

/// A place on the die, from 0 to 1 along each side. It is written `X:Y`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct DiePlace {
    x: f64,
    y: f64,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Probe {
    pub at: DiePlace,
    /// Where the Trojan's gates lie.
    pub trojan_at: DiePlace,
}

/// How strongly each part of a chip couples to a probe.
pub(super) struct Coupling {
    /// The host's logic of each slot of each cycle has a place of its own, and its clock tree lies everywhere.
    host: Vec<[f64; SLOTS]>,
    trojan: f64,
}

impl Default for DiePlace {
    fn default() -> Self {
        Self { x: 0.75, y: 0.25 }
    }
}

impl FromStr for DiePlace {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let coordinate = |text: &str| text.trim().parse().ok().filter(|value| (0.0..=1.0).contains(value));
        let place = text.split_once(':').and_then(|(x, y)| Some(Self { x: coordinate(x)?, y: coordinate(y)? }));
        place.ok_or("expected X:Y, each from 0 to 1")
    }
}

impl fmt::Display for DiePlace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.x, self.y)
    }
}

impl Probe {
    /// A dipole's field falls with the cube of the distance.
    fn coupling_at(&self, place: DiePlace) -> f64 {
        let distance = (place.x - self.at.x).hypot(place.y - self.at.y).hypot(HEIGHT);
        GAIN * (HEIGHT / distance).powi(3)
    }

    /// The seed lays the design out, alike on every chip.
    pub(super) fn coupling(&self, cycles: usize, seed: u64) -> Coupling {
        let mut layout = generator(seed, &[6]);
        let mut part = || self.coupling_at(DiePlace { x: layout.random(), y: layout.random() });
        let mut host: Vec<[f64; SLOTS]> = (0..cycles).map(|_| std::array::from_fn(|_| part())).collect();
        let everywhere = host.as_flattened().iter().sum::<f64>() / (cycles * SLOTS) as f64;
        host.iter_mut().for_each(|slots| slots[0] = everywhere);
        Coupling { host, trojan: self.coupling_at(self.trojan_at) }
    }

    /// Tells this probe's noise from another's.
    pub(super) fn stream(&self) -> [u64; 2] {
        [self.at.x.to_bits(), self.at.y.to_bits()]
    }
}

impl Coupling {
    /// Turns a chip's loads into those that the probe sees. What it has beyond its `host`'s loads is the Trojan's.
    pub fn apply(&self, loads: &mut [[f64; SLOTS]], host: &[[f64; SLOTS]]) {
        let weights = self.host.as_flattened().iter().cycle();
        for ((load, host), weight) in loads.as_flattened_mut().iter_mut().zip(host.as_flattened()).zip(weights) {
            *load = weight * host + self.trojan * (*load - host);
        }
    }
}
