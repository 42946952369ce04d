//! How likely each node is to be 0 and 1: counted where simulation saw enough of both, and worked out elsewhere.

use laocoon_netlist::{Activity, Circuit, Lit, Node};

/// Sightings of a value that are enough to go by.
const ENOUGH: u64 = 10;

/// The chances of 0 and of 1. Both are kept, as one less a tiny chance rounds to one.
pub(super) type Chances = [f64; 2];

pub(super) struct Odds {
    chances: Vec<Chances>,
    is_measured: Vec<bool>,
}

pub(super) fn read(chances: &[Chances], lit: Lit) -> Chances {
    let [low, high] = chances[lit.node()];
    if lit.is_inverted() { [high, low] } else { [low, high] }
}

/// For an operator whose operands are independent.
pub(super) fn combine(node: Node, chances: &[Chances]) -> Option<Chances> {
    let [[a0, a1], [b0, b1]] = node.operands()?.map(|lit| read(chances, lit));
    Some(if let Node::And(..) = node { [a0 + a1 * b0, a1 * b1] } else { [a0 * b0 + a1 * b1, a0 * b1 + a1 * b0] })
}

impl Odds {
    pub fn new(circuit: &Circuit, activity: &Activity) -> Self {
        let (logic, samples) = (circuit.logic(), activity.samples() as f64);
        let controls = circuit.controls();
        let fixed = controls.held().map(|(input, _)| input).chain(controls.clocks.iter().map(|clock| clock.input));
        let fixed: Vec<_> = fixed.map(|input| logic.input(input).node()).chain([0]).collect();
        let mut odds = Self { chances: Vec::with_capacity(logic.nodes().len()), is_measured: Vec::new() };
        for (index, &node) in logic.nodes().iter().enumerate() {
            let counts = [!Lit::of(index), Lit::of(index)].map(|lit| activity.ones(lit));
            let rarer = usize::from(counts[1] < counts[0]);
            let seen = counts[rarer] as f64;
            let expected = match combine(node, &odds.chances) {
                _ if counts[rarer] >= ENOUGH => seen,
                // What was not seen cannot be as common as independence may suggest.
                Some(chances) => (chances[rarer] * samples).clamp(seen / 2.0, seen + 1.0),
                None if fixed.contains(&index) => 0.0,
                None => seen + 0.5,
            };
            let mut chances = [1.0 - expected / samples; 2];
            chances[rarer] = expected / samples;
            odds.chances.push(chances);
            odds.is_measured.push(counts[rarer] >= ENOUGH);
        }
        odds
    }

    pub fn of(&self, lit: Lit) -> Chances {
        read(&self.chances, lit)
    }

    pub fn measured(&self, lit: Lit) -> Option<f64> {
        self.is_measured[lit.node()].then(|| self.of(lit)[1])
    }
}
