use itertools::Itertools;
use laocoon_screen::traces::{Evidence, TraceScreening, Window};
use laocoon_screen::{ChipVerdict, TraceSignature, Verdict};
use laocoon_traces::TraceInfo;

use super::curves::{Axis, quantity, unit};
use crate::screening::{chip_table, lot_facts, opening, with_ranking};
use crate::{Chart, DataTable, Document, Report, Series, Tone, significant};

/// Places named in a row of the table of chips.
const SHOWN_PLACES: usize = 2;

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
        let effects = self.smallest_effects.iter().map(|effect| {
            format!("{} {} over {} samples", significant(effect.size, 2), unit(&self.info), effect.samples)
        });
        if !self.smallest_effects.is_empty() {
            facts.push(("Smallest visible", effects.format(", ").to_string()));
        }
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

fn place(window: &Window, info: &TraceInfo) -> String {
    match (window.cycles_per_sample, info.sample_period_s) {
        (Some(cycles), Some(period)) => quantity(cycles / period, "Hz"),
        (Some(cycles), None) => format!("{} cycles a sample", significant(cycles, 3)),
        (None, _) => format!("samples {} to {}", window.start, window.end - 1),
    }
}

fn places(chip: &ChipVerdict<Window>, info: &TraceInfo) -> String {
    chip.locations.iter().take(SHOWN_PLACES).map(|window| place(window, info)).join(", ")
}

fn window_table(windows: &[Window], info: &TraceInfo) -> DataTable {
    DataTable::new(["Place", "Time", "Difference", "Traces"]).with_rows(windows.iter().map(|window| {
        let time = match (window.seconds, window.cycles_per_sample) {
            (Some([start, end]), None) => format!("{} to {}", quantity(start, "s"), quantity(end, "s")),
            _ => String::new(),
        };
        let size = match window.signature {
            TraceSignature::Spread | TraceSignature::Tone => {
                format!("{} times the variance", significant(window.size, 2))
            }
            _ => format!("{} {}", significant(window.size, 2), unit(info)),
        };
        let traces = if window.traces.is_empty() { "all".to_owned() } else { window.traces.iter().join(", ") };
        [place(window, info), time, size, traces].map(Into::into)
    }))
}

fn with_evidence(page: Document, result: &TraceScreening, evidence: &Evidence) -> Document {
    let chip = &result.screening.chips[evidence.chip];
    let info = &result.info;
    let time = Axis::time(info, result.bin);
    let frequency = Axis::frequency(info);
    let windows = chip.locations.iter().filter(|window| window.cycles_per_sample.is_none()).collect_vec();
    let marked = |chart: Chart, values: &[f64]| {
        let (low, high) =
            values.iter().fold((0.0_f64, 0.0_f64), |(low, high), &value| (low.min(value), high.max(value)));
        let outline = |(window, number): (&&Window, usize)| {
            let [left, right] =
                [window.start, window.end].map(|sample| time.at(sample as f64 / result.bin as f64 - 0.5));
            let corners = [(left, low), (left, high), (right, high), (right, low), (left, low)];
            Series::line(if number == 0 { "suspect window" } else { "" }, corners).toned(Tone::Unsure)
        };
        windows.iter().zip(0..).map(outline).fold(chart.with(time.line("", values).toned(Tone::Neutral)), Chart::with)
    };
    let both = |axis: &Axis, y_title: String, [reference, own]: [Vec<f64>; 2]| {
        axis.chart(y_title)
            .with(axis.line("reference", &reference).toned(Tone::Good))
            .with(axis.line(&chip.id, &own).toned(Tone::Bad))
    };
    let mut difference = marked(time.chart(format!("Difference ({})", unit(info))), &evidence.difference);
    // A wide step is lost in the noise of single samples.
    if let Some(width) =
        windows.first().map(|window| (window.end - window.start) / result.bin / 4).filter(|&width| width >= 4)
    {
        let points = evidence.smoothed_difference(width, width / 4).map(|(cell, mean)| (time.at(cell as f64), mean));
        difference =
            difference.with(Series::line(format!("mean of {} samples", width * result.bin), points).toned(Tone::Bad));
    }
    let page = page.heading(format!("{}: {}", chip.id, chip.verdict));
    let page = if chip.locations.is_empty() { page } else { page.table(window_table(&chip.locations, info)) };
    page.figure(
        "Mean traces, aligned, at their own gain and offset.",
        both(&time, format!("Mean ({})", unit(info)), evidence.means.clone()),
    )
    .figure("Their difference, after gain, offset, delay and bandwidth are allowed for.", difference)
    .figure(
        "t at each sample: the difference over the spread of clean captures, not of single traces.",
        marked(time.chart("t"), &evidence.t),
    )
    .figure("The traces' mean power at each frequency.", both(&frequency, "Power (dB)".into(), evidence.powers_db()))
}
