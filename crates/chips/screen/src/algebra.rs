//! Small dense algebra, on one thread, so that the thread count cannot change the last digits.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::{Mat, MatRef, Par};
use ndarray::Array2;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

/// Of a symmetric matrix, of which only the upper triangle is read, row by row. `None` unless it is positive definite.
pub(crate) fn inverse(matrix: &[f64], size: usize) -> Option<Array2<f64>> {
    let mut factor = MatRef::from_column_major_slice(matrix, size, size).to_owned();
    let needed = llt::factor::cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default())
        .or(llt::inverse::inverse_scratch::<f64>(size, Par::Seq));
    let mut memory = MemBuffer::new(needed);
    let stack = MemStack::new(&mut memory);
    llt::factor::cholesky_in_place(factor.as_mut(), Default::default(), Par::Seq, stack, Default::default()).ok()?;
    let mut lower = Mat::zeros(size, size);
    llt::inverse::inverse(lower.as_mut(), factor.as_ref(), Par::Seq, MemStack::new(&mut memory));
    Some(Array2::from_shape_fn((size, size), |(i, j)| lower[(i.max(j), i.min(j))]))
}

pub(crate) fn inverse_of(matrix: &Array2<f64>) -> Option<Array2<f64>> {
    inverse(matrix.as_standard_layout().as_slice()?, matrix.nrows())
}

/// At most `most` of the items, in order. A fixed step could fall in with the sites of a tester.
pub(crate) fn thinned<T>(items: Vec<T>, most: usize) -> Vec<T> {
    if items.len() <= most {
        return items;
    }
    let mut is_chosen = vec![false; items.len()];
    for place in rand::seq::index::sample(&mut Xoshiro256PlusPlus::seed_from_u64(0), items.len(), most) {
        is_chosen[place] = true;
    }
    items.into_iter().zip(is_chosen).filter(|(_, is_chosen)| *is_chosen).map(|(item, _)| item).collect()
}
