use std::fmt::{self, Display};
use std::io;
use std::path::PathBuf;

use laocoon_core::{Coded, Setting, counted};

/// Why a capture ended early.
#[derive(Debug, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Fault {
    #[error("cannot open it as a serial port: {0}")]
    CannotOpenPort(io::Error),
    #[error("the board is gone: {0}")]
    PortLost(io::Error),
    #[error("the board does not answer; check that it holds the sensors' bitstream, and {}", Setting("baud"))]
    NoAnswer,
    #[error("no answer of the board arrives whole; check the cable, and that {} is the network's", Setting("baud"))]
    OnlyDamagedFrames,
    #[error("the board speaks version {0} of the protocol; write its sensors again with this laocoon")]
    OtherProtocol(u8),
    #[error("the board has no test load; write its sensors again with {}", Setting("load"))]
    NoLoad,
    #[error(
        "every ring overflows the counter; write the sensors again with a shorter {} or more {}",
        Setting("gate"),
        Setting("counter_bits")
    )]
    AllOverflow,
    #[error("no ring oscillates; check that synthesis kept the loops")]
    NoOscillation,

    #[error("{0} must start with a letter or a digit, and hold no control character or final space")]
    BadName(Setting),
    #[error("this is not a table that `capture` began, with the columns chip, ro1, ro2 and so on; name another")]
    OtherTable,
    #[error("the table has {} and the board {board}; name another table", counted(*.table, "ring"))]
    OtherRingCount { table: usize, board: usize },
    #[error("the table has no column for {0}; leave it out, or name another table")]
    NoColumn(Setting),
    #[error("the last row has no line end, so it may be cut short; remove it, or end it")]
    UnendedRow,
    #[error("cannot write it: {0}")]
    CannotWrite(io::Error),
}

#[derive(Debug)]
pub struct CaptureError {
    /// The port or the table.
    pub subject: PathBuf,
    pub fault: Fault,
    /// The readings that this capture had appended, which stay.
    pub kept: usize,
}

impl Display for CaptureError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.subject.display(), self.fault)?;
        if self.kept > 0 {
            write!(f, "\nThe table keeps the {} taken before that.", counted(self.kept, "reading"))?;
        }
        Ok(())
    }
}

impl std::error::Error for CaptureError {}

impl Coded for CaptureError {
    fn code(&self) -> &'static str {
        (&self.fault).into()
    }
}
