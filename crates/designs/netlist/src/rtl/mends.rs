//! Verilog that simulators take, put in words that the front end takes too.

use std::ops::Range;

use foldhash::HashSet;
use itertools::Itertools;

use super::layout::{Edits, OWN_PREFIX};
use super::text::Program;
use crate::notes::Obstacle;
use crate::source::{Cause, Fault, Line};

/// Each round of mends costs a run.
const ROUNDS: usize = 16;
/// From the front end's complaints of an event list that is no flip-flop's.
const ODD_EVENTS: [&str; 3] = ["asynchronous load", "edge sensitivity", "event list"];

pub(super) struct Mends<'p, 'a> {
    program: &'p Program<'a>,
    rounds: usize,
    has_mended_statements: bool,
    /// The starts of the processes that were given one clock.
    reclocked: HashSet<usize>,
    /// The tokens at which the mended text may behave otherwise than the design's.
    pub obstacles: Vec<(Obstacle, usize)>,
}

impl<'p, 'a> Mends<'p, 'a> {
    /// Makes those without which the front end would misread the text.
    pub fn new(program: &'p Program<'a>, edits: &mut Edits) -> Self {
        let mut mends = Self {
            program,
            rounds: 0,
            has_mended_statements: false,
            reclocked: HashSet::default(),
            obstacles: Vec::new(),
        };
        mends.waits(edits);
        mends
    }

    /// Whether there was anything more to mend.
    pub fn after(&mut self, refusal: &Fault, edits: &mut Edits) -> bool {
        let Cause::Elaboration(message) = &*refusal.cause else { return false };
        self.rounds += 1;
        if self.rounds > ROUNDS {
            return false;
        }
        if ODD_EVENTS.iter().any(|words| message.contains(words)) {
            return self.event_lists(refusal.line, edits);
        }
        if std::mem::replace(&mut self.has_mended_statements, true) {
            return false;
        }
        let before = edits.clone();
        for at in self.program.shown() {
            match self.program.tokens[at].text {
                "repeat" => self.repeat(at, edits),
                "disable" => self.disable(at, edits),
                "assign" | "deassign" => self.procedural_assign(at, edits),
                _ => {}
            }
        }
        *edits != before
    }

    fn differs(&mut self, construct: &str, at: usize) {
        let obstacle = Obstacle::SimulatorOnly { construct: construct.into() };
        self.obstacles.push((obstacle, at));
    }

    fn process_at(&self, at: usize) -> Option<Range<usize>> {
        let processes = &self.program.outline.processes;
        processes.get(processes.partition_point(|range| range.end <= at)).filter(|range| range.contains(&at)).cloned()
    }

    /// The front end passes over every event but a block's first. `always begin @(e)` is `always @(e) begin`.
    fn waits(&mut self, edits: &mut Edits) {
        let program = self.program;
        let tokens = &program.tokens;
        let is_inner =
            |&at: &usize| matches!(tokens[at].text, "@" | "wait") && !tokens.before(at).text.starts_with("always");
        let waits = program.shown().filter(is_inner).collect_vec();
        if waits.is_empty() {
            return;
        }
        let mentions = program.shown().map(|at| tokens[at].name()).counts();
        let subroutines = program.outline.subroutines.iter();
        let uncalled = subroutines.filter(|subroutine| mentions.get(tokens[subroutine.name].name()) == Some(&1));
        let uncalled: HashSet<_> = uncalled.flat_map(|subroutine| subroutine.range.clone()).collect();
        for at in waits.into_iter().filter(|at| !uncalled.contains(at)) {
            let begin = at.saturating_sub(if tokens[at.wrapping_sub(2)].text == ":" { 3 } else { 1 });
            let opens_block = tokens[begin].text == "begin" && tokens.before(begin).text == "always";
            if opens_block && tokens[at].text == "@" && tokens[at + 1].text == "(" {
                let event = at..tokens.after(at + 1);
                edits.insert_before(begin, &tokens.spelled(event.clone()));
                edits.delete(event);
            } else {
                self.differs("a wait in the middle of a block", at);
            }
        }
    }

    /// A block whose events are no flip-flop's keeps the edge that looks most like a clock, so that its logic is scanned.
    fn event_lists(&mut self, line: Line, edits: &mut Edits) -> bool {
        let program = self.program;
        let tokens = &program.tokens;
        let known = self.reclocked.len();
        for process in &program.outline.processes {
            let list = process.start + 2;
            let is_at_fault = (tokens[process.start].line..=tokens[process.end - 1].line).contains(&line);
            if !is_at_fault || !program.is_shown(process.start) || tokens[list].text != "(" {
                continue;
            }
            let events = tokens.split(tokens.inside(list), "or").into_iter();
            let events = events.flat_map(|events| tokens.split(events, ",")).collect_vec();
            let edges = events.iter().filter(|event| matches!(tokens[event.start].text, "posedge" | "negedge"));
            let body = tokens.after(list)..process.end;
            let clock = edges.min_by_key(|edge| tokens.holds(body.clone(), &[tokens[edge.start + 1].text]));
            if let Some(clock) = clock
                && events.len() > 1
                && self.reclocked.insert(process.start)
            {
                edits.delete(list + 1..clock.start);
                edits.delete(clock.end..tokens.partner(list));
                self.differs("an event list that is no flip-flop's", list);
            }
        }
        self.reclocked.len() > known
    }

    fn repeat(&self, at: usize, edits: &mut Edits) {
        let tokens = &self.program.tokens;
        if tokens[at + 1].text == "(" {
            let left = format!("{OWN_PREFIX}left{at}");
            edits.insert_before(at, &format!("for (int {left} ="));
            edits.delete(at..at + 1);
            edits.insert_before(tokens.partner(at + 1), &format!("); {left} > 0; {left}--"));
        }
    }

    /// Verilog's way to say `continue`, where the block is the loop's body, and `break`, where the loop ends the block.
    fn disable(&self, at: usize, edits: &mut Edits) {
        let tokens = &self.program.tokens;
        let outline = &self.program.outline;
        // Both lists are in order of their ends, so the innermost comes first.
        let around = |ranges: &'p [Range<usize>]| {
            ranges[ranges.partition_point(|range| range.end <= at)..].iter().filter(move |range| range.contains(&at))
        };
        let is_named = |block: &&Range<usize>| tokens[block.start + 2].name() == tokens[at + 1].name();
        let Some(block) = around(&outline.named_blocks).find(is_named) else { return };
        let Some(inner_loop) = around(&outline.loops).next() else { return };
        let is_last_in_block = || {
            let in_outer_loop = around(&outline.loops).nth(1).is_some_and(|outer| outer.start > block.start);
            !in_outer_loop && (inner_loop.end..block.end - 1).all(|at| tokens[at].text == "end")
        };
        let word = if inner_loop.start < block.start && inner_loop.end == block.end {
            "continue"
        } else if inner_loop.start > block.start && is_last_in_block() {
            "break"
        } else {
            return;
        };
        if tokens[at + 2].text == ";" {
            edits.insert_before(at, word);
            edits.delete(at..at + 2);
        }
    }

    /// It reads as a plain assignment. That is exact in a block of nothing else, with no clock.
    fn procedural_assign(&mut self, at: usize, edits: &mut Edits) {
        let tokens = &self.program.tokens;
        let Some(process) = self.process_at(at) else { return };
        let count = |word| process.clone().filter(|&at| tokens[at].text == word).count();
        let is_exact = tokens[process.start].text == "always"
            && count("assign") == count(";")
            && !tokens.holds(process.clone(), &["posedge", "negedge", "if", "case", "casex", "casez", "#"]);
        if !is_exact {
            self.differs("an `assign` inside a block", at);
        }
        if tokens[at].text == "assign" {
            edits.delete(at..at + 1);
        } else {
            edits.delete(at..(at..process.end).find(|&at| tokens[at].text == ";").unwrap_or(at));
        }
    }
}
