//! SCOAP testability (Goldstein, 1979): how many lines must be set to control a net, or to observe it.
//!
//! Each gate adds one, whatever its cell. A stored bit passes on the cost of its data, with a free clock.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use laocoon_netlist::{Algebra, Cell, Expr, GateId, NetId, Var};

use crate::connectivity::Connectivity;

/// Where a tester can set and read values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Ports,
    /// Every stored bit counts as an input and an output.
    FullScan,
}

/// The measures of every net.
pub struct Scoap {
    control: Vec<Costs>,
    observe: Vec<u32>,
}

/// The cost of 0 and of 1.
type Costs = [u32; 2];
const NEVER: u32 = u32::MAX;

/// Sums can outgrow any integer in deep logic. They stop short of [`NEVER`].
fn add(a: u32, b: u32) -> u32 {
    if a == NEVER || b == NEVER { NEVER } else { a.saturating_add(b).min(NEVER - 1) }
}

struct Controllability;

impl Algebra for Controllability {
    type Value = Costs;
    fn constant(&mut self, value: bool) -> Costs {
        if value { [NEVER, 0] } else { [0, NEVER] }
    }
    fn not(&mut self, [zero, one]: Costs) -> Costs {
        [one, zero]
    }
    fn and(&mut self, a: Costs, b: Costs) -> Costs {
        [a[0].min(b[0]), add(a[1], b[1])]
    }
    fn xor(&mut self, a: Costs, b: Costs) -> Costs {
        [add(a[0], b[0]).min(add(a[1], b[1])), add(a[0], b[1]).min(add(a[1], b[0]))]
    }
}

/// One gate, with the controllability found so far.
struct Site<'a> {
    cell: &'a Cell,
    pins: &'a [NetId],
    control: &'a [Costs],
    access: Access,
}

impl Site<'_> {
    fn costs(&self, expr: &Expr) -> Costs {
        expr.fold(&mut Controllability, &|var| match var {
            Var::Pin(pin) => self.control[self.pins[pin].index()],
            Var::State(_) if self.access == Access::FullScan => [0, 0],
            Var::State(state) => self.state_costs(state),
        })
    }

    /// Holding its own value is no way for a stored bit to get one.
    fn state_costs(&self, state: usize) -> Costs {
        let read = |var| if let Var::Pin(pin) = var { self.control[self.pins[pin].index()] } else { [NEVER; 2] };
        let state = &self.cell.states[state];
        let [next, clear, preset] =
            [&state.next, &state.clear, &state.preset].map(|expr| expr.fold(&mut Controllability, &read));
        [next[0].min(clear[1]), next[1].min(preset[1])]
    }

    /// Tells `seen` the cost of observing each variable, given that of observing `expr`.
    fn observe(&self, expr: &Expr, cost: u32, seen: &mut impl FnMut(Var, u32)) {
        let (terms, passing): (_, fn(Costs) -> u32) = match expr {
            Expr::Const(_) => return,
            Expr::Var(var) => return seen(*var, cost),
            Expr::Not(inner) => return self.observe(inner, cost, seen),
            Expr::And(terms) => (terms, |costs| costs[1]),
            Expr::Or(terms) => (terms, |costs| costs[0]),
            Expr::Xor(terms) => (terms, |costs| costs[0].min(costs[1])),
        };
        let side = |term| {
            Some(passing(self.costs(term))).filter(|&cost| cost != NEVER).map_or((0, 1), |cost| (u64::from(cost), 0))
        };
        let (total, blocked) =
            terms.iter().map(side).fold((0, 0), |sum, (cost, blocked)| (sum.0 + cost, sum.1 + blocked));
        for (term, own) in terms.iter().map(|term| (term, side(term))).filter(|(_, own)| own.1 == blocked) {
            self.observe(term, add(cost, (total - own.0).min(u64::from(NEVER - 1)) as u32), seen);
        }
    }

    fn observe_state(&self, state: usize, cost: u32, seen: &mut impl FnMut(usize, u32)) {
        let state = &self.cell.states[state];
        for expr in [&state.next, &state.clock, &state.clear, &state.preset] {
            self.observe(expr, cost, &mut |var, cost| {
                if let Var::Pin(pin) = var {
                    seen(pin, cost);
                }
            });
        }
    }
}

impl Scoap {
    pub fn new(wiring: &Connectivity, access: Access) -> Self {
        let control = controllability(wiring, access);
        Self { observe: observability(wiring, &control, access), control }
    }

    /// CC0 or CC1; `None` if the net cannot be given that value.
    pub fn controllability(&self, net: NetId, value: bool) -> Option<u32> {
        Some(self.control[net.index()][usize::from(value)]).filter(|&cost| cost != NEVER)
    }

    /// CO; `None` if the net reaches no output.
    pub fn observability(&self, net: NetId) -> Option<u32> {
        Some(self.observe[net.index()]).filter(|&cost| cost != NEVER)
    }
}

fn site<'a>(wiring: &Connectivity<'a>, gate: GateId, control: &'a [Costs], access: Access) -> Site<'a> {
    Site { cell: wiring.netlist().cell_of(gate), pins: wiring.netlist().pins(gate), control, access }
}

/// A pass in signal order settles combinational logic; what feedback then improves spreads cheapest first.
fn controllability(wiring: &Connectivity, access: Access) -> Vec<Costs> {
    let netlist = wiring.netlist();
    let mut control: Vec<Costs> =
        netlist.nets().map(|net| if wiring.drivers(net).is_empty() { [0, NEVER] } else { [NEVER; 2] }).collect();
    netlist.inputs().chain(wiring.opaque_sources()).for_each(|net| control[net.index()] = [1, 1]);
    control[NetId::ZERO.index()] = [0, NEVER];
    control[NetId::ONE.index()] = [NEVER, 0];
    // Returns the lowest cost that fell.
    let improve = |control: &mut Vec<Costs>, net: NetId| {
        let old = control[net.index()];
        let mut best = old;
        if !net.is_wire() {
            return None;
        }
        for driver in wiring.drivers(net) {
            let site = site(wiring, driver.gate, control, access);
            let Some(drive) = &site.cell.pins[driver.pin()].drive else { continue };
            let value = site.costs(drive.value());
            let enabled = add(site.costs(drive.floats())[0], 1);
            best = [0, 1].map(|level| best[level].min(add(value[level], enabled)));
        }
        control[net.index()] = best;
        (0..2).filter(|&level| best[level] < old[level]).map(|level| best[level]).min()
    };
    for &net in wiring.order().iter() {
        improve(&mut control, net);
    }
    let mut pending: BinaryHeap<_> =
        wiring.order().iter().filter_map(|&net| Some(Reverse((improve(&mut control, net)?, net)))).collect();
    while let Some(Reverse((_, net))) = pending.pop() {
        for reader in wiring.readers(net) {
            for output in netlist.cell_of(reader.gate).drives().map(|(pin, _)| netlist.pins(reader.gate)[pin]) {
                pending.extend(improve(&mut control, output).map(|cost| Reverse((cost, output))));
            }
        }
    }
    control
}

/// Dijkstra's algorithm, from the outputs back.
fn observability(wiring: &Connectivity, control: &[Costs], access: Access) -> Vec<u32> {
    let netlist = wiring.netlist();
    let mut observe = vec![NEVER; control.len()];
    let mut pending = BinaryHeap::new();
    let mut offer = |pending: &mut BinaryHeap<_>, net: NetId, cost: u32| {
        if net.is_wire() && cost < observe[net.index()] {
            observe[net.index()] = cost;
            pending.push(Reverse((cost, net)));
        }
    };
    netlist.outputs().for_each(|net| offer(&mut pending, net, 0));
    for site in netlist.gates().map(|gate| site(wiring, gate, control, access)) {
        if site.cell.opaque.is_some() {
            for &net in site.pins {
                offer(&mut pending, net, 0);
            }
        }
        if access == Access::FullScan {
            for state in 0..site.cell.states.len() {
                site.observe_state(state, 0, &mut |pin, cost| offer(&mut pending, site.pins[pin], cost));
            }
        }
    }
    let mut settled = vec![false; control.len()];
    while let Some(Reverse((cost, net))) = pending.pop() {
        if std::mem::replace(&mut settled[net.index()], true) {
            continue;
        }
        for driver in wiring.drivers(net) {
            let site = site(wiring, driver.gate, control, access);
            let Some(drive) = &site.cell.pins[driver.pin()].drive else { continue };
            let mut seen = |var, cost| match var {
                Var::Pin(pin) => offer(&mut pending, site.pins[pin], cost),
                Var::State(state) => {
                    site.observe_state(state, cost, &mut |pin, cost| offer(&mut pending, site.pins[pin], cost))
                }
            };
            site.observe(drive.value(), add(cost, add(site.costs(drive.floats())[0], 1)), &mut seen);
            if drive.is_tristate() {
                site.observe(drive.floats(), add(cost, add(site.costs(drive.value())[1], 1)), &mut seen);
            }
        }
    }
    observe
}
