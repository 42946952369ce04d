//! What a network is made of, apart from where its rings lie.

use itertools::Itertools;

use crate::board::{Board, Preset};
use crate::error::{SensorError, in_range};

/// A receiver that samples the middle of each bit needs a few cycles to find it.
const FEWEST_BIT_CYCLES: u32 = 8;
const BAUD_TOLERANCE: f64 = 0.02;

#[derive(Clone, Debug)]
pub struct Circuit {
    pub board: &'static Board,
    /// The NAND gate and the inverters.
    pub stages: usize,
    pub counter_bits: u32,
    pub gate_microseconds: f64,
    pub clock_mhz: f64,
    pub baud: u32,
    /// The clock, and the lines into and out of the chip's serial port.
    pub pins: Vec<String>,
}

impl Circuit {
    pub const USUAL_BAUD: u32 = 115_200;

    pub fn for_board(board: &'static Board) -> Self {
        Self {
            board,
            stages: 5,
            counter_bits: 24,
            gate_microseconds: 1000.0,
            clock_mhz: board.clock_mhz,
            baud: Self::USUAL_BAUD,
            pins: board.pins.map(str::to_owned).into(),
        }
    }

    pub fn with_preset(self, preset: Preset) -> Self {
        match preset {
            // The paper gives no window. In this one its counter holds a ring of up to 637 MHz.
            Preset::GoldenFreeRings => Self { stages: 5, counter_bits: 8, gate_microseconds: 0.4, ..self },
            Preset::SupervisedRings => Self { stages: 41, ..self },
        }
    }

    pub(crate) fn check(&self) -> Result<(), SensorError> {
        in_range("stages", (3..=255).contains(&self.stages) && self.stages % 2 == 1, "an odd number from 3 to 255")?;
        in_range("counter_bits", (4..=31).contains(&self.counter_bits), "from 4 to 31")?;
        in_range("clock_mhz", (0.1..=1000.0).contains(&self.clock_mhz), "from 0.1 to 1000")?;
        let is_window = self.gate_microseconds <= 1e6 && self.window_cycles() >= 2;
        in_range("gate", is_window, "from 2 clock cycles to 1000000 microseconds")?;
        // Nothing else can stand in a constraint or a script.
        let is_pin = |pin: &String| (1..=8).contains(&pin.len()) && pin.bytes().all(|it| it.is_ascii_alphanumeric());
        let are_pins = self.pins.len() == 3 && self.pins.iter().all(is_pin);
        let are_distinct = self.pins.iter().all_unique();
        in_range("pins", are_pins && are_distinct, "three different names of letters and digits: clock, rx and tx")?;
        let made = f64::from(self.clock_hz()) / f64::from(self.bit_cycles());
        if self.bit_cycles() < FEWEST_BIT_CYCLES || (made / f64::from(self.baud) - 1.0).abs() > BAUD_TOLERANCE {
            return Err(SensorError::BaudOutOfReach { clock_mhz: self.clock_mhz, baud: self.baud });
        }
        Ok(())
    }

    pub(crate) fn clock_hz(&self) -> u32 {
        (self.clock_mhz * 1e6).round() as u32
    }

    pub(crate) fn window_cycles(&self) -> u32 {
        (self.gate_microseconds * self.clock_mhz).round() as u32
    }

    /// The gate time that whole cycles give.
    pub fn window_microseconds(&self) -> f64 {
        f64::from(self.window_cycles()) / self.clock_mhz
    }

    /// The frequency at which the counter overflows.
    pub fn highest_mhz(&self) -> f64 {
        f64::from(self.counter_bits).exp2() / self.window_microseconds()
    }

    /// Allows 20 ns for each gate of a ring and each bit of the counter, several times what the slowest part takes.
    pub(crate) fn settle_cycles(&self) -> u32 {
        let microseconds = 0.02 * (self.stages as f64 + f64::from(self.counter_bits));
        (microseconds * self.clock_mhz).ceil() as u32 + 8
    }

    pub(crate) fn bit_cycles(&self) -> u32 {
        (f64::from(self.clock_hz()) / f64::from(self.baud)).round() as u32
    }

    /// With the gate that taps it.
    pub(crate) fn gates_per_ring(&self) -> usize {
        self.stages + 1
    }
}
