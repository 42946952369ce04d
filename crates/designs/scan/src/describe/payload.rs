//! What a region does to the host: each net that it drives, with the triggers off and with one of them on.

use itertools::Itertools;
use laocoon_logic::{Lanes, Lit, Node};
use laocoon_netlist::NetId;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::region::Region;
use crate::result::Effect;

pub(super) fn find(region: &Region, triggers: &[Lit]) -> Vec<(NetId, Effect)> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(region.facts.seed);
    let mut leaves = region.nodes.iter().map(|_| Lanes::random(&mut rng, 0.5)).collect_vec();
    leaves[0] = Lanes::ZERO;
    let with = |active: Option<Lit>| triggers.iter().map(|&on| on.inverted_if(Some(on) != active)).collect_vec();
    let idle = evaluate(region, &leaves, &with(None));
    let fired = triggers.iter().map(|&on| evaluate(region, &leaves, &with(Some(on)))).collect_vec();
    let taps = (0..region.nodes.len()).filter(|&node| region.is_tap(node)).map(Lit::of).collect_vec();

    let effect = |net: NetId, usual: Lanes, changed: Lanes| {
        let is_fixed = |lanes: Lanes| lanes == Lanes::ZERO || lanes == Lanes::ONE;
        let shown = [changed, !changed, changed ^ usual, changed ^ !usual];
        let source = taps.iter().find(|&&tap| shown.contains(&leaves[tap.node()]));
        match source.map(|&tap| region.facts.design.netlist.net_path(region.net(tap).0)) {
            _ if is_fixed(changed) => Effect::Force { value: changed.any() },
            _ if changed == !usual => Effect::Flip,
            Some(source) if region.facts.outputs.contains(&net) => Effect::Leak { source },
            Some(source)
                if [changed, !changed].iter().any(|lanes| taps.iter().any(|tap| leaves[tap.node()] == *lanes)) =>
            {
                Effect::Replace { source }
            }
            _ => Effect::Alter,
        }
    };
    let exits = region.exits.iter().map(|&(net, lit)| {
        let changed = fired.iter().map(|values| read(values, lit)).find(|&changed| changed != read(&idle, lit));
        (net, changed.map_or(Effect::Alter, |changed| effect(net, read(&idle, lit), changed)))
    });
    let ring_net = |cut: Lit| region.facts.net_of_node[region.original(cut).node()];
    let rings = region.rings.iter().map(|ring| (ring_net(ring.value), Effect::Oscillate));
    rings
        .chain(exits)
        .chain(region.dead_ends.iter().map(|&(net, _)| (net, Effect::Switch)))
        .unique_by(|(net, _)| *net)
        .collect()
}

fn read(values: &[Lanes], lit: Lit) -> Lanes {
    values[lit.node()] ^ Lanes::splat(lit.is_inverted())
}

/// With `truths` forced.
fn evaluate(region: &Region, leaves: &[Lanes], truths: &[Lit]) -> Vec<Lanes> {
    let mut values = Vec::with_capacity(leaves.len());
    for (index, node) in region.nodes.iter().enumerate() {
        values.push(match (truths.iter().find(|truth| truth.node() == index), *node) {
            (Some(truth), _) => Lanes::splat(!truth.is_inverted()),
            (None, Node::Leaf) => leaves[index],
            (None, Node::And(a, b)) => read(&values, a) & read(&values, b),
            (None, Node::Xor(a, b)) => read(&values, a) ^ read(&values, b),
        });
    }
    values
}
