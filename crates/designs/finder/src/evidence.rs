//! The figures by which the model judges an outline.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_netlist::Lit;

use crate::graph::{Kind, Lists};
use crate::kinship::Kinship;
use crate::outline::{Outline, Seed};
use crate::survey::Survey;

/// An AND of this many outside nets gathers them, as a trigger does.
const GATHERS: usize = 4;
/// One net counts as no rarer than this many bits.
const TERM_BITS: f64 = 6.0;
/// How many gates deep a trigger's effects are followed.
const FEEDING_STEPS: usize = 6;
/// A net's readers are not counted beyond this.
const MOST_COUNTED: usize = 256;

macro_rules! evidence {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// Model files name the figures that they use, so one may be added here, but none changed or removed.
        #[derive(Clone, Debug, Default)]
        pub struct Evidence {
            $($(#[$doc])* pub $name: f64,)*
        }

        impl Evidence {
            pub const NAMES: &[&str] = &[$(stringify!($name)),*];

            /// Rounded, so that the order in which a sum was taken cannot tip a comparison.
            pub fn values(&self) -> Vec<f64> {
                [$(self.$name),*].map(|value| (value * 256.0).round() / 256.0).to_vec()
            }
        }
    };
}

evidence! {
    is_decoder,
    is_unobserved,
    is_generator,
    /// Of the core.
    loops,
    stored,
    ands,
    xors,
    /// Stored bits that only copy a net from outside.
    copies,
    /// Nets that the core reads.
    taps,
    /// The core's nodes that the rest of the design reads.
    exits,
    /// ANDs in the core that gather taps, and the share of taps that they take.
    gatherers,
    gathered_share,
    /// Terms in the core that are no gatherer's, for each tap.
    other_terms,
    depth,

    fire_is_stored,
    fire_is_xor,
    /// The trigger is on when its AND is false, so it is an OR of rare things.
    fire_is_or,
    fire_is_output,
    fire_seen_rarity,
    fire_built_rarity,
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
    master_rarity,
    master_extra,

    /// Of the AND that gathers the most taps.
    width,
    inner_width,
    and_seen_rarity,
    terms_built_rarity,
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
    taps_stored_share,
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
    loners_1,
    loners_2,
    loners_3,
    /// The number of taps with no other near, at the middle radius.
    strangers,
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

impl Evidence {
    pub fn of(survey: &Survey, seed: &Seed, outline: &Outline) -> Self {
        let mut this = Self {
            is_decoder: matches!(seed, Seed::Decoder(_)).into(),
            is_unobserved: matches!(seed, Seed::Unobserved(_)).into(),
            is_generator: matches!(seed, Seed::Generator(_)).into(),
            ..Self::default()
        };
        let (taps, widest) = this.weigh_core(survey, &outline.core);
        let victims = outline.fire.map_or(Vec::new(), |fire| this.weigh_payload(survey, outline, fire, &taps));
        this.weigh_taps(survey, &outline.core, &taps.into_iter().collect_vec(), &victims);
        if let Some(widest) = widest {
            this.weigh_terms(survey, &outline.core, widest);
        }
        this
    }

    /// Returns the taps, and the AND that gathers most of them.
    fn weigh_core(&mut self, survey: &Survey, core: &HashSet<usize>) -> (HashSet<usize>, Option<usize>) {
        let graph = &survey.graph;
        let of_kind = |kind| core.iter().copied().filter(move |&node| graph.kinds[node] == kind);
        let outside = |node| graph.term_nodes(node).filter(|term| !core.contains(term));
        let taps: HashSet<_> = core.iter().flat_map(|&node| outside(node)).collect();
        let gatherers = of_kind(Kind::And).filter(|&node| outside(node).count() >= GATHERS).collect_vec();
        let terms = |nodes: &mut dyn Iterator<Item = &usize>| count(nodes.flat_map(|&node| graph.terms.of(node)));
        // An AND of one term only applies a reset.
        let past_reset = |node| match graph.terms.of(node) {
            [only] if graph.kinds[node] == Kind::And => only.node(),
            _ => node,
        };
        self.ands = count(of_kind(Kind::And).filter(|&node| graph.terms.of(node).len() > 1));
        self.xors = count(of_kind(Kind::Xor));
        self.stored = count(of_kind(Kind::Stored));
        self.loops = count(of_kind(Kind::Loop));
        self.copies = count(
            of_kind(Kind::Stored).filter(|&bit| graph.term_nodes(bit).all(|next| !core.contains(&past_reset(next)))),
        );
        self.taps = taps.len() as f64;
        self.exits =
            count(core.iter().filter(|&&node| graph.term_readers.iter(node).any(|reader| !core.contains(&reader))));
        self.gatherers = gatherers.len() as f64;
        self.gathered_share = count(gatherers.iter().flat_map(|&node| outside(node)).unique()) / self.taps.max(1.0);
        self.other_terms = (terms(&mut core.iter()) - terms(&mut gatherers.iter())) / self.taps.max(1.0);
        let depths = core.iter().filter(|&&node| graph.kinds[node] != Kind::Inner).map(|&node| survey.depths[node]);
        self.depth = count(depths.unique());
        let rank = |&node: &usize| (outside(node).count(), graph.terms.of(node).len(), survey.identities[node]);
        let widest = of_kind(Kind::And).max_by_key(rank);
        (taps, widest)
    }

    /// Returns the nets that the trigger acts on.
    fn weigh_payload(&mut self, survey: &Survey, outline: &Outline, fire: Lit, taps: &HashSet<usize>) -> Vec<usize> {
        let (graph, root) = (&survey.graph, fire.node());
        let is = |node: usize, kind| graph.kinds[node] == kind;
        self.fire_is_stored = is(root, Kind::Stored).into();
        self.fire_is_xor = is(root, Kind::Xor).into();
        self.fire_is_or = (is(root, Kind::And) && fire.is_inverted()).into();
        self.fire_is_output = graph.is_output[root].into();
        self.fire_seen_rarity = survey.seen_rarity(fire);
        self.fire_built_rarity = survey.built_rarity(fire);

        let readers = graph.term_readers.iter(root).filter(|reader| !outline.core.contains(reader)).collect_vec();
        let reading =
            |lit| readers.iter().filter(move |&&node| is(node, Kind::And) && graph.terms.of(node).contains(&lit));
        self.flips = count(readers.iter().filter(|&&node| is(node, Kind::Xor)));
        self.loads = count(readers.iter().filter(|&&node| is(node, Kind::Stored)));
        (self.blocks, self.enables) = (count(reading(!fire)), count(reading(fire)));
        self.reader_width = mean(readers.iter().map(|&node| graph.terms.of(node).len() as f64));
        self.reader_rarity = mean(readers.iter().map(|&node| survey.seen_rarity(survey.rare_side(node))));
        self.reader_fan_out = readers.iter().map(|&node| graph.term_readers.of(node).len()).max().unwrap_or(0) as f64;
        self.reader_is_output = share(&readers, |&node| graph.is_output[node]);
        let beside =
            readers.iter().flat_map(|&node| graph.term_nodes(node)).filter(|&node| node != root).unique().collect_vec();
        let is_peer = |&&node: &&usize| {
            is(node, Kind::And) && 2 * graph.terms.of(node).len() >= graph.terms.of(root).len().max(6)
        };
        self.peers = count(beside.iter().filter(is_peer));

        let changed = outline.payload.iter().filter(|&(&node, _)| !is(node, Kind::Inner));
        let wires =
            changed.clone().filter(|(_, value)| !value.is_constant() && !is(value.node(), Kind::Inner)).collect_vec();
        let victims = wires.iter().map(|(_, value)| value.node()).unique().collect_vec();
        self.payload_constants = count(changed.filter(|(_, value)| value.is_constant()));
        self.payload_wires = victims.len() as f64;
        self.payload_xors = count(wires.iter().filter(|&&(&node, _)| is(node, Kind::Xor)));
        let is_inside = |node| outline.payload.contains_key(&node) || outline.core.contains(&node);
        self.victims_spliced = share(&victims, |&node| graph.term_readers.iter(node).all(is_inside));
        self.victims_tapped = share(&victims, |node| taps.contains(node));
        self.victims_are_leaves = share(&victims, |&node| is(node, Kind::Stored) || is(node, Kind::Input));
        let (mut fed, mut front) = (HashSet::default(), vec![root]);
        for _ in 0..FEEDING_STEPS {
            let onward = front.iter().filter(|&&node| node == root || !is(node, Kind::Stored));
            let narrow = onward.filter(|&&node| graph.term_readers.of(node).len() <= MOST_COUNTED);
            front = narrow.flat_map(|&node| graph.term_readers.iter(node)).filter(|&node| fed.insert(node)).collect();
            front.retain(|_| fed.len() <= MOST_COUNTED);
        }
        let is_fed = |node: &usize| is(*node, Kind::Stored) && fed.contains(node);
        self.victims_fed = share(if victims.is_empty() { &beside } else { &victims }, is_fed);
        self.taps_fed = count(taps.iter().filter(|tap| is_fed(tap))) / self.taps.max(1.0);

        let masters = std::iter::successors(graph.dominators.parent(root), |&node| graph.dominators.parent(node));
        if let Some(master) = masters.take(64).find(|&node| node < graph.len() && !is(node, Kind::Inner)) {
            self.master_rarity = survey.seen_rarity(survey.rare_side(master));
            self.master_extra = f64::from(survey.served_by[master] - survey.served_by[root]);
        }
        if victims.is_empty() { beside } else { victims }
    }

    fn weigh_terms(&mut self, survey: &Survey, core: &HashSet<usize>, and: usize) {
        let graph = &survey.graph;
        let all = graph.terms.of(and);
        let terms = all.iter().copied().filter(|term| !core.contains(&term.node())).collect_vec();
        self.width = terms.len() as f64;
        self.inner_width = (all.len() - terms.len()) as f64;
        self.and_seen_rarity = survey.seen_rarity(Lit::of(and));
        self.terms_built_rarity = terms.iter().map(|&term| survey.built_rarity(term).min(TERM_BITS)).sum();
        self.terms_mean_rarity = mean(terms.iter().map(|&term| survey.rarity(term).min(TERM_BITS)));
        self.terms_rare_share = share(&terms, |&term| survey.rarity(term) > 1.7);
        let bits = all.iter().filter(|term| matches!(graph.kinds[term.node()], Kind::Stored | Kind::Input));
        let (low, high): (Vec<&Lit>, Vec<_>) = bits.partition(|bit| bit.is_inverted());
        self.mixed_bits = low.len().min(high.len()) as f64;
        self.mixed_share = self.mixed_bits / all.len().max(1) as f64;
        if self.width < self.taps {
            let kinship = Kinship::of(survey, terms.iter().map(|term| term.node()), &[], core);
            [self.terms_pairs_1, self.terms_pairs_2, self.terms_pairs_3] = kinship.pairs;
            self.terms_hub_pairs = kinship.pairs_by_hubs[1];
        }
    }

    fn weigh_taps(&mut self, survey: &Survey, core: &HashSet<usize>, taps: &[usize], victims: &[usize]) {
        let (graph, total) = (&survey.graph, self.taps.max(1.0));
        let of_kind = |kind| share(taps, |&tap| graph.kinds[tap] == kind);
        let depths = taps.iter().map(|&tap| f64::from(survey.depths[tap]));
        let shapes = taps.iter().map(|&tap| survey.shapes[tap]).counts();
        let outside =
            |readers: &Lists<u32>, tap| count(readers.iter(tap).take(MOST_COUNTED).filter(|node| !core.contains(node)));
        // A net inside an XOR is no one's term, yet the XOR reads it.
        let others = |&tap: &usize| outside(&graph.term_readers, tap).max(outside(&graph.wire_readers, tap).min(1.0));
        self.taps_uses =
            count(core.iter().flat_map(|&node| graph.term_nodes(node)).filter(|term| !core.contains(term))) / total;
        (self.taps_stored_share, self.taps_input_share) = (of_kind(Kind::Stored), of_kind(Kind::Input));
        self.taps_xor_share = of_kind(Kind::Xor);
        (self.taps_depth, self.taps_depth_spread) = (mean(depths.clone()), spread(depths));
        self.taps_shapes = shapes.len() as f64 / total;
        self.taps_alike = shapes.into_values().max().unwrap_or(0) as f64 / total;
        self.taps_rarities = spread(taps.iter().map(|&tap| survey.rarity(survey.rare_side(tap)).min(TERM_BITS)));
        self.taps_readers = mean(taps.iter().map(|tap| others(tap).min(16.0).ln_1p()));
        self.taps_unshared = share(taps, |tap| others(tap) == 0.0);

        let kinship = Kinship::of(survey, taps.iter().copied(), victims, core);
        [self.pairs_1, self.pairs_2, self.pairs_3] = kinship.pairs;
        [self.terms_pairs_1, self.terms_pairs_2, self.terms_pairs_3] = kinship.pairs;
        [_, self.hub_pairs_2, self.hub_pairs_3] = kinship.pairs_by_hubs;
        self.terms_hub_pairs = self.hub_pairs_2;
        [self.loners_1, self.loners_2, self.loners_3] = kinship.loners;
        self.strangers = self.loners_2 * self.taps;
        [self.near_victims_1, self.near_victims_2, self.near_victims_3] = kinship.near_victims;
        self.most_shared = kinship.most_shared;
        ([self.overlap, self.nearest_overlap], self.victim_overlap) = (kinship.overlaps, kinship.victim_overlap);
        let chance = &survey.chance_kinship;
        [self.excess_pairs_1, self.excess_pairs_2, self.excess_pairs_3] =
            [0, 1, 2].map(|radius| kinship.pairs[radius] - chance.pairs[radius]);
        [self.excess_hub_pairs_2, self.excess_hub_pairs_3] =
            [1, 2].map(|radius| kinship.pairs_by_hubs[radius] - chance.pairs_by_hubs[radius]);
        self.excess_alike = kinship.alike - chance.alike;
        self.excess_overlap = self.overlap - chance.overlaps[0];
        self.excess_near_victims = self.near_victims_2 - chance.pairs[1];
    }
}
