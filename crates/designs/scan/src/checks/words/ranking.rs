//! From the scores of all candidates to a short list in which none repeats another.

use foldhash::HashSet;
use itertools::Itertools;

use super::examine::Measured;
use super::model::Model;
use crate::checks::contract::CLOSEST_CALLS;

/// Candidates below this rank are not looked at again.
const SHORTLIST: usize = 1000;
const MOST_ITEMS: usize = 50;
/// Beyond the closest calls, an item is listed only if its p-value is this low.
const LISTED_P_VALUE: f64 = 0.2;
/// A candidate that holds another, and scores within this many log odds of it, is the more complete account of it.
const WHOLE_MARGIN: f64 = 2.0;

pub struct Item<'a> {
    pub measured: &'a Measured,
    pub score: f64,
    pub p_value: f64,
}

/// Best first. `text_of` is the same for a word's copies in each instance of its module, so they are listed once.
pub fn rank<'a>(measured: &'a [Measured], model: &Model, text_of: impl Fn(usize) -> u64) -> Vec<Item<'a>> {
    let scores = model.scores(measured.iter().map(|measured| &measured.features));
    let by_score = |a: &usize, b: &usize| scores[*a].total_cmp(&scores[*b]).then(b.cmp(a));
    let shortlist = (0..measured.len()).k_largest_by(SHORTLIST, by_score).collect_vec();
    let texts = |index: usize| measured[index].signals.iter().map(|&signal| text_of(signal));
    let mut items = Vec::new();
    let mut taken = HashSet::default();
    for &best in &shortlist {
        let p_value = model.p_value(scores[best]);
        if items.len() >= MOST_ITEMS || items.len() >= CLOSEST_CALLS && p_value > LISTED_P_VALUE {
            break;
        }
        let own = &measured[best].signals;
        if 3 * texts(best).filter(|text| taken.contains(text)).count() >= own.len() {
            continue;
        }
        let holds_it = |&other: &usize| {
            let shared = own.iter().filter(|signal| measured[other].signals.binary_search(signal).is_ok());
            4 * shared.count() >= 3 * own.len()
        };
        let rivals = shortlist.iter().copied().take_while(|&other| scores[other] >= scores[best] - WHOLE_MARGIN);
        let whole = rivals.filter(holds_it).min_by_key(|&other| std::cmp::Reverse(measured[other].signals.len()));
        let whole = whole.unwrap_or(best);
        taken.extend(texts(best).chain(texts(whole)));
        items.push(Item { measured: &measured[whole], score: scores[best], p_value });
    }
    items
}
