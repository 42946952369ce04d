//! The other circuits that the same text gives, with other macros or in another tool.
//!
//! Each fork that a build meets is taken once, from that build. Every branch of the text is so in some build. The
//! selections that change the circuit are then tried together.

use std::collections::VecDeque;

use foldhash::HashSet;
use itertools::Itertools;

use super::build::{self, report};
use super::text::{Program, Wording};
use crate::delivery::Delivery;
use crate::limits;
use crate::netlist::{Build, OtherBuilds};
use crate::notes::{Choice, Note, Obstacle};
use crate::source::{Cause, Fault, Line, excerpt};
use crate::verilog::preprocess::Fork;

/// Up to this many selections are tried in every combination. More are tried alone, and all together.
const COMBINED: usize = 3;

/// In order, and without repeats.
type Selection = Vec<Choice>;

struct Failed {
    selection: Selection,
    error: String,
    lines: Vec<Wording>,
}

struct Search<'a> {
    delivery: Delivery,
    top: &'a str,
    /// Each with the line of the fork that led to it.
    waiting: VecDeque<(Selection, Line)>,
    selections: HashSet<Selection>,
    forks: HashSet<Fork>,
    digests: HashSet<u64>,
    first_build: Option<HashSet<Wording>>,
    /// The lines that are in a netlist, or that can change none.
    examined: HashSet<Wording>,
    /// The selections that gave a new circuit, or might have.
    effective: Vec<Selection>,
    failed: Vec<Failed>,
    /// Once one run has met a limit, no more are started.
    runs_left: usize,
    obstacles: Vec<(Obstacle, Line)>,
    missing_includes: Vec<String>,
    found: OtherBuilds,
}

pub(super) fn search(delivery: &Delivery, top: &str) -> OtherBuilds {
    let mut delivery = delivery.clone();
    delivery.options.opaque = true;
    let mut search = Search {
        delivery,
        top,
        waiting: VecDeque::from([(Selection::new(), 0)]),
        selections: HashSet::default(),
        forks: HashSet::default(),
        digests: HashSet::default(),
        first_build: None,
        examined: HashSet::default(),
        effective: Vec::new(),
        failed: Vec::new(),
        runs_left: limits::BUILDS,
        obstacles: Vec::new(),
        missing_includes: Vec::new(),
        found: OtherBuilds::default(),
    };
    search.drain();
    let effective = search.effective.clone();
    let combinations = if effective.len() <= COMBINED {
        effective.iter().powerset().collect()
    } else {
        vec![effective.iter().collect_vec()]
    };
    for combination in combinations {
        search.waiting.push_back((combination.into_iter().flatten().cloned().sorted().dedup().collect(), 0));
    }
    search.drain();
    search.finish()
}

impl Search<'_> {
    fn drain(&mut self) {
        while let Some((selection, line)) = self.waiting.pop_front() {
            if !self.selections.insert(selection.clone()) {
                continue;
            }
            if self.selections.len() > limits::SELECTIONS {
                self.obstacles.push((Obstacle::TooManyBuilds, line));
            } else if let Err(fault) = self.visit(&selection) {
                // Such text is the same as ever, so this tool could not build it either.
                let only_rereads = selection.iter().any(|choice| {
                    matches!(choice, Choice::SeparateFiles | Choice::CommentEndsMacro | Choice::LoneReturnInComment)
                });
                if !only_rereads || matches!(*fault.cause, Cause::Limit(_)) {
                    let at = if line == 0 { fault.line.max(1) } else { line };
                    let error = self.delivery.sources.error(fault).to_string();
                    self.obstacles.push((Obstacle::UnreadableBuild { choices: selection, error }, at));
                }
            }
        }
    }

    /// Fails where the text cannot even be split into modules.
    fn visit(&mut self, selection: &Selection) -> Result<(), Fault> {
        let mut expanded = build::expand(&mut self.delivery, selection)?;
        for fork in std::mem::take(&mut expanded.forks) {
            if self.forks.insert(fork.clone()) {
                self.waiting.push_back((selection.iter().cloned().chain([fork.choice]).sorted().collect(), fork.line));
            }
        }
        let program = Program::new(&expanded.parts, Some(self.top), self.first_build.as_ref(), &self.delivery)?;
        if self.first_build.is_none() {
            self.examined = program.wordings().collect();
            self.first_build = Some(self.examined.clone());
            self.digests.insert(program.digest());
            return Ok(());
        }
        self.missing_includes.extend(expanded.missing_includes.iter().map(|name| excerpt(name)));
        self.obstacles.extend(expanded.obstacles.iter().chain(&program.obstacles).cloned());
        if !self.digests.contains(&program.digest()) {
            self.effective.push(selection.clone());
            if self.runs_left == 0 {
                let lines = program.shown_wordings().filter(|wording| !self.examined.contains(wording));
                self.obstacles.extend(lines.map(|(line, _)| (Obstacle::TooManyBuilds, line)));
                return Ok(());
            }
            self.runs_left -= 1;
            match build::netlist(&program, &expanded, &self.delivery) {
                Ok(mut netlist) => {
                    self.found.unexamined.append(&mut netlist.unexamined);
                    self.found.builds.push(Build { choices: selection.clone(), netlist });
                    self.digests.insert(program.digest());
                }
                Err(fault) => {
                    if matches!(*fault.cause, Cause::TimeLimit { .. } | Cause::Limit(_)) {
                        self.runs_left = 0;
                    }
                    let error = self.delivery.sources.error(fault).to_string();
                    self.failed.push(Failed {
                        selection: selection.clone(),
                        error,
                        lines: program.shown_wordings().collect(),
                    });
                    return Ok(());
                }
            }
        }
        self.examined.extend(program.wordings());
        Ok(())
    }

    fn finish(mut self) -> OtherBuilds {
        for Failed { selection, error, lines } in self.failed {
            if !selection.contains(&Choice::CommentEndsMacro) {
                let obstacle = Obstacle::UnreadableBuild { choices: selection, error };
                let new = lines.into_iter().filter(|&wording| self.examined.insert(wording));
                self.obstacles.extend(new.map(|(line, _)| (obstacle.clone(), line)));
            }
        }
        self.found.unexamined.extend(report(&self.obstacles, &self.delivery.sources));
        if !self.missing_includes.is_empty() {
            self.found
                .notes
                .push(Note::MissingIncludes { names: self.missing_includes.into_iter().unique().collect() });
        }
        self.found
    }
}
