//! Power, ground and well pins. They carry no signal, but whatever they are on can switch a gate off.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use laocoon_logic::Connectivity;
use laocoon_netlist::{Direction, GateId, NetId};

use super::reasons::GoldenReason;
use crate::design::port_bits;

/// What a supply pin is on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Rail {
    /// A port that no signal pin reads.
    Port(String),
    /// A constant, or a wire with no driver.
    Fixed(String),
    /// The output of a gate, or a port that carries data.
    Signal(String),
}

fn rails(wiring: &Connectivity) -> HashMap<NetId, Rail> {
    let netlist = wiring.netlist();
    let ports: HashMap<_, _> = netlist.inputs().zip(port_bits(netlist, Direction::Output)).collect();
    let rail = |net: NetId| {
        let is_driven = net.is_wire() && !wiring.drivers(net).is_empty();
        let is_read = wiring.readers(net).iter().any(|pin| netlist.cell_of(pin.gate).drives().next().is_some());
        match ports.get(&net) {
            Some(name) if is_read || is_driven => Rail::Signal(name.clone()),
            Some(name) => Rail::Port(name.clone()),
            None if is_driven => Rail::Signal(netlist.net_path(net)),
            None => Rail::Fixed(netlist.net_path(net)),
        }
    };
    netlist.supplies().map(|(.., net)| net).unique().map(|net| (net, rail(net))).collect()
}

/// The port bits that reach nothing but supply pins.
pub(super) fn supply_ports(wiring: &Connectivity) -> HashSet<String> {
    rails(wiring).into_values().filter_map(|rail| if let Rail::Port(name) = rail { Some(name) } else { None }).collect()
}

/// The first supply pin that is not where the golden design has such pins. Where it has none, they must all be on one
/// rail that carries no signal. `pairs` are the gates that correspond.
pub(super) fn odd_supply(wirings: [&Connectivity; 2], pairs: &[[GateId; 2]]) -> Option<(GateId, GoldenReason)> {
    let [design, golden] = wirings.map(Connectivity::netlist);
    design.supplies().next()?;
    let [ours, theirs] = wirings.map(rails);
    let golden_ports: HashSet<_> = port_bits(golden, Direction::Output).into_iter().collect();
    let vouched = golden.supplies().map(|(_, pin, net)| (pin, &theirs[&net])).unique().into_group_map();
    let partners: HashMap<_, _> = pairs.iter().map(|&[ours, theirs]| (ours, theirs)).collect();
    let has_domains = |pin: &str| vouched.get(pin).is_some_and(|rails| rails.len() > 1);
    let in_domains: HashMap<_, _> = golden
        .supplies()
        .filter(|(_, pin, _)| has_domains(pin))
        .map(|(gate, pin, net)| ((gate, pin), &theirs[&net]))
        .collect();
    let counts = design.supplies().map(|(_, pin, net)| (pin, net)).counts();
    let mut usual = HashMap::default();
    for (&(pin, net), _) in counts.iter().sorted_by_key(|&(&(_, net), count)| (count, net)) {
        usual.insert(pin, net);
    }

    let is_ordinary = |gate, pin, net| {
        let rail = &ours[&net];
        if let Some(expected) = partners.get(&gate).and_then(|&partner| in_domains.get(&(partner, pin))) {
            return rail == *expected;
        }
        let is_new_rail = match rail {
            Rail::Port(name) => theirs.is_empty() || !golden_ports.contains(name),
            Rail::Fixed(_) => true,
            Rail::Signal(_) => false,
        };
        vouched.get(pin).is_some_and(|rails| rails.contains(&rail)) || is_new_rail && usual[pin] == net
    };
    let (gate, pin, net) = design.supplies().find(|&(gate, pin, net)| !is_ordinary(gate, pin, net))?;
    Some((
        gate,
        GoldenReason::SupplyDiffers { gate: design.gate_path(gate), pin: pin.to_owned(), net: design.net_path(net) },
    ))
}
