//! A simulation's waveform, and the design's ports in it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_netlist::{Direction, Port};
use wellen::simple::Waveform;
use wellen::{Hierarchy, Scope, SignalRef, Var};

use crate::checks::ScanError;

/// A VCD or FST file of one of the owner's tests.
pub struct Waves {
    path: PathBuf,
    waveform: Mutex<Waveform>,
}

/// A bit of a port, by the port's place and its own.
pub type PortBit = (usize, usize);

/// Where a design's ports are in a waveform.
pub struct Binding {
    pub scope: String,
    /// For each signal, the bits of ports that it has, each with its place from the left of the signal's value.
    signals: Vec<(SignalRef, Vec<(usize, PortBit)>)>,
}

/// What one bit becomes. `None` is `x` or `z`.
pub struct Change {
    pub bit: PortBit,
    pub level: Option<bool>,
}

fn level(letter: u8) -> Option<bool> {
    match letter.to_ascii_lowercase() {
        b'0' | b'l' => Some(false),
        b'1' | b'h' => Some(true),
        _ => None,
    }
}

/// The reader panics on some damaged files.
fn guarded<T>(path: &Path, read: impl FnOnce() -> wellen::Result<T>) -> Result<T, ScanError> {
    let cause = match catch_unwind(AssertUnwindSafe(read)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => error.to_string().replace('\n', " "),
        Err(_) => "the file is damaged".to_owned(),
    };
    Err(ScanError::UnreadableWaves { file: path.to_owned(), cause })
}

/// A simulator may write a bus whole or bit by bit, and a netlist may have a port for each bit.
fn find_bit(variables: &HashMap<&str, Vec<&Var>>, port: &Port, offset: usize) -> Option<(SignalRef, usize)> {
    // VHDL's names have no case.
    let named = |name: &str| variables.get(name).or_else(|| variables.get(name.to_lowercase().as_str()));
    let width = port.nets.len();
    if let Some(whole) = named(&port.name).into_iter().flatten().find(|var| var.length() == Some(width as u32)) {
        return Some((whole.signal_ref(), width - 1 - offset));
    }
    let name = port.bit_name(offset);
    let (bus, index) = name.strip_suffix(']')?.rsplit_once('[')?;
    let index: i64 = index.parse().ok()?;
    named(bus)?.iter().find_map(|var| {
        let (left, right) = var.index().map(|range| (range.msb(), range.lsb()))?;
        let is_inside = (left.min(right)..=left.max(right)).contains(&index);
        if is_inside { Some((var.signal_ref(), left.abs_diff(index) as usize)) } else { None }
    })
}

impl Binding {
    fn new(hierarchy: &Hierarchy, scope: &Scope, ports: &[Port]) -> Self {
        let mut variables = HashMap::<&str, Vec<&Var>>::default();
        for var in scope.vars(hierarchy).map(|var| &hierarchy[var]) {
            variables.entry(var.name(hierarchy).trim_start_matches('\\')).or_default().push(var);
        }
        let bits =
            ports.iter().enumerate().flat_map(|(index, port)| (0..port.nets.len()).map(move |offset| (index, offset)));
        let found = bits.filter_map(|bit| {
            let (signal, place) = find_bit(&variables, &ports[bit.0], bit.1)?;
            Some((signal, (place, bit)))
        });
        let signals = found.into_group_map().into_iter().sorted_by_key(|(signal, _)| signal.index()).collect();
        Self { scope: scope.full_name(hierarchy), signals }
    }

    pub fn bits(&self) -> impl Iterator<Item = PortBit> {
        self.signals.iter().flat_map(|(_, bits)| bits).map(|&(_, bit)| bit)
    }
}

impl Waves {
    pub fn read(path: &Path) -> Result<Self, ScanError> {
        laocoon_core::inputs::note(path);
        if let Err(error) = std::fs::File::open(path) {
            return Err(ScanError::UnreadableWaves { file: path.to_owned(), cause: error.to_string() });
        }
        let waveform = guarded(path, || wellen::simple::read(path))?;
        Ok(Self { path: path.to_owned(), waveform: Mutex::new(waveform) })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Finds the scope that has the most of the ports, and the innermost of those. It must have most of the inputs.
    pub(super) fn bind(&self, ports: &[Port]) -> Result<Binding, ScanError> {
        let mut waveform = self.waveform.lock().unwrap_or_else(PoisonError::into_inner);
        let hierarchy = waveform.hierarchy();
        let bindings = hierarchy.iter_scopes().map(|scope| Binding::new(hierarchy, scope, ports));
        let best = bindings.max_by_key(|binding| (binding.bits().count(), binding.scope.matches('.').count()));
        let is_input = |port: &Port| port.direction != Direction::Output;
        let inputs = ports.iter().filter(|port| is_input(port)).count();
        let has_most_inputs = |binding: &Binding| {
            2 * binding.bits().map(|(port, _)| port).unique().filter(|&port| is_input(&ports[port])).count() > inputs
        };
        let binding =
            best.filter(has_most_inputs).ok_or_else(|| ScanError::WavesOfOtherDesign { file: self.path.clone() })?;
        let signals = binding.signals.iter().map(|&(signal, _)| signal).collect_vec();
        guarded(&self.path, || {
            waveform.load_signals(&signals);
            Ok(binding)
        })
    }

    /// Shows `step` each time at which a port changes, with the changes, until it returns `false`.
    pub(super) fn play(&self, binding: &Binding, mut step: impl FnMut(u64, &[Change]) -> bool) {
        let waveform = self.waveform.lock().unwrap_or_else(PoisonError::into_inner);
        let signals = binding.signals.iter().filter_map(|(signal, bits)| Some((waveform.get_signal(*signal)?, bits)));
        let changes = signals.map(|(signal, bits)| signal.iter_changes().map(move |(time, value)| (time, value, bits)));
        let mut now = Vec::new();
        for (time, changes) in &changes.kmerge_by(|a, b| a.0 < b.0).chunk_by(|change| change.0) {
            now.clear();
            for (_, value, bits) in changes {
                let letters = value.to_bit_string().unwrap_or_default().into_bytes();
                now.extend(
                    bits.iter().map(|&(place, bit)| Change { bit, level: letters.get(place).copied().and_then(level) }),
                );
            }
            if !step(waveform.time_table()[time as usize], &now) {
                return;
            }
        }
    }
}
