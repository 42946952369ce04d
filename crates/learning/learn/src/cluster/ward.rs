//! Ward's linkage from the clusters' centres. It needs no table of pairs, whose scattered reads
//! are what general linkage spends its time on.

use itertools::Itertools;
use rayon::prelude::*;

use crate::features::Features;
use crate::numeric::{Points, arg_max, blocks, centred, column_means, vectorised};

/// Distances measured, per pair of rows, before giving up. Many ties can make the rounds crawl.
const BUDGET: usize = 12;
const BLOCK: usize = 48;
const TILE: usize = 1024;

struct Group {
    /// One of its rows.
    name: usize,
    size: f64,
    centre: Vec<f64>,
    /// The name of the group that is cheapest to merge with, and the cost.
    partner: Option<(usize, f64)>,
}

/// A row from each side of every merge, the cheapest first; `None` if the budget runs out.
///
/// A merge never makes a group cheaper to join than both its parts were. So all mutual partners can
/// merge at once, and only those who chose one of them need choose again.
pub fn merges(features: &Features) -> Option<Vec<(usize, usize)>> {
    let rows = features.rows();
    let means = column_means(features);
    let single = |(name, row)| Group { name, size: 1.0, centre: centred(row, &means), partner: None };
    let mut groups = features.iter().enumerate().map(single).collect_vec();
    let mut merges = Vec::new();
    let mut budget = BUDGET * rows * rows / 2;
    while groups.len() > 1 {
        groups.sort_by_key(|group| group.partner.is_some());
        let undecided = groups.partition_point(|group| group.partner.is_none());
        budget = budget.checked_sub((undecided + BLOCK) * groups.len())?;
        for (place, partner) in cheapest_partners(&groups, undecided)?.into_iter().enumerate() {
            groups[place].partner = Some(partner);
        }
        let mut by_name: Vec<Option<Group>> = std::iter::repeat_with(|| None).take(rows).collect();
        let choices = groups.iter().filter_map(|group| Some((group.name, group.partner?))).collect_vec();
        for group in groups.drain(..) {
            let name = group.name;
            by_name[name] = Some(group);
        }
        let mut changed = vec![false; rows];
        for (name, (other, cost)) in choices {
            let chose_back =
                by_name[other].as_ref().and_then(|other| other.partner).is_some_and(|(choice, _)| choice == name);
            if chose_back && name < other {
                let absorbed = by_name[other].take()?;
                let group = by_name[name].as_mut()?;
                group.size += absorbed.size;
                let share = absorbed.size / group.size;
                group.centre.iter_mut().zip(absorbed.centre).for_each(|(own, other)| *own += share * (other - *own));
                changed[name] = true;
                changed[other] = true;
                merges.push((cost, name, other));
            }
        }
        groups.extend(by_name.into_iter().flatten());
        groups.iter_mut().for_each(|group| group.partner = group.partner.filter(|&(other, _)| !changed[other]));
    }
    Some(merges.into_iter().sorted_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, a, b)| (a, b)).collect())
}

/// For each of the first `count` groups.
fn cheapest_partners(groups: &[Group], count: usize) -> Option<Vec<(usize, f64)>> {
    let centres = groups.iter().map(|group| group.centre.as_slice()).collect_vec().concat();
    let points = Points::new(&Features::from_rows(centres, groups[0].centre.len()).ok()?);
    let inverse_sizes = groups.iter().map(|group| group.size.recip()).collect_vec();
    let search = |block: std::ops::Range<usize>| {
        let mut best = vec![(0, f64::INFINITY); block.len()];
        let mut tile = vec![0.0; block.len() * TILE.min(groups.len())];
        for (first, others) in (0..).step_by(TILE).zip(inverse_sizes.chunks(TILE)) {
            let tile = &mut tile[..block.len() * others.len()];
            points.distances(block.clone(), first..first + others.len(), tile, |squared| squared);
            vectorised!(for ((own, best), savings) in
                block.clone().zip(&mut best).zip(tile.chunks_exact_mut(others.len()))
            {
                let own_inverse = inverse_sizes[own];
                savings.iter_mut().zip(others).for_each(|(value, other)| *value /= -(own_inverse + other));
                if let Some(itself) = savings.get_mut(own.wrapping_sub(first)) {
                    *itself = f64::NEG_INFINITY;
                }
                let (place, saving) = arg_max(savings);
                if -saving < best.1 {
                    *best = (groups[first + place].name, -saving);
                }
            });
        }
        best
    };
    Some(blocks(count, BLOCK).flat_map_iter(search).collect())
}
