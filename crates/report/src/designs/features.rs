//! The area and power features of designs.

use laocoon_logic::Conditions;
use laocoon_netlist::DesignMetrics;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Cell, DataTable, Document, Report};

#[derive(Debug, Serialize)]
pub struct DesignFeatures {
    /// `None` for metrics that were read from synthesis reports.
    conditions: Option<Conditions>,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    designs: Vec<Row>,
}

#[derive(Debug, Serialize)]
pub struct MeasuredDesign {
    #[serde(flatten)]
    pub metrics: DesignMetrics,
    /// Whether laocoon mapped it to the library's cells.
    pub synthesised: bool,
}

#[derive(Debug, Serialize)]
struct Row {
    #[serde(flatten)]
    design: MeasuredDesign,
    features: Map<String, Value>,
}

impl From<MeasuredDesign> for Row {
    fn from(design: MeasuredDesign) -> Self {
        let names = DesignMetrics::FEATURES.map(String::from);
        Self { features: names.into_iter().zip(design.metrics.features().map(Value::from)).collect(), design }
    }
}

impl DesignFeatures {
    /// From synthesis reports.
    pub fn reported(designs: Vec<DesignMetrics>) -> Self {
        let designs = designs.into_iter().map(|metrics| MeasuredDesign { metrics, synthesised: false }.into());
        Self { conditions: None, label: None, designs: designs.collect() }
    }

    pub fn measured(designs: Vec<MeasuredDesign>, conditions: Conditions) -> Self {
        Self { conditions: Some(conditions), label: None, designs: designs.into_iter().map(Row::from).collect() }
    }

    /// Gives every design this label, so that the table can be trained on.
    pub fn labelled(self, label: Option<String>) -> Self {
        Self { label, ..self }
    }
}

impl Report for DesignFeatures {
    fn document(&self) -> Document {
        let source = match self.conditions {
            Some(Conditions { period_ns, toggle_rate, uniform, .. }) => format!(
                "Power is estimated at a clock period of {period_ns} ns, with {toggle_rate} changes per cycle on each {}.",
                if uniform { "net" } else { "input" }
            ),
            None => "Read from synthesis reports.".into(),
        };
        let header = [
            "design",
            "ports",
            "nets",
            "cells",
            "sequential",
            "references",
            "area",
            "switching mW",
            "dynamic mW",
            "total mW",
        ];
        let row = |Row { design: MeasuredDesign { metrics, .. }, .. }: &Row| {
            let [ports, nets, cells, sequential, references, switching, dynamic, .., total] = metrics.features();
            let numbers =
                [ports, nets, cells, sequential, references, metrics.area.cell_area, switching, dynamic, total];
            [Cell::from(&metrics.design)].into_iter().chain(numbers.map(Cell::from))
        };
        let synthesised = match self.designs.iter().filter(|row| row.design.synthesised).count() {
            0 => String::new(),
            count => format!(
                " laocoon synthesised {count} of {}; compare those only with others that it synthesised.",
                self.designs.len()
            ),
        };
        let table = DataTable::new(header).with_rows(self.designs.iter().map(row));
        Document::new("Area and power")
            .table(table)
            .paragraph(format!("{source}{synthesised} The CSV form and the output file give all 11 features."))
    }

    /// The name is in `chip`, the column that tables use to say whose row it is.
    fn csv(&self) -> DataTable {
        let row = |Row { design: MeasuredDesign { metrics, .. }, .. }: &Row| {
            [&metrics.design]
                .into_iter()
                .chain(&self.label)
                .map(Cell::from)
                .collect::<Vec<_>>()
                .into_iter()
                .chain(metrics.features().map(Cell::from))
        };
        DataTable::new(["chip"].into_iter().chain(self.label.as_ref().map(|_| "label")).chain(DesignMetrics::FEATURES))
            .with_rows(self.designs.iter().map(row))
    }
}
