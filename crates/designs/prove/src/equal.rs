//! Whether literals of one graph are equal whatever its leaves hold.

use laocoon_logic::{Graph, Lit};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::sat::Work;
use crate::sweep::sweep;

/// Whether the two literals of every pair are always equal. `None` if so many propagations do not settle it.
pub fn always_equal(graph: &Graph, pairs: &[(Lit, Lit)], propagations: f64) -> Option<bool> {
    let mut wanted = vec![false; graph.nodes().len()];
    for (a, b) in pairs {
        wanted[a.node().max(b.node())] = true;
    }
    let swept = sweep(graph, &wanted, &mut Xoshiro256PlusPlus::seed_from_u64(0), &mut Work::new(propagations));
    let agree = |images: &[Lit]| pairs.iter().all(|(a, b)| a.image(images) == b.image(images));
    if agree(&swept.proved) {
        Some(true)
    } else if agree(&swept.presumed) {
        None
    } else {
        Some(false)
    }
}
