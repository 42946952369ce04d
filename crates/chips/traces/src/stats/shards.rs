//! Statistics summed a shard at a time, on any machine, with the same bits as in one pass.
//!
//! Chunks are merged in pairs, then pairs of pairs. An aligned run of 2^n chunks is a whole branch of that tree.

use std::ops::Range;

use laocoon_tables::ReadError;

use super::pairwise::{Pairwise, Shard};
use super::sums::{CHUNK_TRACES, by_group};
use super::{Labels, Order, Statistics};
use crate::TraceSet;

impl Shard {
    /// At most `most` ranges that cover this many traces.
    pub fn ranges(traces: usize, most: usize) -> Vec<Range<usize>> {
        let size = CHUNK_TRACES * traces.div_ceil(CHUNK_TRACES * most.max(1)).next_power_of_two();
        (0..traces).step_by(size).map(|start| start..traces.min(start + size)).collect()
    }

    /// Sums one of [`Self::ranges`], by label.
    pub fn read(traces: &TraceSet, range: Range<usize>, order: Order) -> Result<Self, ReadError> {
        let labels = Labels::of(traces);
        by_group(traces, range, labels.names.len(), &|trace| labels.group_of(trace), order, &|_, _| {})
    }
}

impl Statistics {
    /// What [`Self::by_label`] gives, from the shards of all of [`Shard::ranges`] in order.
    pub fn of_shards(traces: &TraceSet, shards: impl IntoIterator<Item = Shard>) -> Self {
        let mut tree = Pairwise::default();
        shards.into_iter().for_each(|shard| tree.push(shard));
        Self::named(&Labels::of(traces).names, tree.finish(), traces)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Capture, InMemory, TraceSource};

    #[test]
    fn shards_of_any_size_give_the_bits_of_one_pass() {
        let capture = |(chip, label, traces): (&str, &str, usize)| {
            let samples = (0..2 * traces).map(|place| 1e3 + (place as f64).sin()).collect();
            Capture::new(chip, Some(label), None, InMemory::<f64>::new(samples, 2))
        };
        let captures = [("a", "clean", 20_000), ("b", "trojan", 17_001), ("c", "clean", 7000)].map(capture);
        let traces = TraceSet::join(captures).unwrap();
        let whole = Statistics::by_label(&traces, Order::Third, &|_, _| {}).unwrap();
        for (most, count) in [(1, 1), (2, 2), (3, 3), (7, 6), (100, 11)] {
            let ranges = Shard::ranges(traces.info().traces, most);
            assert_eq!(ranges.len(), count);
            let shards = ranges.into_iter().map(|range| Shard::read(&traces, range, Order::Third).unwrap());
            assert_eq!(Statistics::of_shards(&traces, shards), whole);
        }
    }
}
