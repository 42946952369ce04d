//! Finds the extent of each module and statement, and those that only a simulator runs.
//!
//! It is no parser: text that it cannot follow stays where it is, for the front end to judge. It removes only what it
//! has matched from its first token to its last.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::effects::{Effects, Names};
use super::outline::{EffectKind, Outline, Removal, Subroutine, Unit, UnitKind};
use super::tokens::Tokens;
use crate::limits;
use crate::notes::Obstacle;
use crate::source::{Fault, excerpt};
use crate::verilog::preprocess::UNDEFINED_MACRO;
use crate::verilog::strength;

const UNITS: [&str; 6] = ["module", "macromodule", "primitive", "program", "interface", "package"];
const UNIT_ENDS: [&str; 5] = ["endmodule", "endprimitive", "endprogram", "endinterface", "endpackage"];
const BLOCK_ENDS: [&str; 7] = ["end", "endcase", "endfunction", "endtask", "join", "join_any", "join_none"];
/// How the names of the system tasks start that only report, or only steer the simulator.
const REPORTING_TASKS: &str = "display write strobe monitor fdisplay fwrite fstrobe fmonitor fclose fflush info warning \
    error fatal finish stop exit dump assert timeformat printtimescale sdf_annotate fsdb vcdplus shm_";

/// The outline, once it is known which subroutines act.
pub(super) fn outline(tokens: &Tokens) -> Result<Outline, Fault> {
    let mut names = Names::default();
    for at in (0..tokens.len()).filter(|&at| tokens[at].is_name) {
        if UNITS.contains(&tokens[at].text) {
            names.defined.insert(tokens[unit_name(tokens, at)].name());
        } else if matches!(tokens[at].text, "function" | "task") {
            names.defined.insert(tokens[subroutine_name(tokens, at)].name());
        }
    }
    let outline = Walker::run(tokens, &names)?;
    if !outline.subroutines.iter().any(|subroutine| subroutine.acts) {
        return Ok(outline);
    }
    let mut callers = HashMap::<&str, Vec<&str>>::default();
    let mut acting = Vec::new();
    for Subroutine { name, range, acts } in &outline.subroutines {
        let name = tokens[*name].name();
        for called in range.clone().map(|at| tokens[at].name()).filter(|called| names.defined.contains(called)) {
            callers.entry(called).or_default().push(name);
        }
        if *acts {
            acting.push(name);
        }
    }
    while let Some(name) = acting.pop() {
        names.acting.insert(name);
        acting.extend(callers.remove(name).unwrap_or_default());
    }
    Walker::run(tokens, &names)
}

fn unit_name(tokens: &Tokens, keyword: usize) -> usize {
    keyword + 1 + usize::from(matches!(tokens[keyword + 1].text, "automatic" | "static"))
}

/// The last word before its arguments.
fn subroutine_name(tokens: &Tokens, keyword: usize) -> usize {
    const LONGEST_TYPE: usize = 256;
    let header = tokens.outermost(keyword..keyword + LONGEST_TYPE);
    header.take_while(|&at| !matches!(tokens[at].text, "(" | ";")).last().unwrap_or(keyword)
}

struct Walker<'t, 'a> {
    tokens: &'t Tokens<'a>,
    effects: Effects<'t, 'a>,
    depth: usize,
}

/// Where the next statement starts.
type Walked = Result<usize, Fault>;

impl<'t, 'a> Walker<'t, 'a> {
    fn run(tokens: &'t Tokens<'a>, names: &'t Names<'a>) -> Result<Outline, Fault> {
        let mut walker = Self { tokens, effects: Effects::new(tokens, names), depth: 0 };
        let mut start = 0;
        while start < tokens.len() {
            laocoon_core::stop::check();
            let unit = match tokens[start].text {
                word if UNITS.contains(&word) => walker.unit(start)?,
                word => {
                    let end = walker.statement(start, true)?.max(start + 1);
                    let kind = if word == "bind" { UnitKind::Bind } else { UnitKind::Loose };
                    Unit { kind, range: start..end, name: start + 1, body: start }
                }
            };
            start = unit.range.end;
            walker.effects.outline.units.push(unit);
        }
        let is_strength = |&at: &usize| {
            strength(tokens[at].text).is_some_and(|level| level != "strong")
                && matches!(tokens.before(at).text, "(" | ",")
        };
        // The front end takes it for a 1 that no driver can pull down.
        let is_pull_up = |&at: &usize| tokens[at].text == "pullup";
        walker.effects.outline.strengths = (0..tokens.len()).filter(|at| is_strength(at) || is_pull_up(at)).collect();
        Ok(walker.effects.outline)
    }

    fn text(&self, at: usize) -> &'a str {
        self.tokens[at].text
    }

    fn is_closer(&self, at: usize) -> bool {
        at >= self.tokens.len() || BLOCK_ENDS.contains(&self.text(at)) || UNIT_ENDS.contains(&self.text(at))
    }

    /// The semicolon that ends a statement, or whatever cuts it short.
    fn semicolon(&self, mut at: usize) -> usize {
        while self.text(at) != ";" && !self.is_closer(at) {
            at = self.tokens.after(at);
        }
        at
    }

    /// The place after `word`, if that is what is at `at`.
    fn past(&self, word: &str, at: usize) -> usize {
        at + usize::from(self.text(at) == word)
    }

    fn past_label(&self, at: usize) -> usize {
        if self.text(at) == ":" && self.tokens[at + 1].is_name { at + 2 } else { at }
    }

    /// Passes `(expression)`.
    fn condition(&mut self, at: usize) -> usize {
        if self.text(at) != "(" {
            return at;
        }
        self.effects.expression(self.tokens.inside(at));
        self.tokens.after(at)
    }

    fn unit(&mut self, start: usize) -> Result<Unit, Fault> {
        let tokens = self.tokens;
        let name = unit_name(tokens, start);
        let mut header = name + 1;
        while self.text(header) == "import" {
            header = self.semicolon(header) + 1;
        }
        let body = self.past(";", self.semicolon(header));
        self.effects.open_scope(start);
        for list in tokens.outermost(header..body).filter(|&at| tokens[at].text == "(") {
            self.effects.declare_list(tokens.inside(list));
        }
        let mut at = self.list(body)?;
        while !UNIT_ENDS.contains(&self.text(at)) {
            if at >= tokens.len() {
                let name = excerpt(tokens[name].name());
                return Err(Fault::new(tokens[start].line, format!("`{name}` has no end: found the end of the file")));
            }
            at = self.list(at + 1)?;
        }
        self.effects.close_scope();
        let kind =
            if matches!(self.text(start), "package" | "interface") { UnitKind::Shared } else { UnitKind::Module };
        Ok(Unit { kind, range: start..self.past_label(at + 1).min(tokens.len()), name, body })
    }

    /// Statements, up to a word that closes something.
    fn list(&mut self, mut at: usize) -> Walked {
        while !self.is_closer(at) {
            let end = self.statement(at, true)?.max(at + 1);
            if !matches!(self.text(at), "generate" | "endgenerate") {
                self.effects.outline.listed.push(at..end);
            }
            at = end;
        }
        Ok(at)
    }

    fn statement(&mut self, start: usize, is_listed: bool) -> Walked {
        if self.depth > 2 * limits::NESTING {
            let cause = format!("statements nest deeper than the limit of {}", 2 * limits::NESTING);
            return Err(Fault::limit(self.tokens[start].line, cause));
        }
        self.depth += 1;
        let has_label =
            self.tokens[start].is_name && self.text(start + 1) == ":" && !matches!(self.text(start), "begin" | "fork");
        let at = if has_label { start + 2 } else { start };
        let first_effect = self.effects.outline.effects.len();
        let (end, construct) = match self.simulator_only(at)? {
            Some((end, construct)) => (end, Some(construct)),
            None if self.is_process(at) => self.process(at, is_listed && !has_label)?,
            None => (self.built(at)?, None),
        };
        if let Some(construct) = construct {
            let outline = &mut self.effects.outline;
            outline.removals.push(Removal {
                range: start..end.min(self.tokens.len()),
                needs_filler: !is_listed,
                obstacle: Obstacle::SimulatorOnly { construct },
                effects: first_effect..outline.effects.len(),
            });
        }
        let extent = at..end.min(self.tokens.len());
        match self.keyword(at) {
            _ if self.is_process(at) => self.effects.outline.processes.push(extent),
            "for" | "foreach" | "while" | "repeat" | "forever" | "do" => self.effects.outline.loops.push(extent),
            "begin" if self.text(at + 1) == ":" => self.effects.outline.named_blocks.push(extent),
            _ => {}
        }
        self.depth -= 1;
        Ok(end.min(self.tokens.len()))
    }

    /// The word at `at`, unless it is used as a name, as plain Verilog may use SystemVerilog's keywords.
    fn keyword(&self, at: usize) -> &'a str {
        let is_name = matches!(self.text(at + 1), "=" | "<=" | "[" | ".") && !matches!(self.text(at), "function" | ";");
        if is_name || self.effects.names.defined.contains(self.text(at)) { "" } else { self.text(at) }
    }

    /// The end of a statement that synthesisers leave out, and what to call it.
    fn simulator_only(&mut self, at: usize) -> Result<Option<(usize, String)>, Fault> {
        let tokens = self.tokens;
        let word = self.keyword(at);
        let next = self.text(at + 1);
        let end = match word {
            "assert" | "assume" | "cover" | "restrict" | "expect" => {
                return Ok(self.assertion(at)?.map(|end| (end, "an assertion".into())));
            }
            "property" | "sequence" | "covergroup" | "clocking" | "checker" | "class" | "specify" => {
                self.section(at, at)
            }
            "default" | "global" if next == "clocking" && self.text(at + 3) != ";" => self.section(at, at + 1),
            "default" if matches!(next, "clocking" | "disable") => Some(self.past(";", self.semicolon(at))),
            "import" | "export" if next.starts_with('"') => {
                let end = self.semicolon(at);
                if let Some(keyword) = (at..end).find(|&at| matches!(tokens[at].text, "function" | "task")) {
                    let acts = tokens.holds(at..end, &["output", "inout"]);
                    let name = subroutine_name(tokens, keyword);
                    self.effects.outline.subroutines.push(Subroutine { name, range: at..end, acts });
                }
                Some(self.past(";", end))
            }
            "force" | "release" => {
                self.effects.add(at, EffectKind::Unknown);
                Some(self.past(";", self.semicolon(at)))
            }
            UNDEFINED_MACRO if next == "(" => {
                if tokens.holds(tokens.inside(at + 1), &["<=", ";"]) {
                    self.effects.add(at, EffectKind::Unknown);
                }
                let end = self.condition(at + 1);
                Some(self.past(";", end))
            }
            // A call into a package that was not delivered, such as UVM's.
            _ if next == "::"
                && !word.is_empty()
                && word != "std"
                && self.text(at + 3) == "("
                && self.text(tokens.after(at + 3)) == ";"
                && !self.effects.names.defined.contains(tokens[at].name())
                && !self.effects.names.defined.contains(tokens[at + 2].name()) =>
            {
                Some(self.condition(at + 3) + 1)
            }
            // It loads no file.
            "$readmemh" | "$readmemb" if next == "(" && self.text(at + 2) == "\"\"" => {
                let end = self.condition(at + 1);
                Some(self.past(";", end))
            }
            _ if word.starts_with('$') && !word.starts_with("$readmem") => {
                let end = if next == "(" { tokens.after(at + 1) } else { at + 1 };
                if self.text(end) != ";" {
                    return Ok(None);
                }
                let only_reports = REPORTING_TASKS.split(' ').any(|task| word[1..].starts_with(task));
                self.effects.expression(at + usize::from(only_reports)..end);
                Some(end + 1)
            }
            _ => None,
        };
        Ok(end.map(|end| (end, format!("`{}`", excerpt(word)))))
    }

    /// From `property` to `endproperty`, and the like. Their variables are their own, but they may call anything.
    fn section(&mut self, start: usize, keyword: usize) -> Option<usize> {
        let tokens = self.tokens;
        let closes = |at: &usize| tokens[*at].text.strip_prefix("end") == Some(tokens[keyword].text);
        let in_unit = |at: &usize| !UNIT_ENDS.contains(&tokens[*at].text) && tokens[*at].text != tokens[keyword].text;
        let end = (keyword + 1..tokens.len()).take_while(in_unit).find(closes)?;
        // A checker can have outputs, and a class's static members are set by code that nothing calls.
        let drives =
            |at: usize| matches!((tokens[keyword].text, tokens[at].text), ("checker", "output") | ("class", "static"));
        if (start..end).any(|at| drives(at) || self.effects.names.acting.contains(tokens[at].name())) {
            self.effects.add(start, EffectKind::Unknown);
        }
        Some(self.past_label(end + 1))
    }

    fn assertion(&mut self, keyword: usize) -> Result<Option<usize>, Fault> {
        let bracket = match self.text(keyword + 1) {
            "property" | "sequence" | "final" => keyword + 2,
            "#" => keyword + 3,
            _ => keyword + 1,
        };
        if self.text(bracket) != "(" {
            return Ok(None);
        }
        let mut at = self.condition(bracket);
        let owner = self.effects.owner;
        self.effects.owner = owner.or(Some(keyword));
        // `assert (a); else ...` leaves the `else` to an `if` around it.
        let has_action = self.text(at) != ";";
        if self.text(at) != "else" {
            at = self.statement(at, false)?;
        }
        if has_action && self.text(at) == "else" {
            at = self.statement(at + 1, false)?;
        }
        self.effects.owner = owner;
        Ok(Some(at))
    }

    fn is_process(&self, at: usize) -> bool {
        matches!(self.keyword(at), "always" | "always_comb" | "always_ff" | "always_latch" | "initial" | "final")
    }

    /// Its end, and what to call it if no synthesiser builds it.
    fn process(&mut self, start: usize, is_listed: bool) -> Result<(usize, Option<String>), Fault> {
        let first_effect = self.effects.outline.effects.len();
        let first_removal = self.effects.outline.removals.len();
        let owner = self.effects.owner.replace(start);
        let end = self.statement(start + 1, false)?;
        self.effects.owner = owner;
        let Outline { effects, removals, .. } = &mut self.effects.outline;
        let removed: HashSet<_> =
            removals[first_removal..].iter().flat_map(|removal| removal.effects.clone()).collect();
        let kept =
            (first_effect..effects.len()).filter(|index| !removed.contains(index)).map(|index| effects[index].kind);
        let word = self.tokens[start].text;
        if kept.clone().all(|kind| matches!(kind, EffectKind::Wait | EffectKind::Jump)) {
            let obstacle = Obstacle::SimulatorOnly { construct: format!("`{word}`") };
            removals.push(Removal { range: start..end, needs_filler: !is_listed, obstacle, effects: 0..0 });
            return Ok((end, None));
        }
        let construct = match word {
            "initial" if kept.into_iter().any(|kind| kind == EffectKind::Wait) => {
                Some("an `initial` block that waits".into())
            }
            "final" => Some("a `final` block".into()),
            _ => None,
        };
        Ok((end, construct))
    }

    /// Any statement that the front end is to see.
    fn built(&mut self, at: usize) -> Walked {
        let tokens = self.tokens;
        match self.keyword(at) {
            ";" | "generate" | "endgenerate" => Ok(at + 1),
            "begin" | "fork" => {
                self.effects.open_scope(at);
                let end = self.list(self.past_label(at + 1))?;
                self.effects.close_scope();
                Ok(if BLOCK_ENDS.contains(&self.text(end)) { self.past_label(end + 1) } else { end })
            }
            "unique" | "unique0" | "priority" if matches!(self.text(at + 1), "if" | "case" | "casex" | "casez") => {
                self.built(at + 1)
            }
            "if" => self.choice(at),
            "case" | "casex" | "casez" => self.case(at),
            "for" | "foreach" if self.text(at + 1) == "(" => {
                self.effects.open_scope(at);
                match tokens.split(tokens.inside(at + 1), ";")[..] {
                    [ref first, ref test, ref step] => {
                        self.effects.statement(first.clone());
                        self.effects.expression(test.start..step.end);
                    }
                    _ => self.effects.expression(tokens.inside(at + 1)),
                }
                let end = self.statement(tokens.after(at + 1), false);
                self.effects.close_scope();
                end
            }
            "while" | "repeat" | "forever" => {
                let body = self.condition(at + 1);
                self.statement(body, false)
            }
            "do" => {
                let end = self.statement(at + 1, false)?;
                let end = self.condition(self.past("while", end));
                Ok(self.past(";", end))
            }
            "@" | "#" | "wait" => {
                // `#0` and `#0.002` only order what happens at power-up.
                if [self.text(at), self.text(at + 1)] != ["#", "0"] {
                    self.effects.add(at, EffectKind::Wait);
                }
                let body = self.after_timing(at + 1);
                self.statement(body, false)
            }
            "function" | "task" => self.subroutine(at),
            "module" => Ok(self.unit(at)?.range.end),
            _ => {
                let end = self.semicolon(at);
                self.effects.statement(at..end);
                Ok(self.past(";", end))
            }
        }
    }

    /// Passes what follows `@`, `#` or `wait`: `(...)`, `*`, `a.b` or `1.5ns`.
    fn after_timing(&mut self, start: usize) -> usize {
        match self.text(start) {
            "(" => self.condition(start),
            "*" => start + 1,
            _ => {
                let mut at = start + 1;
                while self.text(at) == "." {
                    at += 2;
                }
                at + usize::from(
                    matches!(self.text(at), "s" | "ms" | "us" | "ns" | "ps" | "fs") && !self.tokens[at].spaced,
                )
            }
        }
    }

    /// One arm of an `if` or a `case`.
    fn arm(&mut self, start: usize) -> Walked {
        let end = self.statement(start, false)?;
        if self.effects.owner.is_none() && !matches!(self.text(start), "if" | "case" | ";") {
            self.effects.outline.branches.push(start..end);
        }
        Ok(end)
    }

    /// A chain of `else if` is not nesting.
    fn choice(&mut self, mut at: usize) -> Walked {
        loop {
            let body = self.condition(at + 1);
            let end = self.arm(body)?;
            match (self.text(end), self.text(end + 1)) {
                ("else", "if") => at = end + 1,
                ("else", _) => return self.arm(end + 1),
                _ => return Ok(end),
            }
        }
    }

    fn case(&mut self, keyword: usize) -> Walked {
        let mut at = self.condition(keyword + 1);
        while !self.is_closer(at) {
            let labels = self.labels(at);
            self.effects.expression(labels.clone());
            at = self.arm(self.past(":", labels.end))?.max(at + 1);
        }
        Ok(self.past("endcase", at))
    }

    fn labels(&self, start: usize) -> Range<usize> {
        if self.text(start) == "default" {
            return start..start + 1;
        }
        let mut at = start;
        let mut questions = 0;
        while !self.is_closer(at) && self.text(at) != ";" {
            match self.text(at) {
                "?" => questions += 1,
                ":" if questions == 0 => break,
                ":" => questions -= 1,
                _ => {}
            }
            at = self.tokens.after(at);
        }
        start..at
    }

    fn subroutine(&mut self, start: usize) -> Walked {
        let tokens = self.tokens;
        let name = subroutine_name(tokens, start);
        self.effects.declare_subroutine(name);
        let first_effect = self.effects.outline.effects.len();
        let owner = self.effects.owner.replace(start);
        self.effects.open_scope(start);
        self.effects.declare(name);
        if self.text(name + 1) == "(" {
            self.effects.declare_list(tokens.inside(name + 1));
        }
        let end = self.list(self.past(";", self.semicolon(name)))?;
        self.effects.close_scope();
        self.effects.owner = owner;
        let reaches_out = self.effects.outline.effects[first_effect..].iter().any(|effect| match effect.kind {
            EffectKind::Write(declaration) => declaration < start,
            EffectKind::Jump => false,
            EffectKind::Wait | EffectKind::Unknown => true,
        });
        let acts = reaches_out || tokens.holds(start..end, &["output", "inout", "ref"]);
        self.effects.outline.subroutines.push(Subroutine { name, range: start..end, acts });
        Ok(if BLOCK_ENDS.contains(&self.text(end)) { self.past_label(end + 1) } else { end })
    }
}
