//! What `insert` made of RTL.

use std::path::PathBuf;

use laocoon_core::first_few;
use laocoon_insert::rtl::RtlFacts;
use serde::Serialize;

use crate::{Cell, DataTable, Document, Report};

#[derive(Debug, Serialize)]
pub struct RtlInsertion {
    pub host: String,
    pub designs: Vec<RtlInserted>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct RtlInserted {
    /// The folder of its sources, or its one file.
    pub design: PathBuf,
    pub labels: PathBuf,
    /// How many lines were added or changed.
    pub lines: usize,
    #[serde(flatten)]
    pub facts: RtlFacts,
}

impl Report for RtlInsertion {
    fn document(&self) -> Document {
        let document = Document::new(format!("Trojans written into {}", self.host)).warnings(&self.warnings);
        let [RtlInserted { design, labels, lines, facts }] = &self.designs[..] else {
            return document.table(self.csv()).paragraph("In each folder, design.json lists the Trojan's lines.");
        };
        let payloads = [facts.payload].into_iter().chain(facts.more_payloads.iter().copied());
        let payloads: Vec<String> = payloads.map(|kind| kind.to_string()).collect();
        let mut payload = format!("{}, in {}", payloads.join(" and "), facts.payload_module);
        for (verb, signals) in [("changes", &facts.targets), ("gives away", &facts.leaked)] {
            if !signals.is_empty() {
                payload += &format!("; {verb} {}", first_few(signals, 4));
            }
        }
        document.facts([
            ("Design", design.display().to_string()),
            ("Trigger", format!("{}, in {}", facts.trigger, facts.trigger_module)),
            ("Payload", payload),
            ("Lines", format!("{lines} added or changed, listed in {}", labels.display())),
        ])
    }

    fn csv(&self) -> DataTable {
        let row = |RtlInserted { design, lines, facts, .. }: &RtlInserted| -> [Cell; 5] {
            [
                design.display().to_string().into(),
                facts.trigger.to_string().into(),
                facts.payload.to_string().into(),
                facts.payload_module.clone().into(),
                (*lines).into(),
            ]
        };
        DataTable::new(["design", "trigger", "payload", "module", "lines"]).with_rows(self.designs.iter().map(row))
    }
}
