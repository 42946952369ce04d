//! Statistics for each sample.

use std::collections::BTreeMap;

use itertools::Itertools;
use laocoon_tables::is_clean_label;
use laocoon_traces::{Order, SampleType, Statistics, TraceError, TraceInfo};
use serde::Serialize;

use super::curves::Axis;
use crate::{Cell, Chart, DataTable, Document, Report, significant};

const PLOTTED_GROUPS: usize = 8;

#[derive(Serialize)]
pub struct SampleStatistics {
    groups: BTreeMap<String, Group>,
    /// With two groups: which is taken from which, and Welch's t of each order.
    #[serde(skip_serializing_if = "Option::is_none")]
    compared: Option<[String; 2]>,
    t: Vec<Vec<f64>>,
    snr: Vec<f64>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Group {
    traces: u64,
    mean: Vec<f64>,
    variance: Vec<f64>,
}

impl SampleStatistics {
    pub fn new(statistics: &Statistics, mut warnings: Vec<String>) -> Result<Self, TraceError> {
        let groups = statistics.groups();
        let pair = groups.iter().sorted_by_key(|(name, _)| is_clean_label(name)).collect_tuple();
        let mut t: Vec<Vec<f64>> = Vec::new();
        if let Some(((_, a), (_, b))) = pair {
            t = Order::ALL
                .into_iter()
                .filter(|&order| order <= a.order().min(b.order()))
                .map(|order| a.welch_t(b, order))
                .try_collect()?;
            warnings.push("t counts every trace as evidence, so it also flags drift and chip-to-chip differences; `screen` does not".into());
        }
        let mut snr = if groups.len() > 1 { statistics.signal_to_noise() } else { Vec::new() };
        // JSON has no infinity, and its null would read as no difference.
        t.iter_mut().flatten().chain(&mut snr).for_each(|value| *value = value.clamp(f64::MIN, f64::MAX));
        let group = |moments: &laocoon_traces::TraceMoments| Group {
            traces: moments.count(),
            mean: moments.mean().to_vec(),
            variance: moments.variance(),
        };
        Ok(Self {
            groups: groups.iter().map(|(name, moments)| (name.clone(), group(moments))).collect(),
            compared: pair.map(|(a, b)| [a.0.clone(), b.0.clone()]),
            t,
            snr,
            warnings,
        })
    }

    /// The curves that compare groups, by name.
    fn comparisons(&self) -> impl Iterator<Item = (String, &Vec<f64>)> {
        self.t
            .iter()
            .zip(1..)
            .map(|(t, order)| (format!("t{order}"), t))
            .chain([("snr".to_owned(), &self.snr)])
            .filter(|(_, curve)| !curve.is_empty())
    }

    fn samples(&self) -> usize {
        self.groups.values().next().map_or(0, |group| group.mean.len())
    }
}

impl Report for SampleStatistics {
    fn document(&self) -> Document {
        let axis = Axis::time(&TraceInfo::new("", 0, self.samples(), SampleType::Float64), 1);
        let sizes = self
            .groups
            .iter()
            .take(PLOTTED_GROUPS)
            .map(|(name, group)| format!("{name} ({})", group.traces))
            .join(", ");
        let mut facts = vec![
            ("Groups".to_owned(), format!("{}: {sizes}", self.groups.len())),
            ("Samples".to_owned(), self.samples().to_string()),
        ];
        facts.extend(self.compared.as_ref().map(|[a, b]| ("Compared".to_owned(), format!("{a} minus {b}"))));
        facts.extend(self.comparisons().map(|(name, curve)| {
            let peak = curve.iter().position_max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0);
            (format!("Largest {name}"), format!("{} at sample {peak}", significant(curve[peak], 4)))
        }));
        let means = self
            .groups
            .iter()
            .take(PLOTTED_GROUPS)
            .map(|(name, group)| axis.line(name, &group.mean))
            .fold(axis.chart("Mean"), Chart::with);
        let document = Document::new("Statistics of each sample")
            .facts(facts)
            .warnings(&self.warnings)
            .figure("Each group's mean trace.", means);
        self.comparisons().fold(document, |document, (name, curve)| {
            document.figure(format!("{name} at each sample."), axis.chart(name).with(axis.line("", curve)))
        })
    }

    fn csv(&self) -> DataTable {
        let own = self.groups.iter().flat_map(|(name, group)| {
            [(format!("mean {name}"), &group.mean), (format!("variance {name}"), &group.variance)]
        });
        let (names, curves): (Vec<String>, Vec<&Vec<f64>>) = own.chain(self.comparisons()).unzip();
        let row = |sample: usize| {
            std::iter::once(Cell::from(sample)).chain(curves.iter().map(move |curve| curve[sample].into()))
        };
        DataTable::new(std::iter::once("sample".to_owned()).chain(names)).with_rows((0..self.samples()).map(row))
    }
}
