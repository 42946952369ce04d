//! The places where a host's value can be changed, and the ways that people write the change.

use laocoon_netlist::Direction;

use crate::rtl::dice::{decimal, one_hot, ones};
use crate::rtl::draft::Draft;
use crate::rtl::host::{Bus, Signal};
use crate::rtl::logic::{not, operand};
use crate::rtl::text::{Assignment, Instance, Timing, Tokens};

pub struct Site<'a> {
    /// The signal or memory that is changed.
    pub name: String,
    pub signal: Option<&'a Signal>,
    pub width: usize,
    pub importance: f64,
    value: Tokens,
    form: Form<'a>,
}

enum Form<'a> {
    Assignment(&'a Assignment),
    InstanceInput,
    InstanceOutput,
}

/// A literal index, or the width of a literal range.
fn selected_width(draft: &Draft, select: &Tokens) -> Option<usize> {
    match draft.source.words(select).collect::<Vec<_>>()[..] {
        ["[", index, "]"] => index.parse::<usize>().ok().map(|_| 1),
        ["[", high, ":", low, "]"] => Some(high.parse::<usize>().ok()?.checked_sub(low.parse().ok()?)? + 1),
        _ => None,
    }
}

/// Whether a value keeps its meaning as the operand of an unsigned operator.
fn is_unsigned(draft: &Draft, value: &Tokens) -> bool {
    let declarations = &draft.place.outline.declarations;
    let is_special = |word: &str| {
        matches!(word, "$signed" | "signed" | ">>>" | "'" | "-1")
            || word.contains("'s")
            || word.contains('\'') && word.contains(['z', 'Z'])
            || declarations.get(word).is_some_and(|declared| declared.is_signed)
    };
    let first = draft.source.word(value.start);
    let is_stream = first == "{" && matches!(draft.source.word(value.start + 1), "<<" | ">>");
    first != "-" && !is_stream && !draft.source.words(value).any(is_special)
}

fn assignment_site<'a>(draft: &Draft<'a>, assignment: &'a Assignment) -> Option<Site<'a>> {
    let (place, source) = (draft.place, draft.source);
    let Assignment { target, value, context, .. } = assignment;
    let name = source.word(target.start);
    let select = target.start + 1..target.end;
    let signal = place.signal(name);
    let (width, importance) = match signal {
        Some(signal) if !signal.is_plain() => return None,
        Some(signal) if select.is_empty() => (signal.width(), signal.importance),
        Some(signal) => (selected_width(draft, &select)?, signal.importance / 4.0),
        None if source.word(select.start) == "[" && source.after(select.start) == select.end => {
            (*place.memories.get(name)?, 6.0)
        }
        None => return None,
    };
    let is_stored = place.timing(context) == Timing::Clocked;
    let loops = !is_stored && signal.is_none_or(|signal| draft.would_loop(signal));
    if loops || !place.is_live(source, &assignment.statement(), context) || !is_unsigned(draft, value) {
        return None;
    }
    // People change the assignment that carries the data, not the default or the clear.
    let interest = match width {
        _ if !place.is_constant(source, value) => 1.0,
        1 if !context.guards.is_empty() => 0.7,
        _ => 0.05,
    };
    let form = Form::Assignment(assignment);
    Some(Site { name: name.to_owned(), signal, width, importance: importance * interest, value: value.clone(), form })
}

/// The connections of an instance that are plain signals.
pub fn connected<'a>(draft: &Draft<'a>, instance: &'a Instance) -> Vec<(Tokens, &'a Signal, &'a Signal)> {
    let (place, source) = (draft.place, draft.source);
    let child = draft.host.places.iter().find(|child| child.outline.name == instance.module);
    let context = &instance.context;
    let Some(child) = child.filter(|_| !context.in_generate && !context.is_optional) else { return Vec::new() };
    let connections = instance.connections.iter().filter_map(|connection| {
        let signal = place.signal_at(source, &connection.value).filter(|signal| signal.is_plain())?;
        let port = child.signal(&connection.port).filter(|port| port.width() == signal.width() && port.is_plain())?;
        Some((connection.value.clone(), signal, port))
    });
    connections.collect()
}

fn instance_sites<'a>(draft: &Draft<'a>, instance: &'a Instance) -> Vec<Site<'a>> {
    let site = |(value, signal, port): (Tokens, &'a Signal, &Signal)| {
        let (form, importance) = match port.direction? {
            Direction::Input => (Form::InstanceInput, port.importance.min(1.5)),
            Direction::Output => (Form::InstanceOutput, signal.importance),
            _ => return None,
        };
        let site =
            Site { name: signal.name.clone(), signal: Some(signal), width: signal.width(), importance, value, form };
        if draft.would_loop(signal) { None } else { Some(site) }
    };
    connected(draft, instance).into_iter().filter_map(site).collect()
}

/// Draws a site by its importance times `suitability`, and notes it as a target.
pub fn choose<'a>(draft: &mut Draft<'a>, suitability: impl Fn(&Site) -> f64) -> Option<Site<'a>> {
    let outline = &draft.place.outline;
    let assignments = outline.assignments.iter().filter_map(|assignment| assignment_site(draft, assignment));
    let connections = outline.instances.iter().flat_map(|instance| instance_sites(draft, instance));
    let sites: Vec<Site> = assignments.chain(connections).filter(|site| !draft.targets.contains(&site.name)).collect();
    // A signal is no likelier for being assigned in many places.
    let counts = itertools::Itertools::counts(sites.iter().map(|site| site.name.clone()));
    let site =
        draft.dice.weighted(sites, |site| site.importance * suitability(site) / (counts[&site.name] as f64).sqrt())?;
    draft.targets.push(site.name.clone());
    Some(site)
}

/// What a payload does to a value.
pub enum Change {
    /// Applies `^`, `|`, `&` or `+` with a constant.
    Operate(char, String),
    /// Inverts (`^`), sets (`|`) or clears (`&`) one bit.
    OperateOnBit(char, usize),
    Become(String),
    /// One bit becomes an expression.
    Splice(usize, String),
    Rotate(usize),
    SwapBits(usize, usize),
}

impl Change {
    /// The changed value.
    fn of(&self, old: &Bus) -> String {
        let name = &old.name;
        match self {
            Self::Operate('^', mask) if *mask == ones(old.width) => format!("~{name}"),
            Self::Operate(operator, constant) => format!("{name} {operator} {constant}"),
            Self::OperateOnBit('&', bit) => format!("{name} & ~{}", one_hot(old.width, *bit)),
            Self::OperateOnBit(operator, bit) => format!("{name} {operator} {}", one_hot(old.width, *bit)),
            Self::Become(value) => value.clone(),
            Self::Splice(bit, value) => old.spliced(*bit, value),
            Self::Rotate(count) => old.rotated(*count),
            Self::SwapBits(low, high) => {
                let parts =
                    [(high + 1, old.width - high - 1), (*low, 1), (low + 1, high - low - 1), (*high, 1), (0, *low)];
                let parts: Vec<String> =
                    parts.iter().filter(|(_, width)| *width > 0).map(|&(low, width)| old.slice(low, width)).collect();
                format!("{{{}}}", parts.join(", "))
            }
        }
    }

    fn needs_index(&self) -> bool {
        matches!(self, Self::Splice(..) | Self::Rotate(_) | Self::SwapBits(..))
    }

    /// The text around the old value that makes the change by gates alone.
    fn as_mask(&self, fire: &str, width: usize) -> Option<(String, String)> {
        let spread = if width == 1 { operand(fire) } else { format!("{{{width}{{{fire}}}}}") };
        let after = match self {
            Self::Operate('^', mask) if *mask == ones(width) => format!(" ^ {spread}"),
            Self::Operate('&', _) => return None,
            Self::Operate(operator, constant) => format!(" {operator} ({spread} & {constant})"),
            Self::OperateOnBit(operator, bit) => {
                let zeros = |count: usize| if count == 0 { None } else { Some(format!("{count}'b0")) };
                let parts: Vec<String> =
                    [zeros(width - bit - 1), Some(operand(fire)), zeros(*bit)].into_iter().flatten().collect();
                format!(" {operator} {}{{{}}}", if *operator == '&' { "~" } else { "" }, parts.join(", "))
            }
            Self::Become(value) if *value == decimal(width, 0) => format!(" & ~{spread}"),
            Self::Become(value) if *value == ones(width) => format!(" | {spread}"),
            Self::Become(value) => {
                return Some(("(".to_owned(), format!(" & ~{spread}) | ({} & {spread})", operand(value))));
            }
            _ => return None,
        };
        Some((String::new(), after))
    }
}

impl Site<'_> {
    pub fn token(&self) -> usize {
        self.value.start
    }

    /// An expression that the change can use. `None` if it follows the site within a cycle.
    pub fn read(&self, draft: &mut Draft, expression: &str, width: usize) -> Option<String> {
        draft.depend_on(expression);
        let is_stored = matches!(self.form, Form::Assignment(it) if draft.place.timing(&it.context) == Timing::Clocked);
        if !is_stored && draft.would_loop(self.signal?) {
            return None;
        }
        Some(draft.visible_at(self.token(), expression, width))
    }

    /// A register that holds the value that the site had some cycles ago.
    pub fn delayed(&self, draft: &mut Draft) -> Option<String> {
        let is_usable = matches!(self.form, Form::Assignment(_) | Form::InstanceInput)
            && draft.place.is_portable(draft.source, &self.value)
            && !draft.place.is_constant(draft.source, &self.value);
        if !is_usable {
            return None;
        }
        let mut stages = vec![draft.source.spell(&self.value)];
        stages.extend((0..draft.dice.within(1..=3)).map(|_| draft.name("late", self.width)));
        draft.delay_line(&stages, self.width, None)?;
        stages.pop()
    }

    /// Makes the change while `fire` holds. `None` if the change must index a value that has no name.
    pub fn change(&self, draft: &mut Draft, fire: &str, change: &Change) -> Option<()> {
        let (dice, source) = (draft.dice, draft.source);
        let fire = draft.visible_at(self.token(), fire, 1);
        let procedural = match self.form {
            Form::Assignment(assignment) if assignment.context.process.is_some() => Some(assignment),
            _ => None,
        };
        if let Form::InstanceOutput = self.form {
            let inner = Bus::new(&draft.name("inner", self.width), self.width);
            draft.declare("wire", &inner.name);
            draft.edits().replace(source, self.value.start, &inner.name);
            let (before, after) = around(draft, &fire, change, &inner);
            draft.add_logic(format!("assign {} = {before}{}{after};", self.name, inner.name));
            return Some(());
        }
        if let Some(assignment) = procedural
            && dice.chance(0.2)
            && override_last(draft, assignment, self, &fire, change).is_some()
        {
            return Some(());
        }
        let text = source.spell(&self.value);
        let named =
            draft.place.signal_at(source, &self.value).filter(|old| old.is_plain() && old.width() == self.width);
        let old = match named {
            Some(signal) => draft.bus(signal),
            None if change.needs_index() || text.len() > 60 && !matches!(change, Change::Become(_)) => {
                // A wire cannot follow a variable that changes in the course of a process.
                if procedural.is_some_and(|it| it.is_blocking) || !draft.place.is_portable(source, &self.value) {
                    return None;
                }
                Bus::new(&draft.wire("usual", self.width, &text), self.width)
            }
            None => Bus::new(&operand(&text), self.width),
        };
        match procedural {
            Some(assignment) if dice.chance(0.55) => {
                let changed = statement(draft, assignment, &change.of(&old));
                let (before, after) = match dice.below(10) {
                    0..=4 => (format!("if ({fire}) {changed}\nelse "), String::new()),
                    5 | 6 => (format!("if ({}) ", not(&fire)), format!("\nelse {changed}")),
                    7 => (format!("case ({fire})\n  1'b1: {changed}\n  default: "), "\nendcase".to_owned()),
                    _ => ("begin ".to_owned(), format!("\n  if ({fire}) {changed}\nend")),
                };
                draft.wrap(&assignment.statement(), &before, &after);
            }
            _ => {
                let (before, after) = around(draft, &fire, change, &old);
                let [open, close] = if operand(&text) == text { ["", ""] } else { ["(", ")"] };
                draft.wrap(&self.value, &format!("{before}{open}"), &format!("{close}{after}"));
            }
        }
        Some(())
    }

    /// Adds a value to the site's by exclusive or, at all times.
    pub fn mix_in(&self, draft: &mut Draft, value: &str) -> Option<()> {
        if let Form::InstanceOutput = self.form {
            return None;
        }
        draft.wrap(&self.value, "(", &format!(") ^ {}", operand(value)));
        Some(())
    }
}

/// The assignment with another value.
pub fn statement(draft: &Draft, assignment: &Assignment, value: &str) -> String {
    let operator = if assignment.is_blocking { "=" } else { "<=" };
    format!("{} {operator} {value};", draft.source.spell(&assignment.target))
}

/// The text around the old value that makes the change in an expression.
fn around(draft: &Draft, fire: &str, change: &Change, old: &Bus) -> (String, String) {
    let masks = if matches!(change, Change::Become(_)) && old.width > 1 { 0.15 } else { 0.5 };
    match change.as_mask(fire, old.width) {
        Some(mask) if draft.dice.chance(masks) => mask,
        _ if draft.dice.chance(0.85) => (format!("{} ? {} : ", operand(fire), operand(&change.of(old))), String::new()),
        _ => (format!("{} ? ", not(fire)), format!(" : {}", operand(&change.of(old)))),
    }
}

/// A last statement in the assignment's process, which wins over all before it.
fn override_last(draft: &mut Draft, assignment: &Assignment, site: &Site, fire: &str, change: &Change) -> Option<()> {
    let process = draft.place.process(&assignment.context)?;
    let signal = site.signal.filter(|signal| signal.width() == site.width)?;
    let body = match process.timing {
        Timing::Clocked => draft.place.arms(draft.source, process)?.1,
        _ => process.body.clone(),
    };
    let old = draft.bus(signal);
    draft.append(&body, &format!("if ({fire}) {}", statement(draft, assignment, &change.of(&old))));
    Some(())
}
