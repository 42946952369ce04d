//! Average power from Liberty tables and simulated activity, with no wire load and no glitches.

use laocoon_netlist::{
    Algebra, Area, CellKind, CellPower, DesignMetrics, Expr, MetricsError, NetId, Netlist, Power, PowerParts,
    Transition, Var,
};
use serde::Serialize;

use crate::connectivity::Connectivity;
use crate::simulate::{Circuit, RandomRun};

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

/// The input capacitance on each net, in farads.
pub fn loads_f(netlist: &Netlist) -> Vec<f64> {
    let mut loads = vec![0.0; netlist.nets().len()];
    for gate in netlist.gates() {
        let pins = netlist.cell_of(gate).pins.iter().zip(netlist.pins(gate));
        for (pin, net) in pins.filter(|(_, net)| net.is_wire()) {
            loads[net.index()] += pin.capacitance_f;
        }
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

/// The probability of 1, taking a function's variables as independent. No state of a cell is rare enough to need
/// [`Probabilities`](crate::Probabilities).
struct Duty;

impl Algebra for Duty {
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

/// From a netlist that was read with its Liberty file.
pub fn area_and_power(netlist: &Netlist, conditions: &Conditions) -> Result<DesignMetrics, MetricsError> {
    let area = Area::of(netlist)?;
    let wiring = Connectivity::new(netlist);
    let power = power(&wiring, &Circuit::new(&wiring), conditions)?;
    Ok(DesignMetrics { design: netlist.name().to_owned(), area, power })
}

fn power(wiring: &Connectivity, circuit: &Circuit, conditions: &Conditions) -> Result<Power, MetricsError> {
    let Conditions { period_ns, toggle_rate, uniform, seed } = *conditions;
    if !(period_ns > 0.0 && period_ns.is_finite() && (0.0..=1.0).contains(&toggle_rate)) {
        return Err(MetricsError::ConditionsOutOfRange);
    }
    let netlist = wiring.netlist();
    let activity = circuit.activity(&RandomRun { batches: 1, toggle_rate, seed, ..RandomRun::default() });
    let signal = |(net, load_f): (NetId, f64)| {
        let assumed = uniform && net.is_wire() && !activity.is_clock(net);
        let (duty, rate) = if assumed { (0.5, toggle_rate) } else { (activity.duty(net), activity.toggle_rate(net)) };
        Signal { duty, toggles_hz: rate * 1e9 / period_ns, load_f, slew_s: 0.0 }
    };
    let mut signals: Vec<_> = netlist.nets().zip(loads_f(netlist)).map(signal).collect();
    // The second pass gives flip-flops the slew of their clock tree.
    for &net in wiring.order().iter().chain(wiring.order()) {
        signals[net.index()].slew_s = slew_s(wiring, &signals, net);
    }

    let mut power = Power::default();
    let mut pins = Vec::new();
    for gate in netlist.gates() {
        let cell = netlist.cell_of(gate);
        let nets = netlist.pins(gate);
        let model = match &cell.power {
            Some(model) => model,
            None if cell.kind() == CellKind::Physical => continue,
            None => return Err(MetricsError::lacking(cell)),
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

/// The slowest of the arcs that drive the net. Inputs change in no time.
fn slew_s(wiring: &Connectivity, signals: &[Signal], net: NetId) -> f64 {
    let arcs = wiring.drivers(net).iter().flat_map(|driver| {
        let cell = wiring.netlist().cell_of(driver.gate);
        let pins = wiring.netlist().pins(driver.gate);
        let arcs = cell.power.iter().flat_map(|model| &model.slews).filter(|arc| arc.pin == driver.pin());
        arcs.map(|arc| arc.mean(signals[pins[arc.cause].index()].slew_s, signals[net.index()].load_f))
    });
    arcs.fold(0.0, f64::max)
}

fn probability(state: &Expr, pins: &[Signal]) -> f64 {
    state.fold(&mut Duty, &|var| if let Var::Pin(pin) = var { pins[pin].duty } else { 0.5 })
}

/// `group` is what one pin draws from one rail. Each change of the pin costs one of its entries.
fn internal_w(group: &[Transition], pins: &[Signal]) -> f64 {
    let pin = pins[group[0].pin];
    let mut weights = 0.0;
    let mut joules = 0.0;
    for same_cause in group.chunk_by(|a, b| a.cause == b.cause) {
        let cause = pins[same_cause[0].cause];
        // An entry with no condition covers the states that the others leave.
        let covered: f64 = same_cause.iter().flat_map(|entry| &entry.when).map(|state| probability(state, pins)).sum();
        for entry in same_cause {
            let share = entry.when.as_ref().map_or((1.0 - covered).max(0.0), |state| probability(state, pins));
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
    let states = model.state_leakage_w.iter().map(|(state, watts)| (probability(state, pins), watts));
    let (covered, watts) =
        states.fold((0.0, 0.0), |sum, (probability, watts)| (sum.0 + probability, sum.1 + probability * watts));
    // States that name an output, or a stored bit, are not independent; their chances are scaled to add up.
    if covered > 0.0 { watts / covered } else { model.leakage_w }
}
