use std::path::{Path, PathBuf};

use laocoon_core::Setting;
use laocoon_report::rings::SensorNetwork;
use laocoon_sensors::{
    BOARDS, Board, Circuit, Die, File, Host, LoadPlan, Network, Point, Preset, Proposal, Request, Rings, Target,
    grid_over, read_placed,
};
use laocoon_tables::Grid;

use crate::choice::{Choice, written};
use crate::error::{Refusal, Result, in_range, not_both, only_with, require};
use crate::options::options;
use crate::outcome::outcome_with_warnings;
use crate::reading::designs::DesignOptions;
use crate::run::Run;
use crate::session::Session;

const USUAL_GRID: Grid = Grid { rows: 4, columns: 8 };

options! {
    /// For [`sensors`].
    pub struct SensorOptions {
        /// Write the Verilog, constraints, scripts and positions into this folder.
        output: Option<PathBuf> = None,
        /// The kind of chip [default: the board's].
        #[serde(with = "written")]
        target: Option<Target> = None => Target::names(),
        /// The board, which gives the part, the clock and the pins [default: the target's first].
        #[serde(with = "written")]
        board: Option<&'static Board> = None => <&Board>::names(),
        /// Take the defaults, and the board, from a paper's set-up.
        #[serde(with = "written")]
        preset: Option<Preset> = None => Preset::names(),
        /// The rings, spread evenly [default: 4x8].
        #[serde(with = "written")]
        grid: Option<Grid> = None,
        /// Propose places for this many rings, and say what size of Trojan each layout would show.
        rings: Option<usize> = None,
        /// A placed design for the rings to watch: nextpnr's JSON, Vivado's XDC or a DEF file.
        placed: Option<PathBuf> = None,
        /// For a proposal, the standard deviation of a Trojan's supply drop [default: a tenth of the die].
        trojan_spread: Option<f64> = None,
        /// An ASIC's width and height in micrometres [default: 1000 by 1000].
        die: Vec<u32> = Vec::new(),
        /// Keep the rings between two corners, in slices, tiles or micrometres [default: the whole die].
        area: Vec<u32> = Vec::new(),
        /// The gates in each ring's loop, an odd number [default: 5].
        stages: Option<usize> = None,
        /// How long each ring is counted, in microseconds [default: 1000].
        gate: Option<f64> = None,
        /// The counter's width [default: 24].
        counter_bits: Option<u32> = None,
        /// Add a test load of this many toggling flip-flops, which `capture` can switch on.
        load: Option<usize> = None,
        /// The test load's x and y [default: the middle].
        load_at: Vec<u32> = Vec::new(),
        /// The clock's frequency [default: the board's].
        clock_mhz: Option<f64> = None,
        /// The serial port's speed.
        baud: u32 = Circuit::USUAL_BAUD,
        /// The FPGA's pins for the clock, for receiving and for sending [default: the board's].
        pins: Vec<String> = Vec::new(),
    }
    with { designs: DesignOptions }
}

impl Choice for &'static Board {
    fn choices() -> Vec<(Self, &'static str, &'static str)> {
        BOARDS.iter().map(|board| (board, board.name, board.about)).collect()
    }
}

outcome_with_warnings!(SensorNetwork);

/// Lays out a network of ring oscillators, around the design in these files if there are any, and writes it as Verilog.
pub fn sensors(design: &[PathBuf], options: &SensorOptions, session: &Session) -> Result<SensorNetwork> {
    let run = Run::begin(session)?;
    not_both(("grid", options.grid.is_some()), ("rings", options.rings.is_some()))?;
    let board = options.board()?;
    let circuit = options.circuit(board)?;
    let die = options.die(board)?;
    let load = options.load()?;
    if let Some(folder) = &options.output {
        run.outputs.allow_folder(folder)?;
    }
    let has_design = !design.is_empty() || options.designs.has_list();
    let netlist = if has_design { Some(options.designs.read(design, &run)?) } else { None };
    let host = netlist.as_ref().map(Host::new).transpose()?;

    let proposal = options.proposal(&circuit, &die, &run)?;
    let places = match &proposal {
        Some(proposal) => proposal.chosen().positions.clone(),
        None => grid_over(die.bounds(), options.grid()),
    };
    let network = Network::place(circuit, &die, &places, load)?;
    let files = match &options.output {
        Some(folder) => write(&network.files(host.as_ref()), folder, &run)?,
        None => Vec::new(),
    };
    let warnings = netlist.map(|netlist| netlist.notes()).unwrap_or_default();
    run.finish(SensorNetwork { design: host, proposal, files, warnings, ..SensorNetwork::new(network) })
}

fn write(files: &[File], folder: &Path, run: &Run) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for file in files {
        let claim = run.outputs.claim(&folder.join(file.name))?;
        run.outputs.write(&claim, |out| out.write_all(file.text.as_bytes()))?;
        paths.push(claim.path().to_owned());
    }
    Ok(paths)
}

impl SensorOptions {
    fn board(&self) -> Result<&'static Board> {
        if let Some(board) = self.board {
            in_range("board", self.target.is_none_or(|target| target == board.target), "one of the target's")?;
            return Ok(board);
        }
        match (self.preset.map(Preset::board), self.target) {
            (Some(board), target) if target.is_none_or(|target| target == board.target) => Ok(board),
            (_, Some(target)) => Ok(target.usual_board()),
            (_, None) => Err(Refusal::OutOfRange(Setting("target"), "given, unless a board or a preset is").into()),
        }
    }

    fn grid(&self) -> Grid {
        self.grid.or(self.preset.map(Preset::grid)).unwrap_or(USUAL_GRID)
    }

    fn circuit(&self, board: &'static Board) -> Result<Circuit> {
        in_range("pins", self.pins.is_empty() || board.target != Target::Asic, "left out for an ASIC")?;
        let mut usual = Circuit::for_board(board);
        if let Some(preset) = self.preset {
            usual = usual.with_preset(preset);
        }
        Ok(Circuit {
            board,
            stages: self.stages.unwrap_or(usual.stages),
            counter_bits: self.counter_bits.unwrap_or(usual.counter_bits),
            gate_microseconds: self.gate.unwrap_or(usual.gate_microseconds),
            clock_mhz: self.clock_mhz.unwrap_or(usual.clock_mhz),
            baud: self.baud,
            pins: if self.pins.is_empty() { usual.pins } else { self.pins.clone() },
        })
    }

    fn die(&self, board: &Board) -> Result<Die> {
        in_range("die", self.die.is_empty() || board.target == Target::Asic, "left out for an FPGA")?;
        let die = if self.die.is_empty() { Die::of(board) } else { Die::of_size(&self.die)? };
        if !self.area.is_empty() {
            return Ok(die.watching(&self.area)?);
        }
        match self.preset.filter(|preset| preset.board() == board).and_then(Preset::area) {
            Some(area) => Ok(die.watching(&area)?),
            None => Ok(die),
        }
    }

    fn load(&self) -> Result<Option<LoadPlan>> {
        only_with(("load", self.load.is_some()), &[("load_at", !self.load_at.is_empty())])?;
        let position: Option<Point> = <[u32; 2]>::try_from(self.load_at.as_slice()).ok().map(|it| it.map(f64::from));
        require(self.load_at.is_empty() || position.is_some(), Refusal::OutOfRange(Setting("load_at"), "X,Y"))?;
        Ok(self.load.map(|flip_flops| LoadPlan { flip_flops, position }))
    }

    fn proposal(&self, circuit: &Circuit, die: &Die, run: &Run) -> Result<Option<Proposal>> {
        if self.rings.is_none() && self.placed.is_none() && self.trojan_spread.is_none() {
            return Ok(None);
        }
        let rings = match self.grid {
            Some(grid) => Rings::Grid(grid),
            None => Rings::Count(self.rings.unwrap_or(self.grid().ring_count())),
        };
        let cells = self.placed.as_ref().map(|file| run.read(read_placed(file, circuit.board.target))).transpose()?;
        let request = Request { rings, cells, trojan_spread: self.trojan_spread, seed: run.seed };
        Ok(Some(Proposal::new(&request, circuit, die, &run.progress("Trying layouts"))?))
    }
}
