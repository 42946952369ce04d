//! The features by which the model judges a subcircuit.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_logic::{Adjacency, Lit};

use super::graph::Kind;
use super::locality::Locality;
use super::node_stats::NodeStats;
use super::subcircuit::{CandidateRoot, Subcircuit};
use crate::checks::learned::features::features;

/// An AND of this many outside nets gathers them, as a trigger does.
const WIDE_AND_TAPS: usize = 4;
/// One net counts as no rarer than this many bits.
const TERM_BITS: f64 = 6.0;
/// How many gates deep a trigger's effects are followed.
const FEEDING_STEPS: usize = 6;
/// A net's readers are not counted beyond this.
const MOST_COUNTED: usize = 256;

features! {
    CandidateFeatures:
    is_decoder,
    is_unobserved,
    is_generator,
    /// Of the core.
    loops,
    state_bits as "stored",
    ands,
    xors,
    /// Stored bits that only copy a net from outside.
    copies,
    /// Nets that the core reads.
    taps,
    /// The core's nodes that the rest of the design reads.
    exits,
    /// ANDs in the core that gather taps, and the share of taps that they take.
    wide_ands as "gatherers",
    wide_and_share as "gathered_share",
    /// Terms in the core that are no wide AND's, for each tap.
    other_terms,
    depth,

    trigger_is_state as "fire_is_stored",
    trigger_is_xor as "fire_is_xor",
    /// The trigger is on when its AND is false, so it is an OR of rare things.
    trigger_is_or as "fire_is_or",
    trigger_is_output as "fire_is_output",
    trigger_simulated_rarity as "fire_seen_rarity",
    trigger_structural_rarity as "fire_built_rarity",
    /// What reads the trigger: XORs, ANDs that it can switch off, ANDs that wait for it, and stored bits.
    flips,
    blocks,
    enables,
    loads,
    reader_width,
    reader_rarity,
    /// The most readers that one of those has.
    reader_fan_out,
    reader_is_output,
    /// Nodes that become constants, and wires, while the trigger is off.
    payload_constants,
    payload_wires,
    payload_xors,
    /// Of the nets that those wires carry: the share that nothing else reads, and that the trigger also reads.
    victims_spliced,
    victims_tapped,
    victims_are_leaves,
    /// The shares of the victims and of the taps that are stored bits which the trigger feeds, as in a counter.
    victims_fed,
    taps_fed,
    /// Other ANDs like the trigger's that feed what it feeds, as in a sum of products.
    peers,
    /// The nearest node that the trigger serves alone: how rare it is, and how much else serves it.
    dominator_rarity as "master_rarity",
    dominator_extra as "master_extra",

    /// Of the AND that gathers the most taps.
    width,
    inner_width,
    and_simulated_rarity as "and_seen_rarity",
    terms_structural_rarity as "terms_built_rarity",
    terms_mean_rarity,
    terms_rare_share,
    /// Of its terms that are inputs or stored bits, the fewer of those wanted at 0 and at 1.
    mixed_bits,
    mixed_share,
    terms_pairs_1,
    terms_pairs_2,
    terms_pairs_3,
    terms_hub_pairs,

    /// Of all the taps: how often the core reads each, and how unlike one another they are.
    taps_uses,
    taps_state_share as "taps_stored_share",
    taps_input_share,
    taps_xor_share,
    taps_depth,
    taps_depth_spread,
    taps_shapes,
    /// The share that has the commonest shape.
    taps_alike,
    taps_rarities,
    taps_readers,
    taps_unshared,
    pairs_1,
    pairs_2,
    pairs_3,
    hub_pairs_2,
    hub_pairs_3,
    isolated_1 as "loners_1",
    isolated_2 as "loners_2",
    isolated_3 as "loners_3",
    /// The number of taps with no other near, at the middle radius.
    isolated_taps as "strangers",
    near_victims_1,
    near_victims_2,
    near_victims_3,
    most_shared,
    overlap,
    nearest_overlap,
    victim_overlap,
    /// Some of the above, less what nets drawn blindly from this design show.
    excess_pairs_1,
    excess_pairs_2,
    excess_pairs_3,
    excess_hub_pairs_2,
    excess_hub_pairs_3,
    excess_overlap,
    excess_alike,
    excess_near_victims,
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0_f64), |(sum, count), value| (sum + value, count + 1.0));
    sum / count.max(1.0)
}

fn spread(values: impl Iterator<Item = f64> + Clone) -> f64 {
    let centre = mean(values.clone());
    mean(values.map(|value| (value - centre).powi(2))).sqrt()
}

fn share<T>(items: &[T], test: impl Fn(&T) -> bool) -> f64 {
    mean(items.iter().map(|item| f64::from(test(item))))
}

fn count<T>(items: impl IntoIterator<Item = T>) -> f64 {
    items.into_iter().count() as f64
}

impl CandidateFeatures {
    pub fn of(stats: &NodeStats, candidate: &CandidateRoot, subcircuit: &Subcircuit) -> Self {
        let mut this = Self {
            is_decoder: matches!(candidate, CandidateRoot::Decoder(_)).into(),
            is_unobserved: matches!(candidate, CandidateRoot::Unobserved(_)).into(),
            is_generator: matches!(candidate, CandidateRoot::Generator(_)).into(),
            ..Self::default()
        };
        let (taps, widest) = this.measure_core(stats, &subcircuit.core);
        let victims =
            subcircuit.trigger.map_or(Vec::new(), |trigger| this.measure_payload(stats, subcircuit, trigger, &taps));
        this.measure_taps(stats, &subcircuit.core, &taps.into_iter().collect_vec(), &victims);
        if let Some(widest) = widest {
            this.measure_terms(stats, &subcircuit.core, widest);
        }
        this
    }

    /// Returns the taps, and the AND that gathers most of them.
    fn measure_core(&mut self, stats: &NodeStats, core: &HashSet<usize>) -> (HashSet<usize>, Option<usize>) {
        let graph = &stats.graph;
        let of_kind = |kind| core.iter().copied().filter(move |&node| graph.kinds[node] == kind);
        let outside = |node| graph.term_nodes(node).filter(|term| !core.contains(term));
        let taps: HashSet<_> = core.iter().flat_map(|&node| outside(node)).collect();
        let wide_ands = of_kind(Kind::And).filter(|&node| outside(node).count() >= WIDE_AND_TAPS).collect_vec();
        let terms = |nodes: &mut dyn Iterator<Item = &usize>| count(nodes.flat_map(|&node| graph.terms.of(node)));
        // An AND of one term only applies a reset.
        let past_reset = |node| match graph.terms.of(node) {
            [only] if graph.kinds[node] == Kind::And => only.node(),
            _ => node,
        };
        self.ands = count(of_kind(Kind::And).filter(|&node| graph.terms.of(node).len() > 1));
        self.xors = count(of_kind(Kind::Xor));
        self.state_bits = count(of_kind(Kind::State));
        self.loops = count(of_kind(Kind::Loop));
        self.copies = count(
            of_kind(Kind::State).filter(|&bit| graph.term_nodes(bit).all(|next| !core.contains(&past_reset(next)))),
        );
        self.taps = taps.len() as f64;
        self.exits =
            count(core.iter().filter(|&&node| graph.term_readers.iter(node).any(|reader| !core.contains(&reader))));
        self.wide_ands = wide_ands.len() as f64;
        self.wide_and_share = count(wide_ands.iter().flat_map(|&node| outside(node)).unique()) / self.taps.max(1.0);
        self.other_terms = (terms(&mut core.iter()) - terms(&mut wide_ands.iter())) / self.taps.max(1.0);
        let depths = core.iter().filter(|&&node| graph.kinds[node] != Kind::Inner).map(|&node| stats.depths[node]);
        self.depth = count(depths.unique());
        let rank =
            |&node: &usize| (outside(node).count(), graph.terms.of(node).len(), stats.signatures.identities[node]);
        let widest = of_kind(Kind::And).max_by_key(rank);
        (taps, widest)
    }

    /// Returns the nets that the trigger acts on.
    fn measure_payload(
        &mut self,
        stats: &NodeStats,
        subcircuit: &Subcircuit,
        trigger: Lit,
        taps: &HashSet<usize>,
    ) -> Vec<usize> {
        let graph = &stats.graph;
        let root = trigger.node();
        let is = |node: usize, kind| graph.kinds[node] == kind;
        self.trigger_is_state = is(root, Kind::State).into();
        self.trigger_is_xor = is(root, Kind::Xor).into();
        self.trigger_is_or = (is(root, Kind::And) && trigger.is_inverted()).into();
        self.trigger_is_output = graph.is_output[root].into();
        self.trigger_simulated_rarity = stats.simulated_rarity(trigger);
        self.trigger_structural_rarity = stats.structural_rarity(trigger);

        let readers = graph.term_readers.iter(root).filter(|reader| !subcircuit.core.contains(reader)).collect_vec();
        let reading =
            |lit| readers.iter().filter(move |&&node| is(node, Kind::And) && graph.terms.of(node).contains(&lit));
        self.flips = count(readers.iter().filter(|&&node| is(node, Kind::Xor)));
        self.loads = count(readers.iter().filter(|&&node| is(node, Kind::State)));
        self.blocks = count(reading(!trigger));
        self.enables = count(reading(trigger));
        self.reader_width = mean(readers.iter().map(|&node| graph.terms.of(node).len() as f64));
        self.reader_rarity = mean(readers.iter().map(|&node| stats.simulated_rarity(stats.rare_side(node))));
        self.reader_fan_out = readers.iter().map(|&node| graph.term_readers.of(node).len()).max().unwrap_or(0) as f64;
        self.reader_is_output = share(&readers, |&node| graph.is_output[node]);
        let beside =
            readers.iter().flat_map(|&node| graph.term_nodes(node)).filter(|&node| node != root).unique().collect_vec();
        let is_peer = |&&node: &&usize| {
            is(node, Kind::And) && 2 * graph.terms.of(node).len() >= graph.terms.of(root).len().max(6)
        };
        self.peers = count(beside.iter().filter(is_peer));

        let changed = subcircuit.payload.iter().filter(|&(&node, _)| !is(node, Kind::Inner));
        let wires =
            changed.clone().filter(|(_, value)| !value.is_constant() && !is(value.node(), Kind::Inner)).collect_vec();
        let victims = wires.iter().map(|(_, value)| value.node()).unique().collect_vec();
        self.payload_constants = count(changed.filter(|(_, value)| value.is_constant()));
        self.payload_wires = victims.len() as f64;
        self.payload_xors = count(wires.iter().filter(|&&(&node, _)| is(node, Kind::Xor)));
        let is_inside = |node| subcircuit.payload.contains_key(&node) || subcircuit.core.contains(&node);
        self.victims_spliced = share(&victims, |&node| graph.term_readers.iter(node).all(is_inside));
        self.victims_tapped = share(&victims, |node| taps.contains(node));
        self.victims_are_leaves = share(&victims, |&node| is(node, Kind::State) || is(node, Kind::Input));
        let mut fed = HashSet::default();
        let mut front = vec![root];
        for _ in 0..FEEDING_STEPS {
            let onward = front.iter().filter(|&&node| node == root || !is(node, Kind::State));
            let narrow = onward.filter(|&&node| graph.term_readers.of(node).len() <= MOST_COUNTED);
            front = narrow.flat_map(|&node| graph.term_readers.iter(node)).filter(|&node| fed.insert(node)).collect();
            if fed.len() > MOST_COUNTED {
                break;
            }
        }
        let is_fed = |node: &usize| is(*node, Kind::State) && fed.contains(node);
        self.victims_fed = share(if victims.is_empty() { &beside } else { &victims }, is_fed);
        self.taps_fed = count(taps.iter().filter(|tap| is_fed(tap))) / self.taps.max(1.0);

        let dominators = std::iter::successors(graph.dominators.parent(root), |&node| graph.dominators.parent(node));
        if let Some(dominator) = dominators.take(64).find(|&node| node < graph.len() && !is(node, Kind::Inner)) {
            self.dominator_rarity = stats.simulated_rarity(stats.rare_side(dominator));
            self.dominator_extra = f64::from(stats.served_by[dominator] - stats.served_by[root]);
        }
        if victims.is_empty() { beside } else { victims }
    }

    fn measure_terms(&mut self, stats: &NodeStats, core: &HashSet<usize>, and: usize) {
        let graph = &stats.graph;
        let all = graph.terms.of(and);
        let terms = all.iter().copied().filter(|term| !core.contains(&term.node())).collect_vec();
        self.width = terms.len() as f64;
        self.inner_width = (all.len() - terms.len()) as f64;
        self.and_simulated_rarity = stats.simulated_rarity(Lit::of(and));
        self.terms_structural_rarity = terms.iter().map(|&term| stats.structural_rarity(term).min(TERM_BITS)).sum();
        self.terms_mean_rarity = mean(terms.iter().map(|&term| stats.rarity(term).min(TERM_BITS)));
        self.terms_rare_share = share(&terms, |&term| stats.rarity(term) > 1.7);
        let bits = all.iter().filter(|term| matches!(graph.kinds[term.node()], Kind::State | Kind::Input));
        let (low, high): (Vec<&Lit>, Vec<_>) = bits.partition(|bit| bit.is_inverted());
        self.mixed_bits = low.len().min(high.len()) as f64;
        self.mixed_share = self.mixed_bits / all.len().max(1) as f64;
        if self.width < self.taps {
            let locality = Locality::of(graph, &stats.signatures, terms.iter().map(|term| term.node()), &[], core);
            [self.terms_pairs_1, self.terms_pairs_2, self.terms_pairs_3] = locality.pairs;
            self.terms_hub_pairs = locality.pairs_by_hubs[1];
        }
    }

    fn measure_taps(&mut self, stats: &NodeStats, core: &HashSet<usize>, taps: &[usize], victims: &[usize]) {
        let graph = &stats.graph;
        let total = self.taps.max(1.0);
        let of_kind = |kind| share(taps, |&tap| graph.kinds[tap] == kind);
        let depths = taps.iter().map(|&tap| f64::from(stats.depths[tap]));
        let shapes = taps.iter().map(|&tap| stats.signatures.shapes[tap]).counts();
        let outside = |readers: &Adjacency<u32>, tap| {
            count(readers.iter(tap).take(MOST_COUNTED).filter(|node| !core.contains(node)))
        };
        // A net inside an XOR is no one's term, yet the XOR reads it.
        let others = |&tap: &usize| outside(&graph.term_readers, tap).max(outside(&graph.wire_readers, tap).min(1.0));
        self.taps_uses =
            count(core.iter().flat_map(|&node| graph.term_nodes(node)).filter(|term| !core.contains(term))) / total;
        self.taps_state_share = of_kind(Kind::State);
        self.taps_input_share = of_kind(Kind::Input);
        self.taps_xor_share = of_kind(Kind::Xor);
        self.taps_depth = mean(depths.clone());
        self.taps_depth_spread = spread(depths);
        self.taps_shapes = shapes.len() as f64 / total;
        self.taps_alike = shapes.into_values().max().unwrap_or(0) as f64 / total;
        self.taps_rarities = spread(taps.iter().map(|&tap| stats.rarity(stats.rare_side(tap)).min(TERM_BITS)));
        self.taps_readers = mean(taps.iter().map(|tap| others(tap).min(16.0).ln_1p()));
        self.taps_unshared = share(taps, |tap| others(tap) == 0.0);

        let locality = Locality::of(graph, &stats.signatures, taps.iter().copied(), victims, core);
        [self.pairs_1, self.pairs_2, self.pairs_3] = locality.pairs;
        [self.terms_pairs_1, self.terms_pairs_2, self.terms_pairs_3] = locality.pairs;
        [_, self.hub_pairs_2, self.hub_pairs_3] = locality.pairs_by_hubs;
        self.terms_hub_pairs = self.hub_pairs_2;
        [self.isolated_1, self.isolated_2, self.isolated_3] = locality.isolated;
        self.isolated_taps = self.isolated_2 * self.taps;
        [self.near_victims_1, self.near_victims_2, self.near_victims_3] = locality.near_victims;
        self.most_shared = locality.most_shared;
        [self.overlap, self.nearest_overlap] = locality.overlaps;
        self.victim_overlap = locality.victim_overlap;
        let chance = &stats.random_locality;
        [self.excess_pairs_1, self.excess_pairs_2, self.excess_pairs_3] =
            [0, 1, 2].map(|radius| locality.pairs[radius] - chance.pairs[radius]);
        [self.excess_hub_pairs_2, self.excess_hub_pairs_3] =
            [1, 2].map(|radius| locality.pairs_by_hubs[radius] - chance.pairs_by_hubs[radius]);
        self.excess_alike = locality.alike - chance.alike;
        self.excess_overlap = self.overlap - chance.overlaps[0];
        self.excess_near_victims = self.near_victims_2 - chance.pairs[1];
    }
}
