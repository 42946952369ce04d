//! `insert` on a netlist: a flat design for each Trojan, with its labels, stimulus and testbench.

use laocoon_insert::{Host, Settings, TrojanFile};
use laocoon_netlist::{Netlist, VerilogWriter};
use laocoon_report::designs::{GateInsertion, Inserted};

use super::kind::TrojanKind;
use super::request::{InsertOptions, each_seed};
use crate::error::Result;
use crate::run::Run;

pub(super) fn insert(clean: &Netlist, name: &str, options: &InsertOptions, run: &Run) -> Result<GateInsertion> {
    let InsertOptions { ref output, count, size, rarity, payload_size, .. } = *options;
    let trigger = options.trigger.map(TrojanKind::in_gates).transpose()?;
    let payload = options.payload.map(TrojanKind::in_gates).transpose()?;
    let host = Host::new(clean);
    let designs = each_seed(count, run, |seed| {
        let trojan = host.insert(&Settings { trigger, payload, size, rarity, payload_size, seed })?;
        let file_name = format!("{name}-{}-{}-{seed}.v", trojan.facts.trigger, trojan.facts.payload);
        let design = if options.is_one_file() { output.clone() } else { output.join(file_name) };
        let writer = VerilogWriter::new(&trojan.netlist);
        for file in TrojanFile::ALL {
            let claim = run.outputs.claim(&design.with_extension(file.extension()))?;
            run.outputs.write(&claim, |out| trojan.write(file, &writer, out))?;
        }
        Ok(Inserted { design, facts: trojan.facts })
    })?;
    Ok(GateInsertion {
        host: clean.name().to_owned(),
        host_cells: clean.instance_count(),
        designs,
        warnings: clean.notes(),
    })
}
