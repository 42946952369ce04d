//! How seldom each value occurs, on the assumption that a gate's operands are independent.

use laocoon_logic::{Lit, Probabilities};

use super::graph::{Graph, Kind};
use super::loops::SelfLoops;
use super::registers::RegisterKind;
use super::reset::Rest;

const RESET_CHANCE: f64 = 1.0 / 4096.0;
/// A register counts as going back to rest at least this often, so that each step of a sequence adds to its rarity.
const RETURN_CHANCE: f64 = 1.0 / 16.0;
/// Rarity passes through this many registers.
const ROUNDS: usize = 6;
pub const MOST_BITS: f64 = 160.0;

/// Of a signal that has this value with this chance.
fn with_chance(value: bool, chance: f64) -> Probabilities {
    Probabilities { zero: 1.0 - chance, one: chance }.inverted_if(!value)
}

pub fn in_bits(chance: f64) -> f64 {
    (-chance.log2()).clamp(0.0, MOST_BITS)
}

/// However wide a comparison is, it stays possible.
fn and(a: Probabilities, b: Probabilities) -> Probabilities {
    let mut both = a.and(b);
    if a.one > 0.0 && b.one > 0.0 {
        both.one = both.one.max(1e-60);
    }
    both
}

fn evaluate(graph: &Graph, node: usize, odds_of: &dyn Fn(usize) -> Probabilities) -> Probabilities {
    let operand = |lit: &Lit| odds_of(lit.node()).inverted_if(lit.is_inverted());
    match (graph.kind(node), graph.operands(node)) {
        (Kind::Constant, _) => Probabilities::FALSE,
        (Kind::And, terms) => terms.iter().map(operand).fold(Probabilities::TRUE, and).normalised(),
        (Kind::Xor, [a, b]) => operand(a).xor(operand(b)).normalised(),
        (Kind::Mux, [select, low, high]) => {
            let [select, low, high] = [select, low, high].map(operand);
            let chance = |value| select.zero * low.of(value) + select.one * high.of(value);
            Probabilities { zero: chance(false), one: chance(true) }.normalised()
        }
        _ => Probabilities::EVEN,
    }
}

pub struct Rarity {
    /// With every register bit a fair coin.
    instant: Vec<Probabilities>,
    /// With flags and state machines as often away from rest as their inputs move them.
    sequential: Vec<Probabilities>,
    /// For each register bit, the value that it has until something happens.
    pub idle: Vec<bool>,
}

impl Rarity {
    pub fn new(graph: &Graph, rest: &Rest, loops: &SelfLoops, kinds: &[Option<RegisterKind>]) -> Self {
        let mut odds = vec![Probabilities::EVEN; graph.len()];
        for reset in &rest.resets {
            odds[reset.node()] = with_chance(!reset.is_inverted(), RESET_CHANCE);
        }
        let settle = |odds: &mut Vec<Probabilities>| {
            for node in (0..graph.len()).filter(|&node| node == 0 || graph.is_combinational(node)) {
                odds[node] = evaluate(graph, node, &|operand| odds[operand]);
            }
        };
        settle(&mut odds);
        let mut rarity = Self { instant: odds.clone(), sequential: odds, idle: vec![false; graph.len()] };

        let is_control = |&node: &usize| {
            matches!(kinds[graph.signal_id(node)], Some(RegisterKind::Flag | RegisterKind::StateMachine))
        };
        for register in graph.of_kind(Kind::Register) {
            rarity.idle[register] = rest.values[register]
                .unwrap_or_else(|| is_control(&register) && rarity.idles_high(graph, loops, register));
        }
        let controls: Vec<_> = graph.of_kind(Kind::Register).filter(is_control).collect();
        for _ in 0..ROUNDS {
            let away = |&register: &usize| {
                let idle = rarity.idle[register];
                let leaves = rarity.change_chance(graph, loops, register, idle);
                let returns = rarity.change_chance(graph, loops, register, !idle);
                with_chance(!idle, leaves / (leaves + returns.max(RETURN_CHANCE)))
            };
            let updated: Vec<_> = controls.iter().map(away).collect();
            for (&register, odds) in controls.iter().zip(updated) {
                rarity.sequential[register] = odds;
            }
            settle(&mut rarity.sequential);
        }
        rarity
    }

    /// For a register with no reset: a value that it can never leave is not the one that it starts with.
    fn idles_high(&self, graph: &Graph, loops: &SelfLoops, register: usize) -> bool {
        let [rises, falls] = [false, true].map(|value| self.change_chance(graph, loops, register, value));
        falls > 0.0 && (rises == 0.0 || rises > 3.0 * falls)
    }

    /// The chance that a register bit that has this value has the other a cycle later.
    pub fn change_chance(&self, graph: &Graph, loops: &SelfLoops, register: usize, value: bool) -> f64 {
        let elsewhere = |node: usize| self.sequential[node];
        let own = with_chance(value, 1.0);
        let next = loops.next_node(graph, register, own, elsewhere, |node, odds| evaluate(graph, node, odds));
        next.inverted_if(graph.next(register).is_inverted()).of(!value)
    }

    pub fn chance(&self, lit: Lit) -> f64 {
        self.sequential[lit.node()].of(!lit.is_inverted())
    }

    pub fn bits(&self, lit: Lit) -> f64 {
        in_bits(self.chance(lit))
    }

    pub fn instant_bits(&self, lit: Lit) -> f64 {
        in_bits(self.instant[lit.node()].of(!lit.is_inverted()))
    }

    /// Of a node's rarer value, with every register bit a fair coin.
    pub fn skew(&self, node: usize) -> f64 {
        self.instant_bits(Lit::of(node)).max(self.instant_bits(!Lit::of(node)))
    }
}
