//! Matrices whose rows start on a cache line, in buffers that are reused.

use std::sync::{Arc, Mutex};

/// Values in a cache line, and in the widest vector.
pub const LINE: usize = 16;
/// Values after the last row, so that a kernel may read whole vectors from anywhere in it.
const SLACK: usize = 2 * LINE;
/// More than one training step has in use at once.
const MOST_SPARE_BUFFERS: usize = 64;

type Pool = Arc<Mutex<Vec<Vec<f32>>>>;

thread_local! {
    /// A step needs the same sizes as the last, and fresh memory costs more than most kernels do.
    static SPARE: Pool = Pool::default();
}

/// The values that pad a row are arbitrary: kernels compute on them, but never mix them into real ones.
pub struct Matrix {
    buffer: Vec<f32>,
    /// The buffer goes back to the thread that took it, whichever drops it.
    home: Pool,
    start: usize,
    pub rows: usize,
    pub columns: usize,
    pub stride: usize,
}

impl Matrix {
    /// A matrix of arbitrary values.
    pub fn scratch(rows: usize, columns: usize) -> Self {
        let padded = columns.next_multiple_of(LINE);
        // Rows a large power of two apart would compete for the same few cache sets.
        let stride = if padded.is_multiple_of(256) { padded + LINE } else { padded };
        let length = rows * stride + SLACK + LINE;
        let home = SPARE.with(Pool::clone);
        let reused = home
            .lock()
            .ok()
            .and_then(|mut spare| spare.iter().rposition(|buffer| buffer.len() == length).map(|at| spare.remove(at)));
        let buffer = reused.unwrap_or_else(|| vec![0.0; length]);
        let start = buffer.as_ptr().addr().wrapping_neg() / size_of::<f32>() % LINE;
        Self { buffer, home, start, rows, columns, stride }
    }

    /// The padded rows, and the slack after them.
    pub fn readable(&self) -> &[f32] {
        &self.buffer[self.start..]
    }

    /// The padded rows.
    pub fn values(&self) -> &[f32] {
        &self.readable()[..self.rows * self.stride]
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        &mut self.buffer[self.start..][..self.rows * self.stride]
    }

    pub fn row(&self, row: usize) -> &[f32] {
        &self.values()[row * self.stride..][..self.columns]
    }

    /// Writes the transpose of this matrix's columns from `first` on, as rows `stride` apart.
    #[inline(always)]
    pub fn transpose_into(&self, first: usize, output: &mut [f32], stride: usize) {
        let values = self.values();
        for (block, output) in output.chunks_mut(LINE * stride).enumerate() {
            let column = first + block * LINE;
            for top in (0..self.rows).step_by(LINE) {
                let mut tile = [[0.0; LINE]; LINE];
                for (row, line) in tile.iter_mut().enumerate() {
                    line.copy_from_slice(&values[(top + row).min(self.rows - 1) * self.stride + column..][..LINE]);
                }
                let tile = shuffle(&shuffle(&shuffle(&shuffle(&tile))));
                for (line, output) in tile.iter().zip(output.chunks_exact_mut(stride)) {
                    output[top..][..LINE].copy_from_slice(line);
                }
            }
        }
    }
}

/// Interleaves the upper rows with the lower ones. Four rounds transpose the tile.
#[inline(always)]
fn shuffle(tile: &[[f32; LINE]; LINE]) -> [[f32; LINE]; LINE] {
    const HALF: usize = LINE * LINE / 2;
    let mut output = [[0.0; LINE]; LINE];
    let from = tile.as_flattened();
    let to = output.as_flattened_mut();
    for at in 0..HALF {
        to[2 * at] = from[at];
        to[2 * at + 1] = from[HALF + at];
    }
    output
}

impl Clone for Matrix {
    fn clone(&self) -> Self {
        let mut copy = Self::scratch(self.rows, self.columns);
        copy.values_mut().copy_from_slice(self.values());
        copy
    }
}

impl Drop for Matrix {
    fn drop(&mut self) {
        if let Ok(mut spare) = self.home.lock() {
            if spare.len() == MOST_SPARE_BUFFERS {
                spare.remove(0);
            }
            spare.push(std::mem::take(&mut self.buffer));
        }
    }
}
