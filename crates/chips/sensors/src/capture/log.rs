//! The table that readings are appended to. Each is one write, on the disk before the next is taken.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};

use itertools::Itertools;
use laocoon_core::Setting;
use laocoon_tables::ring_names;

use super::Settings;
use super::error::Fault;

const LONGEST_HEADER: u64 = 1 << 16;

/// The columns that say whose reading a row is, with this capture's values.
fn owners(settings: &Settings) -> [(&'static str, Option<&str>); 3] {
    [("chip", Some(&settings.chip)), ("label", settings.label.as_deref()), ("batch", settings.batch.as_deref())]
}

/// Refuses what would stop an append, before the board is asked for anything.
pub(super) fn check(settings: &Settings) -> Result<(), Fault> {
    for (option, name) in owners(settings) {
        // A table's reader would trim it or take it for a comment, and a spreadsheet for a formula.
        let is_text = |name: &str| {
            name.starts_with(char::is_alphanumeric) && name == name.trim() && !name.contains(char::is_control)
        };
        if !name.is_none_or(is_text) {
            return Err(Fault::BadName(Setting(option)));
        }
    }
    match File::open(&settings.table) {
        Ok(file) => {
            file.lock_shared().map_err(Fault::CannotWrite)?;
            Header::read(&file, settings).map(drop)
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(Fault::CannotWrite(error)),
    }
}

/// The lock lets several captures share a table.
pub(super) fn append(settings: &Settings, megahertz: &[Option<f64>]) -> Result<(), Fault> {
    let opened = OpenOptions::new().read(true).write(true).create(true).truncate(false).open(&settings.table);
    let mut file = opened.map_err(Fault::CannotWrite)?;
    file.lock().map_err(Fault::CannotWrite)?;
    let mut rows = Vec::new();
    let header = match Header::read(&file, settings)? {
        Some(header) => header,
        None => {
            let given = owners(settings).into_iter().filter(|(_, name)| name.is_some());
            let header = Header { owners: given.map(|(column, _)| column).collect(), rings: megahertz.len() };
            rows.push(header.columns());
            header
        }
    };
    if header.rings != megahertz.len() {
        return Err(Fault::OtherRingCount { table: header.rings, board: megahertz.len() });
    }
    let present = owners(settings).into_iter().filter(|(column, _)| header.owners.contains(column));
    let names = present.map(|(_, name)| name.unwrap_or_default().to_owned());
    rows.push(names.chain(megahertz.iter().map(|it| it.map(|it| it.to_string()).unwrap_or_default())).collect());
    write_whole(&mut file, &rows).map_err(Fault::CannotWrite)
}

fn write_whole(file: &mut File, rows: &[Vec<String>]) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| csv.write_record(row))?;
    let bytes = csv.into_inner().map_err(|error| error.into_error())?;
    let length = file.seek(SeekFrom::End(0))?;
    // Half a row on a full disk would end in a wrong number.
    file.write_all(&bytes).and_then(|()| file.sync_data()).inspect_err(|_| _ = file.set_len(length))
}

struct Header {
    owners: Vec<&'static str>,
    rings: usize,
}

impl Header {
    fn columns(&self) -> Vec<String> {
        self.owners.iter().map(|&column| column.to_owned()).chain(ring_names(self.rings)).collect()
    }

    /// `None` for an empty file.
    fn read(file: &File, settings: &Settings) -> Result<Option<Self>, Fault> {
        let metadata = file.metadata().map_err(Fault::CannotWrite)?;
        if !metadata.is_file() {
            return Err(Fault::OtherTable);
        }
        if metadata.len() == 0 {
            return Ok(None);
        }
        let (first_line, last_byte) = ends_of(file).map_err(Fault::CannotWrite)?;
        let first_line = laocoon_core::text::decode(&first_line);
        let columns = first_line.trim_end().split(',').collect_vec();
        let present = owners(settings).map(|(column, _)| column).into_iter().filter(|it| columns.contains(it));
        let present = present.collect_vec();
        let header = Self { rings: columns.len() - present.len(), owners: present };
        if header.columns() != columns || columns[0] != "chip" || header.rings == 0 {
            return Err(Fault::OtherTable);
        }
        if last_byte != b'\n' {
            return Err(Fault::UnendedRow);
        }
        match owners(settings).into_iter().find(|(column, name)| name.is_some() && !header.owners.contains(column)) {
            Some((column, _)) => Err(Fault::NoColumn(Setting(column))),
            None => Ok(Some(header)),
        }
    }
}

/// The first line and the last byte.
fn ends_of(mut file: &File) -> io::Result<(Vec<u8>, u8)> {
    let mut first_line = Vec::new();
    BufReader::new(file.take(LONGEST_HEADER)).read_until(b'\n', &mut first_line)?;
    let mut last_byte = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last_byte)?;
    Ok((first_line, last_byte[0]))
}
