use itertools::Itertools;
use laocoon_core::Setting;
use laocoon_screen::rings::{Basis, DieMap, Location, RingScreening, Sensitivity};
use laocoon_screen::{ChipVerdict, Verdict};
use laocoon_tables::{Floorplan, Grid};

use crate::screening::{chip_table, closing, lot_facts, opening, whole_table, with_ranking};
use crate::{DataTable, Document, HeatMap, Palette, Report, Tile, significant};

/// Rings named in a table and marked on a map.
const SHOWN_RINGS: usize = 3;
/// Maps stop at about this many rings in all, which keeps a page under 50 MB.
const MOST_TILES: usize = 300_000;

impl Report for RingScreening {
    fn document(&self) -> Document {
        closing(document(self, "Ring-oscillator screening"), &self.screening)
    }

    fn csv(&self) -> DataTable {
        whole_table(&self.screening, places)
    }
}

pub(super) fn document(result: &RingScreening, title: &str) -> Document {
    let screening = &result.screening;
    let mut facts = lot_facts(screening);
    let references = result.compared_with.iter().map(|basis| match basis {
        Basis::Golden => format!("{} golden chips", result.golden_chips),
        Basis::Baseline => "each chip's own baseline".to_owned(),
        Basis::Model => format!("the model's scores of {} clean chips", result.golden_chips),
        Basis::Peers => "each other".to_owned(),
    });
    if !result.compared_with.is_empty() {
        facts.push(("Compared with", references.format(", and ").to_string()));
    }
    facts.extend(result.smallest_visible.map(|visible| ("Smallest visible", smallest_visible(visible))));
    let document = with_ranking(opening(screening, title).facts(facts), screening, places);
    document.page_only(|page| {
        let ranked = screening.ranked();
        let maps = ranked.iter().filter_map(|&(place, chip)| Some((chip, result.maps[place].as_ref()?))).collect_vec();
        let shown = maps.len().min(MOST_TILES / result.rings.len());
        let shared = screening.shared.as_ref().zip(result.lot_map.as_ref());
        let has_maps = !maps.is_empty() || shared.is_some();
        let mut page = if has_maps { page.heading("Where to look") } else { page };
        if result.floorplan.is_none() && has_maps {
            page = page.paragraph(format!(
                "The rings are drawn in their order; pass {} or {} to place them on the die.",
                Setting("grid"),
                Setting("positions")
            ));
        }
        if let Some((shared, map)) = shared {
            let caption = format!("The whole lot: {}. Red: {}.", shared.evidence, map.meaning);
            page = page.figure(caption, heat_map(result, &shared.locations, map));
        }
        for (chip, map) in &maps[..shown] {
            page = page.figure(
                format!("{}: {}. Red: {}.", chip.id, chip.reason, map.meaning),
                heat_map(result, &chip.locations, map),
            );
        }
        if shown < maps.len() {
            page = page.paragraph(format!("Maps of the {} weaker suspects are left out.", maps.len() - shown));
        }
        let clear = ranked.iter().map(|(_, chip)| *chip).filter(|chip| chip.verdict == Verdict::Clear);
        if screening.lot.clear > 0 { page.heading("Clear chips").table(chip_table(clear, places)) } else { page }
    })
}

fn places(chip: &ChipVerdict<Location>) -> String {
    let name = |location: &Location| match location.position {
        Some([x, y]) => format!("{} (x {x}, y {y})", location.ring),
        None => location.ring.clone(),
    };
    match &chip.locations[..] {
        [first, others @ ..] if first.local => std::iter::once(name(first))
            .chain(others.iter().take(SHOWN_RINGS - 1).map(|other| other.ring.clone()))
            .join(", "),
        [] => String::new(),
        _ => "whole die".to_owned(),
    }
}

fn smallest_visible(visible: Sensitivity) -> String {
    let effects = [
        (visible.die_wide_slowing_percent, "% slowing of the die"),
        (visible.patch_slowing_percent, "% of a patch"),
        (visible.one_ring_slowing_percent, "% of one ring"),
        (visible.jitter_factor, " times the jitter"),
    ];
    effects.into_iter().filter_map(|(size, what)| Some(format!("{}{what}", significant(size?, 2)))).join(", ")
}

fn heat_map(result: &RingScreening, locations: &[Location], map: &DieMap) -> HeatMap {
    let columns = result.rings.len().isqrt().next_power_of_two().max(8);
    let in_order = || Floorplan::grid(Grid { rows: result.rings.len().div_ceil(columns), columns });
    let floorplan = result.floorplan.clone().unwrap_or_else(in_order);
    let marked = locations
        .iter()
        .take(SHOWN_RINGS)
        .filter(|location| location.local)
        .map(|location| location.index)
        .collect_vec();
    let tile = |(ring, (&position, &value)): (usize, (&[f64; 2], &f64))| Tile {
        position,
        value,
        name: result.rings[ring].clone(),
        marked: marked.contains(&ring),
    };
    HeatMap {
        tiles: floorplan.positions().iter().zip(&map.values).enumerate().map(tile).collect(),
        palette: Palette::Diverging,
        unit: map.unit.to_owned(),
    }
}
