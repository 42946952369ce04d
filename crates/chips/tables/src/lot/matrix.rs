//! A matrix in JSON: a list of rows, with `null` for a missing value.

use itertools::Itertools;
use ndarray::ArcArray2;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

pub(super) fn serialize<S: Serializer>(matrix: &ArcArray2<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    // A chip has a thousand readings, and most often no conditions.
    let rows = if matrix.is_empty() { 0 } else { matrix.nrows() };
    serializer.collect_seq((0..rows).map(|row| matrix.row(row).to_vec()))
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ArcArray2<f64>, D::Error> {
    let rows = Vec::<Vec<Option<f64>>>::deserialize(deserializer)?;
    if !rows.iter().map(Vec::len).all_equal() {
        return Err(D::Error::custom("the rows of a matrix differ in length"));
    }
    let shape = (rows.len(), rows.first().map_or(0, Vec::len));
    Ok(ArcArray2::from_shape_fn(shape, |(row, column)| rows[row][column].unwrap_or(f64::NAN)))
}
