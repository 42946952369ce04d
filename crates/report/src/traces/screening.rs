use std::ops::Range;

use itertools::Itertools;
use laocoon_core::first_few;
use laocoon_screen::traces::{Evidence, Sensitivity, TraceScreening, Window};
use laocoon_screen::{ChipVerdict, TraceSignature, Verdict};
use laocoon_traces::TraceInfo;

use super::curves::{Axis, quantity, unit};
use crate::screening::{chip_table, lot_facts, opening, with_ranking};
use crate::{DataTable, Document, Report, Series, Tone, significant};

/// Places named in a row of the table of chips.
const SHOWN_PLACES: usize = 2;
const SHOWN_CLOCKS: usize = 4;
/// A window is also shown close up, among this many times its width, if that is still a small part of the trace.
const CLOSE_UP: usize = 8;

impl Report for TraceScreening {
    fn document(&self) -> Document {
        let screening = &self.screening;
        let [first, end] = self.compared_samples;
        let mut facts = lot_facts(screening);
        let captures = if self.reference_captures > 0 {
            format!(" ({})", laocoon_core::counted(self.reference_captures, "capture"))
        } else {
            String::new()
        };
        facts.push(("Compared with", format!("{}{captures}", self.setting)));
        facts.push(("Traces", format!("{} in the lot; samples {first} to {} compared", self.traces, end - 1)));
        if !self.channels.is_empty() {
            facts.push(("Channels", self.channels.join(", ")));
        }
        if !self.clocks.is_empty() {
            let clocks = self.clocks.iter().map(|clock| format!("{} {:+.0} ppm", clock.chip, clock.ppm));
            facts.push(("Clocks made up for", first_few(clocks, SHOWN_CLOCKS)));
        }
        if let Some(share) = self.explained_by_data {
            facts.push(("Plaintexts", format!("explain {:.0}% of the variance between traces", 100.0 * share)));
        }
        let titles = ["Smallest visible"].into_iter().chain(std::iter::repeat(""));
        facts.extend(titles.zip(smallest_effects(&self.smallest_effects)));
        let places = |chip: &ChipVerdict<Window>| self::places(chip, &self.info);
        let document = with_ranking(opening(screening, "Trace screening").facts(facts), screening, places);
        document.page_only(|page| {
            // The closest clear chip is shown only where there is no other.
            let shown = self
                .evidence
                .iter()
                .enumerate()
                .filter(|(rank, evidence)| *rank == 0 || screening.chips[evidence.chip].verdict != Verdict::Clear);
            let page = shown.fold(page, |page, (_, evidence)| with_evidence(page, self, evidence));
            let clear = screening.chips.iter().filter(|chip| chip.verdict == Verdict::Clear);
            if screening.lot.clear > 0 { page.heading("Clear chips").table(chip_table(clear, places)) } else { page }
        })
    }

    fn csv(&self) -> DataTable {
        chip_table(self.screening.chips.iter(), |chip| places(chip, &self.info))
    }
}

/// A ratio, or an amount with the traces' unit.
fn amount(size: f64, unit: Option<&str>) -> String {
    match unit {
        Some("ratio") => format!("{} times", significant(size, 3)),
        _ => format!("{} {}", significant(size, 2), unit.unwrap_or("units")),
    }
}

/// A line for each cue.
fn smallest_effects(effects: &[Sensitivity]) -> Vec<String> {
    let size = |effect: &Sensitivity| amount(effect.size, effect.unit.as_deref());
    let over =
        |effect: &Sensitivity| format!("{} over {}", size(effect), laocoon_core::counted(effect.samples, "sample"));
    let (steps, others): (Vec<_>, Vec<_>) = effects.iter().partition(|effect| effect.signature == TraceSignature::Mean);
    let others = others.into_iter().map(|effect| match effect.signature {
        TraceSignature::Line => format!("a tone of {} that keeps time with the trigger", size(effect)),
        TraceSignature::Tone => format!("a free tone of {}", size(effect)),
        TraceSignature::Spread => format!("a variance of {}", over(effect)),
        TraceSignature::Gain => format!("a gain of {}", size(effect)),
        TraceSignature::Level => format!("an offset of {}", size(effect)),
        TraceSignature::Burst | TraceSignature::Mean => {
            format!("{} in {} traces", over(effect), effect.traces.unwrap_or(1))
        }
    });
    let steps = steps.into_iter().map(over).join(", ");
    std::iter::once(steps).filter(|steps| !steps.is_empty()).chain(others).collect()
}

fn is_throughout(window: &Window) -> bool {
    matches!(window.signature, TraceSignature::Gain | TraceSignature::Level)
}

fn place(window: &Window, info: &TraceInfo) -> String {
    let place = match (window.cycles_per_sample, info.sample_period_s) {
        (Some(cycles), Some(period)) => quantity(cycles / period, "Hz"),
        (Some(cycles), None) => format!("{} cycles a sample", significant(cycles, 3)),
        (None, _) if is_throughout(window) => "throughout".into(),
        (None, _) if window.end == window.start + 1 => format!("sample {}", window.start),
        (None, _) => format!("samples {} to {}", window.start, window.end - 1),
    };
    window.channel.iter().map(String::as_str).chain([place.as_str()]).join(" ")
}

fn size(window: &Window, info: &TraceInfo) -> String {
    let size = amount(window.size, window.unit.as_deref());
    match (window.signature, window.amplitude) {
        (_, Some(amplitude)) => format!("{}, {size} the power", amount(amplitude, info.unit.as_deref())),
        (TraceSignature::Spread, _) => format!("{size} the variance"),
        (TraceSignature::Gain, _) => format!("{size} as large"),
        _ => size,
    }
}

fn places(chip: &ChipVerdict<Window>, info: &TraceInfo) -> String {
    let with_size = |window| format!("{} ({})", place(window, info), size(window, info));
    chip.locations.iter().take(SHOWN_PLACES).map(with_size).join(", ")
}

fn window_table(windows: &[Window], info: &TraceInfo) -> DataTable {
    DataTable::new(["Place", "Time", "Difference", "Traces"]).with_rows(windows.iter().map(|window| {
        let time = match (window.seconds, window.cycles_per_sample) {
            (Some([start, end]), None) => format!("{} to {}", quantity(start, "s"), quantity(end, "s")),
            _ => String::new(),
        };
        let traces = if window.traces.is_empty() { "all".to_owned() } else { window.traces.iter().join(", ") };
        [place(window, info), time, size(window, info), traces].map(Into::into)
    }))
}

fn with_evidence(page: Document, result: &TraceScreening, evidence: &Evidence) -> Document {
    let chip = &result.screening.chips[evidence.chip];
    let info = &result.info;
    let cells = evidence.difference.len();
    let cell_of = |sample: usize| (sample as f64 - evidence.start as f64) / evidence.bin as f64;
    let time = Axis::time(info, evidence.bin).starting_at(-cell_of(0));
    let frequency = Axis::frequency(info, cells, evidence.bin);
    let shown = chip.locations.iter().filter(|window| window.channel == evidence.channel && !is_throughout(window));
    let (tones, windows): (Vec<_>, Vec<_>) = shown.partition(|window| window.cycles_per_sample.is_some());
    let in_cells = |window: &&Window| cell_of(window.start) as usize..cells.min(cell_of(window.end).ceil() as usize);
    let windows = windows.iter().map(in_cells).filter(|window| !window.is_empty()).collect_vec();
    let marked = |y_title: &str, values: &[f64], part: Range<usize>| {
        let within = windows.iter().filter(|window| window.start < part.end && part.start < window.end);
        let bands = within.map(|window| (time.at(window.start as f64 - 0.5), time.at(window.end as f64 - 0.5)));
        let curve = time.starting_at(part.start as f64).line("", &values[part.clone()]).toned(Tone::Neutral);
        time.chart(y_title).with(Series::bands("suspect window", bands)).with(curve)
    };
    let both = |axis: &Axis, y_title: String, [reference, own]: [Vec<f64>; 2]| {
        axis.chart(y_title)
            .with(axis.line("reference", &reference).toned(Tone::Good))
            .with(axis.line(&chip.id, &own).toned(Tone::Bad))
    };
    let difference_title = format!("Difference ({})", unit(info));
    let mut difference = marked(&difference_title, &evidence.difference, 0..cells);
    // A wide step is lost in the noise of single samples.
    if let Some(width) = windows.first().map(|window| window.len() / 4).filter(|&width| 64 * width >= cells.max(256)) {
        let points = evidence.smoothed_difference(width, width / 4).map(|(cell, mean)| (time.at(cell as f64), mean));
        difference =
            difference.with(Series::line(format!("mean of {} samples", width * evidence.bin), points).toned(Tone::Bad));
    }
    let bins = tones.iter().filter_map(|tone| Some(tone.cycles_per_sample? * (cells * evidence.bin) as f64));
    let bands =
        bins.filter(|&bin| 2.0 * bin <= cells as f64).map(|bin| (frequency.at(bin - 2.0), frequency.at(bin + 2.0)));
    let spectrum =
        both(&frequency, "Power (dB)".into(), evidence.powers_db()).with(Series::bands("suspect frequency", bands));
    let channel = evidence.channel.as_ref().map_or(String::new(), |channel| format!(", most on {channel}"));
    let page = page.heading(format!("{}: {}{channel}", chip.id, chip.verdict));
    let page = if chip.locations.is_empty() { page } else { page.table(window_table(&chip.locations, info)) };
    let mut page = page
        .figure(
            "Mean traces, aligned, at their own gain and offset.",
            both(&time, format!("Mean ({})", unit(info)), evidence.means.clone()),
        )
        .figure("Their difference, after gain, offset, delay and bandwidth are allowed for.", difference);
    if let Some(window) = windows.first().filter(|window| 4 * CLOSE_UP * window.len().max(CLOSE_UP) < cells) {
        let reach = CLOSE_UP * window.len().max(CLOSE_UP) / 2;
        let part = window.start.saturating_sub(reach)..cells.min(window.end + reach);
        page = page.figure("The same, around the first window.", marked(&difference_title, &evidence.difference, part));
    }
    page.figure(
        "t at each sample: the difference over the spread of clean captures, not of single traces.",
        marked("t (standard deviations)", &evidence.t, 0..cells),
    )
    .figure("The traces' mean power at each frequency.", spectrum)
}
