//! A trained network's part of the training report: its losses, and where it looks.

use itertools::Itertools;
use laocoon_learn::neural::{Architecture, TrainedNetwork};

use super::curve;
use crate::{Chart, Document, Series, Tone};

/// The text names this many of the most attended columns.
const NAMED: usize = 5;

pub fn network_section(page: Document, network: &TrainedNetwork, columns: &[String]) -> Document {
    let history = network.history();
    let epochs = format!("{}; kept epoch {}", history.rounds.len(), history.best().map_or(0, |round| round.reached));
    let losses = Chart::new("epoch", "cross-entropy")
        .wide()
        .with(curve("rows trained on", history, |round| Some(round.loss)))
        .with(curve("rows held out", history, |round| round.score));
    let page = page.heading("Network").facts([("Epochs", epochs)]).figure("Loss in each epoch.", losses);
    let Some(attention) = network.attention() else { return page };
    let most = columns.iter().zip(attention).sorted_by(|a, b| b.1.total_cmp(a.1)).take(NAMED);
    page.facts([("Most attended", most.map(|(name, weight)| format!("{name} ({weight:.2})")).join(", "))]).figure(
        format!(
            "{} It shows where the network looks, which need not be where a Trojan acts.",
            attention_caption(network.architecture())
        ),
        attention_chart(network.mean_row(), attention),
    )
}

pub fn attention_caption(architecture: Architecture) -> String {
    let shown = match architecture {
        Architecture::CnnAttention => "How far attention differs between the classes",
        _ => "Mean attention",
    };
    format!("{shown}, over the mean trace, which is scaled to fit. 1 is an even share.")
}

pub fn attention_chart(trace: &[f64], attention: &[f64]) -> Chart {
    let range = |values: &[f64]| values.iter().copied().minmax().into_option().unwrap_or_default();
    let (low, high) = range(trace);
    let (least, most) = range(attention);
    let scaled = trace.iter().map(|value| least + (most - least) * (value - low) / (high - low));
    let places = || (1..).map(f64::from);
    Chart::new("sample", "attention")
        .wide()
        .with(Series::line("mean trace", places().zip(scaled)).toned(Tone::Neutral))
        .with(Series::line("attention", places().zip(attention.iter().copied())).toned(Tone::Bad))
}
