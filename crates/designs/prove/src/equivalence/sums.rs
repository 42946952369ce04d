//! Rebuilds the reference's multipliers and long sums in the shape of the design's.
//!
//! Two trees of adders that take their bits in different orders share no inner node, and no solver can tell that they
//! are equal. But whichever three bits of a column a full adder takes, the sum stays what it was. So each adder is
//! put on the bits for which simulation finds its outputs in the design.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_logic::{Graph, Lit, Node, splat};
use rand::RngCore;

use super::Problem;
use super::column::{Signature, Signatures, Term, and, xor};
use crate::knowledge::{Addend, Sum};
use crate::sat::Work;

/// A taller column has too many sets of three to try.
const TALLEST_COLUMN: usize = 160;

struct Adders<'a> {
    graph: Graph,
    signatures: Vec<Signature>,
    design: Signatures,
    /// For each output of an adder, the adders up to there.
    depths: HashMap<Lit, usize>,
    work: &'a mut Work,
}

impl Problem<'_> {
    /// Each of `runs` has the values of both sides' nodes.
    pub fn with_sums_rebuilt(&self, runs: &[[Vec<u64>; 2]; 4], rng: &mut impl RngCore, work: &mut Work) -> Self {
        let [ours, signatures] = [0, 1]
            .map(|side| (0..runs[0][side].len()).map(|node| runs.each_ref().map(|run| run[side][node])).collect_vec());
        let reference = &self.sides[1];
        let design = Signatures::new(ours);
        let mut adders =
            Adders { graph: reference.graph.clone(), signatures, design, depths: HashMap::default(), work };
        let mut replacements = HashMap::default();
        for sum in &self.knowledge.sums {
            let old = sum.bits.iter().map(|bit| bit.image(&reference.images));
            for (old, new) in old.zip(adders.rebuild(sum, &reference.images, rng)) {
                if old != new && adders.graph.nodes()[old.node()] != Node::Leaf {
                    replacements.insert(old.node(), new.inverted_if(old.is_inverted()));
                }
            }
        }
        let (graph, images) = substitute(adders.graph.nodes(), reference.nodes().len(), replacements);
        Self { sides: [self.sides[0].clone(), reference.moved(graph, &images)], ..self.clone() }
    }
}

impl Adders<'_> {
    fn signature(&mut self, lit: Lit) -> Signature {
        while let Some(&node) = self.graph.nodes().get(self.signatures.len()) {
            let [a, b] = node.operands().expect("adders add no leaves").map(|operand| self.known_signature(operand));
            self.signatures.push(if matches!(node, Node::Xor(..)) { xor(a, b) } else { and(a, b) });
        }
        self.known_signature(lit)
    }

    fn known_signature(&self, lit: Lit) -> Signature {
        self.signatures[lit.node()].map(|word| word ^ splat(lit.is_inverted()))
    }

    fn depth(&self, bit: Lit) -> usize {
        self.depths.get(&bit).copied().unwrap_or(0)
    }

    /// The sum's bits, as far as its columns are low enough.
    fn rebuild(&mut self, sum: &Sum, images: &[Lit], rng: &mut impl RngCore) -> Vec<Lit> {
        let mut columns = vec![Vec::new(); sum.bits.len()];
        for addend in &sum.addends {
            let rows = self.rows(addend, images);
            for row in rows {
                let bits = row.into_iter().map(|bit| bit.inverted_if(addend.is_negated));
                columns.iter_mut().zip(bits).for_each(|(column, bit)| column.push(bit));
                columns[0].push(Lit::constant(addend.is_negated));
            }
        }
        let mut bits = Vec::new();
        let mut carries = Vec::new();
        for mut column in columns {
            column.append(&mut carries);
            column.retain(|&bit| bit != Lit::FALSE);
            let ones = column.extract_if(.., |bit| *bit == Lit::TRUE).count();
            carries.extend(std::iter::repeat_n(Lit::TRUE, ones / 2));
            column.extend(std::iter::repeat_n(Lit::TRUE, ones % 2));
            if column.len() > TALLEST_COLUMN || self.work.is_spent() {
                break;
            }
            bits.push(self.reduce(column, &mut carries, rng));
        }
        bits
    }

    /// Words that add up to the addend. A product has several forms, and the one that the design has most of is taken.
    fn rows(&mut self, addend: &Addend, images: &[Lit]) -> Vec<Vec<Lit>> {
        let image = |word: &[Lit]| word.iter().map(|bit| bit.image(images)).collect_vec();
        let word = image(&addend.word);
        let Some(factor) = addend.factor.as_deref().map(image) else { return vec![word] };
        let forms = [(&word, &factor, true), (&factor, &word, true), (&word, &factor, false)];
        let mut forms = forms.map(|(word, factor, signed)| self.partial_products(word, factor, signed));
        let missing = forms.each_ref().map(|rows| {
            let bits = rows.iter().flatten().unique().map(|&bit| self.signature(bit)).collect_vec();
            bits.into_iter().filter(|&bit| !self.design.has(bit)).count()
        });
        std::mem::take(&mut forms[missing.iter().position_min().unwrap_or(0)])
    }

    /// If `signed`, the top bits of the factor that repeat one bit make one row, which is subtracted.
    fn partial_products(&mut self, word: &[Lit], factor: &[Lit], signed: bool) -> Vec<Vec<Lit>> {
        let width = word.len();
        let top = factor[width - 1];
        let sign = factor.iter().rposition(|&bit| bit != top).map_or(0, |last| last + 1);
        let has_sign = signed && sign + 1 < width;
        let mut rows = Vec::new();
        for (shift, &bit) in factor.iter().enumerate().take(if has_sign { sign + 1 } else { width }) {
            let is_sign = has_sign && shift == sign;
            let mut row = vec![Lit::FALSE; shift];
            row.extend(word[..width - shift].iter().map(|&other| self.graph.and(other.inverted_if(is_sign), bit)));
            rows.push(row);
            if is_sign {
                rows.push((0..width).map(|place| if place == shift { bit } else { Lit::FALSE }).collect());
            }
        }
        rows.retain(|row| row.iter().any(|&bit| bit != Lit::FALSE));
        rows
    }

    /// Adds up one column, and returns the bit that is left.
    fn reduce(&mut self, mut bits: Vec<Lit>, carries: &mut Vec<Lit>, rng: &mut impl RngCore) -> Lit {
        let terms =
            bits.iter().map(|&bit| Term { signature: self.signature(bit), depth: self.depth(bit) }).collect_vec();
        for inputs in self.design.adders(&terms, rng, self.work) {
            let [a, b, c] = [0, 1, 2].map(|input| inputs.get(input).map_or(Lit::FALSE, |&place| bits[place]));
            let differ = self.graph.xor(a, b);
            let both = self.graph.and(a, b);
            let passed = self.graph.and(differ, c);
            let sum = self.graph.xor(differ, c);
            let carry = self.graph.or(both, passed);
            let depth = 1 + self.depth(a).max(self.depth(b)).max(self.depth(c));
            self.depths.extend([sum, carry].into_iter().filter(|bit| !bit.is_constant()).map(|bit| (bit, depth)));
            bits.push(sum);
            carries.push(carry);
        }
        bits.pop().unwrap_or(Lit::FALSE)
    }
}

/// A copy of the first `kept` nodes, with some replaced by equal ones. Leaves keep their places.
fn substitute(nodes: &[Node], kept: usize, mut replacements: HashMap<usize, Lit>) -> (Graph, Vec<Lit>) {
    let mut graph = Graph::default();
    let mut images: Vec<_> = nodes
        .iter()
        .enumerate()
        .map(|(index, node)| if index > 0 && *node == Node::Leaf { graph.leaf() } else { Lit::FALSE })
        .collect();
    let mut is_done = nodes.iter().map(|node| *node == Node::Leaf).collect_vec();
    let mut awaited = HashSet::default();
    let mut pending = (0..kept).rev().collect_vec();
    while let Some(&index) = pending.last() {
        let replacement = replacements.get(&index).copied();
        let needed = replacement.map_or(nodes[index].operands(), |new| Some([new; 2]));
        match needed.into_iter().flatten().find(|lit| !is_done[lit.node()]) {
            _ if is_done[index] => _ = pending.pop(),
            // The replacement is built on the node itself, which must then stay.
            Some(_) if replacement.is_some() && !awaited.insert(index) => _ = replacements.remove(&index),
            Some(lit) => pending.push(lit.node()),
            None => {
                let copy = || graph.copy(nodes[index], |lit| lit.image(&images));
                images[index] = replacement.map(|new| new.image(&images)).or_else(copy).unwrap_or(Lit::FALSE);
                is_done[index] = true;
            }
        }
    }
    (graph, images)
}
