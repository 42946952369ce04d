//! A file that Yosys's `write_json` wrote.

use std::path::Path;

use crate::ReadOptions;
use crate::netlist::Netlist;
use crate::source::ReadError;
use crate::words::yosys;

pub(super) fn starts(start: &str) -> bool {
    start.starts_with("{\"creator\":\"Yosys") || start.starts_with("{\"modules\":{")
}

pub(super) fn read(bytes: &[u8], path: &Path, options: &ReadOptions) -> Result<Netlist, ReadError> {
    let delivered = yosys::read(bytes, options.top.as_deref(), &yosys::design_file);
    delivered.and_then(|delivered| Netlist::delivered(delivered, options)).map_err(|error| error.in_file(path))
}
