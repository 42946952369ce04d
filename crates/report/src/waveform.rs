//! A few signals over a few steps of time.

use std::collections::{HashMap, VecDeque};

use itertools::Itertools;
use laocoon_scan::Runs;
use maud::{Markup, html};
use vcd::{Command, Value};

use crate::schematic::shortened;

const MOST_STEPS: usize = 36;
const MOST_SIGNALS: usize = 24;
/// In pixels.
const NAME_WIDTH: usize = 130;
const STEP: usize = 25;
const ROW: usize = 24;
const HIGH: usize = 15;
const LETTER: usize = 7;

#[derive(Clone, Debug)]
struct Signal {
    name: String,
    is_bus: bool,
    /// One for each step, in hexadecimal.
    values: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Waveform {
    times: Vec<u64>,
    signals: Vec<Signal>,
}

fn hexadecimal(bits: &[Value]) -> String {
    let digit = |bits: &[Value]| bits.iter().fold(0, |sum, &bit| 2 * sum + u8::from(bit == Value::V1));
    format!("{:x}", bits.rchunks(4).rev().map(digit).format(""))
}

impl Waveform {
    pub fn of_runs(runs: &Runs) -> Self {
        let signal = |(levels, run): (&String, usize)| Signal {
            name: format!("run {run}"),
            is_bus: false,
            values: levels.chars().map(String::from).collect(),
        };
        let first = (runs.cycle + 1).saturating_sub(runs.levels[0].len());
        Self {
            times: (first as u64..=runs.cycle as u64).collect(),
            signals: runs.levels.iter().zip(1..).map(signal).collect(),
        }
    }

    /// The last steps of a proof's own file.
    pub fn of_vcd(text: &str) -> Option<Self> {
        let mut variables = Vec::new();
        let mut values = HashMap::new();
        let mut steps = VecDeque::new();
        let mut now = None;
        for command in vcd::Parser::new(text.as_bytes()) {
            match command.ok()? {
                Command::VarDef(_, width, code, name, _) => variables.push((code, name, width)),
                Command::ChangeScalar(code, value) => _ = values.insert(code, vec![value]),
                Command::ChangeVector(code, bits) => _ = values.insert(code, bits.iter().collect_vec()),
                Command::Timestamp(time) => {
                    steps.extend(now.replace(time).map(|ended| (ended, values.clone())));
                    if steps.len() > MOST_STEPS {
                        steps.pop_front();
                    }
                }
                _ => {}
            }
        }
        let signal = |(code, name, width)| {
            let values =
                steps.iter().map(|(_, values)| values.get(&code).map_or(String::new(), |bits| hexadecimal(bits)));
            Signal { name, is_bus: width > 1, values: values.collect() }
        };
        // The trigger and the counters come last in the file, and must not be the ones that are left out.
        let signals = variables.into_iter().rev().map(signal).enumerate();
        let kept = signals.sorted_by_key(|(_, signal)| signal.values.iter().all_equal()).take(MOST_SIGNALS);
        let signals = kept.sorted_by_key(|&(place, _)| place).rev().map(|(_, signal)| signal).collect();
        Some(Self { times: steps.iter().map(|&(time, _)| time).collect(), signals })
    }

    pub(crate) fn draw(&self) -> Markup {
        let width = NAME_WIDTH + STEP * (self.times.len() + 1);
        let height = ROW * (self.signals.len() + 1);
        html! {
            svg width=(width) height=(height) viewBox=(format!("0 0 {width} {height}")) role="img" aria-label="Waveform"
                font-family="ui-monospace, monospace" font-size="11" {
                @for (step, time) in self.times.iter().enumerate().step_by(3) {
                    text x=(NAME_WIDTH + STEP * step) y=(HIGH) fill="#5b6575" { (time) }
                }
                @for (signal, row) in self.signals.iter().zip(1..) { (signal.draw(ROW * row + HIGH + 2)) }
            }
        }
    }
}

impl Signal {
    fn draw(&self, low: usize) -> Markup {
        let high = low - HIGH;
        let mut outline = String::new();
        let mut labels = Vec::new();
        let mut left = NAME_WIDTH;
        for (steps, value) in self.values.iter().dedup_with_count() {
            let right = left + STEP * steps;
            if self.is_bus {
                outline += &format!("M{left} {low}V{high}H{right}V{low}Z");
                labels.push((left, value, (right - left - 4) / LETTER));
            } else {
                let command = if outline.is_empty() { 'M' } else { 'L' };
                outline += &format!("{command}{left} {}H{right}", if value == "1" { high } else { low });
            }
            left = right;
        }
        html! {
            text x="0" y=(low - 3) fill="#1d2430" { title { (self.name) } (shortened(&self.name)) }
            path d=(outline) fill="none" stroke="#0b5c8a" {}
            @for (left, value, room) in labels {
                text x=(left + 3) y=(low - 3) fill="#1d2430" {
                    title { (value) }
                    @if value.len() <= room { (value) } @else { "\u{2026}" (value[value.len() + 1 - room..]) }
                }
            }
        }
    }
}
