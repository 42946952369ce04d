//! From the scores of all candidates to a short list in which none repeats another.

use foldhash::HashSet;
use itertools::Itertools;

use super::features::Measured;
use super::model::{Model, distinct};
use crate::checks::contract::CLOSEST_CALLS;

/// Candidates below this rank are not looked at again.
const SHORTLIST: usize = 1000;
const MOST_ITEMS: usize = 50;
/// Beyond the closest calls, an item is listed only if its p-value is this low.
const LISTED_P_VALUE: f64 = 0.2;
/// Of candidates that overlap, the best fit is chosen; suspicion counts this much beside fit.
const SUSPICION_IN_FIT: f64 = 0.5;

pub struct Item {
    pub measured: Measured,
    pub score: f64,
    pub p_value: f64,
}

/// Best first. `text_of` is the same for a word's copies in each instance of its module, so they are listed once.
/// `size` is that of the whole design, where these are only some of its candidates.
pub fn rank(measured: &[Measured], size: Option<usize>, model: &Model, text_of: impl Fn(usize) -> u64) -> Vec<Item> {
    let scores = model.scores(measured.iter().map(|measured| &measured.features));
    let size = distinct(&scores).max(size.unwrap_or(0));
    let by_score = |a: &usize, b: &usize| scores[*a].total_cmp(&scores[*b]).then(b.cmp(a));
    let shortlist = (0..measured.len()).k_largest_by(SHORTLIST, by_score).collect_vec();
    let fits = model.fits(shortlist.iter().map(|&index| &measured[index].features));
    let worth = |place: &usize| fits[*place] + SUSPICION_IN_FIT * scores[shortlist[*place]];
    let texts = |index: usize| measured[index].signals.iter().map(|&signal| text_of(signal));
    let is_new = |index: usize, taken: &HashSet<u64>| {
        3 * texts(index).filter(|text| taken.contains(text)).count() < measured[index].signals.len()
    };
    let mut items = Vec::new();
    let mut taken = HashSet::default();
    for &best in &shortlist {
        let p_value = model.p_value(scores[best], size);
        if items.len() >= MOST_ITEMS || items.len() >= CLOSEST_CALLS && p_value > LISTED_P_VALUE {
            break;
        }
        if !is_new(best, &taken) {
            continue;
        }
        let own = &measured[best].signals;
        let is_rival = |&place: &usize| {
            let other = &measured[shortlist[place]].signals;
            let shared = own.iter().filter(|signal| other.binary_search(signal).is_ok()).count();
            2 * shared >= own.len().min(other.len()) && is_new(shortlist[place], &taken)
        };
        let rivals = (0..shortlist.len()).filter(is_rival);
        let whole = rivals.max_by(|a, b| worth(a).total_cmp(&worth(b))).map_or(best, |place| shortlist[place]);
        taken.extend(texts(best).chain(texts(whole)));
        items.push(Item { measured: measured[whole].clone(), score: scores[best], p_value });
    }
    items
}
