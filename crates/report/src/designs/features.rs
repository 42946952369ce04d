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
struct Row {
    #[serde(flatten)]
    metrics: DesignMetrics,
    features: Map<String, Value>,
}

impl DesignFeatures {
    pub fn new(designs: Vec<DesignMetrics>, conditions: Option<Conditions>) -> Self {
        let named = |metrics: &DesignMetrics| {
            DesignMetrics::FEATURES.map(String::from).into_iter().zip(metrics.features().map(Value::from)).collect()
        };
        Self {
            conditions,
            label: None,
            designs: designs.into_iter().map(|metrics| Row { features: named(&metrics), metrics }).collect(),
        }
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
        let row = |Row { metrics, .. }: &Row| {
            let [ports, nets, cells, sequential, references, switching, dynamic, .., total] = metrics.features();
            let numbers =
                [ports, nets, cells, sequential, references, metrics.area.cell_area, switching, dynamic, total];
            [Cell::from(&metrics.design)].into_iter().chain(numbers.map(Cell::from))
        };
        let table = DataTable::new(header).with_rows(self.designs.iter().map(row));
        Document::new("Area and power")
            .table(table)
            .paragraph(format!("{source} The CSV form and the output file give all 11 features."))
    }

    /// The name is in `chip`, the column that tables use to say whose row it is.
    fn csv(&self) -> DataTable {
        let row = |Row { metrics, .. }: &Row| {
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
