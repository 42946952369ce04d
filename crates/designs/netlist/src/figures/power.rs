//! Average power from Liberty tables and simulated activity, with no wire load and no glitches.

use std::ops::Add;

use serde::Serialize;

use super::{FigureError, lacking};
use crate::cell::power::{CellPower, Transition};
use crate::cell::{Algebra, CellKind, Expr, Var};
use crate::netlist::{NetId, Netlist};
use crate::simulate::{Circuit, RandomRun};
use crate::structure::Connectivity;

/// The clock and the input activity that power is stated for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Conditions {
    pub period_ns: f64,
    /// Changes per cycle on each data input.
    pub toggle_rate: f64,
    /// Gives that rate to every net but the clocks, where the default is to simulate.
    pub uniform: bool,
    pub seed: u64,
}

impl Default for Conditions {
    /// What Design Compiler assumes of a design with no clock and no annotated activity.
    fn default() -> Self {
        Self { period_ns: 1.0, toggle_rate: 0.1, uniform: false, seed: 0 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct PowerParts {
    /// Spent inside cells when their pins change.
    pub internal_w: f64,
    /// Spent charging the nets that cells drive.
    pub switching_w: f64,
    pub leakage_w: f64,
}

impl PowerParts {
    pub fn dynamic_w(self) -> f64 {
        self.internal_w + self.switching_w
    }

    pub fn sum_w(self) -> f64 {
        self.dynamic_w() + self.leakage_w
    }
}

impl Add for PowerParts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            internal_w: self.internal_w + other.internal_w,
            switching_w: self.switching_w + other.switching_w,
            leakage_w: self.leakage_w + other.leakage_w,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Power {
    pub total: PowerParts,
    /// Of the cells that neither store a bit nor carry a clock.
    pub combinational: PowerParts,
}

/// The input capacitance on each net, in farads.
pub fn loads_f(netlist: &Netlist) -> Vec<f64> {
    let mut loads = vec![0.0; netlist.nets().len()];
    for gate in netlist.gates() {
        let pins = netlist.cell_of(gate).pins.iter().zip(netlist.pins(gate));
        pins.filter(|(_, net)| net.is_wire()).for_each(|(pin, net)| loads[net.index()] += pin.capacitance_f);
    }
    loads
}

/// What power depends on, for one net.
#[derive(Clone, Copy)]
struct Signal {
    duty: f64,
    toggles_hz: f64,
    load_f: f64,
    slew_s: f64,
}

/// Probabilities, taking a function's variables as independent.
struct Chances;

impl Algebra for Chances {
    type Value = f64;
    fn constant(&mut self, value: bool) -> f64 {
        f64::from(value)
    }
    fn not(&mut self, a: f64) -> f64 {
        1.0 - a
    }
    fn and(&mut self, a: f64, b: f64) -> f64 {
        a * b
    }
    fn xor(&mut self, a: f64, b: f64) -> f64 {
        a + b - 2.0 * a * b
    }
}

impl Power {
    pub fn of(wiring: &Connectivity, circuit: &Circuit, conditions: &Conditions) -> Result<Self, FigureError> {
        let Conditions { period_ns, toggle_rate, uniform, seed } = *conditions;
        if !(period_ns > 0.0 && period_ns.is_finite() && (0.0..=1.0).contains(&toggle_rate)) {
            return Err(FigureError::Conditions);
        }
        let netlist = wiring.netlist();
        let activity = circuit.activity(&RandomRun { batches: 1, toggle_rate, seed, ..RandomRun::default() });
        let signal = |(net, load_f): (NetId, f64)| {
            let assumed = uniform && net.is_wire() && !activity.is_clock(net);
            let (duty, rate) =
                if assumed { (0.5, toggle_rate) } else { (activity.duty(net), activity.toggle_rate(net)) };
            Signal { duty, toggles_hz: rate * 1e9 / period_ns, load_f, slew_s: 0.0 }
        };
        let mut signals: Vec<_> = netlist.nets().zip(loads_f(netlist)).map(signal).collect();
        // The second pass gives flip-flops the slew of their clock tree.
        for &net in wiring.order().iter().chain(wiring.order()) {
            signals[net.index()].slew_s = slew_s(wiring, &signals, net);
        }

        let (mut power, mut pins) = (Self::default(), Vec::new());
        for gate in netlist.gates() {
            let (cell, nets) = (netlist.cell_of(gate), netlist.pins(gate));
            let model = match &cell.power {
                Some(model) => model,
                None if cell.kind() == CellKind::Physical => continue,
                None => return Err(lacking(cell)),
            };
            pins.clear();
            pins.extend(nets.iter().map(|net| signals[net.index()]));
            let charge =
                |pin: usize| pins[pin].load_f * pins[pin].toggles_hz / wiring.drivers(nets[pin]).len().max(1) as f64;
            let switching_w = 0.5 * model.voltage_v.powi(2) * cell.drives().map(|(pin, _)| charge(pin)).sum::<f64>();
            let groups = model.energies.chunk_by(|a, b| (a.pin, &a.rail) == (b.pin, &b.rail));
            let parts = PowerParts {
                internal_w: groups.map(|group| internal_w(group, &pins)).sum(),
                switching_w,
                leakage_w: leakage_w(model, &pins),
            };
            power.total = power.total + parts;
            if !cell.is_sequential() && !cell.drives().any(|(pin, _)| activity.is_clock(nets[pin])) {
                power.combinational = power.combinational + parts;
            }
        }
        Ok(power)
    }
}

/// The slowest of the arcs that drive the net. Inputs change in no time.
fn slew_s(wiring: &Connectivity, signals: &[Signal], net: NetId) -> f64 {
    let arcs = wiring.drivers(net).iter().flat_map(|driver| {
        let (cell, pins) = (wiring.netlist().cell_of(driver.gate), wiring.netlist().pins(driver.gate));
        let arcs = cell.power.iter().flat_map(|model| &model.slews).filter(|arc| arc.pin == driver.pin());
        arcs.map(|arc| arc.mean(signals[pins[arc.cause].index()].slew_s, signals[net.index()].load_f))
    });
    arcs.fold(0.0, f64::max)
}

fn chance(state: &Expr, pins: &[Signal]) -> f64 {
    state.fold(&mut Chances, &|var| if let Var::Pin(pin) = var { pins[pin].duty } else { 0.5 })
}

/// `group` is what one pin draws from one rail. Each change of the pin costs one of its entries.
fn internal_w(group: &[Transition], pins: &[Signal]) -> f64 {
    let pin = pins[group[0].pin];
    let (mut weights, mut joules) = (0.0, 0.0);
    for same_cause in group.chunk_by(|a, b| a.cause == b.cause) {
        let cause = pins[same_cause[0].cause];
        // An entry with no condition covers the states that the others leave.
        let covered: f64 = same_cause.iter().flat_map(|entry| &entry.when).map(|state| chance(state, pins)).sum();
        for entry in same_cause {
            let share = entry.when.as_ref().map_or((1.0 - covered).max(0.0), |state| chance(state, pins));
            weights += share * cause.toggles_hz;
            joules += share * cause.toggles_hz * entry.mean(cause.slew_s, pin.load_f);
        }
    }
    // An input's entries need not cover every state: in the others, it is an output that pays.
    let is_own = group.iter().all(|entry| entry.cause == entry.pin);
    let weights = if is_own { weights.max(pin.toggles_hz) } else { weights };
    if weights > 0.0 { pin.toggles_hz * joules / weights } else { 0.0 }
}

fn leakage_w(model: &CellPower, pins: &[Signal]) -> f64 {
    let states = model.state_leakage_w.iter().map(|(state, watts)| (chance(state, pins), watts));
    let (covered, watts) = states.fold((0.0, 0.0), |sum, (chance, watts)| (sum.0 + chance, sum.1 + chance * watts));
    // States that name an output, or a stored bit, are not independent; their chances are scaled to add up.
    if covered > 0.0 { watts / covered } else { model.leakage_w }
}
