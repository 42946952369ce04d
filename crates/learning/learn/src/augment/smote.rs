//! SMOTE (Chawla et al., 2002): points on the lines between neighbours of one class.

use itertools::izip;
use rand::Rng;
use rand::seq::IndexedRandom;

use super::Synthetic;
use super::columns::Columns;
use crate::dataset::Dataset;
use crate::error::Result;
use crate::numeric::nearest;
use crate::random::generator;
use crate::validate::members;

const NEIGHBOURS: usize = 5;

/// `counts[class]` rows of each class. A class of one row yields copies of it.
pub fn smote(data: &Dataset, counts: &[usize], seed: u64) -> Result<Synthetic> {
    let columns = Columns::of(data.features());
    let members = members(data.labels());
    Synthetic::gather(counts, data.classes(), data.columns(), |class, count| {
        let real = data.features().select_rows(&members[class])?;
        // Neighbours are sought on a common scale, or the column with the largest unit would choose them.
        let codes = columns.encode(&real)?;
        let neighbours = nearest(&codes, &codes, NEIGHBOURS, |a, b| a != b);
        let mut random = generator(seed, class);
        let mut values = Vec::new();
        for _ in 0..count {
            let from = random.random_range(0..real.rows());
            let to = neighbours[from].choose(&mut random).map_or(from, |&(_, row)| row);
            let share = random.random::<f64>();
            values.extend(
                izip!(0.., real.row(from), real.row(to))
                    .map(|(column, a, b)| columns.valid(column, a + share * (b - a))),
            );
        }
        Ok(values)
    })
}
