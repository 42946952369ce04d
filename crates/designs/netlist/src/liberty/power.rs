//! A Liberty cell's leakage, internal energy and output slew.

use super::Context;
use super::names::{Names, Slice};
use super::syntax::Group;
use crate::cell::Expr;
use crate::cell::power::{CellPower, Table, Transition};
use crate::source::Fault;

/// `None` where the library lacks the supply voltage or the units that power needs.
pub(super) fn read(
    cell: &Group,
    pins: &[&Group],
    names: &Names,
    context: &Context,
) -> Result<Option<CellPower>, Fault> {
    let (Some(voltage_v), Some(farads)) = (context.supply_v, context.farads) else { return Ok(None) };
    let watts = context.leakage_watts.unwrap_or(0.0);
    // A condition on something that is not modelled, such as a bus bit, counts as no condition.
    let when = |group: &Group| group.attribute("when").and_then(|when| names.parse(when, Slice::SINGLE).ok());

    let (mut unconditional, mut state_leakage_w) = (None, Vec::<(Expr, f64)>::new());
    for group in cell.groups("leakage_power") {
        let value = group.number("value")?.unwrap_or(0.0) * watts;
        match when(group) {
            // Each rail lists its own share of a state's leakage.
            Some(state) => match state_leakage_w.iter_mut().find(|(known, _)| *known == state) {
                Some((_, total)) => *total += value,
                None => state_leakage_w.push((state, value)),
            },
            None if group.attribute("when").is_none() => *unconditional.get_or_insert(0.0) += value,
            None => {}
        }
    }
    let stated = cell.number("cell_leakage_power")?.map(|value| value * watts);
    let leakage_w = stated.or(unconditional).unwrap_or(context.default_leakage * watts);

    let (mut energies, mut slews) = (Vec::new(), Vec::new());
    for (pin, pin_group) in pins.iter().enumerate() {
        for group in &pin_group.groups {
            let (found, template, unit, edges) = match group.kind {
                "internal_power" => {
                    (&mut energies, "power_lut_template", farads * context.volts.powi(2), ["rise_power", "fall_power"])
                }
                "timing" => (&mut slews, "lu_table_template", context.seconds, ["rise_transition", "fall_transition"]),
                _ => continue,
            };
            let [rise, fall] = edges.map(|edge| {
                let values = group.groups(edge).chain(group.groups("power")).next();
                values.map(|values| table(values, template, unit, context)).transpose()
            });
            let (rise, fall) = (rise?, fall?);
            if rise.is_none() && fall.is_none() {
                continue;
            }
            let rail = group.text("related_pg_pin").unwrap_or_default().to_owned();
            let causes: Vec<_> = group
                .text("related_pin")
                .unwrap_or_default()
                .split_whitespace()
                .filter_map(|name| names.pin(name))
                .collect();
            let transition = Transition { pin, cause: pin, when: when(group), rail, rise, fall };
            found.extend(causes.iter().map(|&cause| Transition { cause, ..transition.clone() }));
            found.extend(causes.is_empty().then_some(transition));
        }
    }
    energies.sort_by(|a, b| (a.pin, &a.rail).cmp(&(b.pin, &b.rail)));
    Ok(Some(CellPower { voltage_v, leakage_w, state_leakage_w, energies, slews }))
}

fn table(group: &Group, template_kind: &str, unit: f64, context: &Context) -> Result<Table, Fault> {
    let template = context.definitions.get(&(template_kind, group.name()));
    let values = group.attribute("values").ok_or_else(|| Fault::new(group.line, "this table has no `values`"))?;
    let numbers = values.numbers()?;
    // Each axis with its stride through `numbers`. Any other axis, such as a second output's load, stays at its first point.
    let (mut slews, mut loads, mut stride) = ((vec![0.0], 0), (vec![0.0], 0), 1usize);
    for (variable, index) in [("variable_3", "index_3"), ("variable_2", "index_2"), ("variable_1", "index_1")] {
        let Some(points) = group.attribute(index).or_else(|| template?.attribute(index)) else { continue };
        let points = points.numbers()?;
        let scaled = |unit: f64| (points.iter().map(|point| point * unit).collect(), stride);
        match template.and_then(|template| template.text(variable)) {
            Some("input_net_transition" | "input_transition_time") => slews = scaled(context.seconds),
            Some("total_output_net_capacitance") => loads = scaled(context.farads.unwrap_or(0.0)),
            _ => {}
        }
        stride = stride.saturating_mul(points.len());
    }
    if numbers.len() != stride || stride == 0 {
        return Err(values.fault(format!("{} numbers, where the table's axes call for {stride}", numbers.len())));
    }
    let points = itertools::iproduct!(0..slews.0.len(), 0..loads.0.len());
    let values = points.map(|(slew, load)| numbers[slew * slews.1 + load * loads.1] * unit).collect();
    Ok(Table { slews_s: slews.0, loads_f: loads.0, values })
}
