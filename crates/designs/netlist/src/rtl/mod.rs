//! Verilog, SystemVerilog and VHDL, as they are delivered.
//!
//! We preprocess the text ourselves, so it is we who open every file, and we know which text each tool would build.
//! Structural text then goes to our own reader. Anything else is elaborated by Yosys, as WebAssembly that sees only
//! our copy of that text and of the tables that it loads.

mod branches;
mod build;
mod builds;
pub(crate) mod case_pragmas;
mod definitions;
mod elaborate;
pub(crate) mod keep;
mod layout;
mod mends;
mod parameters;
mod ports;
mod process;
mod stubs;
mod text;
mod vhdl;
mod yosys;

pub use process::discard_front_end_folders_and;
pub use yosys::use_python;

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashSet;
use itertools::Itertools;
use text::{Program, Unbuilt};

use crate::delivery::Delivery;
use crate::netlist::{Netlist, Search};
use crate::notes::{Choice, Note};
use crate::source::{Fault, Line, ReadError};
use crate::verilog::preprocess::{Expanded, Fork, SYNTHESIS, UNKNOWN_MACRO};

/// What a synthesiser builds, with the means to find what other tools would.
pub(crate) fn read(mut delivery: Delivery) -> Result<Netlist, ReadError> {
    let FirstBuild { mut netlist, unbuilt, has_forks } =
        first_build(&mut delivery).map_err(|fault| delivery.sources.error(fault))?;
    if has_forks {
        let top = netlist.name().to_owned();
        netlist.search = Some(Search(Arc::new(move || builds::search(&delivery, &top, &unbuilt))));
    }
    Ok(netlist)
}

struct FirstBuild {
    netlist: Netlist,
    unbuilt: Unbuilt,
    has_forks: bool,
}

fn first_build(delivery: &mut Delivery) -> Result<FirstBuild, Fault> {
    let expanded = match build::expand(delivery, &[]) {
        Err(fault) if fault.cause.to_string().starts_with(UNKNOWN_MACRO) && delivery.put_headers_first() => {
            build::expand(delivery, &[])?
        }
        expanded => expanded?,
    };
    let mut obstacles = expanded.obstacles.clone();
    let (mut netlist, unbuilt) = match build::plain_netlist(&expanded, delivery)? {
        Some(mut netlist) => {
            let is_inert = |text: &str| memchr::memchr3(b'`', b'$', b'\r', text.as_bytes()).is_none();
            netlist.is_verbatim = netlist.notes.is_empty()
                && netlist.unexamined.is_empty()
                && expanded.forks.is_empty()
                && obstacles.is_empty()
                && delivery.only_text().is_some_and(is_inert);
            (netlist, Unbuilt::default())
        }
        None => {
            let top = expanded.vhdl_top.as_deref().or(delivery.options.top.as_deref());
            let program = Program::new(&expanded, top, None, delivery)?;
            let models = hidden_models(&program, &expanded);
            if delivery.models.is_empty() && !models.is_empty() {
                delivery.models = models;
                return first_build(delivery);
            }
            let (mut netlist, unbuilt) = build::netlist(&program, &expanded, delivery)?;
            obstacles.extend(program.obstacles(&unbuilt));
            let modules = [program.unused_modules, expanded.unused_modules.clone()].concat();
            if !modules.is_empty() {
                netlist.notes.insert(0, Note::UnusedModules { modules });
            }
            (netlist, unbuilt)
        }
    };
    netlist.notes.extend(delivery.notes.iter().chain(expanded.notes.iter().unique()).cloned());
    netlist.unexamined.extend(build::report(&obstacles, &delivery.sources));
    Ok(FirstBuild { netlist, unbuilt, has_forks: !expanded.forks.is_empty() })
}

/// A memory's model is often kept from synthesisers, which put a macro in its place. It is all that we know of that
/// module, so it belongs in the first build. These are the lines of the forks that hide one.
fn hidden_models(program: &Program, expanded: &Expanded) -> HashSet<Line> {
    let hides_from_synthesis = |fork: &&Fork| match &fork.choice {
        Choice::Undefine { name } => name == SYNTHESIS,
        choice => matches!(choice, Choice::IgnoreTranslateOff { .. }),
    };
    let lines = expanded.forks.iter().filter(hides_from_synthesis).map(|fork| fork.line).collect::<BTreeSet<_>>();
    program.stub_bodies().filter(|body| !body.is_empty()).flat_map(|body| lines.range(body)).copied().collect()
}
