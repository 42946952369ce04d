//! From switching to the samples of an oscilloscope.

use std::ops::Range;

use laocoon_tables::ReadError;
use laocoon_traces::{Block, Buffer, SampleType, Stimuli, TraceInfo, TraceSource};
use ndarray::{Array1, Array2, Axis};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::probe::Coupling;
use super::{Bench, Circuit, Design, Inputs, SLOTS, Stimulus};
use crate::error::PlanError;
use crate::random::normal;

/// The height of the pulse from one flip-flop.
const MV_PER_LOAD: f64 = 0.1;
/// The steady current, as a level in mV.
const LEAKAGE_MV: f64 = 10.0;
/// In cycles: the clock edge after the cycle's start, and one slot after another.
const FIRST_SLOT: f64 = 0.15;
const SLOT_STEP: f64 = 0.08;
/// A two-pole response falls by 3 dB at this frequency times its time constant.
const BANDWIDTH_TIME: f64 = 0.1024;
/// A probe sees the change of current over this many time constants.
const PROBE_DELAY: f64 = 2.0;
/// The traces that a circuit switches at once.
const BATCH: usize = 64;

/// A generator for one thing, such as a chip or a trace, that no other draws from.
pub(super) fn generator(seed: u64, path: &[u64]) -> Xoshiro256PlusPlus {
    let descend =
        |mut parent: Xoshiro256PlusPlus, step: &u64| Xoshiro256PlusPlus::seed_from_u64(parent.random::<u64>() ^ step);
    path.iter().fold(Xoshiro256PlusPlus::seed_from_u64(seed), descend)
}

/// A bench and a seed. The same chip number is the same die, and the same batch number the same day.
#[derive(Clone, Copy, Debug)]
pub struct Simulation {
    bench: Bench,
    seed: u64,
}

/// Traces of one chip in one batch, in mV. They are made as they are read, and are the same each time.
pub struct Recording {
    info: TraceInfo,
    bench: Bench,
    circuit: Box<dyn Circuit>,
    /// For an EM probe: its coupling, and the same die without a Trojan.
    probe: Option<(Coupling, Box<dyn Circuit>)>,
    cycles: usize,
    /// The seeds of this capture and of the fixed inputs.
    seeds: [u64; 2],
    gain: f64,
    offset_mv: f64,
    clock_gain: f64,
    /// The change in gain and in offset from the first trace to the last.
    drift: [f64; 2],
    /// These three are in cycles.
    delay: f64,
    slot_step: f64,
    time_constant: f64,
}

/// A recording without its jitter and drift, as a normal distribution: the mean, plus each factor times a
/// standard normal number, plus white noise. The slots' loads are taken to be independent.
pub struct Expectation {
    pub mean: Array1<f64>,
    /// A row for each slot whose load varies.
    pub factors: Array2<f64>,
    pub noise_mv: f64,
}

impl Simulation {
    pub fn new(bench: Bench, seed: u64) -> Result<Self, PlanError> {
        bench.check().map(|()| Self { bench, seed })
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn bench(&self) -> &Bench {
        &self.bench
    }

    pub fn record(&self, design: &dyn Design, chip: u64, batch: u64, traces: usize) -> Recording {
        self.record_beside(design, design, chip, batch, traces)
    }

    /// The same for a design that is `host` with a Trojan, which an EM probe sees at the Trojan's own place.
    pub fn record_beside(
        &self,
        design: &dyn Design,
        host: &dyn Design,
        chip: u64,
        batch: u64,
        traces: usize,
    ) -> Recording {
        let Bench { process, batch_drift, samples, .. } = self.bench;
        let mut die = generator(self.seed, &[1, chip]);
        let mut day = generator(self.seed, &[2, batch]);
        let mut capture = generator(self.seed, &[3, chip, batch]);
        let factor = |rng: &mut Xoshiro256PlusPlus, spread: f64| (spread * normal(rng)).exp();
        let cycles = design.cycles();
        let info = TraceInfo {
            unit: Some("mV".into()),
            sample_period_s: Some(cycles as f64 / self.bench.clock_hz / samples as f64),
            ..TraceInfo::new("simulated", traces, samples, SampleType::Float32)
        };
        let make =
            |design: &dyn Design, mut die: Xoshiro256PlusPlus| design.make(&mut || factor(&mut die, 0.2 * process));
        // A coil passes no steady current.
        let level_mv = if self.bench.probe.is_some() { 0.0 } else { LEAKAGE_MV };
        Recording {
            gain: factor(&mut die, process) * factor(&mut day, batch_drift),
            offset_mv: level_mv * (factor(&mut die, 4.0 * process) + 4.0 * batch_drift * normal(&mut day)),
            clock_gain: factor(&mut die, 0.6 * process),
            drift: [1.0, level_mv].map(|size| size * batch_drift * normal(&mut capture)),
            delay: batch_drift * normal(&mut day),
            slot_step: SLOT_STEP * factor(&mut die, 0.6 * process) * factor(&mut day, 0.3 * batch_drift),
            time_constant: BANDWIDTH_TIME / self.bench.bandwidth * factor(&mut day, batch_drift),
            probe: self.bench.probe.map(|probe| (probe.coupling(cycles, self.seed), make(host, die.clone()))),
            circuit: make(design, die),
            seeds: [capture.random(), generator(self.seed, &[4]).random()],
            bench: self.bench,
            cycles,
            info,
        }
    }
}

impl Recording {
    fn stimulus(&self, trace: usize) -> Stimulus {
        let mut rng = generator(self.seeds[0], &[0, trace as u64]);
        // Drawn either way, so that the later draws do not depend on the choice.
        let random_inputs = rng.random();
        let inputs = if self.bench.inputs == Inputs::Random { random_inputs } else { self.seeds[1] };
        Stimulus { inputs, history: rng.random(), active: rng.random_bool(self.bench.activity) }
    }

    fn loads(&self, traces: Range<usize>) -> Vec<[f64; SLOTS]> {
        let stimuli: Vec<_> = traces.map(|trace| self.stimulus(trace)).collect();
        let switch = |circuit: &dyn Circuit| {
            let mut loads = vec![[0.0; SLOTS]; stimuli.len() * self.cycles];
            circuit.switch(&stimuli, &mut loads);
            loads
        };
        let mut loads = switch(&*self.circuit);
        if let Some((coupling, host)) = &self.probe {
            coupling.apply(&mut loads, &switch(&**host));
        }
        loads
    }

    /// The probe's response to the loads, sample by sample. Pulses fall between samples, where they are.
    fn response(&self, loads: &[[f64; SLOTS]], jitter: f64) -> impl Iterator<Item = f64> {
        let mut pulses: Vec<(f64, f64)> = Vec::with_capacity(loads.len() * SLOTS);
        for (cycle, loads) in loads.iter().enumerate() {
            let edge = cycle as f64 + FIRST_SLOT + self.delay + jitter;
            let height = |slot: usize| {
                loads[slot] * MV_PER_LOAD * std::f64::consts::E * if slot == 0 { self.clock_gain } else { 1.0 }
            };
            pulses.extend((0..SLOTS).map(|slot| (edge + slot as f64 * self.slot_step, height(slot))));
        }
        if self.probe.is_some() {
            let echoes: Vec<_> =
                pulses.iter().map(|(time, height)| (time + PROBE_DELAY * self.time_constant, -height)).collect();
            pulses.extend(echoes);
        }
        pulses.sort_by(|a, b| b.0.total_cmp(&a.0));
        let period = self.cycles as f64 / self.info.samples as f64;
        let step = period / self.time_constant;
        let time_constant = self.time_constant;
        let decay = (-step).exp();
        let mut first_pole = 0.0;
        let mut second_pole = 0.0;
        (0..self.info.samples).map(move |sample| {
            (first_pole, second_pole) = (first_pole * decay, (second_pole + first_pole * step) * decay);
            while let Some((time, height)) = pulses.pop_if(|(time, _)| *time <= sample as f64 * period) {
                let age = (sample as f64 * period - time) / time_constant;
                let left = height * (-age).exp();
                first_pole += left;
                second_pole += left * age;
            }
            second_pole
        })
    }

    fn fill(&self, first: usize, samples: &mut [f32], noise_mv: f64) {
        let loads = self.loads(first..first + samples.len() / self.info.samples);
        for ((samples, loads), trace) in
            samples.chunks_mut(self.info.samples).zip(loads.chunks(self.cycles)).zip(first..)
        {
            let mut rng = generator(self.seeds[0], &[1, trace as u64]);
            let elapsed = trace as f64 / self.info.traces as f64 - 0.5;
            let gain = self.gain * (1.0 + self.drift[0] * elapsed);
            let offset = self.offset_mv + self.drift[1] * elapsed;
            let jitter = self.bench.jitter_cycles * normal(&mut rng);
            // Probes share the trigger, and each has its own noise.
            if let Some(probe) = self.bench.probe {
                rng = generator(rng.random(), &probe.stream());
            }
            for (sample, value) in samples.iter_mut().zip(self.response(loads, jitter)) {
                *sample = (gain * value + offset + noise_mv * normal(&mut rng)) as f32;
            }
        }
    }

    fn matrix(&self, noise_mv: f64) -> Array2<f32> {
        let mut samples = vec![0.0; self.info.traces * self.info.samples];
        samples
            .par_chunks_mut(BATCH * self.info.samples)
            .enumerate()
            .for_each(|(part, samples)| self.fill(part * BATCH, samples, noise_mv));
        Array2::from_shape_vec((self.info.traces, self.info.samples), samples).expect("rows are complete")
    }

    /// A row for each trace.
    pub fn to_matrix(&self) -> Array2<f32> {
        self.matrix(self.bench.noise_mv)
    }

    /// The same traces without their white noise.
    pub fn noise_free(&self) -> Array2<f32> {
        self.matrix(0.0)
    }

    /// What a likelihood-ratio test needs, from the loads of 4096 traces.
    pub fn expectation(&self) -> Expectation {
        const DRAWS: usize = 4096;
        let loads: Vec<f64> =
            (0..DRAWS).step_by(BATCH).flat_map(|first| self.loads(first..first + BATCH).into_flattened()).collect();
        let loads = Array2::from_shape_vec((DRAWS, self.cycles * SLOTS), loads).expect("rows are complete");
        let trace = |loads: Vec<f64>| {
            self.response(loads.as_chunks().0, 0.0).map(|value| self.gain * value).collect::<Array1<f64>>()
        };
        let mut factors = Array2::zeros((0, self.info.samples));
        for (slot, &spread) in loads.std_axis(Axis(0), 1.0).iter().enumerate().filter(|(_, spread)| **spread > 1e-9) {
            let alone = (0..loads.ncols()).map(|other| if other == slot { spread } else { 0.0 }).collect();
            factors.push_row(trace(alone).view()).expect("rows are of one length");
        }
        let mean = trace(loads.mean_axis(Axis(0)).expect("there are draws").to_vec()) + self.offset_mv;
        Expectation { mean, factors, noise_mv: self.bench.noise_mv }
    }
}

impl TraceSource for Recording {
    fn info(&self) -> &TraceInfo {
        &self.info
    }

    fn read<'a>(&'a self, traces: Range<usize>, buffer: &'a mut Buffer) -> Result<Block<'a>, ReadError> {
        let count = traces.len().min(BATCH).min((1_usize << 22).div_ceil(self.info.samples));
        let samples = buffer.samples(count * self.info.samples);
        self.fill(traces.start, samples, self.bench.noise_mv);
        Ok(Block::new(samples, &self.info))
    }

    fn stimuli_of(&self, traces: Range<usize>) -> Result<Stimuli, ReadError> {
        if !self.bench.plaintexts {
            return Ok(Stimuli::default());
        }
        let blocks: Option<Vec<_>> =
            traces.map(|trace| self.circuit.plaintext_and_key(&self.stimulus(trace))).collect();
        let [plaintexts, keys] = [0, 1].map(|part| {
            let rows = |blocks: &Vec<[u128; 2]>| {
                Array2::from(blocks.iter().map(|pair| pair[part].to_be_bytes()).collect::<Vec<_>>())
            };
            blocks.as_ref().map(rows)
        });
        Ok(Stimuli { plaintexts, keys })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::traces::{Aes, AesTrojan, Probe, TrojanState};

    #[test]
    fn the_expectation_describes_the_traces() {
        let bench = Bench { samples: 200, jitter_cycles: 0.0, batch_drift: 0.0, noise_mv: 0.5, ..Bench::default() };
        let design = Aes::with(&[(AesTrojan::T100, TrojanState::Triggered)], 1.0);
        let recording = Simulation::new(bench, 1).unwrap().record(&design, 0, 0, 3000);
        let traces = recording.to_matrix().mapv(f64::from);
        let expected = recording.expectation();
        let variance = expected.factors.pow2().sum_axis(Axis(0)) + expected.noise_mv.powi(2);
        let scores = (traces.mean_axis(Axis(0)).unwrap() - expected.mean) / (&variance / 3000.0).sqrt();
        assert!(scores.iter().all(|score| score.abs() < 4.5), "{scores}");
        // Loads of one cycle are somewhat correlated, which the factors leave out.
        assert!((traces.var_axis(Axis(0), 1.0) / variance).iter().all(|ratio| (0.75..1.35).contains(ratio)));
    }

    #[test]
    fn a_probe_sees_most_of_a_trojan_right_under_it() {
        let infected = Aes::with(&[(AesTrojan::T100, TrojanState::Triggered)], 1.0);
        let seen_from = |at: &str| {
            let probe = Some(Probe { at: at.parse().unwrap(), trojan_at: "0.8:0.2".parse().unwrap() });
            let simulation = Simulation::new(Bench { samples: 400, probe, ..Bench::default() }, 1).unwrap();
            let [with, without] = [&infected, &Aes::clean()]
                .map(|design| simulation.record_beside(design, &Aes::clean(), 0, 0, 4).noise_free());
            assert!(without.mean().unwrap().abs() < 0.05 * without.std(0.0), "a coil passes no steady current");
            (with - without).std(0.0)
        };
        // One height away, the distance is √2 heights.
        assert!((seen_from("0.8:0.2") / seen_from("0.8:0.4") - 8.0_f32.sqrt()).abs() < 0.01);
    }

    #[test]
    fn a_trace_does_not_depend_on_how_it_is_read() {
        let recording =
            Simulation::new(Bench { samples: 64, ..Bench::default() }, 2).unwrap().record(&Aes::clean(), 1, 1, 100);
        let mut buffer = Buffer::default();
        let block = recording.read(70..71, &mut buffer).unwrap();
        assert_eq!(block.stored::<f32>(0).unwrap(), recording.to_matrix().row(70).to_vec());
    }
}
