//! Files that hold named arrays (NPZ, MAT, HDF5, Zarr): which array is the traces, and what the others say of them.

mod archive;
mod beside;
mod choice;
mod settings;

use itertools::Itertools;
use laocoon_tables::NoteKind;

use super::contents::{Cause, Contents, Input, choose, chosen_first};
use super::stimuli::with_stimuli;
use crate::TraceInfo;
pub(super) use archive::{Archive, Array, Content, rows_of_text};
use beside::Beside;
pub(super) use beside::byte_rows;
pub(super) use settings::describe;

pub(super) fn read<A: Archive>(archive: &A, input: &Input) -> Result<Contents, Cause> {
    let arrays = archive.arrays();
    let offered = arrays.iter().positions(Array::may_hold_traces).collect_vec();
    let names = offered.iter().map(|&array| arrays[array].name.clone()).collect_vec();
    let likely = choice::likely_traces(&offered.iter().map(|&array| &arrays[array]).collect_vec());
    let place = choose(&names, &likely, input.options, false)?;
    let chosen = offered[place];
    let array = &arrays[chosen];
    let sample_type = array.sample_type()?;
    let shape = array.shape(input.options.table.transpose)?;
    let beside = Beside::new(archive, chosen, input.path);
    beside.check_packing(chosen)?;
    let mut info = TraceInfo::new(A::FORMAT, shape.traces, shape.samples, sample_type);
    describe(&mut info, &beside.settings()?);
    let mut contents = Contents { channels: chosen_first(names, place), ..Contents::default() };
    let samples = archive.open(chosen, info, shape.time_first)?;
    if array.is_complex() {
        contents.notes.push(NoteKind::MagnitudeRead);
    }
    contents.texts = beside.owners(&shape, &mut contents.notes)?;
    contents.sources.push(with_stimuli(samples, beside.stimuli(&shape, &mut contents.notes)));
    Ok(contents)
}
