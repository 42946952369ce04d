//! What `insert` made.

use std::path::PathBuf;

use laocoon_core::first_few;
use laocoon_insert::Facts;
use serde::Serialize;

use super::rtl_insertion::RtlInsertion;
use crate::{Cell, DataTable, Document, Report};

#[derive(Debug, Serialize)]
#[serde(tag = "level", rename_all = "kebab-case")]
pub enum Insertion {
    Gates(GateInsertion),
    Rtl(RtlInsertion),
}

impl Report for Insertion {
    fn document(&self) -> Document {
        match self {
            Self::Gates(insertion) => insertion.document(),
            Self::Rtl(insertion) => insertion.document(),
        }
    }

    fn csv(&self) -> DataTable {
        match self {
            Self::Gates(insertion) => insertion.csv(),
            Self::Rtl(insertion) => insertion.csv(),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct GateInsertion {
    pub host: String,
    pub host_cells: usize,
    pub designs: Vec<Inserted>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Inserted {
    pub design: PathBuf,
    #[serde(flatten)]
    pub facts: Facts,
}

impl Report for GateInsertion {
    fn document(&self) -> Document {
        let document = Document::new(format!("Trojans inserted into {} ({} cells)", self.host, self.host_cells))
            .warnings(&self.warnings);
        let companions = "Beside each design are its .labels, its .stimulus and a testbench, .tb.sv.";
        let [Inserted { design, facts }] = &self.designs[..] else {
            return document.table(self.csv()).paragraph(companions);
        };
        let on = |nets: &[String]| if nets.is_empty() { String::new() } else { format!(", on {}", first_few(nets, 4)) };
        let effect = facts
            .output_differs_at_cycle
            .map_or("no output changes".into(), |cycle| format!("an output differs in cycle {cycle}"));
        let facts = [
            ("Design", design.display().to_string()),
            ("Trigger", format!("{}, {} gates{}", facts.trigger, facts.trigger_gates, on(&facts.taps))),
            ("Payload", format!("{}, {} gates{}", facts.payload, facts.payload_gates, on(&facts.targets))),
            ("Stimulus", format!("fires in cycle {}; {effect}", facts.fires_at_cycle)),
            ("Random inputs", format!("on in {} of {} simulated cycles", facts.random_firings, facts.random_cycles)),
        ];
        document.facts(facts).paragraph(companions)
    }

    fn csv(&self) -> DataTable {
        let row = |Inserted { design, facts }: &Inserted| -> [Cell; 6] {
            let gates = facts.trigger_gates + facts.payload_gates;
            [
                design.display().to_string().into(),
                facts.trigger.name().into(),
                facts.payload.name().into(),
                gates.into(),
                facts.fires_at_cycle.into(),
                (facts.random_firings as f64).into(),
            ]
        };
        DataTable::new(["design", "trigger", "payload", "gates", "fires_at_cycle", "random_firings"])
            .with_rows(self.designs.iter().map(row))
    }
}
