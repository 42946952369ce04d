//! Tables of area and power figures, whose rows are a few host designs and their infected variants.

use laocoon_learn::validate::renumber;
use laocoon_learn::{Dataset, Families, Learner, Relatives};
use laocoon_tables::{Table, match_columns};

use crate::missing::{Filled, Filling};

/// The eleven features of GAINESIS, as `features` names them and as Design Compiler does.
const FIGURES: [[&str; 2]; 11] = [
    ["ports", "Number of ports"],
    ["nets", "Number of nets"],
    ["cells", "Number of cells"],
    ["sequential_cells", "Number of sequential cells"],
    ["references", "Number of references"],
    ["net_switching_power_mw", "Net Switching Power"],
    ["total_dynamic_power_mw", "Total Dynamic Power"],
    ["combinational_switching_power_mw", "Combinational Switching Power"],
    ["combinational_total_power_mw", "Combinational Total Power"],
    ["total_switching_power_mw", "Total Switching Power"],
    ["total_power_mw", "Total Total Power"],
];
/// A table with this many of them describes designs.
const FEWEST_FIGURES: usize = 3;

/// Each of the eleven features by its name, with its place among `columns`.
pub fn design_figures(columns: &[String]) -> Vec<(&'static str, Option<usize>)> {
    let place = |names: [&str; 2]| match_columns(&names.map(str::to_owned), columns).into_iter().flatten().next();
    FIGURES.into_iter().map(|names| (names[0], place(names))).collect()
}

/// Each row's host, if the rows are designs: by the column `host`, or else by which rows are near each other.
pub(crate) fn hosts_of(table: &Table, data: &Dataset) -> laocoon_learn::Result<Option<Vec<usize>>> {
    if design_figures(table.columns()).iter().filter(|(_, place)| place.is_some()).count() < FEWEST_FIGURES {
        return Ok(None);
    }
    Ok(Some(match table.text("host") {
        Some(names) => renumber(names.codes()),
        None => families(data)?.inner().families(),
    }))
}

pub(crate) fn families(data: &Dataset) -> laocoon_learn::Result<Filled<Families>> {
    Filling { learner: &Relatives::default(), on_fit: &|| () }.fit(data, 0)
}
