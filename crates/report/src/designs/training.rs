//! What `train scan` made.

use std::path::PathBuf;

use laocoon_scan::training::{KindResult, Trained};
use serde::Serialize;

use crate::{Cell, DataTable, Document, Report};

#[derive(Serialize)]
pub struct ScanTraining {
    pub file: PathBuf,
    #[serde(flatten)]
    pub trained: Trained,
    pub kinds: Vec<KindResult>,
}

impl Report for ScanTraining {
    fn document(&self) -> Document {
        let Trained { clean, infected, false_alarm, false_alarms, detected, model, .. } = &self.trained;
        let document = Document::new("A model for scan")
            .facts([
                ("File", self.file.display().to_string()),
                ("Model", model.provenance().to_owned()),
                ("Default false-alarm rate", format!("{false_alarm:.3}")),
                ("Trojans detected", format!("{detected} of {infected}")),
                ("False alarms", format!("{false_alarms} of {clean}")),
            ])
            .paragraph("Each design was scored by a model that never saw its host. The threshold was set on these clean designs.");
        if self.kinds.is_empty() {
            document
        } else {
            document.paragraph("By kind, on a quarter of the hosts:").table(self.csv())
        }
    }

    fn csv(&self) -> DataTable {
        let row = |kind: &KindResult| -> [Cell; 4] {
            [kind.kind.clone().into(), kind.designs.into(), kind.detected.into(), kind.detected_untaught.into()]
        };
        let mut rows: Vec<_> = self.kinds.iter().map(row).collect();
        if rows.is_empty() {
            rows.push(["all".into(), self.trained.infected.into(), self.trained.detected.into(), "".into()]);
        }
        DataTable::new(["kind", "designs", "detected", "detected_untaught"]).with_rows(rows)
    }
}
