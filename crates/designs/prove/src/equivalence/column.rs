//! The adders with which a design adds up one column of bits, as far as simulation shows them.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_logic::splat;
use rand::{Rng, RngCore};

use crate::sat::Work;

/// Columns that share bits, as under a sign, have adders that fit either, and a wrong pick shows only later. So a column
/// is tried again, with this much noise on the order of the adders in turn.
const NOISES: [f64; 3] = [1.0, 2.0, 6.0];
const MOST_TRIALS: usize = 40;
const WORK_FOR_A_COLUMN: f64 = 1e6;
/// That of two half adders.
const GOOD_COST: f64 = 1.0;

/// A node's values on some random inputs.
pub(super) type Signature = [u64; 4];

pub(super) fn xor(a: Signature, b: Signature) -> Signature {
    std::array::from_fn(|word| a[word] ^ b[word])
}

pub(super) fn and(a: Signature, b: Signature) -> Signature {
    std::array::from_fn(|word| a[word] & b[word])
}

/// The same for a node and its inverse.
fn upright(signature: Signature) -> Signature {
    signature.map(|word| word ^ splat(signature[0] & 1 == 1))
}

#[derive(Clone, Copy)]
pub(super) struct Term {
    pub signature: Signature,
    /// The adders before it.
    pub depth: usize,
}

/// The places of two or three inputs, among a column's terms and then the sums of the adders before.
type Adder = Vec<usize>;

/// How well the design bears an adder out, the best first. A carry says more than a sum, whose XORs may be regrouped.
#[derive(Clone, Copy, PartialEq)]
enum Fit {
    Full,
    FullByCarry,
    Half,
    HalfByCarry,
    FullBySum,
    HalfBySum,
    Guess,
}

impl Fit {
    fn cost(self) -> f64 {
        match self {
            Self::Full => 0.0,
            Self::Half => 0.5,
            Self::FullByCarry => 1.0,
            Self::HalfByCarry => 1.5,
            Self::FullBySum | Self::HalfBySum => 4.0,
            Self::Guess => 10.0,
        }
    }

    /// The lowest is taken first: a sure adder, and else one on early terms.
    fn turn(self, depth: usize) -> f64 {
        let doubt = if self == Self::Full { 0 } else { 3 + self as usize };
        doubt as f64 + depth as f64 / 2.0
    }
}

struct Trial {
    terms: Vec<Term>,
    /// The places of the terms that no adder has taken.
    open: Vec<usize>,
    adders: Vec<Adder>,
    cost: f64,
}

impl Trial {
    fn depth(&self, adder: &[usize]) -> usize {
        adder.iter().map(|&place| self.terms[place].depth).max().unwrap_or(0)
    }

    fn add(&mut self, adder: Adder) {
        let signature = adder.iter().fold([0; 4], |sum, &place| xor(sum, self.terms[place].signature));
        self.open.retain(|place| !adder.contains(place));
        self.open.push(self.terms.len());
        self.terms.push(Term { signature, depth: 1 + self.depth(&adder) });
        self.adders.push(adder);
    }
}

/// Those of all the design's nodes.
pub(super) struct Signatures(HashSet<Signature>);

impl Signatures {
    pub fn new(signatures: Vec<Signature>) -> Self {
        Self(signatures.into_iter().map(upright).collect())
    }

    pub fn has(&self, signature: Signature) -> bool {
        self.0.contains(&upright(signature))
    }

    /// Adders that take each term and each sum but the last once.
    pub fn adders(&self, column: &[Term], rng: &mut impl RngCore, work: &mut Work) -> Vec<Adder> {
        let limit = work.less(WORK_FOR_A_COLUMN);
        let mut best = self.trial(column, 0.0, rng, work);
        for noise in NOISES.into_iter().cycle().take(MOST_TRIALS) {
            if best.cost <= GOOD_COST || !work.exceeds(&limit) {
                break;
            }
            let trial = self.trial(column, noise, rng, work);
            if trial.cost < best.cost {
                best = trial;
            }
        }
        best.adders
    }

    fn trial(&self, column: &[Term], noise: f64, rng: &mut impl RngCore, work: &mut Work) -> Trial {
        let mut trial =
            Trial { terms: column.to_vec(), open: (0..column.len()).collect(), adders: Vec::new(), cost: 0.0 };
        // A term that is never 1 here, as the carry of two that exclude each other, would fit anywhere.
        let idle = trial.open.extract_if(.., |place| column[*place].signature == [0; 4]).collect_vec();
        let mut fitting = Vec::new();
        for (count, &newest) in trial.open.iter().enumerate() {
            fitting.extend(self.fitting(&trial.terms, &trial.open[..count], newest, work));
        }
        while trial.open.len() > 1 {
            let turns = fitting.iter().map(|(fit, adder)| fit.turn(trial.depth(adder)) + noise * rng.random::<f64>());
            let (fit, adder) = match turns.position_min_by(f64::total_cmp) {
                Some(place) => fitting.swap_remove(place),
                None => (
                    Fit::Guess,
                    trial.open.iter().copied().sorted_by_key(|&place| trial.terms[place].depth).take(3).collect(),
                ),
            };
            fitting.retain(|(_, other)| other.iter().all(|place| !adder.contains(place)));
            trial.cost += fit.cost();
            trial.add(adder);
            if let Some((&newest, others)) = trial.open.split_last() {
                fitting.extend(self.fitting(&trial.terms, others, newest, work));
            }
        }
        for place in idle {
            trial.add(trial.open.iter().copied().chain([place]).collect());
        }
        trial
    }

    /// The adders on `newest` and one or two of the others that the design has an output of.
    fn fitting(&self, terms: &[Term], others: &[usize], newest: usize, work: &mut Work) -> Vec<(Fit, Adder)> {
        work.spend(1 + others.len().pow(2) / 8);
        let signature = |place: usize| terms[place].signature;
        let full = others.iter().tuple_combinations().filter_map(|(&a, &b)| {
            let fit = match self.outputs([a, b, newest].map(signature)) {
                [true, true] => Fit::Full,
                [false, true] => Fit::FullByCarry,
                [true, false] => Fit::FullBySum,
                [false, false] => return None,
            };
            Some((fit, vec![a, b, newest]))
        });
        let half = others.iter().filter_map(|&other| {
            let [a, b] = [other, newest].map(signature);
            let fit = match [self.has(xor(a, b)), self.has(and(a, b)) && ![a, b].contains(&and(a, b))] {
                [true, true] => Fit::Half,
                [false, true] => Fit::HalfByCarry,
                [true, false] => Fit::HalfBySum,
                [false, false] => return None,
            };
            Some((fit, vec![other, newest]))
        });
        full.chain(half).collect()
    }

    /// Whether the design has a full adder's sum, and its carry.
    fn outputs(&self, inputs @ [a, b, c]: [Signature; 3]) -> [bool; 2] {
        let carry = xor(and(a, b), and(xor(a, b), c));
        [self.has(xor(xor(a, b), c)), self.has(carry) && carry != [0; 4] && !inputs.contains(&carry)]
    }
}
