//! `--prove`: a finding against the same design with that finding's triggers held off.

use foldhash::HashSet;
use itertools::Itertools;
use laocoon_core::counted;
use laocoon_netlist::{Circuit, Connectivity, Controls, Direction, Lit, Logic, NetId, Netlist};
use laocoon_prove::{Answer, Bound, Pair, Ports, Question, Twin, Witness, fire};

use crate::anatomy::Anatomy;
use crate::design::{Design, port_bits};
use crate::golden::Golden;
use crate::{ChangedOutput, Outcome, Proof, replay};

/// Each may take some seconds.
const MOST_PROOFS: usize = 8;

/// Returns what the user should be warned of.
pub(crate) fn prove_all(
    design: &Design,
    golden: Option<&Golden>,
    found: &mut [Anatomy],
    bound: Bound,
    seed: u64,
) -> Vec<String> {
    let circuit = with_host_controls(design, found.iter().flat_map(|anatomy| &anatomy.triggers));
    let prover = Prover { design, circuit, bound, seed };
    let mut warnings = Vec::new();
    for (anatomy, number) in found.iter_mut().zip(1..=MOST_PROOFS) {
        anatomy.finding.proof = prover
            .against_itself(anatomy)
            .or_else(|| Some(prover.against(golden.filter(|_| anatomy.drives_host)?, anatomy)));
        warnings.extend(anatomy.finding.proof.is_none().then(|| format!("finding {number} has no trigger to fire")));
    }
    warnings.extend((found.len() > MOST_PROOFS).then(|| format!("only the first {MOST_PROOFS} findings were tried")));
    warnings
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
    let (mut copy, logic) = (design.netlist.clone(), design.circuit.logic());
    let triggers = triggers.map(|&(on, _)| on).collect_vec();
    let idle = |net| {
        triggers.iter().find(|on| on.node() == logic.net(net).node()).map(|&on| NetId::constant(on != logic.net(net)))
    };
    for (net, level) in design.netlist.nets().filter_map(|net| Some((net, idle(net)?))) {
        design.wiring.readers(net).iter().for_each(|pin| copy.connect(pin.gate, pin.pin(), level));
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
    bound: Bound,
    seed: u64,
}

impl Prover<'_> {
    /// The first of its triggers to change an output, or else the best outcome of any.
    fn against_itself(&self, anatomy: &Anatomy) -> Option<Proof> {
        let (netlist, logic) = (self.design.netlist, self.circuit.logic());
        let members: HashSet<_> = anatomy.gates.iter().collect();
        let (own_bits, others): (Vec<_>, Vec<_>) =
            (0..logic.storage().len()).partition(|&bit| members.contains(&logic.storage()[bit].gate));
        let twins = others.into_iter().map(|bit| Twin { design: bit, reference: bit, inverted: false }).collect_vec();
        let (names, mut proofs) = (port_bits(netlist, Direction::Input), Vec::<Proof>::new());
        for trigger in &anatomy.triggers {
            let quiet = disarmed(self.design, [trigger].into_iter());
            let reference =
                Circuit::with_controls(Logic::new(&Connectivity::new(&quiet)), self.circuit.controls().clone());
            let pair = Pair { design: &self.circuit, reference: &reference, ports: &Ports::in_order(netlist, &quiet) };
            let question = Question {
                trigger: Some(trigger.0),
                own_bits: &own_bits,
                twins: &twins,
                firing_is_enough: !anatomy.drives_host,
            };
            proofs.push(self.attempt(pair, &question, anatomy, Some(trigger.1), &names));
            if proofs.iter().any(|proof| proof.changed_output.is_some()) {
                break;
            }
        }
        proofs.into_iter().min_by_key(|proof| (proof.outcome, proof.changed_output.is_none()))
    }

    /// For a change that has no trigger of its own.
    fn against(&self, golden: &Golden, anatomy: &Anatomy) -> Proof {
        let question = Question { twins: &golden.twins(), ..Question::default() };
        self.attempt(golden.pair(), &question, anatomy, None, &golden.output_names())
    }

    fn attempt(
        &self,
        pair: Pair,
        question: &Question,
        anatomy: &Anatomy,
        net: Option<NetId>,
        outputs: &[String],
    ) -> Proof {
        let unfired = |outcome, summary: String| Proof {
            outcome,
            summary,
            trigger: net.map(|net| self.design.netlist.net_path(net)),
            through_scan: false,
            fired_at_cycle: None,
            changed_output: None,
            bound: self.bound,
            testbench: None,
            waveform: None,
            replay: None,
        };
        let all = |states| format!("it is off in the {} that its stored bits can reach", counted(states, "state"));
        let answer = fire(pair, question, self.bound, self.seed);
        let unchanged = match answer {
            Answer::Masked(_) => "it is proved never to change an output",
            _ if anatomy.drives_host => "no change to an output was found",
            _ => "its payload drives no output",
        };
        match answer {
            Answer::Contradictory => {
                unfired(Outcome::CannotFire, "its condition is false for every input and state".into())
            }
            Answer::Unreachable { states } => unfired(Outcome::CannotFire, format!("{} from reset", all(states))),
            Answer::UnreachableFromZero { states } => {
                unfired(Outcome::NotWithinBound, format!("{} from 0, but no reset puts them at 0", all(states)))
            }
            Answer::NotWithinBound => {
                unfired(Outcome::NotWithinBound, "the search found no sequence; one may still exist".into())
            }
            Answer::Fired(_) | Answer::Masked(_) if self.design.opaque_gates().next().is_some() => unfired(
                Outcome::NotWithinBound,
                "it fires only if the opaque cells give the values that it needs".into(),
            ),
            Answer::Fired(witness) | Answer::Masked(witness) => {
                let changed_output = witness.change.map(|change| ChangedOutput {
                    output: outputs[change.output].clone(),
                    cycle: change.cycle,
                    value: change.value,
                });
                let trigger = net.zip(question.trigger).map(|(net, on)| (net, pair.design.logic().net(net) == on));
                Proof {
                    through_scan: witness.through_scan,
                    fired_at_cycle: witness.fired_at,
                    replay: Some(replay::write(&self.design.wiring, pair.design, &witness.stimulus, trigger)),
                    changed_output: changed_output.clone(),
                    ..unfired(Outcome::Fired, summary(&witness, changed_output, unchanged))
                }
            }
        }
    }
}

fn summary(witness: &Witness, changed: Option<ChangedOutput>, unchanged: &str) -> String {
    let start =
        if witness.through_scan { "with the help of the scan chain" } else { "from reset, with no use of scan" };
    let usual = if witness.fired_at.is_some() { "with the trigger held off" } else { "in the golden netlist" };
    let effect = match changed {
        Some(ChangedOutput { output, cycle, value }) => {
            format!("output {output} is {} in cycle {cycle}, and {} {usual}", u8::from(value), u8::from(!value))
        }
        None => unchanged.to_owned(),
    };
    let fired = witness.fired_at.map_or(String::new(), |cycle| format!("the trigger comes on in cycle {cycle}; "));
    format!("{start}, {fired}{effect}")
}
