//! Statistics for each sample.

use itertools::Itertools;
pub use laocoon_traces::SampleStatistics;
use laocoon_traces::{SampleType, TraceInfo};

use super::curves::Axis;
use crate::{Cell, Chart, DataTable, Document, Report, significant};

const PLOTTED_GROUPS: usize = 8;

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
        for (name, sample, value) in self.peaks() {
            facts.push((format!("Largest {name}"), format!("{} at sample {sample}", significant(value, 4))));
        }
        let means = self
            .groups
            .iter()
            .take(PLOTTED_GROUPS)
            .map(|(name, group)| axis.line(name, &group.mean))
            .fold(axis.chart("Mean"), Chart::with);
        let document = Document::new("Statistics of each sample")
            .facts(facts)
            .warnings(&self.warnings.worded())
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
