//! Stored bits that have one name, however each tool spells it.

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_logic::Lit;

use super::Version;
use crate::pair::Twin;

/// `core/count[3]`, `\core.count [3]` and `core_count_reg_3_` are all `core count 3`.
fn plain(name: &str) -> String {
    name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !["", "reg"].contains(word)).join(" ")
}

/// The stored bit that each name stands for. A net's name wins over a gate's, as it gives the polarity.
fn named_bits(version: Version) -> HashMap<String, Lit> {
    let Version { netlist, logic } = version;
    let mut names = HashMap::default();
    let mut add = |name: String, bit: Lit| {
        // Tools number what has no name, and each in its own way.
        if name.starts_with(|first: char| first.is_alphabetic())
            || name.starts_with('_') && name.contains(char::is_alphabetic)
        {
            names.entry(plain(&name)).or_insert(bit);
        }
    };
    for net in netlist.nets() {
        if let Some(bit) = version.stored(logic.net(net)) {
            add(netlist.net_path(net), bit);
        }
    }
    if let Some(module) = netlist.any_flat_words() {
        for wire in &module.wires {
            for (offset, &bit) in wire.bits.iter().enumerate() {
                if let Some(bit) = version.lit(bit).and_then(|lit| version.stored(lit)) {
                    add(module.path(wire.scope, &wire.bit_name(offset)), bit);
                }
            }
        }
    }
    for (bit, stored) in logic.storage().iter().enumerate() {
        add(netlist.gate_path(stored.gate), Lit::of(bit));
    }
    names
}

pub(super) fn twins(versions: [Version; 2]) -> Vec<Twin> {
    let [ours, theirs] = versions.map(named_bits);
    let twin = |(name, ours): (&String, &Lit)| {
        let theirs = theirs.get(name)?;
        Some(Twin {
            design: ours.node(),
            reference: theirs.node(),
            inverted: ours.is_inverted() != theirs.is_inverted(),
        })
    };
    let all = ours.iter().filter_map(twin).sorted_by_key(|twin| (twin.reference, twin.design, twin.inverted));
    all.dedup_by(|a, b| a.reference == b.reference).collect()
}
