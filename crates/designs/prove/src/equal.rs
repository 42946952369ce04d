//! Whether literals of one graph are equal whatever its leaves hold.

use laocoon_logic::{Graph, Lit};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::cases::Cases;
use crate::sat::{Outcome, Work};
use crate::sweep::sweep;

const CONFLICTS: u64 = 200_000;

/// Whether the two literals of every pair are always equal. `None` if so many propagations do not settle it.
pub fn always_equal(graph: &Graph, pairs: &[(Lit, Lit)], propagations: f64) -> Option<bool> {
    let work = &mut Work::new(propagations);
    let roots: Vec<_> = pairs.iter().flat_map(|&(a, b)| [a, b]).collect();
    let swept = sweep(graph, &roots, &vec![true; graph.nodes().len()], &mut Xoshiro256PlusPlus::seed_from_u64(0), work);
    let mut cases = Cases::new();
    let mut answer = Some(true);
    for &(a, b) in pairs {
        match cases.tell_apart(&swept.graph, Lit::TRUE, [a, b].map(|lit| lit.image(&swept.images)), CONFLICTS, work) {
            Outcome::Possible => return Some(false),
            Outcome::Unknown => answer = None,
            Outcome::Impossible => {}
        }
    }
    answer
}
