//! `--prove`: a finding against the same design with that finding's triggers held off.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_logic::{Circuit, Connectivity, Controls, Lit, Logic};
use laocoon_netlist::{Direction, NetId, Netlist};
use laocoon_prove::{Answer, Bound, Jump, Pair, Ports, Question, Twin, fire};

use crate::describe::DescribedFinding;
use crate::design::{Design, port_bits};
use crate::diagnostics::{CounterJump, ProofReason, ScanWarning, Summary, Unchanged};
use crate::proof_target::{Registers, Target};
use crate::replay;
use crate::result::{ChangedOutput, Outcome, Proof};

/// Each may take some seconds.
const MOST_PROOFS: usize = 8;
/// Memories of up to this size become flip-flops for a proof in RTL.
const MEMORY_BITS: usize = 1 << 16;

/// A trusted version of the design, against which a change with no trigger of its own can be shown.
pub(crate) trait Reference {
    /// The two as circuits with the design's clocks and resets.
    fn pair(&self) -> Pair<'_>;
    /// The state bits that are known to correspond.
    fn twins(&self) -> Vec<Twin>;
    /// The names of the first outputs of [`Self::pair`], which are the design's own.
    fn output_names(&self) -> Vec<String>;
}

/// Returns what the user should be warned of.
pub(crate) fn prove_all(
    design: &Design,
    golden: Option<&dyn Reference>,
    found: &mut [DescribedFinding],
    bound: Bound,
    seed: u64,
) -> Vec<ScanWarning> {
    let unboxed = if golden.is_none() { with_memories(design, found) } else { None };
    let unboxed = unboxed.as_ref().map(Design::new);
    let design = unboxed.as_ref().unwrap_or(design);
    let targets = found.iter().map(|described| Target::new(described, design)).collect_vec();
    let circuit = with_host_controls(design, targets.iter().flat_map(|target| &target.triggers).flatten());
    let prover = Prover { design, circuit, registers: Registers::new(design), bound, seed };
    let mut warnings = Vec::new();
    for ((described, target), number) in found.iter_mut().zip(&targets).zip(1..=MOST_PROOFS) {
        let mut proof = prover.against_itself(target);
        if proof.is_none() && target.drives_host {
            proof = golden.map(|golden| prover.against(golden, target));
        }
        if proof.is_none() {
            warnings.push(ScanWarning::NoTriggerToFire { finding: number });
        }
        described.finding.proof = proof;
    }
    if found.len() > MOST_PROOFS {
        warnings.push(ScanWarning::TooManyToProve { tried: MOST_PROOFS });
    }
    warnings
}

/// The design with gates for memories that it has as boxes. A finding among gates is tied to the design as it is.
fn with_memories(design: &Design, found: &[DescribedFinding]) -> Option<Netlist> {
    let has_boxes = design.opaque_gates().any(|gate| design.netlist.cell_of(gate).memory);
    if !has_boxes || found.iter().any(|described| described.words.is_none()) {
        return None;
    }
    // If it would have too many gates, the boxes stay, and the proof says what it then can.
    design.netlist.with_memories_as_gates(MEMORY_BITS).ok()
}

/// The design with the resets and scan chains that it has while these triggers are off: a payload on one would hide it.
pub(crate) fn with_host_controls<'a>(design: &Design, triggers: impl Iterator<Item = &'a (Lit, NetId)>) -> Circuit {
    let quiet = disarmed(design, triggers);
    let controls = Controls::find(&quiet, &Logic::new(&Connectivity::new(&quiet)));
    let clocks = design.circuit.controls().clocks.clone();
    Circuit::with_controls(Logic::new(&design.wiring), Controls { clocks, ..controls })
}

/// A copy in which whatever reads one of these triggers sees it off.
fn disarmed<'a>(design: &Design, triggers: impl Iterator<Item = &'a (Lit, NetId)>) -> Netlist {
    let mut copy = design.netlist.clone();
    let logic = design.circuit.logic();
    let triggers = triggers.map(|&(on, _)| on).collect_vec();
    let idle = |net| {
        triggers.iter().find(|on| on.node() == logic.net(net).node()).map(|&on| NetId::constant(on != logic.net(net)))
    };
    for (net, level) in design.netlist.nets().filter_map(|net| Some((net, idle(net)?))) {
        for pin in design.wiring.readers(net).iter() {
            copy.connect(pin.gate, pin.pin(), level);
        }
    }
    for (place, port) in
        design.netlist.ports().iter().enumerate().filter(|(_, port)| port.direction == Direction::Output)
    {
        port.nets
            .iter()
            .enumerate()
            .filter_map(|(bit, &net)| Some((bit, idle(net)?)))
            .for_each(|(bit, level)| copy.connect_port(place, bit, level));
    }
    copy
}

struct Prover<'a> {
    design: &'a Design<'a>,
    circuit: Circuit,
    registers: Registers,
    bound: Bound,
    seed: u64,
}

impl Prover<'_> {
    /// The first of its triggers to change an output, or else the best outcome of any.
    fn against_itself(&self, target: &Target) -> Option<Proof> {
        let netlist = self.design.netlist;
        let logic = self.circuit.logic();
        let members: HashSet<_> = target.gates.iter().collect();
        let (own_bits, others): (Vec<_>, Vec<_>) =
            (0..logic.storage().len()).partition(|&bit| members.contains(&logic.storage()[bit].gate));
        let twins = others.into_iter().map(|bit| Twin { design: bit, reference: bit, inverted: false }).collect_vec();
        let names = port_bits(netlist, Direction::Input);
        let mut proofs = Vec::<Proof>::new();
        for copies in &target.triggers {
            let (on, net) = copies[0];
            let quiet = disarmed(self.design, copies.iter());
            let reference =
                Circuit::with_controls(Logic::new(&Connectivity::new(&quiet)), self.circuit.controls().clone());
            let pair = Pair { design: &self.circuit, reference: &reference, ports: &Ports::in_order(netlist, &quiet) };
            let question = Question {
                trigger: Some(on),
                own_bits: &own_bits,
                twins: &twins,
                firing_is_enough: !target.drives_host,
                registers: &self.registers.words,
                payload_may_wait: netlist.words().is_some(),
            };
            proofs.push(self.attempt(pair, &question, target, Some(net), &names));
            if proofs.iter().any(|proof| proof.changed_output.is_some()) {
                break;
            }
        }
        proofs.into_iter().min_by_key(|proof| (proof.outcome, proof.changed_output.is_none(), proof.jumps.len()))
    }

    /// For a change that has no trigger of its own.
    fn against(&self, golden: &dyn Reference, target: &Target) -> Proof {
        let question = Question { twins: &golden.twins(), ..Question::default() };
        self.attempt(golden.pair(), &question, target, None, &golden.output_names())
    }

    fn counter_jump(&self, jump: &Jump) -> CounterJump {
        let number = |value: u128| format!("{}'d{value}", jump.levels.len());
        let register = self.registers.names[jump.register].clone();
        CounterJump { register, cycle: jump.cycle, from: number(jump.from), to: number(jump.to) }
    }

    fn attempt(
        &self,
        pair: Pair,
        question: &Question,
        target: &Target,
        net: Option<NetId>,
        outputs: &[String],
    ) -> Proof {
        let unfired = |outcome, details| Proof {
            outcome,
            summary: Summary { details },
            trigger: net.map(|net| self.design.netlist.net_path(net)),
            through_scan: false,
            jumps: Vec::new(),
            fired_at_cycle: None,
            changed_output: None,
            bound: self.bound,
            testbench: None,
            waveform: None,
            replay: None,
        };
        let answer = fire(pair, question, self.bound, self.seed);
        let cause = match answer {
            Answer::Masked(_) => Unchanged::ProvedMasked,
            _ if target.drives_host => Unchanged::NoChangeFound,
            _ => Unchanged::DrivesNoOutput,
        };
        match answer {
            Answer::Contradictory => unfired(Outcome::CannotFire, ProofReason::Contradictory),
            Answer::Unreachable { states } => {
                unfired(Outcome::CannotFire, ProofReason::UnreachableFromReset { states })
            }
            Answer::UnreachableFromZero { states } => {
                unfired(Outcome::NotWithinBound, ProofReason::UnreachableFromZero { states })
            }
            Answer::NotWithinBound => unfired(Outcome::NotWithinBound, ProofReason::NoSequenceFound),
            Answer::Fired(_) | Answer::Masked(_) if self.design.opaque_gates().next().is_some() => {
                unfired(Outcome::NotWithinBound, ProofReason::NeedsOpaqueCells)
            }
            Answer::Fired(witness) | Answer::Masked(witness) => {
                let changed_output = witness.change.map(|change| ChangedOutput {
                    output: outputs[change.output].clone(),
                    cycle: change.cycle,
                    value: change.value,
                });
                let trigger = net.zip(question.trigger).map(|(net, on)| (net, pair.design.logic().net(net) == on));
                let through_scan = witness.through_scan;
                let fired_at_cycle = witness.fired_at;
                let jumps = witness.jumps.iter().map(|jump| self.counter_jump(jump)).collect_vec();
                let reason = match changed_output.clone() {
                    Some(ChangedOutput { output, cycle, value }) => ProofReason::OutputChanged {
                        through_scan,
                        jumps: jumps.clone(),
                        fired_at_cycle,
                        output,
                        cycle,
                        value,
                    },
                    None => ProofReason::OutputUnchanged { through_scan, jumps: jumps.clone(), fired_at_cycle, cause },
                };
                Proof {
                    through_scan,
                    jumps,
                    fired_at_cycle,
                    replay: Some(replay::write(&self.design.wiring, pair.design, &witness, &self.registers, trigger)),
                    changed_output,
                    ..unfired(Outcome::Fired, reason)
                }
            }
        }
    }
}
