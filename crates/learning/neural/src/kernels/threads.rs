//! Sharing an operation out among threads.

use rayon::prelude::*;

/// Less work than this, counted in values read and written once, is not worth waking a thread for.
const LEAST_TASK: usize = 40_000;

/// The length of each thread's share of `length` values that cost `cost` each, in whole `unit`s.
pub fn share(length: usize, unit: usize, cost: usize) -> usize {
    let tasks = (length * cost / LEAST_TASK).clamp(1, rayon::current_num_threads());
    length.div_ceil(tasks).next_multiple_of(unit).max(unit)
}

/// Calls `work` with each thread's share of `output`, and where that starts.
pub fn share_out(output: &mut [f32], unit: usize, cost: usize, work: impl Fn(usize, &mut [f32]) + Sync) {
    let length = share(output.len(), unit, cost);
    output.par_chunks_mut(length).enumerate().for_each(|(index, part)| work(index * length, part));
}
