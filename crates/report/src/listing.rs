//! An item's lines of source, with those around them.

use std::collections::HashMap;

use laocoon_netlist::Location;
use laocoon_scan::{Finding, Role, SourceLine};
use maud::{Markup, html};

use crate::schematic::colours;
use crate::text::printable;

const STYLE: &str = "font: 12px/1.5 ui-monospace, monospace; white-space: pre; overflow-x: auto; \
    width: min(1060px, calc(100vw - 60px)); padding: 6px 0; border: 1px solid #e1e5eb; border-radius: 4px";

#[derive(Clone, Debug)]
pub struct Listing {
    lines: Vec<SourceLine>,
    /// Of the item's own lines. A line with several is given the last of them.
    roles: HashMap<Location, Role>,
}

impl Listing {
    pub fn of(finding: &Finding) -> Self {
        let mut roles = HashMap::new();
        for gate in &finding.gates {
            if let Some(location) = &gate.location {
                let role = roles.entry(location.clone()).or_insert(gate.role);
                *role = gate.role.max(*role);
            }
        }
        Self { lines: finding.marks.source.clone(), roles }
    }

    pub(crate) fn draw(&self) -> Markup {
        let follows = |a: &SourceLine, b: &SourceLine| {
            a.location.file == b.location.file && a.location.line + 1 == b.location.line
        };
        html! {
            div style=(STYLE) {
                @for run in self.lines.chunk_by(follows) {
                    div style="color: #5b6575; padding: 4px 8px 0" { (run[0].location.file.display()) }
                    @for line in run { (self.draw_line(line)) }
                }
            }
        }
    }

    fn draw_line(&self, line: &SourceLine) -> Markup {
        let role = self.roles.get(&line.location);
        let [edge, fill] = role.map_or(["transparent"; 2], |&role| colours(role));
        html! {
            div style=(format!("border-left: 4px solid {edge}; background: {fill}")) title=[role.map(|role| role.name())] {
                span style="color: #8a93a2" { (format!("{:>6}  ", line.location.line)) }
                (printable(&line.text.replace('\t', "    ")))
            }
        }
    }
}
