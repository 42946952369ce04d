//! Places, as each target's tools spell them.

use itertools::Itertools;

use crate::board::Target;
use crate::die::Site;
use crate::network::{Gate, Network};

const LETTERS: [char; 4] = ['A', 'B', 'C', 'D'];
/// As the template declares.
const DEF_UNITS_PER_MICROMETRE: u32 = 1000;

/// The names of a gate's look-up table, and of the flip-flop behind it. An ASIC has none.
pub(crate) fn bels(target: Target, gate: &Gate) -> Option<[String; 2]> {
    let Gate { site: Site { x, y }, slot, .. } = *gate;
    match target {
        Target::Xilinx7 => Some(["6LUT", "FF"].map(|kind| format!("SLICE_X{x}Y{y}/{}{kind}", LETTERS[slot]))),
        Target::Ice40 => Some([(); 2].map(|()| format!("X{x}/Y{y}/lc{slot}"))),
        Target::Ecp5 => {
            Some(["K", "FF"].map(|kind| format!("X{x}/Y{y}/SLICE{}.{kind}{}", LETTERS[slot / 2], slot % 2)))
        }
        Target::Asic => None,
    }
}

pub(crate) fn xdc_places(network: &Network) -> String {
    let place = |module: &str, gate: &Gate, cell: &str, kind: &str| {
        let cells = format!("[get_cells sensors/{module}/{}/{cell}]", gate.name);
        let Site { x, y } = gate.site;
        format!("set_property BEL {}{kind} {cells}\nset_property LOC SLICE_X{x}Y{y} {cells}\n", LETTERS[gate.slot])
    };
    let gates = network.rings.iter().flat_map(|ring| network.gates_of(ring));
    let mut text: String = gates.map(|gate| place("rings", &gate, "gate", "6LUT")).collect();
    for toggle in network.load.iter().flat_map(|load| network.toggles_of(load)) {
        text += &place("load", &toggle, "gate", "6LUT");
        text += &place("load", &toggle, "flip_flop", "FF");
    }
    text
}

/// A DEF region, and the group of instances that it holds.
pub(crate) struct Region {
    pub region: String,
    pub group: String,
}

pub(crate) fn def_regions(network: &Network) -> Vec<Region> {
    let side = Target::Asic.pitch() * DEF_UNITS_PER_MICROMETRE;
    let square =
        |&Site { x, y }: &Site| format!("( {} {} ) ( {} {} )", x * side, y * side, (x + 1) * side, (y + 1) * side);
    let region = |name: &str, instances: &str, sites: &[Site]| Region {
        region: format!("- {name} {} + TYPE FENCE ;\n", sites.iter().map(square).join(" ")),
        group: format!("- {name} {instances} + REGION {name} ;\n"),
    };
    let rings = network.rings.iter().map(|it| region(&it.ring, &format!("sensors/rings/{}_*", it.ring), &it.sites));
    rings.chain(network.load.iter().map(|load| region("load", "sensors/load/*", &load.sites))).collect()
}
