//! Yosys's memories, whether each port is a cell or one cell holds them all.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::registers::edge;
use crate::source::excerpt;
use crate::words::build::{Builder, Storage, constant, number, resized};
use crate::words::instance::Instance;
use crate::words::{Bit, Memory, Op, Problem, Span, Trigger, Word};

struct Port {
    /// `None` if it has no clock.
    clock: Option<(Trigger, Bit)>,
    address: Word,
    data: Word,
    spans: Vec<Span>,
}

struct Write {
    port: Port,
    enables: Word,
    id: usize,
}

struct Read {
    port: Port,
    enable: Bit,
    async_reset: (Bit, Word),
    sync_reset: (Bit, Word),
    enable_gates_reset: bool,
    initial: Word,
    /// For each write port, whether this one sees what it writes on the same clock edge.
    sees: Word,
    sees_all: bool,
}

struct Initial {
    priority: usize,
    address: i64,
    data: Word,
    enables: Word,
}

#[derive(Default)]
struct Ports {
    reads: Vec<Read>,
    writes: Vec<Write>,
    initials: Vec<Initial>,
}

/// Gathers a module's memory ports, which are built once all are known.
#[derive(Default)]
pub(super) struct Memories {
    by_name: HashMap<String, usize>,
    ports: BTreeMap<usize, Ports>,
}

impl Memories {
    pub fn declare(&mut self, builder: &mut Builder, memory: Memory) -> Result<usize, Problem> {
        if memory.width == 0 || memory.width > crate::limits::BUS_BITS {
            return Err(Problem::Limit(format!("memory `{}` is {} bits wide", excerpt(&memory.name), memory.width)));
        }
        self.by_name.insert(memory.name.clone(), builder.module.memories.len());
        Ok(builder.add_memory(memory))
    }

    /// Takes the cell, or returns `false` if it is no part of a memory.
    pub fn add(&mut self, builder: &mut Builder, cell: &Instance) -> Result<bool, Problem> {
        let family = cell.cell.strip_suffix("_v2").unwrap_or(cell.cell);
        if !matches!(family, "$mem" | "$memrd" | "$memwr" | "$meminit") {
            return Ok(false);
        }
        let name = cell.parameter("MEMID").map_or("", |name| name.text());
        let name = name.strip_prefix('\\').unwrap_or(name);
        if family == "$mem" {
            self.add_whole(builder, cell, name)?;
            return Ok(true);
        }
        let Some(&memory) = self.by_name.get(name) else {
            return Err(Problem::Syntax(format!("its memory `{}` is not declared", excerpt(name))));
        };
        let width = builder.module.memories[memory].width;
        let ports = self.ports.entry(memory).or_default();
        let address = cell.word("ADDR")?;
        let data = if family == "$memrd" { cell.output("DATA")? } else { cell.word("DATA")? };
        let words = data.len() / width;
        let addressable = words.is_power_of_two() && words.ilog2() as usize <= address.len();
        if data.len() % width != 0 || !(addressable || family == "$meminit") {
            return Err(Problem::Syntax(format!("its data does not fit words of {width} bits")));
        }
        if family == "$meminit" {
            let address = number(address).filter(|_| !data.iter().any(|bit| bit.is_net()));
            let address = address.ok_or_else(|| Problem::Unsupported("its initial value is not constant".into()))?;
            let enables = if cell.connected("EN").is_some() { cell.sized("EN", width)? } else { &[] };
            ports.initials.push(Initial {
                priority: cell.number("PRIORITY")?,
                address: (address as i32).into(),
                data: data.to_vec(),
                enables: enables.to_vec(),
            });
            return Ok(true);
        }
        let mut port =
            Port { clock: None, address: address.to_vec(), data: data.to_vec(), spans: builder.spans.clone() };
        if cell.flag("CLK_ENABLE", false) {
            port.clock = Some((edge(cell.flag("CLK_POLARITY", false)), cell.bit("CLK")?));
        }
        if family == "$memwr" {
            let id = cell.number(if cell.cell == "$memwr" { "PRIORITY" } else { "PORTID" })?;
            ports.writes.push(Write { port, enables: cell.sized("EN", data.len())?.to_vec(), id });
            return Ok(true);
        }
        let reset = |pin: &str| -> Result<(Bit, Word), Problem> {
            let condition = if cell.connected(pin).is_some() { cell.bit(pin)? } else { Bit::ZERO };
            Ok((condition, resized(&cell.constant(&format!("{pin}_VALUE"))?, data.len(), false)))
        };
        ports.reads.push(Read {
            port,
            enable: cell.bit("EN")?,
            async_reset: reset("ARST")?,
            sync_reset: reset("SRST")?,
            enable_gates_reset: cell.flag("CE_OVER_SRST", false),
            initial: cell.constant("INIT_VALUE")?,
            sees: cell.constant("TRANSPARENCY_MASK")?,
            sees_all: cell.flag("TRANSPARENT", false),
        });
        Ok(true)
    }

    fn add_whole(&mut self, builder: &mut Builder, cell: &Instance, name: &str) -> Result<(), Problem> {
        let width = cell.number("WIDTH")?;
        let first_address = i64::from(cell.number("OFFSET")? as i32);
        let mut contents = cell.constant("INIT")?;
        let words = cell.number("SIZE")?;
        contents.truncate(width.saturating_mul(words));
        let initial =
            if contents.iter().all(|&bit| bit == Bit::UNKNOWN) { Vec::new() } else { vec![(first_address, contents)] };
        let span = builder.spans.first().copied();
        let memory = Memory { name: name.to_owned(), width, words, first_address, initial, span, scope: builder.scope };
        let memory = self.declare(builder, memory)?;
        let ports = self.ports.entry(memory).or_default();
        let address_width = cell.number("ABITS")?;
        // A parameter has a field for each port.
        let field =
            |all: &Word, index: usize, size: usize| all.chunks(size.max(1)).nth(index).unwrap_or_default().to_vec();
        let is_set = |all: &Word, index: usize| all.get(index) == Some(&Bit::ONE);
        let side = |side: &str| -> Result<Vec<Port>, Problem> {
            let clocks = cell.optional(&format!("{side}_CLK"));
            let addresses = cell.sized(&format!("{side}_ADDR"), clocks.len().saturating_mul(address_width))?;
            let data = cell.sized(&format!("{side}_DATA"), clocks.len() * width)?;
            let clocked = cell.constant(&format!("{side}_CLK_ENABLE"))?;
            let rising = cell.constant(&format!("{side}_CLK_POLARITY"))?;
            let port = |index: usize| Port {
                clock: if is_set(&clocked, index) { Some((edge(is_set(&rising, index)), clocks[index])) } else { None },
                address: addresses[index * address_width..][..address_width].to_vec(),
                data: data[index * width..][..width].to_vec(),
                spans: builder.spans.clone(),
            };
            Ok((0..clocks.len()).map(port).collect())
        };
        let writes = side("WR")?;
        let write_count = writes.len();
        let enables = cell.sized("WR_EN", write_count * width)?.chunks(width);
        for (id, (port, enables)) in writes.into_iter().zip(enables).enumerate() {
            ports.writes.push(Write { port, enables: enables.to_vec(), id });
        }
        cell.output("RD_DATA")?;
        let reads = side("RD")?;
        let enables = cell.sized("RD_EN", reads.len())?;
        let resets = |pin: &str| resized(cell.optional(pin), enables.len(), false);
        let async_resets = resets("RD_ARST");
        let sync_resets = resets("RD_SRST");
        let async_values = cell.constant("RD_ARST_VALUE")?;
        let sync_values = cell.constant("RD_SRST_VALUE")?;
        let gated = cell.constant("RD_CE_OVER_SRST")?;
        let initial = cell.constant("RD_INIT_VALUE")?;
        let sees = cell.constant("RD_TRANSPARENCY_MASK")?;
        let sees_all = cell.constant("RD_TRANSPARENT")?;
        for (index, port) in reads.into_iter().enumerate() {
            ports.reads.push(Read {
                port,
                enable: enables[index],
                async_reset: (async_resets[index], resized(&field(&async_values, index, width), width, false)),
                sync_reset: (sync_resets[index], resized(&field(&sync_values, index, width), width, false)),
                enable_gates_reset: is_set(&gated, index),
                initial: field(&initial, index, width),
                sees: field(&sees, index, write_count),
                sees_all: is_set(&sees_all, index),
            });
        }
        Ok(())
    }

    pub fn build(self, builder: &mut Builder, most_bits: usize) -> Result<(), Problem> {
        for (memory, mut ports) in self.ports {
            let width = builder.module.memories[memory].width;
            ports.initials.sort_by_key(|initial| initial.priority);
            builder.module.memories[memory].initial.extend(contents(ports.initials, width));
            ports.writes.sort_by_key(|write| write.id);
            for Write { port, enables, .. } in &ports.writes {
                builder.spans.clone_from(&port.spans);
                let (trigger, clock) = port.clock.unwrap_or((Trigger::Level, Bit::ONE));
                for ((address, data), enables) in words(port, width).zip(enables.chunks(width)) {
                    let inputs = vec![address, data.to_vec(), enables.to_vec(), vec![clock]];
                    builder.drive("", Op::MemoryWrite { memory, trigger }, inputs, Word::new());
                    builder.check_size(most_bits)?;
                }
            }
            for read in ports.reads {
                build_read(builder, memory, read, &ports.writes, most_bits)?;
            }
        }
        Ok(())
    }
}

/// The address and data of each word that a port reaches at once.
fn words(port: &Port, width: usize) -> impl Iterator<Item = (Word, &[Bit])> {
    let low_bits = (port.data.len() / width).ilog2() as usize;
    let address = move |index: usize| [&constant(index as u64, low_bits)[..], &port.address[low_bits..]].concat();
    port.data.chunks(width).enumerate().map(move |(index, data)| (address(index), data))
}

fn build_read(builder: &mut Builder, memory: usize, read: Read, writes: &[Write], most: usize) -> Result<(), Problem> {
    let width = builder.module.memories[memory].width;
    builder.spans.clone_from(&read.port.spans);
    let mut seen = Vec::new();
    if read.port.clock.is_some() && (read.sees_all || read.sees.contains(&Bit::ONE)) {
        let sees = |write: &Write| read.sees_all || read.sees.get(write.id) == Some(&Bit::ONE);
        seen.extend(writes.iter().filter(|write| sees(write) && write.port.clock == read.port.clock));
    }
    let mut next = Word::new();
    for (address, _) in words(&read.port, width) {
        let mut value = builder.cell(Op::MemoryRead { memory }, vec![address.clone()], width);
        for write in &seen {
            for ((written, data), enables) in words(&write.port, width).zip(write.enables.chunks(width)) {
                let size = address.len().max(written.len());
                let same = builder.equal(&resized(&address, size, false), &resized(&written, size, false));
                let updated = builder.mux_bits(enables, &value, data);
                value = builder.mux(same, &value, &updated);
                builder.check_size(most)?;
            }
        }
        builder.check_size(most)?;
        next.extend(value);
    }
    let output = &read.port.data;
    let Some((trigger, clock)) = read.port.clock else {
        builder.join(output, &next);
        return Ok(());
    };
    let (reset, reset_value) = &read.sync_reset;
    if read.enable_gates_reset {
        next = builder.mux(*reset, &next, reset_value);
        next = builder.mux(read.enable, output, &next);
    } else {
        next = builder.mux(read.enable, output, &next);
        next = builder.mux(*reset, &next, reset_value);
    }
    builder.register("", Storage { trigger, clock, next, loads: vec![read.async_reset] }, output);
    builder.start_at(output, &read.initial);
    Ok(())
}

/// Whole words, from values that may each set only some bits.
fn contents(initials: Vec<Initial>, width: usize) -> Vec<(i64, Word)> {
    if initials.iter().all(|initial| !initial.enables.contains(&Bit::ZERO)) {
        return initials.into_iter().map(|initial| (initial.address, initial.data)).collect();
    }
    let mut words = BTreeMap::new();
    for initial in initials {
        for (address, data) in (initial.address..).zip(initial.data.chunks(width)) {
            let word = words.entry(address).or_insert_with(|| vec![Bit::UNKNOWN; width]);
            for index in (0..width).filter(|&index| initial.enables.get(index) != Some(&Bit::ZERO)) {
                word[index] = data[index];
            }
        }
    }
    words.into_iter().collect()
}
