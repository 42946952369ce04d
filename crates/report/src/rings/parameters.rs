//! The report on parametric tests, with a map of each wafer.

use itertools::Itertools;
use laocoon_screen::parameters::{ParameterScreening, TestLocation};
use laocoon_screen::rings::Basis;
use laocoon_screen::{ChipVerdict, Screening, Verdict};
use laocoon_tables::Purpose;

use crate::screening::{closing, lot_facts, opening, whole_table, with_ranking};
use crate::{DataTable, Document, HeatMap, Palette, Report, Tile, significant};

const SHOWN_TESTS: usize = 3;
/// Maps stop at about this many dies in all, which keeps a page under 20 MB.
const MOST_TILES: usize = 120_000;
/// The colour stops at this power of ten, so that one wild die does not bleach the rest.
const MAP_DECADES: f64 = 6.0;

impl Report for ParameterScreening {
    fn document(&self) -> Document {
        let screening = &self.screening;
        let mut facts = lot_facts(screening);
        let references = self.compared_with.iter().map(|basis| match basis {
            Basis::Golden | Basis::Model => format!("{} golden chips", self.golden_chips),
            Basis::Baseline => "each chip's own baseline".to_owned(),
            Basis::Peers => "each other".to_owned(),
        });
        if !self.compared_with.is_empty() {
            facts.push(("Compared with", references.format(", and ").to_string()));
        }
        let sizes = self.smallest_visible.iter().map(|test| test.deviations).sorted_by(f64::total_cmp).collect_vec();
        if let [least, .., most] = sizes[..] {
            let [least, usual, most] = [least, sizes[sizes.len() / 2], most].map(|size| significant(size, 2));
            facts.push((
                "Smallest visible",
                format!("{usual} standard deviations of one test ({least} to {most}, by test)"),
            ));
        }
        let document = with_ranking(opening(screening, "Parametric screening").facts(facts), screening, places);
        closing(document.page_only(|page| with_wafer_maps(page, screening)), screening)
    }

    fn csv(&self) -> DataTable {
        whole_table(&self.screening, places)
    }
}

fn places(chip: &ChipVerdict<TestLocation>) -> String {
    chip.locations.iter().take(SHOWN_TESTS).map(|location| &location.test).join(", ")
}

fn with_wafer_maps(mut page: Document, screening: &Screening<TestLocation>) -> Document {
    let account = &screening.account;
    let cell = |chip: usize, purpose| {
        let place = account.identity_columns.iter().position(|column| column.purpose == purpose)?;
        Some(account.identity(chip)[place].as_str())
    };
    let tile = |(place, chip): (usize, &ChipVerdict<TestLocation>)| {
        let along = |axis| cell(place, axis)?.replace(',', ".").parse().ok().filter(|along: &f64| along.is_finite());
        let wafer = [Purpose::Lot, Purpose::Wafer].into_iter().filter_map(|home| cell(place, home)).join(" / ");
        let value = if chip.verdict == Verdict::Inconclusive {
            f64::NAN
        } else {
            (-chip.p_value.log10()).clamp(0.0, MAP_DECADES)
        };
        let position = [along(Purpose::X)?, along(Purpose::Y)?];
        Some((wafer, Tile { position, value, name: chip.id.clone(), marked: chip.verdict == Verdict::Suspect }))
    };
    let suspects = |tiles: &[Tile]| tiles.iter().filter(|tile| tile.marked).count();
    let mut wafers = screening.chips.iter().enumerate().filter_map(tile).into_group_map().into_iter().collect_vec();
    wafers.sort_by_cached_key(|(name, tiles)| (std::cmp::Reverse(suspects(tiles)), name.clone()));
    if !wafers.is_empty() {
        page = page.heading("Wafer maps").paragraph(
            "The darker a die, the smaller its p-value, in powers of ten. Suspect dies are outlined, and inconclusive ones are grey.",
        );
    }
    let count = wafers.len();
    let mut drawn = 0;
    for (place, (name, tiles)) in wafers.into_iter().enumerate() {
        drawn += tiles.len();
        if place > 0 && drawn > MOST_TILES {
            return page
                .paragraph(format!("Maps of the {} wafers with the fewest suspects are left out.", count - place));
        }
        let name = if name.is_empty() { "The wafer".to_owned() } else { name };
        let caption = format!("{name}: {} of {} dies suspect.", suspects(&tiles), tiles.len());
        page = page.figure(caption, HeatMap { tiles, palette: Palette::Sequential, unit: String::new() });
    }
    page
}
