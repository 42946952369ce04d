//! Finds the cell behind an instance, by its name and its pins.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use laocoon_core::Setting;

use super::Library;
use crate::cell::{Cell, Direction, Origin, Pin};
use crate::limits;
use crate::source::excerpt;

/// One connection of an instance.
pub(crate) struct Connection<'a> {
    /// `None` where it is by position.
    pub pin: Option<&'a str>,
    pub width: usize,
    /// Inout where nothing declares it.
    pub direction: Direction,
}

/// How the connections of an instance land on a cell.
pub(crate) struct Binding {
    pub cell: Arc<Cell>,
    /// The cell's pins for each connection; none for a supply.
    pub pins: Vec<Range<usize>>,
}

/// Whether the name is one that libraries give to power, ground and well pins.
fn is_supply(pin: &str) -> bool {
    const STEMS: [&str; 13] =
        ["VDD", "VSS", "VCC", "GND", "VPWR", "VGND", "VPB", "VNB", "VNW", "VPW", "VBP", "VBN", "VBB"];
    let pin = pin.to_ascii_uppercase();
    let bare = ["IO", "KA", "LOWL", "LV", "A", "D", "T"].iter().filter_map(|prefix| pin.strip_prefix(prefix));
    pin == "KAPWR" || bare.chain([&pin[..]]).any(|name| STEMS.iter().any(|stem| name.starts_with(stem)))
}

/// With `opaque`, a cell of unknown function is a box; without, it is refused.
pub(crate) fn bind(
    name: &str,
    connections: &[Connection],
    libraries: &[Library],
    opaque: bool,
) -> Result<Binding, String> {
    if connections.len() > limits::TERMINALS {
        return Err(format!("`{}` has more than {} connections", excerpt(name), limits::TERMINALS));
    }
    if let Some(twice) = connections.iter().filter_map(|connection| connection.pin).duplicates().next() {
        return Err(format!("pin `{}` of `{}` is connected twice", excerpt(twice), excerpt(name)));
    }
    let given = libraries.iter().flat_map(|library| library.find(name)).collect_vec();
    // The user's library is the truth about any name that it has.
    let trusted = !given.is_empty();
    let candidates =
        if trusted { given } else { Library::built_in().iter().flat_map(|library| library.find(name)).collect() };
    let only_supplies = connections.iter().all(|connection| connection.pin.is_some_and(is_supply));
    let fitting =
        candidates.iter().find_map(|cell| Some(Binding { cell: cell.clone(), pins: fit(cell, connections, trusted)? }));
    let binding = match fitting {
        Some(found) if found.cell.opaque.is_none() || !only_supplies => found,
        _ if only_supplies => {
            let cell = Cell::new(name, Origin::Library("supply-only".into()), Vec::new());
            Binding { cell: cell.into(), pins: vec![0..0; connections.len()] }
        }
        None if opaque && !trusted => opaque_box(name, connections)?,
        _ => return Err(unknown(name, connections, &candidates, trusted)),
    };
    match &binding.cell.opaque {
        Some(why) if !opaque => Err(format!(
            "cell `{}` has no known function ({why}); pass {} to read it as a box",
            excerpt(name),
            Setting("opaque")
        )),
        _ => Ok(binding),
    }
}

/// A built-in cell is only a guess from a name, so an instance must name every input that it has.
fn fit(cell: &Cell, connections: &[Connection], trusted: bool) -> Option<Vec<Range<usize>>> {
    let mut buses = Vec::new();
    for bus in cell.pins.chunk_by(|a, b| a.name == b.name) {
        let start = buses.last().map_or(0, |last: &Range<usize>| last.end);
        buses.push(start..start + bus.len());
    }
    let ordered = trusted || cell.origin == Origin::Library("benchmarks".into()) && buses.len() == 3;
    let place = |(position, connection): (usize, &Connection)| {
        let Some(name) = connection.pin else {
            return if ordered { buses.get(position).cloned() } else { None };
        };
        match buses.iter().find(|bus| cell.pins[bus.start].name == name) {
            None if is_supply(name) || cell.supplies.iter().any(|supply| supply == name) => Some(0..0),
            bus => bus.cloned(),
        }
    };
    let pins = connections.iter().enumerate().map(place).collect::<Option<Vec<_>>>()?;
    let complete =
        cell.drives().next().is_none() || cell.inputs().all(|input| pins.iter().any(|bus| bus.contains(&input)));
    if trusted || complete { Some(pins) } else { None }
}

pub(crate) fn opaque_box(name: &str, connections: &[Connection]) -> Result<Binding, String> {
    let mut pins = Vec::new();
    let mut places = Vec::new();
    for connection in connections {
        let width = connection.width.max(1);
        if pins.len() + width > limits::BOX_PINS {
            return Err(format!("`{}` has more than {} pins", excerpt(name), limits::BOX_PINS));
        }
        places.push(pins.len()..pins.len() + width);
        let pin_name = connection.pin.map_or_else(|| places.len().to_string(), str::to_owned);
        pins.extend(std::iter::repeat_n(Pin::new(pin_name, connection.direction), width));
    }
    let cell = Cell { opaque: Some("it is in no library".into()), ..Cell::new(name, Origin::Unknown, pins) };
    Ok(Binding { cell: cell.into(), pins: places })
}

fn unknown(name: &str, connections: &[Connection], candidates: &[Arc<Cell>], trusted: bool) -> String {
    let name = excerpt(name);
    let advice = format!("add its library with {}, or pass {} to read it as a box", Setting("lib"), Setting("opaque"));
    let Some(known) = candidates.last() else { return format!("unknown cell `{name}`; {advice}") };
    let known = known.pins.iter().map(|pin| &pin.name).dedup().join(", ");
    let used = excerpt(&connections.iter().filter_map(|connection| connection.pin).join(", "));
    match (trusted, connections.iter().any(|connection| connection.pin.is_none())) {
        (true, true) => {
            format!("cell `{name}` has only the pins {known}, and this instance connects {}", connections.len())
        }
        (true, false) => {
            format!("cell `{name}` has the pins {known} in its library, but this instance connects {used}")
        }
        (false, true) => {
            format!("cell `{name}` is connected by position, and the order of its pins is not known; {advice}")
        }
        (false, false) => {
            format!("unknown cell `{name}` with the pins {used} (the built-in one has {known}); {advice}")
        }
    }
}
