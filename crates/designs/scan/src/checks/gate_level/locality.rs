//! How close together some nets lie once a subcircuit is taken out. Designers gather related nets; Trojans gather any.

use foldhash::{HashMap, HashSet};

use itertools::Itertools;

use super::graph::Graph;
use super::support::Supports;

pub const RADII: usize = 3;
/// The most nets that can be compared.
pub const MOST_NETS: usize = 63;
/// A node with more terms or readers than this is a hub, such as an enable. Paths may meet there, but not go on.
const HUB: usize = 12;

#[derive(Default)]
pub struct Locality {
    /// The share of pairs that lie within twice each radius of each other.
    pub pairs: [f64; RADII],
    /// The same, where meeting at a hub counts too.
    pub pairs_by_hubs: [f64; RADII],
    /// The share of nets with no other that near.
    pub isolated: [f64; RADII],
    /// The share of nets that near to a victim.
    pub near_victims: [f64; RADII],
    /// The largest share of the nets that one other gate reads.
    pub most_shared: f64,
    /// How far their supports overlap, on average and with the nearest other; and with the victims'.
    pub overlaps: [f64; 2],
    pub victim_overlap: f64,
    /// The share of pairs that are built alike.
    pub alike: f64,
}

/// What tells the nodes of a graph apart, with no regard to names or order.
pub struct Signatures {
    /// Equal for nodes that are built alike, as the bits of a bus are.
    pub shapes: Vec<u32>,
    /// Hashes that differ for all nodes but exact twins.
    pub identities: Vec<u64>,
    pub supports: Supports,
}

impl Locality {
    /// Too many nets to compare are thinned by what they do, as their order means nothing.
    pub fn of(
        graph: &Graph,
        signatures: &Signatures,
        nets: impl Iterator<Item = usize>,
        victims: &[usize],
        removed: &HashSet<usize>,
    ) -> Self {
        let thinned = |nodes: Vec<usize>| {
            nodes.into_iter().k_smallest_by_key(MOST_NETS, |&node| signatures.identities[node]).collect_vec()
        };
        let nets = thinned(nets.unique().collect());
        let victims = &thinned(victims.to_vec());
        let count = nets.len();
        let mut this = Self::default();
        if count < 2 {
            return this;
        }
        let all = (1u64 << count) - 1;
        let is_hub = |node| graph.terms.of(node).len().max(graph.term_readers.of(node).len()) > HUB;
        // A bit for each net that has reached the node, and one for all victims.
        let mut reached = HashMap::<usize, u64>::default();
        let sources = nets.iter().zip(0..).chain(victims.iter().map(|victim| (victim, MOST_NETS)));
        for (&node, bit) in sources {
            *reached.entry(node).or_default() |= 1 << bit;
        }
        let mut frontier: Vec<_> = reached.iter().map(|(&node, &bits)| (node, bits)).collect();
        let mut met = vec![0u64; count];
        let mut met_by_hubs = vec![0u64; count];
        let mut changed = HashSet::default();
        for radius in 0..RADII {
            for (node, bits) in frontier.drain(..).filter(|&(node, _)| radius == 0 || !is_hub(node)) {
                let followed = if graph.term_readers.of(node).len() <= 16 * HUB { usize::MAX } else { 0 };
                let readers = graph.term_readers.iter(node).take(followed);
                for other in graph.term_nodes(node).chain(readers).filter(|other| !removed.contains(other)) {
                    let there = reached.entry(other).or_default();
                    if bits & !*there != 0 {
                        *there |= bits;
                        changed.insert(other);
                    }
                }
            }
            frontier.extend(changed.drain().map(|node| (node, reached[&node])));
            for &(node, bits) in frontier.iter().filter(|(_, bits)| bits.count_ones() > 1) {
                let mut left = bits & all;
                let direct = if is_hub(node) && radius > 0 { 0 } else { bits };
                if radius == 0 {
                    this.most_shared = this.most_shared.max(f64::from(left.count_ones()) / count as f64);
                }
                while left != 0 {
                    let net = left.trailing_zeros() as usize;
                    met[net] |= direct;
                    met_by_hubs[net] |= bits;
                    left &= left - 1;
                }
            }
            let others = |bits: &u64| (bits & all).count_ones().saturating_sub(1);
            let pairs = |met: &[u64]| f64::from(met.iter().map(others).sum::<u32>()) / (count * (count - 1)) as f64;
            let share =
                |test: &dyn Fn(&u64) -> bool| met.iter().filter(|bits| test(bits)).count() as f64 / count as f64;
            this.pairs[radius] = pairs(&met);
            this.pairs_by_hubs[radius] = pairs(&met_by_hubs);
            this.isolated[radius] = share(&|bits| others(bits) == 0);
            this.near_victims[radius] = share(&|bits| bits >> MOST_NETS == 1);
        }
        let twins =
            nets.iter().map(|&net| signatures.shapes[net]).counts().into_values().map(|twins| twins * (twins - 1));
        this.alike = twins.sum::<usize>() as f64 / (count * (count - 1)) as f64;
        this.overlaps = signatures.supports.overlaps(&nets, &nets);
        this.victim_overlap = signatures.supports.overlaps(&nets, victims)[0];
        this
    }
}
