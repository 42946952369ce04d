//! The `.cells` format: a line for each cell, with functions in Liberty's syntax.
//!
//! ```text
//! library mine {}X#
//! NAND2: Y = !(A B)
//! DFFR: @clock CK; @next D; @clear !RN; Q = IQ; QN = !IQ
//! ```

use super::Library;
use crate::cell::{Cell, Direction, Drive, Expr, Origin, Pin, State, StateKind, Var, function};
use crate::limits;
use crate::source::{Fault, excerpt};

pub(super) fn parse(text: &str) -> Result<Library, Fault> {
    let (mut library, mut pattern, mut cells) = ("described", "{}", Vec::new());
    for (line, content) in (1..).zip(text.lines()) {
        let content = content.split("//").next().unwrap_or_default().trim();
        let mut words = content.split_whitespace();
        if let Some((names, clauses)) = content.split_once(':') {
            let cell = cell(clauses, library).map_err(|cause| Fault::new(line, cause))?;
            if names.split_whitespace().count() > limits::NESTING {
                return Err(Fault::new(line, format!("more than {} names on a line", limits::NESTING)));
            }
            let named = |name| Cell { name: pattern.replacen("{}", name, 1), ..cell.clone() };
            cells.extend(names.split_whitespace().map(named));
        } else if let (Some("library"), Some(name)) = (words.next(), words.next()) {
            (library, pattern) = (name, words.next().unwrap_or("{}"));
        } else if !content.is_empty() {
            return Err(Fault::new(line, "expected `NAME: OUTPUT = FUNCTION; ...` or `library NAME`"));
        }
    }
    if cells.is_empty() {
        return Err(Fault::new(1, "no cell is described"));
    }
    Ok(Library::new(library, cells))
}

/// A cell's pins, in the order in which they first appear.
struct Pins {
    list: Vec<Pin>,
    /// Whether a second latch saves the stored bit, as `IS`.
    saves: bool,
}

impl Pins {
    fn index(&mut self, name: &str) -> Option<usize> {
        self.list.iter().position(|pin| pin.name == name).or_else(|| {
            self.list.push(Pin::new(name, Direction::Input));
            (self.list.len() <= limits::TERMINALS).then_some(self.list.len() - 1)
        })
    }

    fn function(&mut self, text: &str) -> Result<Expr, String> {
        function::parse(text, &mut |name| match name {
            "IQ" => Some(Expr::Var(Var::State(0))),
            "IQN" => Some(!Expr::Var(Var::State(0))),
            "IS" if self.saves => Some(Expr::Var(Var::State(1))),
            _ => self.index(name).map(Expr::pin),
        })
    }
}

fn cell(clauses: &str, library: &str) -> Result<Cell, String> {
    let mut pins = Pins { list: Vec::new(), saves: clauses.contains("@save") };
    let mut save = Expr::FALSE;
    let (mut clock, mut next, mut outputs) = (None, None, Vec::new());
    let (mut clear, mut preset, mut floats) = (Expr::FALSE, Expr::FALSE, Expr::FALSE);
    for clause in clauses.split(';').map(str::trim).filter(|clause| !clause.is_empty()) {
        match (clause.split_once(char::is_whitespace), clause.split_once('=')) {
            (Some(("@pins", names)), _) => _ = pins.function(names)?,
            (Some(("@clock", text)), _) => clock = Some((StateKind::FlipFlop, pins.function(text)?)),
            (Some(("@enable", text)), _) => clock = Some((StateKind::Latch, pins.function(text)?)),
            (Some(("@next", text)), _) => next = Some(pins.function(text)?),
            (Some(("@clear", text)), _) => clear = pins.function(text)?,
            (Some(("@preset", text)), _) => preset = pins.function(text)?,
            (Some(("@save", text)), _) => save = pins.function(text)?,
            (Some(("@floats", text)), _) => floats = pins.function(text)?,
            (_, Some((name, text))) => {
                let Expr::Var(Var::Pin(pin)) = pins.function(name)? else {
                    return Err(format!("`{}` is not a pin name", excerpt(name.trim())));
                };
                outputs.push((pin, pins.function(text)?));
            }
            _ => return Err(format!("unknown clause `{}`", excerpt(clause))),
        }
    }
    let unclocked = Expr::Or(outputs.iter().map(|(_, value)| value).chain([&floats]).cloned().collect());
    let mut states = match (clock, next) {
        (Some((kind, clock)), Some(next)) => vec![State { kind, clock, next, clear, preset }],
        (None, None) if [&clear, &preset] == [&Expr::FALSE; 2] && !unclocked.vars().contains(&Var::State(0)) => {
            Vec::new()
        }
        _ => return Err("a stored bit needs `@next`, and `@clock` or `@enable`".into()),
    };
    if pins.saves {
        if states.is_empty() {
            return Err("`@save` needs a stored bit".into());
        }
        states.push(State::new(StateKind::Latch, save, Expr::Var(Var::State(0))));
    }
    for (pin, value) in outputs {
        let name = std::mem::take(&mut pins.list[pin].name);
        pins.list[pin] = Pin::output(name, Drive::tristate(value, floats.clone()));
    }
    let cell = Cell { states, ..Cell::new("", Origin::Library(library.to_owned()), pins.list) };
    cell.check_functions().map(|()| cell)
}
