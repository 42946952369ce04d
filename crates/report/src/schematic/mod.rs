//! A finding drawn as boxes and wires. A large one is drawn with its gates gathered into blocks.

mod blocks;
mod layout;

use itertools::Itertools;
use laocoon_scan::{Finding, Gate, Role};
use maud::{Markup, html};

use blocks::{Block, Grain};
use layout::{BOX_WIDTH, LINE, Layout};

/// Beyond these a drawing is no longer legible at the width of the page.
const MOST_BLOCKS: usize = 48;
const MOST_COLUMNS: usize = 9;
/// Letters that fit across a box.
const LETTERS: usize = 17;

#[derive(Clone, Debug)]
pub struct Schematic {
    gates: Vec<Gate>,
    triggers: Vec<String>,
    payloads: Vec<String>,
}

impl Schematic {
    pub fn of(finding: &Finding) -> Self {
        Self {
            gates: finding.gates.clone(),
            triggers: finding.triggers.iter().map(|trigger| trigger.net.clone()).collect(),
            payloads: finding.payloads.iter().map(|payload| payload.net.clone()).collect(),
        }
    }

    pub(crate) fn draw(&self) -> Markup {
        let gather = |grain| blocks::gather(&self.gates, &self.triggers, &self.payloads, grain);
        let small = |grain| Some(gather(grain)).filter(|blocks| blocks.len() <= MOST_BLOCKS).map(Layout::new);
        let detailed =
            [Grain::Gates, Grain::Cones].into_iter().filter_map(small).find(|layout| layout.columns <= MOST_COLUMNS);
        let layout = detailed.unwrap_or_else(|| Layout::new(gather(Grain::Parts)));
        let [width, height] = layout.size;
        html! {
            svg width=(width) height=(height) viewBox=(format!("0 0 {width} {height}")) role="img" aria-label="Schematic"
                font-family="ui-monospace, monospace" font-size="11" style="max-width: min(1080px, calc(100vw - 40px))" {
                @for wire in &layout.wires {
                    @let is_trigger = layout.blocks[wire.from].is_trigger;
                    path d=(curve(&wire.points)) fill="none" stroke=(if is_trigger { "#b3261e" } else { "#6b7686" })
                        stroke-width=(if is_trigger { 2.5 } else { 1.2 }) {}
                }
                @for (index, block) in layout.blocks.iter().enumerate() { (draw_block(block, &layout, index)) }
            }
            div.legend {
                @for role in self.gates.iter().map(|gate| gate.role).sorted().dedup() {
                    span { i style=(format!("background: {}", colours(role)[0])) {} (role.name()) }
                }
                @if !self.triggers.is_empty() { span { i style="background: #b3261e; height: 3px" {} "trigger net" } }
            }
        }
    }
}

/// The outline, and the fill.
pub(crate) fn colours(role: Role) -> [&'static str; 2] {
    match role {
        Role::Trigger => ["#b07d00", "#fff4d6"],
        Role::State => ["#0b5c8a", "#e5f2fa"],
        Role::Payload => ["#b3261e", "#fdeceb"],
    }
}

fn draw_block(block: &Block, layout: &Layout, index: usize) -> Markup {
    let [x, y] = layout.corners[index];
    let lines = &layout.lines[index];
    let [outline, fill] = colours(block.role);
    html! {
        g {
            title { (lines.join("\n")) }
            rect x=(x) y=(y) width=(BOX_WIDTH) height=(layout::height(lines)) rx="5" fill=(fill) stroke=(outline) {}
            @for (line, row) in lines.iter().zip(1..) {
                text x=(x + 6) y=(y + LINE * row) font-weight=[(row == 1).then_some("bold")] fill="#1d2430" { (shortened(line)) }
            }
        }
    }
}

/// The end of a long name tells more than its middle.
pub(crate) fn shortened(line: &str) -> String {
    match line.chars().count() {
        count if count <= LETTERS => line.to_owned(),
        count => line.chars().take(5).chain(['\u{2026}']).chain(line.chars().skip(count - (LETTERS - 6))).collect(),
    }
}

fn curve(points: &[[usize; 2]]) -> String {
    let bends = points
        .iter()
        .tuple_windows()
        .map(|([x0, y0], [x1, y1])| format!("C{0} {y0} {0} {y1} {x1} {y1}", (x0 + x1) / 2));
    points.iter().take(1).map(|[x, y]| format!("M{x} {y}")).chain(bends).collect()
}
