//! In a large design, only the candidates with the likeliest triggers are measured in full.

use itertools::Itertools;
use rayon::prelude::*;

use super::analysis::Analysis;
use super::candidates::{Anchor, Candidate, anchors};
use super::features::quick_values;
use super::model::{Model, distinct};

const KEPT: usize = 8000;
const BLOCK: usize = 1024;

pub struct Sieved {
    pub anchors: Vec<Anchor>,
    /// The design's [`distinct`] candidates, if some were left out.
    pub size: Option<usize>,
}

pub fn sieve(analysis: &Analysis, model: &Model) -> Sieved {
    let anchors = anchors(analysis);
    if anchors.len() <= KEPT {
        return Sieved { anchors, size: None };
    }
    let score_block = |(block, anchors): (usize, &[Anchor])| {
        laocoon_core::stop::check();
        let rows = anchors.iter().enumerate().filter_map(|(offset, anchor)| {
            let candidate = Candidate::new(analysis, anchor.clone())?;
            Some((block * BLOCK + offset, quick_values(analysis, &candidate)))
        });
        let (places, rows): (Vec<_>, Vec<_>) = rows.unzip();
        places.into_iter().zip(model.quick_scores(&rows))
    };
    let (places, scores): (Vec<_>, Vec<_>) = anchors.par_chunks(BLOCK).enumerate().flat_map_iter(score_block).unzip();
    let by_score = |a: &usize, b: &usize| scores[*a].total_cmp(&scores[*b]).then(b.cmp(a));
    let kept = (0..scores.len()).k_largest_by(KEPT, by_score).sorted();
    Sieved { anchors: kept.map(|index| anchors[places[index]].clone()).collect(), size: Some(distinct(&scores)) }
}
