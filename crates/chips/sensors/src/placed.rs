//! Where a placer has put a design's cells.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use serde::Deserialize;

use crate::board::Target;
use crate::die::Point;
use crate::error::SensorError;

/// The cells' places from nextpnr's JSON, Vivado's constraints or a DEF file, whichever the target's tools write.
pub fn read_placed(file: &Path, target: Target) -> Result<Vec<Point>, SensorError> {
    let unreadable = |detail: String| SensorError::UnreadablePlacement { file: file.to_owned(), detail };
    laocoon_core::inputs::note(file);
    let bytes = std::fs::read(file).map_err(|error| unreadable(error.to_string()))?;
    let text = laocoon_core::text::decode(&bytes);
    let (cells, expected) = match target {
        Target::Xilinx7 => (Ok(from_xdc(&text)), "LOC constraints on slices, as Vivado's write_xdc gives them"),
        Target::Ice40 | Target::Ecp5 => (from_nextpnr(&text), "the JSON that nextpnr's --write gives"),
        Target::Asic => (from_def(&text), "a DEF file with placed components"),
    };
    let cells = cells.map_err(|cause| unreadable(format!("{cause}; expected {expected}")))?;
    if cells.is_empty() {
        return Err(unreadable(format!("no cell has a place; expected {expected}")));
    }
    Ok(cells)
}

fn point(x: &str, y: &str) -> Option<Point> {
    Some([f64::from(x.parse::<i32>().ok()?), f64::from(y.parse::<i32>().ok()?)])
}

fn from_xdc(text: &str) -> Vec<Point> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let words = lines.flat_map(|line| line.split(|c: char| c.is_whitespace() || "{}\"".contains(c)));
    let sites = words.filter(|word| !word.is_empty()).tuple_windows().filter(|&(property, _)| property == "LOC");
    sites
        .filter_map(|(_, site)| site.strip_prefix("SLICE_X")?.split_once('Y'))
        .filter_map(|(x, y)| point(x, y))
        .collect()
}

fn from_nextpnr(text: &str) -> Result<Vec<Point>, String> {
    #[derive(Deserialize)]
    struct Design {
        modules: BTreeMap<String, Module>,
    }
    #[derive(Deserialize)]
    struct Module {
        #[serde(default)]
        cells: BTreeMap<String, Cell>,
    }
    #[derive(Deserialize)]
    struct Cell {
        #[serde(default)]
        attributes: Attributes,
    }
    #[derive(Default, Deserialize)]
    struct Attributes {
        #[serde(rename = "NEXTPNR_BEL")]
        bel: Option<String>,
    }

    let design: Design = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let bels = design.modules.values().flat_map(|module| module.cells.values()).flat_map(|cell| &cell.attributes.bel);
    let place = |bel: &String| {
        let (x, y, _) = bel.splitn(3, '/').collect_tuple()?;
        point(x.strip_prefix('X')?, y.strip_prefix('Y')?)
    };
    bels.map(|bel| place(bel).ok_or_else(|| format!("`{bel}` is no place"))).collect()
}

fn from_def(text: &str) -> Result<Vec<Point>, String> {
    let words = || text.lines().flat_map(|line| line.split_whitespace().take_while(|word| !word.starts_with('#')));
    let units = words().tuple_windows().find(|&(first, second, _)| [first, second] == ["DISTANCE", "MICRONS"]);
    let units = units.and_then(|(_, _, units)| units.parse::<std::num::NonZeroU32>().ok());
    let units = f64::from(units.ok_or("there is no UNITS DISTANCE MICRONS")?.get());
    let components = words().skip_while(|&word| word != "COMPONENTS").skip(1).take_while(|&word| word != "COMPONENTS");
    let placed = components
        .tuple_windows()
        .filter(|&(status, bracket, _, _)| ["PLACED", "FIXED", "COVER"].contains(&status) && bracket == "(");
    let place = |(_, _, x, y)| Ok(point(x, y).ok_or_else(|| format!("`{x} {y}` is no place"))?.map(|it| it / units));
    placed.map(place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_def_file_gives_its_components_in_micrometres_and_not_its_pins() {
        let text = "UNITS DISTANCE MICRONS 2000 ;\nCOMPONENTS 3 ;\n- a INV + PLACED ( 4000 1000 ) N ;\n\
                    # - b INV + PLACED ( 1 1 ) N ;\n- c INV + UNPLACED ;\n- d INV\n + FIXED ( 0 2000 ) FS ;\n\
                    END COMPONENTS\nPINS 1 ;\n- p + PLACED ( 8 8 ) N ;\nEND PINS";
        assert_eq!(from_def(text), Ok(vec![[2.0, 0.5], [0.0, 1.0]]));
    }

    #[test]
    fn constraints_give_their_slices() {
        let text = "set_property LOC SLICE_X3Y41 [get_cells a]\n# set_property LOC SLICE_X1Y1 [get_cells b]\n\
                    set_property -dict {LOC SLICE_X10Y2} [get_cells c]\nset_property LOC RAMB18_X0Y1 [get_cells d]";
        assert_eq!(from_xdc(text), [[3.0, 41.0], [10.0, 2.0]]);
    }
}
