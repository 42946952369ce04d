//! What a saved reference holds.

use itertools::Itertools;
use laocoon_core::{counted, first_few};
use laocoon_screen::ReferenceSummary;

use crate::screening::{account_facts, with_provenance};
use crate::{DataTable, Document, Report, Tone, significant};

const LISTED: usize = 8;

impl Report for ReferenceSummary {
    fn document(&self) -> Document {
        let [measurement, reading] = match self.kind {
            "rings" => ["ring", "reading"],
            "traces" => ["sample", "trace"],
            _ => ["test", "reading"],
        };
        let mut facts = vec![(
            "Holds".to_owned(),
            format!("{} of {}", counted(self.readings, reading), counted(self.measurements, measurement)),
        )];
        facts.extend(account_facts(&self.account).into_iter().map(|(name, fact)| (name.to_owned(), fact)));
        for condition in &self.conditions {
            let range = condition.range.map(|range| range.iter().map(|&end| significant(end, 4)).dedup().join(" to "));
            facts
                .push((format!("`{}`", condition.name), range.unwrap_or_else(|| first_few(&condition.levels, LISTED))));
        }
        if !self.outliers.is_empty() {
            facts.push(("Unlike the others".to_owned(), first_few(&self.outliers, LISTED)));
        }
        let document = Document::new("Reference")
            .headline(Tone::Neutral, format!("A reference of {}.", counted(self.chips, "golden chip")))
            .facts(facts)
            .warnings(&self.warnings.worded());
        self.history.iter().fold(document, with_provenance)
    }

    fn csv(&self) -> DataTable {
        let row = [self.kind.into(), self.chips.into(), self.readings.into(), self.measurements.into()];
        DataTable::new(["kind", "chips", "readings", "measurements"]).with_rows([row])
    }
}
