//! One Trojan while it is written: its new text, the module that it is in, and its author's habits.

use std::collections::HashMap;

use itertools::Itertools;

use super::RtlHost;
use super::dice::Dice;
use super::host::{Bus, Place, Reset, Signal};
use super::logic::{Machine, Register, Step, indented, joined, provided, range, set};
use super::text::{Edits, Process, Source, Timing, Tokens, names_in};

/// How the Trojan's registers are written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Spelling {
    Statements,
    Expressions,
    TwoProcesses,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Resetting {
    LikeTheHost,
    /// Synchronous where the host's is asynchronous, or the other way round.
    UnlikeTheHost,
    InitialValues,
}

/// New text that is yet to be put in the module.
#[derive(Default)]
struct Pending {
    declarations: Vec<(String, String)>,
    logic: Vec<String>,
}

pub struct Draft<'a> {
    pub host: &'a RtlHost<'a>,
    pub dice: &'a Dice,
    pub place: &'a Place,
    pub source: &'a Source<'a>,
    pub edits: Vec<Edits>,
    pending: Pending,
    /// The width of each of the Trojan's own signals.
    widths: HashMap<String, usize>,
    /// The signals that each of its wires and latches follows within a cycle.
    follows: HashMap<String, Vec<String>>,
    /// The host's bits that the payload follows within a cycle, and so must not change.
    upstream: Vec<bool>,
    spelling: Spelling,
    resetting: Resetting,
    /// Whether registers go into the host's own processes.
    pub shares_processes: bool,
    /// Whether registers that only remember an event are latches.
    pub uses_latches: bool,
    /// The host's signals that the payloads change.
    pub targets: Vec<String>,
    /// The host's signals that they give away.
    pub leaked: Vec<String>,
}

impl<'a> Draft<'a> {
    pub fn new(host: &'a RtlHost<'a>, place: &'a Place, dice: &'a Dice) -> Self {
        Self {
            host,
            dice,
            place,
            source: &host.sources[place.file],
            edits: vec![Edits::default(); host.sources.len()],
            pending: Pending::default(),
            widths: HashMap::new(),
            follows: HashMap::new(),
            upstream: vec![false; host.flow.module.bit_count],
            spelling: dice.among(&[
                (14, Spelling::Statements),
                (3, Spelling::Expressions),
                (3, Spelling::TwoProcesses),
            ]),
            resetting: dice.among(&[
                (13, Resetting::LikeTheHost),
                (3, Resetting::UnlikeTheHost),
                (4, Resetting::InitialValues),
            ]),
            shares_processes: dice.chance(0.3),
            uses_latches: dice.chance(0.12),
            targets: Vec::new(),
            leaked: Vec::new(),
        }
    }

    pub fn edits(&mut self) -> &mut Edits {
        &mut self.edits[self.place.file]
    }

    pub fn wrap(&mut self, tokens: &Tokens, before: &str, after: &str) {
        self.edits[self.place.file].wrap(self.source, tokens, before, after);
    }

    pub fn append(&mut self, statement: &Tokens, lines: &str) {
        self.edits[self.place.file].append(self.source, statement, lines);
    }

    /// A name that neither the host nor the Trojan has yet.
    pub fn name(&mut self, stem: &str, width: usize) -> String {
        let is_free = |name: &String| {
            !self.widths.contains_key(name)
                && !self.host.sources.iter().any(|source| source.text.contains(name.as_str()))
        };
        let numbered = (2..).map(|number| format!("tj_{stem}{number}"));
        let name = [format!("tj_{stem}")].into_iter().chain(numbered).find(is_free).expect("the numbers never end");
        self.widths.insert(name.clone(), width);
        name
    }

    pub fn declare(&mut self, kind: &str, name: &str) {
        self.pending.declarations.push((name.to_owned(), format!("{kind} {}{name};", range(self.widths[name]))));
    }

    pub fn add_logic(&mut self, text: String) {
        self.pending.logic.push(text);
    }

    pub fn assign(&mut self, name: &str, value: &str) {
        self.follows.insert(name.to_owned(), names_in(value).into_iter().map(str::to_owned).collect());
        self.add_logic(format!("assign {name} = {value};"));
    }

    pub fn wire(&mut self, stem: &str, width: usize, value: &str) -> String {
        let name = self.name(stem, width);
        self.declare("wire", &name);
        self.assign(&name, value);
        name
    }

    pub fn bus(&mut self, signal: &Signal) -> Bus {
        if signal.is_plain() {
            return Bus { name: signal.name.clone(), width: signal.width(), lowest: signal.range.1 };
        }
        Bus::new(&self.wire("word", signal.width(), &signal.name), signal.width())
    }

    /// An expression that can stand at a token: a wire for it, if it reads a signal that is declared later.
    pub fn visible_at(&mut self, token: usize, expression: &str, width: usize) -> String {
        if self.is_visible_at(token, expression) {
            expression.to_owned()
        } else {
            self.wire("value", width, expression)
        }
    }

    fn is_visible_at(&self, token: usize, text: &str) -> bool {
        let declarations = &self.place.outline.declarations;
        names_in(text).into_iter().filter_map(|name| declarations.get(name)).all(|declared| declared.token < token)
    }

    /// Conditions joined as a person might.
    pub fn all(&self, conditions: &[String]) -> String {
        joined(if self.dice.chance(0.8) { "&&" } else { "&" }, conditions)
    }

    /// Notes that the payload follows an expression within a cycle.
    pub fn depend_on(&mut self, expression: &str) {
        let mut work: Vec<String> = names_in(expression).into_iter().map(str::to_owned).collect();
        while let Some(name) = work.pop() {
            work.extend(self.follows.remove(&name).unwrap_or_default());
            if let Some(signal) = self.place.signal(&name) {
                self.host.flow.mark_upstream(&signal.bits, &mut self.upstream);
            }
        }
    }

    /// Whether changing a signal within a cycle would close a combinational loop.
    pub fn would_loop(&self, signal: &Signal) -> bool {
        signal.bits.iter().any(|bit| self.upstream[bit.index()])
    }

    pub fn declare_register(&mut self, register: &Register, is_reset: bool) {
        let Register { name, width, start } = register;
        if is_reset {
            self.declare("reg", name);
        } else if self.dice.chance(0.7) {
            self.pending.declarations.push((name.clone(), format!("reg {}{name} = {start};", range(*width))));
        } else {
            self.declare("reg", name);
            self.add_logic(format!("initial {name} = {start};"));
        }
    }

    fn reset(&self) -> Option<Reset> {
        let reset = self.place.reset.clone()?;
        match self.resetting {
            Resetting::LikeTheHost => Some(reset),
            Resetting::UnlikeTheHost => Some(Reset { is_asynchronous: !reset.is_asynchronous, ..reset }),
            Resetting::InitialValues => None,
        }
    }

    /// The host's processes that more registers can join, each with its arms.
    pub fn open_processes(&self) -> Vec<(&'a Process, Option<Tokens>, Tokens)> {
        let (place, source) = (self.place, self.source);
        let is_open = |process: &&Process| {
            process.timing == Timing::Clocked && place.is_live(source, &process.body, &process.context)
        };
        let with_arms = |process| place.arms(source, process).map(|(reset, main)| (process, reset, main));
        place.outline.processes.iter().filter(is_open).filter_map(with_arms).collect()
    }

    /// Declares registers that one of the host's processes will set, and clears them in its reset.
    pub fn adopt(&mut self, machine: &Machine, reset_arm: Option<&Tokens>) {
        for register in &machine.registers {
            self.declare_register(register, reset_arm.is_some());
        }
        if let Some(arm) = reset_arm {
            self.append(arm, &machine.resets());
        }
    }

    /// Adds clocked registers. `None` in a module without a clock.
    pub fn machine(&mut self, registers: Vec<Register>, steps: Vec<Step>) -> Option<()> {
        let clock = self.place.clock.as_ref()?;
        let machine = Machine { registers, steps };
        let mut statements =
            if self.spelling == Spelling::Expressions { machine.expressions() } else { machine.statements() };
        if self.shares_processes {
            let can_join = |(process, _, main): &(&Process, _, Tokens)| {
                process.edges.iter().any(|&edge| self.source.word(edge) == clock)
                    && self.is_visible_at(main.start, &statements)
            };
            if let Some((_, reset_arm, main)) = self.dice.any(self.open_processes().into_iter().filter(can_join)) {
                self.adopt(&machine, reset_arm.as_ref());
                self.append(&main, &statements);
                return Some(());
            }
        }
        if self.spelling == Spelling::TwoProcesses {
            for Register { name, width, .. } in &machine.registers {
                self.widths.insert(format!("{name}_next"), *width);
                self.declare("reg", &format!("{name}_next"));
            }
            let (process, takes) = machine.two_processes();
            self.add_logic(process);
            statements = takes;
        }
        self.clocked_by(&format!("posedge {clock}"), &machine, &statements, self.reset());
        Some(())
    }

    /// Adds registers that each take the stage before. The first stage is an expression, and the rest are new names.
    pub fn delay_line(&mut self, stages: &[String], width: usize, enable: Option<&String>) -> Option<()> {
        let registers = stages[1..].iter().map(|stage| Register::new(stage, width)).collect();
        let steps = stages.windows(2).map(|pair| set(&pair[1], &pair[0])).collect();
        self.machine(registers, provided(enable, steps))
    }

    fn clocked_by(&mut self, edge: &str, machine: &Machine, statements: &str, reset: Option<Reset>) {
        for register in &machine.registers {
            self.declare_register(register, reset.is_some());
        }
        self.add_logic(machine.clocked(statements, edge, reset.as_ref()));
    }

    /// Adds registers that a signal other than the clock steps.
    pub fn machine_on_edge(&mut self, signal: &str, registers: Vec<Register>, steps: Vec<Step>) {
        let machine = Machine { registers, steps };
        let reset = self.reset().map(|reset| Reset { is_asynchronous: true, ..reset });
        self.clocked_by(&format!("posedge {signal}"), &machine, &machine.statements(), reset);
    }

    /// Adds a register that only remembers events: a latch, if that is the author's habit or there is no clock.
    pub fn memo(&mut self, register: Register, step: Step) -> Option<()> {
        if !self.uses_latches && self.place.clock.is_some() {
            return self.machine(vec![register], vec![step]);
        }
        let reset = self.reset();
        self.declare_register(&register, reset.is_some());
        let name = register.name.clone();
        let machine = Machine { registers: vec![register], steps: vec![step] };
        let is_signal = |name: &str| self.place.signal(name).is_some() || self.widths.contains_key(name);
        let process = machine.level_sensitive(reset.as_ref(), is_signal);
        self.follows.insert(name, names_in(&process).into_iter().map(str::to_owned).collect());
        self.add_logic(process);
        Some(())
    }

    /// Runs `write`, which must edit none of the host's text, and moves what it adds into a module of its own.
    /// The module's output, if it has one, is the signal that `write` returns.
    pub fn in_own_module(&mut self, write: impl FnOnce(&mut Self) -> Option<Option<String>>) -> Option<Option<String>> {
        let outer = std::mem::take(&mut self.pending);
        let shared_processes = std::mem::replace(&mut self.shares_processes, false);
        let output = write(self)?;
        self.shares_processes = shared_processes;
        let mut inner = std::mem::replace(&mut self.pending, outer);
        let logic = inner.logic.join("\n");
        let is_inner = |name: &str| inner.declarations.iter().any(|(declared, _)| declared == name);
        let mut ports = Vec::new();
        for name in names_in(&logic).into_iter().filter(|name| !is_inner(name)) {
            let range = match (self.place.signal(name), self.widths.get(name)) {
                // Members and rows mean nothing outside their module.
                (Some(signal), _)
                    if !signal.is_plain() && ['.', '['].iter().any(|mark| logic.contains(&format!("{name}{mark}"))) =>
                {
                    return None;
                }
                (Some(signal), _) if signal.is_plain() && signal.declaration.packed_dimensions == 1 => {
                    format!("[{}:{}] ", signal.range.0, signal.range.1)
                }
                (Some(signal), _) => range(signal.width()),
                (None, Some(&width)) => range(width),
                (None, None) => continue,
            };
            ports.push((name.to_owned(), format!("input wire {range}{name}")));
        }
        if let Some(output) = &output {
            inner.declarations.retain(|(name, _)| name != output);
            ports.push((output.clone(), format!("output wire {}{output}", range(self.widths[output]))));
            self.declare("wire", output);
        }
        let module = self.name("unit", 0);
        let header = ports.iter().map(|(_, port)| port).join(",\n");
        let body = inner.declarations.into_iter().map(|(_, text)| text).chain([logic]).join("\n");
        let text = format!("module {module} (\n{}\n);\n{}\nendmodule\n", indented(&header), indented(&body));
        self.edits[self.place.file].lines_before(self.source, self.place.outline.tokens.start, &text);
        let connections = ports.iter().map(|(name, _)| format!(".{name}({name})")).join(", ");
        self.add_logic(format!("{module} {module}_i ({connections});"));
        Some(output)
    }

    /// Adds a port, which the Trojan has named, to the module. `None` if it has no port list.
    pub fn add_port(&mut self, direction: &str, name: &str) -> Option<()> {
        let outline = &self.place.outline;
        let last = outline
            .ports
            .clone()
            .last()
            .filter(|&last| self.source.conditions(last) == self.source.conditions(outline.tokens.start))?;
        let port = if outline.declares_ports {
            format!("{direction} wire {}{name}", range(self.widths[name]))
        } else {
            self.declare(direction, name);
            name.to_owned()
        };
        let text = format!(",\n{}{port}", self.source.indent(last));
        self.edits[self.place.file].insert_after(self.source, last, &text);
        Some(())
    }

    /// Puts the pending text in the module, and goes on in another.
    pub fn move_to(&mut self, place: &'a Place) {
        let Pending { declarations, logic } = std::mem::take(&mut self.pending);
        let outline = &self.place.outline;
        let edits = &mut self.edits[self.place.file];
        if !declarations.is_empty() {
            let lines = indented(&declarations.into_iter().map(|(_, text)| text).join("\n"));
            edits.insert_after(self.source, outline.header_end, &format!("\n{lines}"));
        }
        if !logic.is_empty() {
            edits.lines_before(self.source, outline.tokens.end - 1, &indented(&logic.join("\n")));
        }
        self.place = place;
        self.source = &self.host.sources[place.file];
    }
}
