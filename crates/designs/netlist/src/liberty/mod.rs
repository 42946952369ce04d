//! The Liberty reader.

mod cell;
mod names;
mod pins;
mod power;
mod state_table;
mod syntax;

use foldhash::{HashMap, HashSet};
use syntax::Group;

use crate::library::Library;
use crate::source::{Fault, excerpt};

/// The attributes that keep a cell from synthesis.
const RESERVING: [&str; 5] = ["dont_use", "pad_cell", "is_isolation_cell", "is_level_shifter", "always_on"];

pub(crate) fn parse(text: &str) -> Result<Library, Fault> {
    let file = syntax::parse(text)?;
    let mut cells = Vec::new();
    let mut reserved = HashSet::default();
    // A few cells may stand in a file with no `library` around them.
    for library in file.groups("library").chain([&file]) {
        if let Some(include) = library.attribute("include_file") {
            return Err(include.fault("included files are not read; join them into one library"));
        }
        let context = Context::new(library)?;
        for group in library.groups("cell") {
            let in_cell =
                |fault: Fault| Fault::new(fault.line, format!("cell `{}`: {}", excerpt(group.name()), fault.cause));
            cells.push(cell::read(group, &context).map_err(in_cell)?);
            if RESERVING.iter().any(|name| group.text(name) == Some("true")) {
                reserved.insert(group.name().to_owned());
            }
        }
    }
    if cells.is_empty() {
        return Err(Fault::new(1, "no Liberty `cell` group in this file"));
    }
    let mut library = Library::new(file.groups("library").next().map_or("", Group::name), cells);
    library.reserved = reserved;
    Ok(library)
}

/// What a cell inherits from its library. Each unit is its size in SI units.
struct Context<'a> {
    name: &'a str,
    seconds: f64,
    volts: f64,
    farads: Option<f64>,
    leakage_watts: Option<f64>,
    supply_v: Option<f64>,
    default_leakage: f64,
    default_capacitance: f64,
    /// Table templates and bus types, by kind and name.
    definitions: HashMap<(&'a str, &'a str), &'a Group<'a>>,
}

impl<'a> Context<'a> {
    fn new(library: &'a Group<'a>) -> Result<Self, Fault> {
        let definitions: HashMap<_, _> =
            library.groups.iter().map(|group| ((group.kind, group.name()), group)).collect();
        let conditions = library
            .text("default_operating_conditions")
            .and_then(|name| definitions.get(&("operating_conditions", name)));
        let supply =
            conditions.map(|group| group.number("voltage")).transpose()?.flatten().or(library.number("nom_voltage")?);
        let volts = unit(library, "voltage_unit", 'v')?.unwrap_or(1.0);
        Ok(Self {
            name: library.name(),
            seconds: unit(library, "time_unit", 's')?.unwrap_or(1e-9),
            volts,
            farads: unit(library, "capacitive_load_unit", 'f')?,
            leakage_watts: unit(library, "leakage_power_unit", 'w')?,
            supply_v: supply.map(|supply| supply * volts),
            default_leakage: library.number("default_cell_leakage_power")?.unwrap_or(0.0),
            default_capacitance: library.number("default_input_pin_cap")?.unwrap_or(0.0),
            definitions,
        })
    }
}

/// Reads `"10ps"` or `(1, pf)`.
fn unit(library: &Group, name: &str, base: char) -> Result<Option<f64>, Fault> {
    let Some(attribute) = library.attribute(name) else { return Ok(None) };
    let text = attribute.values.concat();
    let size = crate::units::parse(&text.to_lowercase(), base);
    size.map(Some).ok_or_else(|| attribute.fault(format!("unknown unit `{}`", excerpt(&text))))
}
