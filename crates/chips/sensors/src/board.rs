//! The chips and boards that a network can be written for, and the papers' set-ups.

use laocoon_tables::Grid;
use serde::Serialize;

use crate::die::Area;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Target {
    Xilinx7,
    Ice40,
    Ecp5,
    Asic,
}

impl Target {
    pub fn usual_board(self) -> &'static Board {
        BOARDS.iter().find(|board| board.target == self).expect("each target has a board")
    }

    /// How many gates share a site: a slice, a logic tile, or a square of an ASIC.
    pub(crate) fn gates_per_site(self) -> usize {
        match self {
            Self::Xilinx7 => 4,
            Self::Ice40 | Self::Ecp5 | Self::Asic => 8,
        }
    }

    /// A site's side, in the [unit](Self::unit) of places.
    pub(crate) fn pitch(self) -> u32 {
        if self == Self::Asic { 20 } else { 1 }
    }

    pub fn unit(self) -> &'static str {
        match self {
            Self::Xilinx7 => "slices",
            Self::Ice40 | Self::Ecp5 => "tiles",
            Self::Asic => "micrometres",
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Board {
    pub name: &'static str,
    pub about: &'static str,
    pub target: Target,
    /// As the tools take it.
    pub(crate) part: &'static str,
    pub(crate) clock_mhz: f64,
    /// The clock, and the lines into and out of the chip's serial port.
    pub(crate) pins: [&'static str; 3],
    pub(crate) sites: Area,
    /// Where there is no logic, or may be none: memories, multipliers and hard blocks.
    pub(crate) holes: &'static [Area],
}

impl Board {
    pub fn named(name: &str) -> Option<&'static Self> {
        BOARDS.iter().find(|board| board.name == name)
    }
}

const fn columns(first: u32, last: u32) -> Area {
    Area::new([first, 0, last, u32::MAX])
}

const fn row(y: u32) -> Area {
    Area::new([0, y, u32::MAX, y])
}

const ULX3S_PINS: [&str; 3] = ["G2", "M1", "L4"];

/// A target's first board is its default.
pub static BOARDS: [Board; 8] = [
    Board {
        name: "basys3",
        about: "Digilent Basys 3 (Artix-7 35T)",
        target: Target::Xilinx7,
        part: "xc7a35tcpg236-1",
        clock_mhz: 100.0,
        pins: ["W5", "B18", "A18"],
        sites: Area::new([0, 0, 65, 149]),
        holes: &[columns(16, 27), Area::new([44, 100, 65, 149])],
    },
    Board {
        name: "nexys4-ddr",
        about: "Digilent Nexys 4 DDR or Nexys A7-100T (Artix-7 100T)",
        target: Target::Xilinx7,
        part: "xc7a100tcsg324-1",
        clock_mhz: 100.0,
        pins: ["E3", "C4", "D4"],
        sites: Area::new([0, 0, 89, 199]),
        holes: &[columns(16, 27), Area::new([82, 0, 89, 49]), Area::new([68, 150, 89, 199])],
    },
    Board {
        name: "hx8k-breakout",
        about: "Lattice iCE40-HX8K Breakout Board",
        target: Target::Ice40,
        part: "--hx8k --package ct256",
        clock_mhz: 12.0,
        pins: ["J3", "B10", "B12"],
        sites: Area::new([1, 1, 32, 32]),
        holes: &[columns(8, 8), columns(25, 25)],
    },
    Board {
        name: "icebreaker",
        about: "iCEBreaker (iCE40 UP5K)",
        target: Target::Ice40,
        part: "--up5k --package sg48",
        clock_mhz: 12.0,
        pins: ["35", "6", "9"],
        sites: Area::new([1, 1, 24, 30]),
        holes: &[columns(6, 6), columns(19, 19)],
    },
    Board {
        name: "ulx3s-12f",
        about: "ULX3S with an ECP5 12F",
        target: Target::Ecp5,
        part: "--12k --package CABGA381",
        clock_mhz: 25.0,
        pins: ULX3S_PINS,
        sites: Area::new([2, 2, 70, 48]),
        holes: &[row(13), row(25), row(37)],
    },
    Board {
        name: "ulx3s-45f",
        about: "ULX3S with an ECP5 45F",
        target: Target::Ecp5,
        part: "--45k --package CABGA381",
        clock_mhz: 25.0,
        pins: ULX3S_PINS,
        sites: Area::new([2, 2, 88, 69]),
        holes: &[row(10), row(22), row(34), row(46), row(58)],
    },
    Board {
        name: "ulx3s-85f",
        about: "ULX3S with an ECP5 85F",
        target: Target::Ecp5,
        part: "--85k --package CABGA381",
        clock_mhz: 25.0,
        pins: ULX3S_PINS,
        sites: Area::new([2, 2, 124, 93]),
        holes: &[row(10), row(22), row(34), row(46), row(58), row(70), row(82)],
    },
    Board {
        name: "asic",
        about: "A chip of your own",
        target: Target::Asic,
        part: "",
        clock_mhz: 50.0,
        pins: ["clk", "rx", "tx"],
        sites: Area::new([0, 0, 49, 49]),
        holes: &[],
    },
];

/// A paper's set-up, as far as it gives one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Preset {
    GoldenFreeRings,
    SupervisedRings,
}

impl Preset {
    pub fn board(self) -> &'static Board {
        let name = match self {
            Self::GoldenFreeRings => "basys3",
            Self::SupervisedRings => "nexys4-ddr",
        };
        Board::named(name).expect("it is listed")
    }

    pub fn grid(self) -> Grid {
        match self {
            Self::GoldenFreeRings => Grid { rows: 8, columns: 4 },
            Self::SupervisedRings => Grid { rows: 4, columns: 2 },
        }
    }

    /// The part of its board's die that the rings cover, if not all.
    pub fn area(self) -> Option<[u32; 4]> {
        match self {
            Self::GoldenFreeRings => None,
            Self::SupervisedRings => Some([0, 0, 44, 99]),
        }
    }
}
