//! From a program to its word-level design, through whichever of Yosys's readers takes it.

use std::ops::Range;
use std::path::PathBuf;

use foldhash::HashSet;

use super::layout::{Edits, Layout, OWN_PREFIX};
use super::mends::Mends;
use super::parameters::{self, Probes};
use super::ports;
use super::stubs::Stubs;
use super::text::{Program, Unbuilt};
use super::yosys::{DESIGN_FILE, Failure, Job, Reader};
use crate::delivery::Delivery;
use crate::limits;
use crate::notes::Obstacle;
use crate::source::{self, Cause, Fault, Line, excerpt};
use crate::words::{Design, Problem};

/// Tables whose names are computed cost a run each.
const COMPUTED_TABLES: usize = 16;

pub(super) struct Elaborated {
    pub design: Design,
    pub unbuilt: Unbuilt,
    pub obstacles: Vec<(Obstacle, Line)>,
}

pub(super) fn elaborate(program: &Program, settings: &[String], delivery: &Delivery) -> Result<Elaborated, Fault> {
    let mut edits = Edits::default();
    parameters::set(program, settings, &mut edits)?;
    let tokens = &program.tokens;
    for unit in program.needed_units().filter(|unit| unit.name != program.top_unit().name && program.is_stub(unit)) {
        if tokens.holds(unit.range.clone(), &["output", "inout"]) {
            edits.insert_before(unit.range.start, "(* blackbox *)");
        }
    }
    if delivery.options.obeys_case_pragmas {
        super::case_pragmas::obey(program, &mut edits);
    }
    program.needed_units().for_each(|unit| ports::make_plain(program, unit, &mut edits));
    leave_random_values_open(program, &mut edits);
    let mut mends = Mends::new(program, &mut edits);
    let probes = Probes::place(program, &mut edits);
    let job = Job::new(&delivery.options.front_end).map_err(|cause| cause.at(0))?;
    let mut attempts = Attempts { program, delivery, job, tables: HashSet::default(), obstacles: Vec::new() };
    attempts.add_named_tables()?;
    let mut design = loop {
        match attempts.first_success(&edits) {
            Err(refusal) if mends.after(&refusal, &mut edits) => {}
            outcome => break outcome?,
        }
    };
    let unbuilt = probes.unbuilt(&design, program, &delivery.sources);
    for module in &mut design.modules {
        module.wires.retain(|wire| !wire.name.contains(OWN_PREFIX));
    }
    restore_port_order(&mut design, &program.ports(program.top_unit()));
    let obstacles = [attempts.obstacles, program.built_obstacles(&mends.obstacles, &unbuilt)].concat();
    Ok(Elaborated { design, unbuilt, obstacles })
}

struct Attempts<'p, 'a> {
    program: &'p Program<'a>,
    delivery: &'p Delivery,
    job: Job,
    /// The names that Yosys has been given a file for.
    tables: HashSet<String>,
    obstacles: Vec<(Obstacle, Line)>,
}

impl Attempts<'_, '_> {
    /// Any string could be a parameter that names a table.
    fn add_named_tables(&mut self) -> Result<(), Fault> {
        let tokens = &self.program.tokens;
        if !self.program.shown().any(|at| tokens[at].text.starts_with("$readmem")) {
            return Ok(());
        }
        for token in self.program.shown().map(|at| &tokens[at]) {
            if let Some(name) = token.text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'))
                && !self.tables.contains(name)
                && let Some(path) = self.find(name, token.line).first()
            {
                self.add_table(name, Some(path), token.line)?;
            }
        }
        Ok(())
    }

    fn find(&self, name: &str, line: Line) -> Vec<PathBuf> {
        self.delivery.find(name, &self.delivery.sources.locate(line).unwrap_or_default().file)
    }

    /// A table that is missing reads as empty, and is reported.
    fn add_table(&mut self, name: &str, path: Option<&PathBuf>, line: Line) -> Result<(), Fault> {
        let read = |path: &PathBuf| source::read_text(path).map_err(|error| Fault::new(line, error.to_string()));
        let contents = path.map(read).transpose()?;
        // A macro that another build leaves to its user stands as 1, which as a file's name is this.
        let is_stand_in = name.trim_matches('\0') == "\u{1}";
        if contents.is_none() && !is_stand_in {
            self.obstacles.push((Obstacle::MissingTable { name: excerpt(name) }, line));
        }
        for other in self.find(name, line).iter().skip(1) {
            if contents != Some(read(other)?) {
                self.obstacles
                    .push((Obstacle::Ambiguous { construct: format!("which file `{}` is", excerpt(name)) }, line));
            }
        }
        self.tables.insert(name.to_owned());
        self.job.add_table(name, &contents.unwrap_or_default()).map_err(|cause| cause.at(line))
    }

    fn first_success(&mut self, edits: &Edits) -> Result<Design, Fault> {
        let mut with_stubs = edits.clone();
        let stubs = Stubs::add(self.program, &mut with_stubs);
        let for_slang = Layout::new(self.program, &with_stubs);
        let mut refusal = match self.attempt(Reader::Slang, &for_slang, Some(&stubs)) {
            Ok(Ok(design)) => return Ok(design),
            Ok(Err(fault)) => fault,
            // It elaborates every instance anew, where `read_verilog` shares their modules.
            Err(fault) if matches!(*fault.cause, Cause::TimeLimit { .. }) => fault,
            Err(fault) => return Err(fault),
        };
        let message = refusal.cause.to_string();
        let has_crashed = refusal.line == 0 && matches!(*refusal.cause, Cause::Elaboration(_));
        if has_crashed
            || ["boundary", "hierarch", "interface", "modport", "inout"].iter().any(|word| message.contains(word))
        {
            match self.attempt(Reader::FlatSlang, &for_slang, Some(&stubs))? {
                Ok(design) => return Ok(design),
                Err(fault) => refusal = fault,
            }
        }
        // `read_verilog` passes over a `bind`, and reads little of what uses packages.
        if self.program.shown().any(|at| matches!(self.program.tokens[at].text, "bind" | "endpackage" | "endinterface"))
        {
            return Err(refusal);
        }
        let for_verilog = Layout::new(self.program, edits);
        for reader in [Reader::Verilog, Reader::Verilog2005] {
            match self.attempt(reader, &for_verilog, None)? {
                Ok(design) => return Ok(design),
                Err(fault) if fault.cause.to_string().starts_with("syntax error") => {}
                // It got past the syntax, so it knows better than a crash.
                Err(fault) => return Err(if has_crashed { fault } else { refusal }),
            }
        }
        Err(refusal)
    }

    /// The inner error is one that another reader may not meet.
    fn attempt(
        &mut self,
        reader: Reader,
        layout: &Layout,
        stubs: Option<&Stubs>,
    ) -> Result<Result<Design, Fault>, Fault> {
        let time_limit =
            self.delivery.options.front_end.time_limit.unwrap_or(limits::front_end_time(layout.text.len()));
        let mut tables_left = COMPUTED_TABLES;
        let mut json = loop {
            match self.job.run(reader, &layout.text, self.program.top(), time_limit) {
                Ok(json) => break json,
                Err(Failure::Final { line, cause }) => return Err(cause.at(layout.source_line(line))),
                Err(Failure::Refused { line, message }) => {
                    return Ok(Err(Cause::Elaboration(message).at(layout.source_line(line))));
                }
                Err(Failure::Wants { line, name }) => {
                    let line = layout.source_line(line);
                    if tables_left == 0 || self.tables.contains(&name) {
                        return Err(Cause::NotDelivered { name: excerpt(&name) }.at(line));
                    }
                    tables_left -= 1;
                    self.add_table(&name, self.find(&name, line).first(), line)?;
                }
            }
        };
        if let Some(stubs) = stubs {
            json = stubs.remove_from(json).map_err(|error| Fault::new(0, error.to_string()))?;
        }
        match Design::from_yosys_json(&json, |name| name.ends_with(DESIGN_FILE).then(|| DESIGN_FILE.into())) {
            Ok(mut design) => {
                layout.restore_places(&mut design, &self.delivery.sources);
                Ok(Ok(design))
            }
            Err(error) => {
                let line = layout.source_line(error.location.map_or(0, |location| location.line));
                match error.problem {
                    Problem::Limit(detail) => Err(Fault::limit(line, detail)),
                    problem => Ok(Err(Fault::new(line, problem.to_string()))),
                }
            }
        }
    }
}

/// A random value at power-up is an unknown one.
fn leave_random_values_open(program: &Program, edits: &mut Edits) {
    let tokens = &program.tokens;
    let initial_blocks = program.outline.listed.iter().filter(|item| tokens[item.start].text == "initial");
    for at in initial_blocks
        .flat_map(Range::clone)
        .filter(|&at| matches!(tokens[at].text, "$random" | "$urandom") && program.is_shown(at))
    {
        edits.insert_before(at, "32'bx");
        edits.delete(at..if tokens[at + 1].text == "(" { tokens.after(at + 1) } else { at + 1 });
    }
}

/// `read_slang` has an order of its own.
fn restore_port_order(design: &mut Design, names: &[&str]) {
    let positions: foldhash::HashMap<&str, usize> = names.iter().copied().zip(0..).collect();
    design.modules[design.top]
        .ports
        .sort_by_key(|port| positions.get(port.name.as_str()).copied().unwrap_or(names.len()));
}
