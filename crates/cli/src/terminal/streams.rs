use std::io::{self, BufWriter, Write};

use anyhow::Context;

/// The exit status of a command that ends with an error.
pub const COULD_NOT_RUN: u8 = 2;

pub fn print(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    printed(fill(&mut stdout).and_then(|()| stdout.flush()))
}

/// A reader that stops early, such as `head`, does not change the exit status.
pub fn printed(written: io::Result<()>) -> anyhow::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot print the result"),
    }
}

/// Writes to stderr, where a failure has nobody left to tell.
pub fn tell(text: &str) {
    let _ = writeln!(io::stderr(), "{}", text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}"));
}
