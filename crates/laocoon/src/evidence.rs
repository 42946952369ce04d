//! The numbers behind a screening's pictures, as tables.

use laocoon_screen::rings::RingScreening;
use laocoon_screen::traces::TraceScreening;
use laocoon_tables::{Table, TextColumn};
use ndarray::Array2;

fn table<const WIDTH: usize>(columns: [&str; WIDTH], rows: Vec<[f64; WIDTH]>, texts: Vec<TextColumn>) -> Table {
    let values = Array2::from_shape_vec((rows.len(), WIDTH), rows.into_flattened()).expect("rows are complete");
    Table::new(columns.map(str::to_owned).into(), values, texts)
}

/// A row for each ring of each suspect chip. `x` and `y` are NaN unless the rings were placed.
pub(crate) fn die_maps(result: &RingScreening) -> Table {
    let mut texts = ["chip", "ring", "meaning", "unit"].map(TextColumn::empty);
    let mut rows = Vec::new();
    for (chip, map) in result.screening.chips.iter().zip(&result.maps) {
        let Some(map) = map else { continue };
        for (place, (ring, &value)) in result.rings.iter().zip(&map.values).enumerate() {
            texts
                .iter_mut()
                .zip([&chip.id, ring, map.meaning, map.unit.trim()])
                .for_each(|(text, cell)| text.push(cell));
            let [x, y] = result.floorplan.as_ref().map_or([f64::NAN; 2], |floorplan| floorplan.positions()[place]);
            rows.push([x, y, value]);
        }
    }
    table(["x", "y", "value"], rows, texts.into())
}

/// A row for each sample, or bin of samples, of each chip that has curves.
pub(crate) fn difference_curves(result: &TraceScreening) -> Table {
    let mut chips = TextColumn::empty("chip");
    let mut rows = Vec::new();
    for evidence in &result.evidence {
        let curves = [&evidence.means[0], &evidence.means[1], &evidence.difference, &evidence.t];
        for cell in 0..evidence.difference.len() {
            let sample = (evidence.start + cell * evidence.bin) as f64;
            let time = result.info.sample_period_s.map(|period| result.info.start_s.unwrap_or(0.0) + sample * period);
            let [reference, mean, difference, t] = curves.map(|curve| curve.get(cell).copied().unwrap_or(f64::NAN));
            chips.push(&result.screening.chips[evidence.chip].id);
            rows.push([sample, time.unwrap_or(f64::NAN), reference, mean, difference, t]);
        }
    }
    table(["sample", "time_s", "reference", "mean", "difference", "t"], rows, vec![chips])
}
