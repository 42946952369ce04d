//! The pass over the traces: sums of powers about each group's first trace, in `f64`.

use std::ops::Range;

use itertools::Itertools;
use laocoon_tables::{Progress, ReadError};
use rayon::prelude::*;

use super::pairwise::{Pairwise, Shard};
use super::{Order, TraceMoments};
use crate::sample::with_type;
use crate::source::for_each_block;
use crate::{Block, Buffer, Sample, Scale, TraceSource};

/// Chunks of a fixed size are merged in a fixed order, so the thread count cannot change a result.
pub(super) const CHUNK_TRACES: usize = 4096;
/// The samples whose sums stay in registers while every trace of a block is added.
const LANES: usize = 32;

struct Sums {
    count: u64,
    pivot: Vec<f64>,
    powers: Vec<Vec<f64>>,
}

impl Sums {
    fn add(&mut self, block: &Block, traces: &[usize]) {
        self.count += traces.len() as u64;
        with_type!(block.sample_type, T => {
            let rows = traces.iter().map(|&trace| block.stored::<T>(trace).expect("the type is the block's own")).collect_vec();
            let scale = block.scale;
            let sums = self;
            match sums.powers.len() {
                2 => pulp::Arch::new().dispatch(Kernel::<T, 2> { rows: &rows, scale, sums }),
                4 => pulp::Arch::new().dispatch(Kernel::<T, 4> { rows: &rows, scale, sums }),
                _ => pulp::Arch::new().dispatch(Kernel::<T, 6> { rows: &rows, scale, sums }),
            }
        });
    }
}

struct Kernel<'a, T, const POWERS: usize> {
    rows: &'a [&'a [T]],
    scale: Scale,
    sums: &'a mut Sums,
}

impl<T: Sample, const POWERS: usize> Kernel<'_, T, POWERS> {
    #[inline(always)]
    fn add<const WIDTH: usize>(&mut self, start: usize) {
        let pivot: [f64; WIDTH] = *self.sums.pivot[start..].first_chunk().expect("the caller checks the width");
        let mut sums = [[0.0; WIDTH]; POWERS];
        for row in self.rows {
            let samples: &[T; WIDTH] = row[start..].first_chunk().expect("the caller checks the width");
            let mut gaps = [0.0; WIDTH];
            for lane in 0..WIDTH {
                gaps[lane] = self.scale.apply(samples[lane]) - pivot[lane];
            }
            let mut powers = gaps;
            for sums in &mut sums {
                for lane in 0..WIDTH {
                    sums[lane] += powers[lane];
                    powers[lane] *= gaps[lane];
                }
            }
        }
        for (totals, sums) in self.sums.powers.iter_mut().zip(&sums) {
            totals[start..start + WIDTH].iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
        }
    }
}

impl<T: Sample, const POWERS: usize> pulp::WithSimd for Kernel<'_, T, POWERS> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(mut self, _: S) {
        let width = self.sums.pivot.len();
        for tile in 0..width / LANES {
            self.add::<LANES>(tile * LANES);
        }
        for sample in width - width % LANES..width {
            self.add::<1>(sample);
        }
    }
}

pub(super) fn by_group(
    source: &dyn TraceSource,
    traces: Range<usize>,
    groups: usize,
    group_of: &(dyn Fn(usize) -> usize + Sync),
    order: Order,
    progress: Progress,
) -> Result<Shard, ReadError> {
    let chunks =
        traces.clone().step_by(CHUNK_TRACES).map(|start| start..traces.end.min(start + CHUNK_TRACES)).collect_vec();
    // Several chunks for each thread even out the work, as far as their results fit in memory.
    let result_bytes = groups.min(CHUNK_TRACES) * source.info().samples * 16 * order as usize;
    let wave_chunks = rayon::current_num_threads() * ((8 << 20) / result_bytes.max(1)).clamp(1, 16);
    let mut totals = Pairwise::default();
    for wave in chunks.chunks(wave_chunks) {
        let parts: Vec<_> = wave
            .par_iter()
            .with_max_len(1)
            .map(|chunk| of_chunk(source, chunk.clone(), groups, group_of, order))
            .collect();
        for part in parts {
            totals.push(Shard(part?));
        }
        progress(wave[wave.len() - 1].end, traces.end);
    }
    Ok(totals.finish())
}

fn of_chunk(
    source: &dyn TraceSource,
    traces: Range<usize>,
    groups: usize,
    group_of: &(dyn Fn(usize) -> usize + Sync),
    order: Order,
) -> Result<Vec<Option<TraceMoments>>, ReadError> {
    let width = source.info().samples;
    let mut sums: Vec<Option<Sums>> = (0..groups).map(|_| None).collect();
    for_each_block(source, traces, &mut Buffer::default(), |first, block| {
        let (of_group, members): (Vec<_>, Vec<_>) =
            (0..block.traces()).map(|trace| (group_of(first + trace), trace)).sorted().unzip();
        let mut members = members.as_slice();
        for (count, group) in of_group.into_iter().dedup_with_count() {
            let traces = members.split_off(..count).expect("each trace is in one group");
            let start = || {
                let mut pivot = vec![0.0; width];
                block.copy_trace(traces[0], &mut pivot);
                Sums { count: 0, pivot, powers: vec![vec![0.0; width]; 2 * order as usize] }
            };
            let sums = sums[group].get_or_insert_with(start);
            // The processor prefetches only so many rows at once.
            traces.chunks(16).for_each(|traces| sums.add(&block, traces));
        }
    })?;
    Ok(sums
        .into_iter()
        .map(|sums| sums.map(|sums| TraceMoments::from_sums(sums.count, &sums.pivot, sums.powers)))
        .collect())
}
