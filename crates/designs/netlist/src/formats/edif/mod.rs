//! Netlists in EDIF 2 0 0.

mod syntax;

use std::path::Path;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use self::syntax::Form;
use super::layout::{self, text};
use crate::cell::Direction;
use crate::netlist::Netlist;
use crate::source::{Fault, ReadError, decode, excerpt};
use crate::words::Bit;
use crate::words::parameter::Value;
use crate::words::yosys::json::{self, Object, Signal};
use crate::{ReadOptions, limits};

pub(super) fn starts(start: &str) -> bool {
    start.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("(edif"))
}

pub(super) fn read(bytes: &[u8], path: &Path, options: &ReadOptions) -> Result<Netlist, ReadError> {
    let source = decode(bytes);
    let in_file = |fault: Fault| fault.in_file(path);
    let file = syntax::parse(&source).map_err(in_file)?;
    let cells = Cells::new(&file).map_err(in_file)?;
    let mut bits_left = limits::expansion(bytes.len());
    let mut modules = Vec::new();
    for cell in &cells.list {
        if let Some(contents) = cell.contents {
            modules.push((text(&cell.module), cells.module(cell, contents, &mut bits_left).map_err(in_file)?));
        }
    }
    let top = file.find("design").and_then(|design| design.map(|design| cells.referred(design, "")).transpose());
    layout::netlist(modules, top.map_err(in_file)?.map(|cell| cell.module.as_str()), bytes.len(), path, options)
}

struct Port<'a> {
    name: &'a str,
    direction: Direction,
    width: usize,
    /// As its name gives it: `data[7:0]`.
    range: Option<(i32, i32)>,
}

struct Cell<'a> {
    library: String,
    /// Its name, made unique if it has contents.
    module: String,
    ports: Vec<Port<'a>>,
    port_places: HashMap<String, usize>,
    /// `None` for a primitive or a library cell.
    contents: Option<&'a Form<'a>>,
}

struct Cells<'a> {
    list: Vec<Cell<'a>>,
    /// By the identifiers of the library and the cell.
    places: HashMap<(String, String), usize>,
}

/// The net on each bit of each port of the module or of an instance, from the least significant.
struct Terminals<'c, 'a> {
    cell: &'c Cell<'a>,
    nets: Vec<Vec<Option<Signal>>>,
}

fn port<'a>(form: &Form<'a>) -> Result<(String, Port<'a>), Fault> {
    let array = form.opening("array");
    if array.is_some_and(|array| array.items.len() != 2) {
        return Err(form.fault("only arrays of one dimension are read"));
    }
    let name = array.unwrap_or(form).name()?;
    let width = array.map_or(Ok(1), |array| array.number(1))?;
    let stated = form.find("direction")?.map_or(Ok("inout"), |direction| direction.text(0))?;
    let direction = Direction::from_keyword(&stated.to_ascii_lowercase());
    let direction = direction.ok_or_else(|| form.fault(format!("unknown direction `{}`", excerpt(stated))))?;
    let declared = || {
        let (stem, range) = name.original.strip_suffix([']', ')', '>'])?.rsplit_once(['[', '(', '<'])?;
        let (left, right) = range.split_once(':')?;
        let range: (i32, i32) = (left.parse().ok()?, right.parse().ok()?);
        if range.0.abs_diff(range.1) as usize + 1 == width { Some((stem, Some(range))) } else { None }
    };
    let (stem, range) = declared().unwrap_or((name.original, None));
    Ok((name.identifier, Port { name: stem, direction, width, range }))
}

fn parameter<'a>(property: &Form<'a>) -> Result<(Value<'a>, Value<'a>), Fault> {
    let value = if let Some(integer) = property.find("integer")? {
        Value::literal(integer.text(0)?).ok_or_else(|| integer.fault("expected an integer of 32 bits"))?
    } else if let Some(string) = property.find("string")? {
        // Yosys writes wide constants so.
        let string = string.text(0)?;
        let constant = if string.contains('\'') { Value::literal(string) } else { None };
        constant.unwrap_or_else(|| Value::of_text(string))
    } else if let Some(boolean) = property.find("boolean")? {
        text(if boolean.opening("true").is_some() { "TRUE" } else { "FALSE" })
    } else {
        text("a value of another type")
    };
    Ok((text(property.name()?.original), value))
}

impl<'a> Cells<'a> {
    fn new(file: &'a Form<'a>) -> Result<Self, Fault> {
        let mut cells = Self { list: Vec::new(), places: HashMap::default() };
        for library in file.all("library").chain(file.all("external")) {
            let library_name = library.name()?.identifier;
            for form in library.all("cell") {
                let name = form.name()?;
                let view = form.need("view")?;
                let interface = view.need("interface")?;
                interface.allow_only(&["port", "designator"])?;
                let (identifiers, ports): (Vec<_>, Vec<_>) =
                    interface.all("port").map(port).process_results(|ports| ports.unzip())?;
                if !identifiers.iter().all_unique() || !ports.iter().map(|port| port.name).all_unique() {
                    return Err(interface.fault("two ports have one name"));
                }
                if cells.places.insert((library_name.clone(), name.identifier), cells.list.len()).is_some() {
                    return Err(form.fault(format!("cell `{}` is defined twice", excerpt(name.original))));
                }
                cells.list.push(Cell {
                    library: library_name.clone(),
                    module: name.original.to_owned(),
                    ports,
                    port_places: identifiers.into_iter().zip(0..).collect(),
                    contents: view.find("contents")?.filter(|contents| !contents.items.is_empty()),
                });
            }
        }
        // Libraries may share a name, and an instance must get the cell of its own.
        let primitives = cells.list.iter().filter(|cell| cell.contents.is_none());
        let mut taken: HashSet<String> = primitives.map(|cell| cell.module.clone()).collect();
        for (index, cell) in cells.list.iter_mut().enumerate().filter(|(_, cell)| cell.contents.is_some()) {
            while !taken.insert(cell.module.clone()) {
                cell.module = format!("{}_{index}", cell.module);
            }
        }
        Ok(cells)
    }

    /// The cell that the `cellRef` in `form` names, in `library` unless it says otherwise.
    fn referred(&self, form: &Form, library: &str) -> Result<&Cell<'a>, Fault> {
        let reference = form.need("cellRef")?;
        let name = reference.name()?;
        let library =
            reference.find("libraryRef")?.map_or(Ok(library.to_owned()), |given| Ok(given.name()?.identifier))?;
        let place = self.places.get(&(library, name.identifier));
        place
            .map(|&place| &self.list[place])
            .ok_or_else(|| reference.fault(format!("cell `{}` is not declared", excerpt(name.original))))
    }

    fn module<'c>(
        &'c self,
        cell: &'c Cell<'a>,
        contents: &'c Form<'a>,
        bits_left: &mut usize,
    ) -> Result<json::Module<'c>, Fault> {
        contents.allow_only(&["instance", "net"])?;
        let mut terminals_of = |cell: &'c Cell<'a>, form: &Form| {
            let bits: usize = cell.ports.iter().map(|port| 8 + port.width).sum();
            *bits_left = bits_left
                .checked_sub(bits)
                .ok_or_else(|| form.fault("the ports hold far more bits than a netlist of this size can use"))?;
            Ok(Terminals { cell, nets: cell.ports.iter().map(|port| vec![None; port.width]).collect() })
        };
        let mut terminals = vec![terminals_of(cell, contents)?];
        let mut places = HashMap::default();
        for instance in contents.all("instance") {
            instance.allow_only(&["viewRef", "designator", "portInstance"])?;
            if places.insert(instance.name()?.identifier, terminals.len()).is_some() {
                return Err(instance.fault("two instances have this name"));
            }
            terminals.push(terminals_of(self.referred(instance.need("viewRef")?, &cell.library)?, instance)?);
        }

        let mut module = json::Module { attributes: layout::at(contents.line), ..json::Module::default() };
        let mut numbers = 0..;
        let mut new_net = || Signal::Net(numbers.next().unwrap_or_default());
        for net in contents.all("net") {
            net.allow_only(&["joined"])?;
            let joined = net.need("joined")?;
            joined.allow_only(&["portRef"])?;
            let signal = new_net();
            for reference in joined.all("portRef") {
                if terminal(reference, &places, &mut terminals)?.replace(signal).is_some() {
                    return Err(reference.fault("this pin is on two nets"));
                }
            }
            let named = json::Net { bits: vec![signal], offset: 0, upto: 0, attributes: layout::at(net.line) };
            module.netnames.0.push((text(net.name()?.original), named));
        }

        for (port, nets) in cell.ports.iter().zip(&terminals[0].nets) {
            let bits = nets.iter().map(|net| net.unwrap_or_else(&mut new_net)).collect();
            let (left, right) = port.range.unwrap_or_default();
            let port_json =
                json::Port { direction: port.direction, bits, offset: left.min(right), upto: (left < right).into() };
            module.ports.0.push((text(port.name), port_json));
        }
        for (instance, Terminals { cell, nets }) in contents.all("instance").zip(&terminals[1..]) {
            let mut connections = Vec::new();
            for (port, nets) in cell.ports.iter().zip(nets).filter(|(_, nets)| nets.iter().any(Option::is_some)) {
                let mut open =
                    || if port.direction == Direction::Input { Signal::Constant(Bit::FLOATING) } else { new_net() };
                connections.push((port.name, nets.iter().map(|net| net.unwrap_or_else(&mut open)).collect()));
            }
            let mut placed = layout::cell(&cell.module, instance.line, connections);
            if cell.contents.is_none() {
                placed.port_directions =
                    Object(cell.ports.iter().map(|port| (text(port.name), port.direction)).collect());
                placed.parameters = Object(instance.all("property").map(parameter).try_collect()?);
                if let Some(twice) = placed.parameters.iter().map(|(name, _)| name).duplicates().next() {
                    return Err(instance.fault(format!("the property `{}` is given twice", excerpt(twice))));
                }
            }
            module.cells.0.push((text(instance.name()?.original), placed));
        }
        Ok(module)
    }
}

/// The bit that a `portRef` names. The first of `terminals` is the module's own, and member 0 is the leftmost.
fn terminal<'t>(
    reference: &Form,
    places: &HashMap<String, usize>,
    terminals: &'t mut [Terminals],
) -> Result<&'t mut Option<Signal>, Fault> {
    reference.allow_only(&["member", "instanceRef"])?;
    let mut place = 0;
    if let Some(instance) = reference.find("instanceRef")? {
        instance.allow_only(&[])?;
        let name = instance.name()?;
        place = *places
            .get(&name.identifier)
            .ok_or_else(|| instance.fault(format!("there is no instance `{}`", excerpt(name.original))))?;
    }
    let Terminals { cell, nets } = &mut terminals[place];
    let member = reference.opening("member");
    let name = member.unwrap_or(reference).name()?;
    let missing = || {
        reference.fault(format!(
            "cell `{}` has no such bit of a port `{}`",
            excerpt(&cell.module),
            excerpt(name.original)
        ))
    };
    let bits = &mut nets[*cell.port_places.get(&name.identifier).ok_or_else(missing)?];
    let from_left = match member {
        Some(member) => member.number(1)?,
        None if bits.len() == 1 => 0,
        None => return Err(reference.fault("a net joins single bits, and this port is an array")),
    };
    bits.iter_mut().nth_back(from_left).ok_or_else(missing)
}
