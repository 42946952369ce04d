//! How a candidate treats a word unlike the host does. A feature follows the host's grain, and a Trojan cuts across it.

use itertools::Itertools;

use super::super::analysis::Analysis;
use super::super::candidates::Site;
use super::super::graph::{Kind, Role};
use super::super::parts::Parts;
use super::table::Features;

/// A word is picked from if no more than this share of its bits is read.
const PICKED_SHARE: f64 = 0.34;
/// Readers, and bits of a word, that are looked at.
const MOST_READERS: usize = 16;
const MOST_BITS: usize = 32;

pub fn measure(parts: &Parts, features: &mut Features) {
    let sites = parts.candidate.sites.iter().take(MOST_BITS);
    features.bypassing_bits = sites.map(|site| bypassing_bits(parts, site)).max().unwrap_or(0) as f64;
    features.payload_transitions = payload_transitions(parts) as f64;
    picked_bits(parts, features);
    host_uses(parts, features);
}

/// The other bits of a site's ordinary word that go straight to where the site's own value goes.
fn bypassing_bits(parts: &Parts, site: &Site) -> usize {
    let graph = &parts.analysis.graph;
    let Some(ordinary) = site.ordinary.filter(|ordinary| graph.is_wide(ordinary.node())) else { return 0 };
    let word = graph.signal_id(ordinary.node());
    let reads_word = |&bit: &usize| graph.operands(bit).iter().any(|lit| graph.signal_id(lit.node()) == word);
    let readers = graph.readers(site.node).take(MOST_READERS).filter(|&reader| graph.is_wide(reader));
    let others = readers.map(|reader| graph.signal_id(reader)).filter(|&other| other != graph.signal_id(site.node));
    others.map(|other| graph.members(other).take(MOST_BITS).filter(reads_word).count()).max().unwrap_or(0)
}

/// How often neighbouring bits of one word are treated differently, as they are by an irregular constant or mask.
fn payload_transitions(parts: &Parts) -> usize {
    let graph = &parts.analysis.graph;
    let treatment = |site: &&Site| {
        let kind = graph.kind(site.node);
        let is_set = kind == Kind::And && site.ordinary.is_some_and(|ordinary| ordinary.is_inverted());
        (graph.nodes[site.node].offset, kind, is_set)
    };
    let by_word = parts.candidate.sites.iter().into_group_map_by(|site| graph.signal_id(site.node));
    let transitions = by_word.values().map(|sites| {
        let bits = sites.iter().map(treatment).sorted_by_key(|&(offset, ..)| offset);
        bits.tuple_windows().filter(|(low, high)| (low.0 + 1, low.1, low.2) != *high).count()
    });
    transitions.max().unwrap_or(0)
}

fn host_readers(parts: &Parts, node: usize) -> impl Iterator<Item = usize> {
    let Analysis { graph, liveness, .. } = parts.analysis;
    let is_site = |reader: usize| parts.candidate.sites.binary_search_by_key(&reader, |site| site.node).is_ok();
    let is_host = move |&reader: &usize| !parts.candidate.own.contains(&reader) && !is_site(reader);
    graph.readers(node).take(MOST_READERS).filter(|&reader| liveness.is_live(reader)).filter(is_host)
}

fn picked_bits(parts: &Parts, features: &mut Features) {
    let graph = &parts.analysis.graph;
    let taps = parts.trigger_taps.iter().copied().filter(|&tap| graph.is_wide(tap));
    for (word, bits) in taps.into_group_map_by(|&tap| graph.signal_id(tap)) {
        let width = graph.signals[word].width;
        if bits.len() as f64 > PICKED_SHARE * width as f64 {
            continue;
        }
        features.picked_words += 1.0;
        let offsets = bits.iter().map(|&bit| graph.nodes[bit].offset as usize);
        features.inner_picks += f64::from(offsets.clone().all(|offset| offset > 0 && offset + 1 < width));
        features.picked_runs += offsets.sorted().tuple_windows().filter(|(low, high)| low + 1 < *high).count() as f64;
        let steers = |bit: usize| host_readers(parts, bit).any(|reader| !graph.is_wide(reader));
        features.picked_data_words += f64::from(!bits.into_iter().any(steers));
    }
}

/// What the host does with the buses that the candidate reads.
fn host_uses(parts: &Parts, features: &mut Features) {
    let Analysis { graph, flow, .. } = parts.analysis;
    let buses = |taps: &[usize]| taps.iter().copied().filter(|&tap| graph.is_wide(tap)).collect_vec();
    let share = |bits: &[usize], is_use: &dyn Fn(usize) -> bool| {
        let sample = bits.iter().step_by(bits.len().div_ceil(MOST_BITS).max(1));
        sample.clone().filter(|&&bit| host_readers(parts, bit).any(is_use)).count() as f64 / sample.len().max(1) as f64
    };
    let mixes = |reader: usize| {
        graph.kind(reader) == Kind::Operator || graph.kind(reader) == Kind::Xor && graph.is_wide(reader)
    };
    let steers = |reader: usize| !graph.is_wide(reader) && graph.signal(reader).role != Role::Output;
    let trigger = buses(&parts.trigger_taps);
    features.trigger_taps_steering = share(&trigger, &steers);
    features.trigger_taps_mixed = share(&trigger, &mixes);
    features.trigger_taps_used = share(&trigger, &|_| true);
    let payload = buses(&parts.payload_taps);
    features.payload_taps_mixed = share(&payload, &mixes);
    features.payload_taps_used = share(&payload, &|_| true);
    let words = parts.words(&[trigger, payload].concat());
    features.widest_tapped_word = words.iter().map(|&word| graph.signals[word].width).max().unwrap_or(0) as f64;
    features.most_read_tap = words.iter().map(|&word| flow.readers.of(word).len()).max().unwrap_or(0) as f64;
}
