//! Asks a board for sweeps over its serial port, and asks again where an answer is damaged or missing.

use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use serial2::SerialPort;

use super::Settings;
use super::error::Fault;
use super::frame::{Flaw, Frame, LONGEST_LINE};

/// How often a wait looks whether the job is to stop.
const POLL: Duration = Duration::from_millis(50);
const MOST_DAMAGED_IN_A_ROW: usize = 20;
const MOST_SILENCES_IN_A_ROW: usize = 3;
const LOAD_ON: u8 = 0x80;

pub(super) struct Link {
    port: SerialPort,
    timeout: Duration,
    /// The load's switch, and a tag that tells our answers from those to an earlier capture.
    request: u8,
    unread: Vec<u8>,
    /// Answers that were damaged or never came.
    pub discarded: usize,
}

impl Link {
    pub fn open(settings: &Settings) -> io::Result<Self> {
        let mut port = SerialPort::open(&settings.port, settings.baud)?;
        port.set_read_timeout(POLL)?;
        port.discard_buffers()?;
        let tag = rand::random::<u8>() & !LOAD_ON;
        let request = if settings.load { tag | LOAD_ON } else { tag };
        Ok(Self { port, timeout: settings.timeout, request, unread: Vec::new(), discarded: 0 })
    }

    pub fn sweep(&mut self) -> Result<Frame, Fault> {
        let mut silences = 0;
        for _ in 0..MOST_DAMAGED_IN_A_ROW {
            self.port.write_all(&[self.request]).map_err(Fault::PortLost)?;
            match self.line().map_err(Fault::PortLost)?.as_deref().map(Frame::parse) {
                Some(Ok(frame)) if frame.request == self.request => return Ok(frame),
                Some(Err(Flaw::OtherProtocol(protocol))) => return Err(Fault::OtherProtocol(protocol)),
                Some(_) => silences = 0,
                None => silences += 1,
            }
            self.discarded += 1;
            if silences == MOST_SILENCES_IN_A_ROW {
                return Err(Fault::NoAnswer);
            }
        }
        Err(Fault::OnlyDamagedFrames)
    }

    /// The bytes up to a line feed, or up to a silence or a length that no frame has. `None` if there were none.
    fn line(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut last_heard = Instant::now();
        let mut buffer = [0; 1024];
        loop {
            laocoon_core::stop::check();
            if let Some(end) = self.unread.iter().position(|&byte| byte == b'\n') {
                let mut line: Vec<u8> = self.unread.drain(..=end).collect();
                line.pop();
                return Ok(Some(line));
            }
            if self.unread.len() > LONGEST_LINE {
                return Ok(Some(std::mem::take(&mut self.unread)));
            }
            match self.port.read(&mut buffer) {
                Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
                Ok(length) => {
                    self.unread.extend(&buffer[..length]);
                    last_heard = Instant::now();
                }
                Err(error) if [ErrorKind::TimedOut, ErrorKind::Interrupted].contains(&error.kind()) => {
                    if last_heard.elapsed() > self.timeout {
                        return Ok(if self.unread.is_empty() { None } else { Some(std::mem::take(&mut self.unread)) });
                    }
                }
                Err(error) => return Err(error),
            }
        }
    }
}
