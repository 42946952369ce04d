//! How a candidate's trigger and payload are related by way of the host.
//!
//! A feature acts on what it watches, or near it, and its effect soon comes back to it. A Trojan joins strangers.

use foldhash::HashMap;

use super::super::analysis::Analysis;
use super::super::flow::{FAR, stores};
use super::super::graph::Role;
use super::super::parts::Parts;
use super::super::registers::RegisterKind;
use super::table::Features;

/// The least and the mean distance of some words.
fn least_and_mean(distances: &HashMap<usize, u8>, words: &[usize]) -> (f64, f64) {
    let of_each = words.iter().map(|word| f64::from(distances.get(word).copied().unwrap_or(FAR)));
    (of_each.clone().fold(FAR.into(), f64::min), of_each.sum::<f64>() / words.len().max(1) as f64)
}

/// Whether the host after the sites works in simulation.
fn movement(parts: &Parts, downstream: &HashMap<usize, u8>, own: &[usize], features: &mut Features) {
    let Analysis { graph, activity, .. } = parts.analysis;
    let held = downstream.iter().filter(|(word, _)| own.binary_search(word).is_err());
    let held = held.filter(|&(&word, _)| stores(graph.signals[word].role) || graph.signals[word].role == Role::Output);
    let runs = |is_counted: &dyn Fn(Role, u8) -> bool| {
        let counted = held.clone().filter(|&(&word, &distance)| is_counted(graph.signals[word].role, distance));
        counted.map(|(&word, _)| activity.moving_runs(word)).collect::<Vec<_>>()
    };
    let still = |runs: &[f64]| runs.iter().filter(|&&runs| runs == 0.0).count() as f64;
    let moving_share = |runs: &[f64]| 1.0 - still(runs) / runs.len().max(1) as f64;
    let sinks = runs(&|role, distance| role != Role::Memory && distance == 0);
    let beyond = runs(&|role, distance| role != Role::Memory && distance <= 2);
    features.moving_sinks = moving_share(&sinks);
    features.moving_downstream = moving_share(&beyond);
    features.moving_outputs = moving_share(&runs(&|role, _| role == Role::Output));
    features.still_sinks = still(&sinks);
    features.still_downstream = still(&beyond);
    features.stillest_sink_runs = sinks.into_iter().fold(1.0, f64::min);
}

pub fn measure(parts: &Parts, features: &mut Features) {
    let Analysis { graph, flow, kinds, .. } = parts.analysis;
    let sites = parts.site_words();
    let own = parts.words(&parts.candidate.nodes);
    let trigger_taps = parts.words(&parts.trigger_taps);
    let payload_taps = parts.words(&parts.payload_taps);

    let downstream = flow.downstream(graph, sites.iter().copied());
    for (&word, _) in downstream.iter().filter(|&(_, &distance)| distance == 0) {
        features.reached_words += 1.0;
        let tally = match (graph.signals[word].role, kinds[word]) {
            (Role::Output | Role::Box, _) => {
                features.sink_output_bits += graph.signals[word].width as f64;
                &mut features.sink_outputs
            }
            (Role::Memory, _) => &mut features.sink_memories,
            (_, Some(RegisterKind::Flag)) => &mut features.sink_flags,
            (_, Some(RegisterKind::Counter | RegisterKind::LoadedCounter)) => &mut features.sink_counters,
            (_, Some(RegisterKind::StateMachine)) => &mut features.sink_state_machines,
            (_, Some(_)) => &mut features.sink_data,
            (_, None) => continue,
        };
        *tally += 1.0;
        features.sink_words += 1.0;
    }
    movement(parts, &downstream, &own, features);
    features.site_output_distance = sites.iter().map(|&word| flow.to_output[word]).min().unwrap_or(FAR).into();
    features.feedback_distance = least_and_mean(&downstream, &trigger_taps).0;
    let soon_fed = trigger_taps.iter().filter(|word| downstream.get(word).is_some_and(|&distance| distance <= 1));
    features.feedback_share = soon_fed.count() as f64 / trigger_taps.len().max(1) as f64;

    // The search starts from the ordinary values, as a site also reads whatever the payload puts in their place.
    let ordinary = parts.candidate.sites.iter().filter_map(|site| site.ordinary).map(|lit| lit.node());
    let mut starts = parts.words(&ordinary.collect::<Vec<_>>());
    let is_host = |word: usize| own.binary_search(&word).is_err();
    let before =
        flow.upstream(graph, starts.iter().copied(), |word| is_host(word) && sites.binary_search(&word).is_err());
    features.ordinary_words = before.len() as f64;
    features.payload_bypass_distance = least_and_mean(&before, &payload_taps).0;
    starts.extend(&sites);
    starts.extend(downstream.iter().filter(|&(&word, &distance)| distance == 0 && is_host(word)).map(|(word, _)| word));
    starts.sort_unstable();
    let around = flow.upstream(graph, starts.into_iter(), is_host);
    (features.bypass_distance, features.mean_bypass_distance) = least_and_mean(&around, &trigger_taps);

    let buses = payload_taps.iter().chain(&trigger_taps).filter(|&&word| graph.signals[word].width > 1);
    let exposure = |&word: &usize| {
        let readers =
            flow.readers.iter(word).filter(|&reader| is_host(reader) && sites.binary_search(&reader).is_err());
        readers.map(|reader| flow.data_to_output[reader]).min().unwrap_or(FAR)
    };
    features.payload_tap_exposure = buses.clone().map(exposure).max().unwrap_or(0).into();
    features.payload_tap_depth = buses.map(|&word| flow.data_from_input[word]).min().unwrap_or(FAR).into();
}
