//! Lays a netlist out as Yosys's JSON does, so that one reader binds the instances of every format.

use std::borrow::Cow;
use std::path::Path;

use crate::ReadOptions;
use crate::netlist::Netlist;
use crate::source::{Line, ReadError};
use crate::words::parameter::Value;
use crate::words::yosys::json::{Attributes, Cell, File, Module, Object, Signal};
use crate::words::{Delivered, Level, yosys};

/// Stands for the file in `src` attributes.
const HERE: &str = "here";

pub(super) fn text<'a>(text: impl Into<Cow<'a, str>>) -> Value<'a> {
    Value(text.into())
}

pub(super) fn at<'a>(line: Line) -> Attributes<'a> {
    Attributes { src: Some(text(format!("{HERE}:{line}"))), ..Attributes::default() }
}

pub(super) fn cell<'a>(kind: &'a str, line: Line, connections: Vec<(&'a str, Vec<Signal>)>) -> Cell<'a> {
    Cell {
        kind: text(kind),
        parameters: Object::default(),
        attributes: at(line),
        port_directions: Object::default(),
        connections: Object(connections.into_iter().map(|(pin, signals)| (text(pin), signals)).collect()),
    }
}

/// `top` is the module that the file itself puts on top.
pub(super) fn netlist(
    modules: Vec<(Value, Module)>,
    top: Option<&str>,
    bytes: usize,
    path: &Path,
    options: &ReadOptions,
) -> Result<Netlist, ReadError> {
    let file = File { modules: Object(modules) };
    let path_of = |name: &str| if name == HERE { Some(path.to_owned()) } else { None };
    let delivered = yosys::convert(&file, bytes, options.top.as_deref().or(top), &path_of);
    let netlist =
        delivered.and_then(|delivered| Netlist::delivered(Delivered { level: Level::Gates, ..delivered }, options));
    netlist.map_err(|error| error.in_file(path))
}
