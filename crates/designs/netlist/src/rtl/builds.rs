//! The other circuits that the same text gives, with other macros or in another tool.
//!
//! Each fork that a build meets is taken once, from that build. Every branch of the text is so in some build. The
//! selections that change the circuit are then tried together.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::rc::Rc;

use foldhash::quality::RandomState;
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::build::{self, report};
use super::text::{Program, Unbuilt, Wording};
use crate::delivery::Delivery;
use crate::limits;
use crate::netlist::{Build, OtherBuilds};
use crate::notes::{Choice, Note, Obstacle};
use crate::source::{Cause, Fault, Line};
use crate::verilog::preprocess::{Expanded, Fork};

/// Up to this many selections are tried in every combination. More are tried alone, and all together.
const COMBINED: usize = 3;

/// In order, and without repeats.
type Selection = Vec<Choice>;

/// What a build's parameters leave out, or why it was not read.
type Circuit = Result<Rc<Unbuilt>, Obstacle>;

struct Search<'a> {
    delivery: Delivery,
    top: &'a str,
    unbuilt: &'a Unbuilt,
    /// The digest of the first build, without what it leaves unbuilt.
    built_digest: u64,
    /// Each with the line of the fork that led to it.
    waiting: VecDeque<(Selection, Line)>,
    selections: HashSet<Selection>,
    forks: HashSet<Fork>,
    hashes: RandomState,
    /// The hashes of the preprocessed texts.
    texts: HashSet<u64>,
    /// By their digests.
    circuits: HashMap<u64, Circuit>,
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
        waiting: VecDeque::from([(Selection::new(), 0)]),
        selections: HashSet::default(),
        forks: HashSet::default(),
        hashes: RandomState::default(),
        texts: HashSet::default(),
        circuits: HashMap::default(),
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
    search.drain();
    search.waiting.extend(search.combinations().into_iter().map(|selection| (selection, 0)));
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
        if !self.texts.insert(self.hashes.hash_one(expanded.parts.iter().map(|part| &part.text).collect_vec())) {
            return Ok(());
        }
        let with_top = |top| Program::new(&expanded, top, self.first_build.as_ref(), &self.delivery);
        let program = match with_top(Some(self.top)) {
            // This build has no module of that name. It may have another top one.
            Err(fault) if matches!(*fault.cause, Cause::NoSuchTop(_)) && self.delivery.options.top.is_none() => {
                with_top(None)
            }
            program => program,
        };
        if program.as_ref().is_err_and(|fault| matches!(*fault.cause, Cause::NoSuchTop(_))) {
            return Ok(());
        }
        let program = program?;
        let everything = Unbuilt::default();
        let digest = program.digest(&everything);
        let built_digest = program.digest(self.unbuilt);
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
        let circuit = match self.circuits.get(&digest) {
            Some(known) => known.clone(),
            None => self.elaborate(selection, &program, &expanded),
        };
        self.obstacles.extend(program.obstacles(circuit.as_deref().unwrap_or(&everything)));
        match &circuit {
            Ok(_) => self.examined.extend(program.wordings(&everything)),
            Err(_) if selection.contains(&Choice::CommentEndsMacro) => {}
            Err(obstacle) => self.failed.push((obstacle.clone(), program.shown_wordings().collect())),
        }
        self.circuits.insert(digest, circuit);
        Ok(())
    }

    fn elaborate(&mut self, selection: &Selection, program: &Program, expanded: &Expanded) -> Circuit {
        self.runs_left = self.runs_left.checked_sub(1).ok_or(Obstacle::TooManyBuilds)?;
        self.effective.push(selection.clone());
        match build::netlist(program, expanded, &self.delivery) {
            Ok((mut netlist, unbuilt)) => {
                if !unbuilt.includes(self.unbuilt) {
                    self.revealing.push(selection.clone());
                }
                self.found.unexamined.append(&mut netlist.unexamined);
                self.found.builds.push(Build { choices: selection.clone(), netlist });
                Ok(Rc::new(unbuilt))
            }
            Err(fault) => {
                if matches!(*fault.cause, Cause::TimeLimit { .. } | Cause::Limit(_)) {
                    self.runs_left = 0;
                }
                let error = self.delivery.sources.error(fault).to_string();
                Err(Obstacle::UnreadableBuild { choices: selection.clone(), error })
            }
        }
    }

    fn combinations(&self) -> Vec<Selection> {
        let together = if self.effective.len() <= COMBINED {
            self.effective.iter().powerset().collect()
        } else {
            vec![self.effective.iter().collect_vec()]
        };
        let revealed = self.revealing.iter().cartesian_product(&self.latent).map(|(first, second)| vec![first, second]);
        together
            .into_iter()
            .chain(revealed)
            .map(|parts| parts.into_iter().flatten().cloned().sorted().dedup().collect())
            .collect()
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
