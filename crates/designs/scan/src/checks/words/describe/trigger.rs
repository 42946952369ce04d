//! What sets a candidate off.

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_logic::Lit;

use super::super::analysis::Analysis;
use super::super::candidates::Anchor;
use super::super::features::ONE_WAY_BITS;
use super::super::graph::Kind;
use super::super::parts::Parts;
use super::super::rarity::in_bits;
use super::super::registers::RegisterKind;
use super::expression::Writer;
use super::names::number;
use crate::result::{Event, Trigger};

const MOST_TRIGGERS: usize = 3;
const MOST_EVENTS: usize = 16;
/// Logic that reaches no output has a trigger only if one of its conditions is this rare.
const LEAST_UNOBSERVED_BITS: f64 = 6.0;

/// The conditions that the payload waits for.
pub fn conditions(parts: &Parts) -> Vec<Lit> {
    let Analysis { graph, rarity, .. } = parts.analysis;
    let candidate = parts.candidate;
    match candidate.anchor {
        Anchor::Condition(_) | Anchor::Register(_) => {
            let by_use = candidate.acting(graph).counts().into_iter();
            let acting =
                by_use.sorted_by_key(|&(on, sites)| (std::cmp::Reverse(sites), on)).map(|(on, _)| on).collect_vec();
            // Where each bit of a bus has a condition of its own, the one that they all hang on says more.
            let is_data = |on: &Lit| graph.is_wide(on.node()) && graph.is_combinational(on.node());
            let is_bus = acting.is_empty() || acting.len() > MOST_TRIGGERS || acting.iter().any(is_data);
            if is_bus && candidate.triggers.len() == 1 {
                candidate.triggers.clone()
            } else {
                acting.into_iter().take(MOST_TRIGGERS).collect()
            }
        }
        Anchor::Port(_) | Anchor::Unobserved(_) => {
            let is_condition = |&node: &usize| {
                !graph.is_wide(node)
                    && (graph.kind(node) == Kind::Register || graph.conditions.binary_search(&node).is_ok())
            };
            let steers_bus = |&node: &usize| graph.readers(node).any(|reader| graph.is_wide(reader));
            let nodes = candidate.nodes.iter().copied().filter(is_condition).filter(steers_bus);
            let rare = nodes.flat_map(|node| [Lit::of(node), !Lit::of(node)]);
            let rarest = rare.max_by(|&a, &b| rarity.bits(a).total_cmp(&rarity.bits(b)));
            rarest.into_iter().filter(|&on| rarity.bits(on) >= LEAST_UNOBSERVED_BITS).collect()
        }
    }
}

/// `50,000`
fn with_commas(number: u128) -> String {
    let digits = number.to_string().chars().collect_vec();
    digits.rchunks(3).rev().map(String::from_iter).join(",")
}

/// The counter, and the count, that the condition waits for and nothing else.
fn count_reached(parts: &Parts, writer: &Writer, on: Lit) -> Option<(String, u128)> {
    let graph = &parts.analysis.graph;
    let terms = if graph.kind(on.node()) == Kind::And && !on.is_inverted() { graph.operands(on.node()) } else { &[on] };
    let is_count = |lit: &Lit| parts.analysis.register_kind(lit.node()) == Some(RegisterKind::Counter);
    if !terms.iter().all(|term| is_count(term) && graph.kind(term.node()) == Kind::Register) {
        return None;
    }
    let counter = terms.iter().map(|term| graph.signal_id(term.node())).all_equal_value().ok()?;
    let mut values = vec![false; graph.signals[counter].width];
    for term in terms {
        values[graph.nodes[term.node()].offset as usize] = !term.is_inverted();
    }
    let name = writer.names.source.wire_of(writer.names.source.cell(counter)?)?;
    if name.bits.len() != values.len() {
        return None;
    }
    Some((name.name.clone(), number(&values)?))
}

/// The condition under which a bit leaves rest, while all of its word is at rest.
fn first_step(parts: &Parts, writer: &Writer, word: &[usize], bit: usize) -> Option<String> {
    let Analysis { graph, rarity, .. } = parts.analysis;
    let at_rest: HashMap<_, _> = word.iter().map(|&bit| (bit, rarity.idle[bit])).collect();
    writer.condition(graph.next(bit).inverted_if(rarity.idle[bit]), &at_rest)
}

fn events(parts: &Parts, writer: &Writer, on: Lit) -> Vec<Event> {
    let Analysis { graph, rarity, loops, .. } = parts.analysis;
    let mut events = Vec::new();
    let mut has_sequence = false;
    // A candidate may hang on one early step of its trigger, so the registers that follow that step count too.
    let moves_trigger = |word: &&Vec<usize>| parts.trigger_nodes.contains(&word[0]) || word.contains(&on.node());
    for word in parts.registers.iter().filter(moves_trigger).filter(|word| word[..] != [on.node()]) {
        let bit = word[0];
        let verb = match parts.analysis.register_kind(bit) {
            Some(RegisterKind::Counter) => "steps",
            Some(RegisterKind::Flag) => "is set",
            _ => {
                has_sequence = true;
                continue;
            }
        };
        let Some(name) = writer.names.word(&word.iter().map(|&bit| Lit::of(bit)).collect_vec()) else { continue };
        let probability = rarity.change_chance(graph, loops, bit, rarity.idle[bit]);
        let condition = match first_step(parts, writer, word, bit) {
            Some(condition) => format!("{name} {verb} when {condition}"),
            None if probability > 0.5 => format!("{name} {verb} in every cycle"),
            None => continue,
        };
        events.push(Event { condition, probability });
    }
    if has_sequence {
        let reads_host =
            |bits: &[Lit]| bits.iter().any(|bit| !parts.registers.iter().any(|word| word.contains(&bit.node())));
        for comparison in parts.comparisons.iter().rev().filter(|comparison| reads_host(&comparison.bits)) {
            let holds = Lit::of(comparison.node);
            if let Some(condition) = writer.condition(holds, &HashMap::default()) {
                events.push(Event { condition, probability: rarity.chance(holds) });
            }
        }
    }
    events.truncate(MOST_EVENTS);
    events
}

pub fn describe(parts: &Parts, writer: &Writer, on: Lit) -> Trigger {
    let Analysis { graph, rarity, loops, activity, .. } = parts.analysis;
    let node = on.node();
    let plainly = || writer.condition(on, &HashMap::default()).unwrap_or_else(|| "the design is in reset".into());
    let mut steps = None;
    let condition = if let Some((counter, count)) = count_reached(parts, writer, on) {
        let bit = parts.registers.iter().flatten().find(|&&bit| graph.kind(bit) == Kind::Register && rarity.idle[bit]);
        if bit.is_none() {
            steps = usize::try_from(count).ok();
        }
        format!("{counter} reaches {}", with_commas(count))
    } else if graph.kind(node) == Kind::Register
        && !graph.is_wide(node)
        && let Some(setting) = first_step(parts, writer, &[node], node)
    {
        if in_bits(rarity.change_chance(graph, loops, node, !on.is_inverted())) >= ONE_WAY_BITS {
            format!("{setting} has held once; it then stays so")
        } else {
            format!("{setting} has held")
        }
    } else if parts.registers.iter().any(|word| word.len() > 1 && word.contains(&node)) {
        "its events have moved its register that far".to_owned()
    } else {
        plainly()
    };
    let (net, is_inverse) = writer.names.bit(node).unwrap_or_else(|| ("the trigger".into(), on.is_inverted()));
    Trigger {
        net,
        active_high: is_inverse == on.is_inverted(),
        condition,
        state_bits: parts.registers.iter().flatten().filter(|bit| parts.trigger_nodes.contains(bit)).count(),
        events: events(parts, writer, on),
        steps,
        probability: activity.measured(on).unwrap_or(rarity.chance(on).min(activity.unseen_below())),
        seen_in_simulation: activity.measured(on).is_some(),
    }
}
