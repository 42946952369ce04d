use std::path::PathBuf;

use laocoon_core::counted;
use laocoon_sensors::capture::Captured;
use laocoon_sensors::{GOLDEN_CHIPS, Host, LARGEST_TRIED_PERCENT, LayoutKind, Load, Network, Proposal, Ring, Target};
use serde::Serialize;

use crate::{Cell, DataTable, Document, HeatMap, Palette, Report, Tile, significant};

/// A network of rings, and the files that hold it.
#[derive(Serialize)]
pub struct SensorNetwork {
    pub target: Target,
    pub board: &'static str,
    /// Of places.
    pub unit: &'static str,
    pub stages: usize,
    pub counter_bits: u32,
    pub gate_microseconds: f64,
    /// The frequency at which the counter overflows.
    pub highest_mhz: f64,
    pub clock_mhz: f64,
    pub baud: u32,
    pub rings: Vec<Ring>,
    pub load: Option<Load>,
    pub design: Option<Host>,
    pub proposal: Option<Proposal>,
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

impl SensorNetwork {
    pub fn new(Network { circuit, rings, load }: Network) -> Self {
        Self {
            target: circuit.board.target,
            board: circuit.board.name,
            unit: circuit.board.target.unit(),
            stages: circuit.stages,
            counter_bits: circuit.counter_bits,
            gate_microseconds: circuit.window_microseconds(),
            highest_mhz: circuit.highest_mhz(),
            clock_mhz: circuit.clock_mhz,
            baud: circuit.baud,
            rings,
            load,
            design: None,
            proposal: None,
            files: Vec::new(),
            warnings: Vec::new(),
        }
    }

    fn facts(&self) -> Vec<(&'static str, String)> {
        let Self { counter_bits, clock_mhz, baud, .. } = self;
        let gate = significant(self.gate_microseconds, 4);
        let highest = significant(self.highest_mhz, 3);
        let mut facts = vec![
            ("Counter", format!("{counter_bits} bits over {gate} microseconds; it overflows at {highest} MHz")),
            ("Clock", format!("{clock_mhz} MHz")),
            ("Serial port", format!("{baud} baud")),
        ];
        if let Some(Load { flip_flops, position: [x, y], nearest_ring, .. }) = &self.load {
            let size = counted(*flip_flops, "flip-flop");
            facts.push(("Test load", format!("{size} around x {x:.0}, y {y:.0}; the nearest ring is {nearest_ring}")));
        }
        if let Some(design) = &self.design {
            let listed = |names: &[String]| if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            let driven = counted(design.driven_inputs, "input bit");
            facts.push(("Design", format!("{}; the LFSR drives {driven}", design.top)));
            facts.push(("Its clocks", listed(&design.clocks)));
            facts.push(("Its resets", listed(&design.resets)));
        }
        let written = match self.files.first().and_then(|file| file.parent()) {
            Some(folder) => format!("{} in {}", counted(self.files.len(), "file"), folder.display()),
            None => "nothing, as no output was named".to_owned(),
        };
        facts.push(("Wrote", written));
        facts
    }

    fn with_proposal(&self, document: Document, proposal: &Proposal) -> Document {
        let size = |percent: Option<f64>| match percent {
            Some(percent) => Cell::shown_as(percent, format!("{}%", significant(percent, 2))),
            None => format!("over {LARGEST_TRIED_PERCENT}%").into(),
        };
        let mut table = DataTable::new(["Layout", "Against golden chips", "Against a baseline", "Widest gap", ""]);
        for layout in &proposal.layouts {
            let name = match layout.kind {
                LayoutKind::Grid(grid) => format!("grid {}x{}", grid.rows, grid.columns),
                LayoutKind::Fitted => "fitted".to_owned(),
            };
            table.push([
                name.into(),
                size(layout.against_golden_percent),
                size(layout.against_baseline_percent),
                Cell::shown_as(layout.widest_gap, format!("{:.1} {}", layout.widest_gap, self.unit)),
                if layout.chosen { "chosen" } else { "" }.into(),
            ]);
        }
        let site = match proposal.placed_cells {
            Some(cells) => format!("at any of the design's {}", counted(cells, "cell")),
            None => "anywhere among the rings".to_owned(),
        };
        document.heading("Smallest visible Trojan, on simulated chips").table(table).paragraph(format!(
            "Each size is the slowing at the Trojan's centre that flags nine chips in ten, against {GOLDEN_CHIPS} golden \
             chips or the chip's own earlier readings. The Trojan lies {site}. Its supply drop is assumed to be \
             Gaussian, with a standard deviation of {} {}.",
            significant(proposal.trojan_spread, 3),
            self.unit
        ))
    }

    /// Each ring's height above the die's lower edge colours its tile.
    fn map(&self) -> HeatMap {
        let tile =
            |name: &str, [x, y]: [f64; 2], marked| Tile { position: [x, -y], value: y, name: name.into(), marked };
        let rings = self.rings.iter().map(|ring| tile(&ring.ring, ring.position, false));
        let load = self.load.iter().map(|load| tile("load", load.position, true));
        HeatMap { tiles: rings.chain(load).collect(), palette: Palette::Sequential, unit: format!(" {}", self.unit) }
    }
}

impl Report for SensorNetwork {
    fn document(&self) -> Document {
        let title = format!("{} of {} stages for {}", counted(self.rings.len(), "ring"), self.stages, self.board);
        let mut document = Document::new(title).warnings(&self.warnings).facts(self.facts());
        if let Some(proposal) = &self.proposal {
            document = self.with_proposal(document, proposal);
        }
        document.page_only(|page| page.heading("Places").figure("The rings on the die", self.map()).table(self.csv()))
    }

    fn csv(&self) -> DataTable {
        let row = |ring: &Ring| [(&ring.ring).into(), ring.position[0].into(), ring.position[1].into()];
        DataTable::new(["ring", "x", "y"]).with_rows(self.rings.iter().map(row))
    }
}

impl Report for Captured {
    fn document(&self) -> Document {
        let Self { chip, readings, rings, .. } = self;
        let means = || rings.iter().filter_map(|ring| ring.mean_mhz);
        let [slowest, fastest] = [f64::min, f64::max].map(|pick| significant(means().fold(f64::NAN, pick), 5));
        Document::new(format!("{} of {} from {chip}", counted(*readings, "reading"), counted(rings.len(), "ring")))
            .warnings(&self.warnings.worded())
            .facts([
                ("Appended to", self.table.display().to_string()),
                ("Frequencies", format!("{slowest} to {fastest} MHz")),
                ("Test load", if self.load { "on" } else { "off" }.to_owned()),
            ])
            .page_only(|page| page.table(self.csv()))
    }

    fn csv(&self) -> DataTable {
        let number = |value: Option<f64>| Cell::from(value.unwrap_or(f64::NAN));
        let rows = self.rings.iter().map(|it| [(&it.ring).into(), number(it.mean_mhz), number(it.deviation_mhz)]);
        DataTable::new(["ring", "mean_mhz", "deviation_mhz"]).with_rows(rows)
    }
}
