//! A Liberty cell's pins, buses, bundles and supplies.

use foldhash::HashMap;

use super::Context;
use super::names::{Names, Slice};
use super::syntax::{Attribute, Group};
use crate::cell::{Cell, Direction, Expr, Pin};
use crate::limits;
use crate::source::{Fault, excerpt};

/// Where one pin is described.
#[derive(Clone, Copy)]
pub(super) struct Described<'a> {
    /// The `pin`, `bus` or `bundle`.
    pub outer: &'a Group<'a>,
    /// The `pin` inside a bus or a bundle, which overrides it.
    pub inner: Option<&'a Group<'a>>,
    pub slice: Slice,
}

impl<'a> Described<'a> {
    pub fn attribute(&self, name: &str) -> Option<&'a Attribute<'a>> {
        self.inner.and_then(|inner| inner.attribute(name)).or_else(|| self.outer.attribute(name))
    }

    fn direction(&self) -> &'a str {
        let of_sibling = || self.outer.groups("pin").next()?.text("direction");
        let implied = if self.attribute("function").is_some() { "output" } else { "input" };
        self.attribute("direction").map(Attribute::text).or_else(of_sibling).unwrap_or(implied)
    }
}

/// Adds the pins, and returns where each is described.
pub(super) fn read<'a>(
    group: &'a Group<'a>,
    context: &Context,
    cell: &mut Cell,
    names: &mut Names,
) -> Result<Vec<Described<'a>>, Fault> {
    let mut reader = Reader { context, cell, names, described: Vec::new() };
    for member in &group.groups {
        match member.kind {
            "pin" => {
                for name in &member.arguments {
                    reader.add(name, name, Described { outer: member, inner: None, slice: Slice::SINGLE })?;
                }
            }
            "bundle" => reader.bundle(member)?,
            "bus" => {
                for name in &member.arguments {
                    reader.bus(name, member, bus_indices(member, group, context)?)?;
                }
            }
            // Functions may mention a supply; the cell is taken to be powered.
            "pg_pin" => {
                let ground =
                    member.text("pg_type").is_some_and(|kind| kind.contains("ground") || kind.contains("pwell"));
                reader.names.define(member.name(), vec![Expr::Const(!ground)]);
                reader.cell.supplies.push(member.name().to_owned());
            }
            _ => {}
        }
    }
    Ok(reader.described)
}

struct Reader<'a, 'r> {
    context: &'r Context<'r>,
    cell: &'r mut Cell,
    names: &'r mut Names,
    described: Vec<Described<'a>>,
}

impl<'a> Reader<'a, '_> {
    /// Functions call it `bit_name`. An internal pin is left out.
    fn add(&mut self, name: &str, bit_name: &str, described: Described<'a>) -> Result<Option<Expr>, Fault> {
        let line = described.outer.line;
        let direction = match described.direction() {
            "internal" => return Ok(None),
            word => Direction::from_keyword(word)
                .ok_or_else(|| Fault::new(line, format!("unknown direction `{}`", excerpt(word))))?,
        };
        if self.cell.pins.len() >= limits::TERMINALS {
            return Err(Fault::new(line, format!("more than {} pins", limits::TERMINALS)));
        }
        let default = if direction == Direction::Input { self.context.default_capacitance } else { 0.0 };
        let own = described.inner.map_or(Ok(None), |inner| inner.number("capacitance"))?;
        let capacitance = own.or(described.outer.number("capacitance")?).unwrap_or(default);
        let pin = Expr::pin(self.cell.pins.len());
        self.names.define(bit_name, vec![pin.clone()]);
        self.cell
            .pins
            .push(Pin { capacitance_f: capacitance * self.context.farads.unwrap_or(0.0), ..Pin::new(name, direction) });
        self.described.push(described);
        Ok(Some(pin))
    }

    fn bundle(&mut self, bundle: &'a Group<'a>) -> Result<(), Fault> {
        let members = bundle.attribute("members").map_or(&[][..], |members| &members.values);
        let pins = bundle.groups("pin").flat_map(|pin| pin.arguments.iter().map(move |&name| (name, pin)));
        let pins: HashMap<_, _> = pins.collect();
        let mut bits = Vec::new();
        for (place, name) in members.iter().enumerate() {
            let slice = Slice { place, width: members.len() };
            bits.extend(self.add(name, name, Described { outer: bundle, inner: pins.get(name).copied(), slice })?);
        }
        if !bits.is_empty() && bits.len() == members.len() {
            self.names.define(bundle.name(), bits);
        }
        Ok(())
    }

    /// `indices` run from the left, and a cell's pins from the right.
    fn bus(&mut self, name: &str, bus: &'a Group<'a>, indices: Vec<i64>) -> Result<(), Fault> {
        let ranges = bus.groups("pin").filter_map(|pin| Some((covered(&pin.arguments.join(":"))?, pin)));
        let ranges: Vec<_> = ranges.take(limits::TERMINALS).collect();
        let mut bits = Vec::new();
        for (place, index) in indices.iter().enumerate().rev() {
            let inner = ranges.iter().rfind(|(range, _)| range.contains(index)).map(|&(_, pin)| pin);
            let described = Described { outer: bus, inner, slice: Slice { place, width: indices.len() } };
            bits.extend(self.add(name, &format!("{name}[{index}]"), described)?);
        }
        bits.reverse();
        if bits.len() == indices.len() {
            self.names.define(name, bits);
        }
        Ok(())
    }
}

/// The indices of `A[3]` or `A[7:0]`.
fn covered(name: &str) -> Option<std::ops::RangeInclusive<i64>> {
    let (_, range) = name.strip_suffix(']')?.rsplit_once('[')?;
    let (left, right) = range.split_once(':').unwrap_or((range, range));
    let (left, right): (i64, i64) = (left.trim().parse().ok()?, right.trim().parse().ok()?);
    Some(left.min(right)..=left.max(right))
}

fn bus_indices(bus: &Group, cell: &Group, context: &Context) -> Result<Vec<i64>, Fault> {
    let name = bus.text("bus_type").unwrap_or_default();
    let own = cell.groups("type").find(|layout| layout.name() == name);
    let layout = own.or_else(|| context.definitions.get(&("type", name)).copied());
    let layout = layout.ok_or_else(|| Fault::new(bus.line, format!("unknown bus type `{}`", excerpt(name))))?;
    let from = layout.number("bit_from")?.unwrap_or(0.0);
    let to = layout.number("bit_to")?.unwrap_or(0.0);
    let width =
        layout.number("bit_width")?.unwrap_or((from - to).abs() + 1.0).clamp(1.0, limits::TERMINALS as f64 + 1.0);
    let step = if from > to { -1 } else { 1 };
    Ok((0..width as i64).map(|place| i64::from(from as i32) + step * place).collect())
}
