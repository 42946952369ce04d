//! The parts that every report on a lot of chips shares.

use itertools::Itertools;
use laocoon_core::{Provenance, counted, first_few};
use laocoon_screen::{Account, ChipVerdict, Screening, Verdict};
use laocoon_tables::{ColumnRole, LeftOut};

use crate::{Cell, Chart, DataTable, Document, Series, Tone, significant};

/// Suspects named in the ranking chart.
const MOST_TAGGED: usize = 24;
const LISTED_COLUMNS: usize = 12;
/// A longer table would push the verdict far off a terminal.
const MOST_PRINTED: usize = 100;
const MOST_CHARTED: usize = 2000;
/// The chart stops at this power of ten, so that one huge effect does not flatten the rest.
const CHART_DECADES: f64 = 12.0;

impl From<Verdict> for Tone {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Suspect => Self::Bad,
            Verdict::Inconclusive => Self::Unsure,
            Verdict::Clear => Self::Good,
        }
    }
}

/// A document that opens with the lot's verdict.
pub(crate) fn opening<L>(screening: &Screening<L>, title: &str) -> Document {
    let lot = &screening.lot;
    Document::new(title).headline(lot.verdict.into(), format!("The lot is {}: {}.", lot.verdict, lot.reason))
}

pub(crate) fn lot_facts<L>(screening: &Screening<L>) -> Vec<(&'static str, String)> {
    let lot = &screening.lot;
    let mut facts =
        vec![("Chips", format!("{} suspect, {} inconclusive, {} clear", lot.suspect, lot.inconclusive, lot.clear))];
    if screening.calibrated {
        let rate = screening.false_alarm.get();
        let expected = significant(screening.expected_false_alarms(), 2);
        facts.push(("False alarms", format!("{rate} a chip, so {expected} expected in a clean lot of this size")));
        facts.push(("Lot p-value", significant(lot.p_value, 2)));
    }
    facts.extend(account_facts(&screening.account));
    facts
}

/// The columns' roles, where there is more than measurements, and what was corrected for or left out.
pub(crate) fn account_facts(account: &Account) -> Vec<(&'static str, String)> {
    let with_role = |role| account.columns.iter().filter(move |column| column.role == role);
    let mut facts = Vec::new();
    for (role, title) in
        [(ColumnRole::Identity, "Identity"), (ColumnRole::Condition, "Conditions"), (ColumnRole::Ignored, "Ignored")]
    {
        let names = with_role(role).map(|column| &column.name).collect_vec();
        if !names.is_empty() {
            facts.push((title, first_few(names, LISTED_COLUMNS)));
        }
    }
    if !facts.is_empty() {
        facts.insert(0, ("Measurements", first_few(with_role(ColumnRole::Measurement).map(|column| &column.name), 3)));
    }
    if !account.corrected_for.is_empty() {
        facts.push(("Corrected for", account.corrected_for.join(", ")));
    }
    let LeftOut { failed, without_results, superseded } = account.left_out;
    if account.left_out != LeftOut::default() {
        let records = counted(superseded, "record");
        facts.push((
            "Left out",
            format!(
                "{} that failed, {without_results} without results, {records} before a retest",
                counted(failed, "die")
            ),
        ));
    }
    facts
}

/// On the page only.
pub(crate) fn with_provenance(document: Document, provenance: &Provenance) -> Document {
    let rows =
        provenance.inputs.iter().map(|input| [(&input.path).into(), input.sha256.clone().unwrap_or_default().into()]);
    document.page_only(|page| {
        page.heading("Made from")
            .facts([("laocoon", provenance.version.clone()), ("Options", provenance.options.to_string())])
            .table(DataTable::new(["input", "sha256"]).with_rows(rows))
    })
}

/// Ends a report with what it was made from, if that is known.
pub(crate) fn closing<L>(document: Document, screening: &Screening<L>) -> Document {
    screening.account.provenance.iter().fold(document, with_provenance)
}

/// Every chip in order, with its identity.
pub(crate) fn whole_table<L>(screening: &Screening<L>, places: impl Fn(&ChipVerdict<L>) -> String) -> DataTable {
    let mut table = chip_table(screening.chips.iter(), places);
    let account = &screening.account;
    table.header.extend(account.identity_columns.iter().map(|column| column.name.clone()));
    for (chip, row) in table.rows.iter_mut().enumerate() {
        row.extend(account.identity(chip).iter().map(Cell::from));
    }
    table
}

/// `places` words where to look on a chip.
pub(crate) fn chip_table<'a, L: 'a>(
    chips: impl Iterator<Item = &'a ChipVerdict<L>>,
    places: impl Fn(&ChipVerdict<L>) -> String,
) -> DataTable {
    DataTable::new(["chip", "verdict", "p_value", "locations", "reason"]).with_rows(chips.map(|chip| {
        let verdict = Cell::Toned(chip.verdict.into(), chip.verdict.to_string());
        let places = if chip.verdict == Verdict::Suspect { places(chip) } else { String::new() };
        [
            (&chip.id).into(),
            verdict,
            Cell::shown_as(chip.p_value, significant(chip.p_value, 2)),
            places.into(),
            chip.reason.to_string().into(),
        ]
    }))
}

/// Adds the warnings, the chips that are not clear, and on the page their ranking against the threshold.
pub(crate) fn with_ranking<L>(
    document: Document,
    screening: &Screening<L>,
    places: impl Fn(&ChipVerdict<L>) -> String,
) -> Document {
    let ranked = screening.ranked().into_iter().map(|(_, chip)| chip).collect_vec();
    let height = |p: f64| (-p.log10()).min(CHART_DECADES);
    let charted = &ranked[..ranked.len().min(MOST_CHARTED)];
    let bars = |verdict: Verdict| {
        let bars = charted.iter().zip(1..).filter(|(chip, _)| chip.verdict == verdict);
        Series::bars(verdict.to_string(), bars.map(|(chip, rank)| (f64::from(rank), height(chip.p_value).max(0.03))))
            .toned(verdict.into())
    };
    let threshold = height(screening.false_alarm.get());
    let top = ranked.iter().map(|chip| height(chip.p_value)).fold(threshold, f64::max);
    let chart = Chart::new("Chips, most suspect first", "p-value")
        .wide()
        .y_range(0.0, (1.45 * top).max(6.0))
        .y_labels(|decades| {
            if decades.fract() == 0.0 && decades <= CHART_DECADES {
                significant(10_f64.powf(-decades), 1)
            } else {
                String::new()
            }
        })
        .with(Series::dashed("threshold", [(0.5, threshold), (charted.len() as f64 + 0.5, threshold)]));
    let chart = [Verdict::Suspect, Verdict::Inconclusive, Verdict::Clear]
        .into_iter()
        .fold(chart, |chart, verdict| chart.with(bars(verdict)));
    // Names would overlap where the bars are thin.
    let tagged = if ranked.len() <= 100 { screening.lot.suspect.min(MOST_TAGGED) } else { 0 };
    let chart = ranked
        .iter()
        .take(tagged)
        .zip(1..)
        .fold(chart, |chart, (chip, rank)| chart.tag(&chip.id, (f64::from(rank), height(chip.p_value))));
    let document = if screening.calibrated && ranked.len() > 1 && ranked.iter().any(|chip| chip.p_value < 1.0) {
        document.figure("A bar above the threshold flags its chip. Bars stop at 1e-12.", chart)
    } else {
        document
    };
    // Where no chip could be judged, the warnings are the result.
    let warnings = screening.warnings.worded();
    let (before, after) =
        warnings.split_at(if screening.lot.inconclusive == ranked.len() { warnings.len() } else { 0 });
    let document = document.warnings(before);
    let not_clear = ranked.into_iter().filter(|chip| chip.verdict != Verdict::Clear).collect_vec();
    let table = |chips: &[&ChipVerdict<L>]| chip_table(chips.iter().copied(), &places);
    let document = match not_clear.split_at(not_clear.len().min(MOST_PRINTED)) {
        ([], _) => document,
        (all, []) => document.table(table(all)),
        (first, rest) => document
            .table(table(first))
            .paragraph(format!("Another {} are not clear; the CSV table and the HTML report list all.", rest.len()))
            .page_only(|page| page.table(table(rest))),
    };
    document.warnings(after)
}
