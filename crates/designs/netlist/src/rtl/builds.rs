//! The other circuits that the same text gives, with other macros or in another tool.
//!
//! Each fork that a build meets is taken once, from that build. The selections that change the circuit are then tried
//! together, and so are those that define a macro with those that read it. Last, each test that has come out one
//! way only gets every mix of the choices that bear on it. Every branch that a tool can reach is so in some build.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use rayon::prelude::*;

use super::branches::Branches;
use super::build::{self, report};
use super::definitions::{Definitions, Visit};
use super::text::{Program, Unbuilt, Wording};
use crate::delivery::Delivery;
use crate::digest::digest_all;
use crate::limits;
use crate::netlist::{Build, Netlist, OtherBuilds};
use crate::notes::{Choice, Note, Obstacle};
use crate::source::{Cause, Fault, Line};
use crate::verilog::preprocess::{Expanded, Fork};

/// Up to this many selections are tried in every combination. More are tried alone, and all together.
const COMBINED: usize = 3;
/// So many texts are preprocessed at a time, and their circuits elaborated side by side.
const BATCH: usize = 8;

/// In order, and without repeats.
type Selection = Vec<Choice>;

/// What a build's parameters leave out, or why it was not read.
type Circuit = Result<Rc<Unbuilt>, Obstacle>;

type Elaborated = Result<(Netlist, Unbuilt), Fault>;

/// A selection to try.
struct Trial {
    selection: Selection,
    /// That of the fork that led to it, if one did.
    line: Line,
    parent: Visit,
    /// It is a build only if it has a line that no other has.
    seeks_new_lines: bool,
}

/// One build's text, ready for the front end.
struct Text<'a> {
    program: Program<'a>,
    digest: u64,
    /// Without what the first build leaves unbuilt.
    built_digest: u64,
}

struct Search<'a> {
    delivery: Delivery,
    top: &'a str,
    unbuilt: &'a Unbuilt,
    /// The digest of the first build, without what it leaves unbuilt.
    built_digest: u64,
    waiting: VecDeque<Trial>,
    /// Those that were preprocessed, by their turn.
    visits: Vec<Selection>,
    definitions: Definitions,
    branches: Branches,
    stray_lines: HashSet<Wording>,
    selections: HashSet<Selection>,
    forks: HashSet<Fork>,
    /// The hashes of the preprocessed texts.
    texts: HashSet<u64>,
    /// By their digests.
    circuits: HashMap<u64, Circuit>,
    /// What the batch in hand is expected to need, by selection and digest.
    ahead: HashMap<(Selection, u64), Elaborated>,
    first_build: Option<HashSet<Wording>>,
    /// The lines that are in a netlist, or that can change none.
    examined: HashSet<Wording>,
    /// The selections that gave a new circuit, or might have.
    effective: Vec<Selection>,
    /// Those that change only what the first build leaves unbuilt.
    latent: Vec<Selection>,
    /// Those that build some of that.
    revealing: Vec<Selection>,
    /// The lines of each build that was not read.
    failed: Vec<(Obstacle, Vec<Wording>)>,
    /// Once one run has met a limit, no more are started.
    runs_left: usize,
    obstacles: Vec<(Obstacle, Line)>,
    missing_includes: Vec<String>,
    found: OtherBuilds,
}

pub(super) fn search(delivery: &Delivery, top: &str, unbuilt: &Unbuilt) -> OtherBuilds {
    let mut delivery = delivery.clone();
    delivery.options.opaque = true;
    let mut search = Search {
        delivery,
        top,
        unbuilt,
        built_digest: 0,
        waiting: VecDeque::new(),
        visits: Vec::new(),
        definitions: Definitions::default(),
        branches: Branches::default(),
        stray_lines: HashSet::default(),
        selections: HashSet::default(),
        forks: HashSet::default(),
        texts: HashSet::default(),
        circuits: HashMap::default(),
        ahead: HashMap::default(),
        first_build: None,
        examined: HashSet::default(),
        effective: Vec::new(),
        latent: Vec::new(),
        revealing: Vec::new(),
        failed: Vec::new(),
        runs_left: limits::BUILDS,
        obstacles: Vec::new(),
        missing_includes: Vec::new(),
        found: OtherBuilds::default(),
    };
    let plain = |selection| Trial { selection, line: 0, parent: 0, seeks_new_lines: false };
    search.waiting.push_back(plain(Selection::new()));
    search.drain();
    search.waiting.extend(search.combinations().into_iter().map(plain));
    loop {
        search.drain();
        search.pair_definitions();
        if search.waiting.is_empty() {
            search.mix_choices();
        }
        if search.waiting.is_empty() {
            return search.finish();
        }
    }
}

fn joined<'a>(selections: impl IntoIterator<Item = &'a Selection>) -> Selection {
    selections.into_iter().flatten().cloned().sorted().dedup().collect()
}

/// Whether a tool that reads the text so would meet any fault that we do, as the text is the same as ever.
fn only_rereads(selection: &Selection) -> bool {
    selection
        .iter()
        .any(|choice| matches!(choice, Choice::SeparateFiles | Choice::CommentEndsMacro | Choice::LoneReturnInComment))
}

fn is_limit(fault: &Fault) -> bool {
    matches!(*fault.cause, Cause::TimeLimit { .. } | Cause::Limit(_))
}

impl Search<'_> {
    fn drain(&mut self) {
        while !self.waiting.is_empty() {
            let batch = self.next_batch();
            self.elaborate_ahead(&batch);
            for (trial, expanded) in &batch {
                if let Err(fault) = self.visit_text(trial, expanded) {
                    self.note_fault(trial, fault);
                }
            }
        }
    }

    /// The next trials that give new texts.
    fn next_batch(&mut self) -> Vec<(Trial, Expanded)> {
        let mut batch = Vec::new();
        // The first build comes alone, as the others are compared with it.
        let size = if self.first_build.is_some() { BATCH } else { 1 };
        while batch.len() < size
            && let Some(trial) = self.waiting.pop_front()
        {
            if !self.selections.insert(trial.selection.clone()) {
                continue;
            }
            if self.selections.len() > limits::SELECTIONS {
                self.obstacles.push((Obstacle::TooManyBuilds, trial.line.max(1)));
                continue;
            }
            match self.preprocess(&trial) {
                Ok(expanded) => batch.extend(expanded.map(|expanded| (trial, expanded))),
                Err(fault) => self.note_fault(&trial, fault),
            }
        }
        batch
    }

    fn note_fault(&mut self, trial: &Trial, fault: Fault) {
        if !only_rereads(&trial.selection) || matches!(*fault.cause, Cause::Limit(_)) {
            let at = if trial.line == 0 { fault.line.max(1) } else { trial.line };
            let error = self.delivery.sources.error(fault).to_string();
            self.obstacles.push((Obstacle::UnreadableBuild { choices: trial.selection.clone(), error }, at));
        }
    }

    /// Only a guess at what the visits will ask for, so it changes no result.
    fn elaborate_ahead(&mut self, batch: &[(Trial, Expanded)]) {
        if self.first_build.is_none() {
            return;
        }
        let programs = batch.iter().filter(|(trial, _)| !trial.seeks_new_lines).filter_map(|(trial, expanded)| {
            let Text { program, digest, built_digest } = self.text(expanded).ok()??;
            let is_new = built_digest != self.built_digest && !self.circuits.contains_key(&digest);
            is_new.then(|| ((trial.selection.clone(), digest), program, expanded))
        });
        let programs = programs.unique_by(|((_, digest), ..)| *digest).take(self.runs_left).collect_vec();
        let delivery = &self.delivery;
        // Once one run has met a limit, no more are started.
        let has_met_limit = AtomicBool::new(false);
        let elaborated = programs.into_par_iter().with_max_len(1).filter_map(|(key, program, expanded)| {
            if has_met_limit.load(Ordering::Relaxed) {
                return None;
            }
            let elaborated = build::netlist(&program, expanded, delivery);
            has_met_limit.fetch_or(elaborated.as_ref().is_err_and(is_limit), Ordering::Relaxed);
            Some((key, elaborated))
        });
        self.ahead = elaborated.collect::<Vec<_>>().into_iter().collect();
    }

    /// Nothing if an earlier trial gave the same text.
    fn preprocess(&mut self, trial: &Trial) -> Result<Option<Expanded>, Fault> {
        let mut expanded = build::expand(&mut self.delivery, &trial.selection)?;
        let parent = self.visits.len();
        self.visits.push(trial.selection.clone());
        self.definitions.add(&expanded, trial.parent);
        self.branches.add(&expanded);
        for fork in std::mem::take(&mut expanded.forks) {
            if self.forks.insert(fork.clone()) {
                let selection = joined([&trial.selection, &vec![fork.choice]]);
                self.waiting.push_back(Trial { selection, line: fork.line, parent, ..*trial });
            }
        }
        let is_new = self.texts.insert(digest_all(expanded.parts.iter().map(|part| &part.text)));
        Ok(is_new.then_some(expanded))
    }

    /// Nothing if it has no top module. Fails where it cannot even be split into modules.
    fn text<'e>(&self, expanded: &'e Expanded) -> Result<Option<Text<'e>>, Fault> {
        let with_top = |top| Program::new(expanded, top, self.first_build.as_ref(), &self.delivery);
        let program = match with_top(Some(self.top)) {
            // This build has no module of that name. It may have another top one.
            Err(fault) if matches!(*fault.cause, Cause::NoSuchTop(_)) && self.delivery.options.top.is_none() => {
                with_top(None)
            }
            program => program,
        };
        let mut program = match program {
            Err(fault) if matches!(*fault.cause, Cause::NoSuchTop(_)) => return Ok(None),
            program => program?,
        };
        program.leave_out(&self.stray_lines);
        let (digest, built_digest) = (program.digest(&Unbuilt::default()), program.digest(self.unbuilt));
        Ok(Some(Text { program, digest, built_digest }))
    }

    fn visit_text(&mut self, trial: &Trial, expanded: &Expanded) -> Result<(), Fault> {
        let selection = &trial.selection;
        let Some(Text { program, digest, built_digest }) = self.text(expanded)? else { return Ok(()) };
        let everything = Unbuilt::default();
        if self.first_build.is_none() {
            self.examined = program.wordings(&everything).collect();
            self.first_build = Some(self.examined.clone());
            self.built_digest = built_digest;
            self.circuits.insert(digest, Ok(Rc::default()));
            return Ok(());
        }
        self.missing_includes.extend(expanded.missing_includes.iter().cloned());
        self.obstacles.extend(expanded.obstacles.iter().cloned());
        if built_digest == self.built_digest {
            self.obstacles.extend(program.obstacles(self.unbuilt));
            self.examined.extend(program.wordings(self.unbuilt));
            if self.circuits.insert(digest, Ok(Rc::default())).is_none() {
                self.latent.push(selection.clone());
            }
            return Ok(());
        }
        if trial.seeks_new_lines && program.wordings(&everything).all(|wording| self.examined.contains(&wording)) {
            return Ok(());
        }
        let circuit = match self.circuits.get(&digest) {
            Some(known) => known.clone(),
            None if self.runs_left == 0 => Err(Obstacle::TooManyBuilds),
            None => match self.elaborate(selection, digest, &program, expanded) {
                Ok(unbuilt) => Ok(Rc::new(unbuilt)),
                Err(fault) if program.stray_line(&fault).is_some_and(|line| self.stray_lines.insert(line)) => {
                    return self.visit_text(trial, expanded);
                }
                Err(fault) => Err(self.unreadable(selection, fault)),
            },
        };
        self.obstacles.extend(program.obstacles(circuit.as_deref().unwrap_or(&everything)));
        match &circuit {
            Ok(_) => self.examined.extend(program.wordings(&everything)),
            // A build that only leaves text out has no line of its own.
            Err(Obstacle::TooManyBuilds) => {
                self.obstacles.push((Obstacle::TooManyBuilds, trial.line.max(1)));
                self.failed.push((Obstacle::TooManyBuilds, program.shown_wordings().collect()));
            }
            Err(_) if selection.contains(&Choice::CommentEndsMacro) || selection.contains(&Choice::EmptyMacros) => {}
            Err(obstacle) => self.failed.push((obstacle.clone(), program.shown_wordings().collect())),
        }
        self.circuits.insert(digest, circuit);
        Ok(())
    }

    fn elaborate(
        &mut self,
        selection: &Selection,
        digest: u64,
        program: &Program,
        expanded: &Expanded,
    ) -> Result<Unbuilt, Fault> {
        self.runs_left -= 1;
        let ahead = self.ahead.remove(&(selection.clone(), digest));
        let (mut netlist, unbuilt) = ahead.unwrap_or_else(|| build::netlist(program, expanded, &self.delivery))?;
        self.effective.push(selection.clone());
        if !unbuilt.includes(self.unbuilt) {
            self.revealing.push(selection.clone());
        }
        self.found.unexamined.append(&mut netlist.unexamined);
        self.found.builds.push(Build { choices: selection.clone(), netlist });
        Ok(unbuilt)
    }

    fn unreadable(&mut self, selection: &Selection, fault: Fault) -> Obstacle {
        self.effective.push(selection.clone());
        if is_limit(&fault) {
            self.runs_left = 0;
        }
        Obstacle::UnreadableBuild { choices: selection.clone(), error: self.delivery.sources.error(fault).to_string() }
    }

    fn pair_definitions(&mut self) {
        for (reader, writer, line) in self.definitions.new_pairs() {
            let selection = joined([&self.visits[reader], &self.visits[writer]]);
            self.waiting.push_back(Trial { selection, line, parent: reader, seeks_new_lines: true });
        }
    }

    fn mix_choices(&mut self) {
        match self.branches.new_mixes() {
            Ok(mixes) => {
                for (choices, line) in mixes {
                    let trial = |selection| Trial { selection, line, parent: 0, seeks_new_lines: true };
                    self.waiting.extend(choices.into_iter().powerset().map(trial));
                }
            }
            Err(line) => self.obstacles.push((Obstacle::TooManyBuilds, line)),
        }
    }

    fn combinations(&self) -> Vec<Selection> {
        let together = if self.effective.len() <= COMBINED {
            self.effective.iter().powerset().collect()
        } else {
            vec![self.effective.iter().collect_vec()]
        };
        let revealed = self.revealing.iter().cartesian_product(&self.latent).map(|(first, second)| vec![first, second]);
        together.into_iter().chain(revealed).map(joined).collect()
    }

    fn finish(mut self) -> OtherBuilds {
        for (obstacle, lines) in self.failed {
            let new = lines.into_iter().filter(|&wording| self.examined.insert(wording));
            self.obstacles.extend(new.map(|(line, _)| (obstacle.clone(), line)));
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
