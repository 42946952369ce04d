//! Lots that were read apart, made to agree on their columns.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use indexmap::IndexSet;
use itertools::Itertools;
use ndarray::ArcArray2;

use super::{Chip, Condition, Lot};
use crate::roles::{Column, Ground, Measured, unit_ratio};
use crate::{Problem, match_columns, names};

/// Columns of `matrix` in a new order, each times a factor. Those that it lacks are NaN.
fn arranged(matrix: &ArcArray2<f64>, rows: usize, sources: &[Option<(usize, f64)>]) -> ArcArray2<f64> {
    if sources.iter().copied().eq((0..matrix.ncols()).map(|column| Some((column, 1.0)))) {
        return matrix.clone();
    }
    let value =
        |(row, column): (usize, usize)| sources[column].map_or(f64::NAN, |(own, factor)| factor * matrix[[row, own]]);
    ArcArray2::from_shape_fn((rows, sources.len()), value)
}

fn sources(wanted: &[String], own: &[String]) -> Vec<Option<(usize, f64)>> {
    let found = match_columns(wanted, own).into_iter().zip(wanted);
    found.map(|(place, name)| place.map(|place| (place, unit_ratio(&own[place], name)))).collect()
}

impl Condition {
    /// Its place among another lot's: by its name, or as the only one of its kind on both sides.
    fn place_in(&self, own: &[Self], others: &[Self]) -> Option<usize> {
        let is_alike = |other: &Self| other.purpose == self.purpose && other.levels.is_some() == self.levels.is_some();
        let by_name =
            others.iter().position(|other| is_alike(other) && names::key(&other.name) == names::key(&self.name));
        let is_only = own.iter().filter(|other| is_alike(other)).count() == 1;
        by_name.or(if is_only { others.iter().positions(is_alike).exactly_one().ok() } else { None })
    }
}

impl Lot {
    /// Gives it these rings or tests, matched by name and in their units. Those that it lacks are missing values.
    pub fn arrange(&mut self, names: &[String]) {
        let sources = sources(names, &self.rings);
        for chip in &mut self.chips {
            chip.readings = arranged(&chip.readings, chip.readings.nrows(), &sources);
        }
        self.rings = names.to_vec();
    }

    /// Gives all the lots the same conditions, and takes from each the columns that another showed to be no measurement.
    /// A lot of one chip cannot show that by itself.
    pub fn harmonise(lots: &mut [&mut Self]) {
        let all = lots.iter().filter(|lot| lot.named).flat_map(|lot| &lot.other_columns);
        let unlike = all.filter(|column| column.decided_by == Ground::Values).cloned().collect_vec();
        for column in unlike {
            for lot in
                lots.iter_mut().filter(|lot| lot.named && lot.rings.len() > 1 && lot.rings.contains(&column.name))
            {
                lot.arrange(&lot.rings.iter().filter(|name| **name != column.name).cloned().collect_vec());
                lot.other_columns.push(column.clone());
            }
        }
        let mut shared = Vec::<Condition>::new();
        let mut places = Vec::new();
        for lot in lots.iter() {
            let known = lot.conditions.iter().map(|own| own.place_in(&lot.conditions, &shared)).collect_vec();
            let place = |(own, known): (&Condition, Option<usize>)| {
                let place = known.unwrap_or(shared.len());
                if known.is_none() {
                    shared.push(own.clone());
                } else if let (Some(levels), Some(more)) = (&mut shared[place].levels, &own.levels) {
                    *levels = levels.iter().chain(more).unique().cloned().collect();
                }
                place
            };
            places.push(lot.conditions.iter().zip(known).map(place).collect_vec());
        }
        for (lot, places) in lots.iter_mut().zip(places) {
            if lot.conditions != shared {
                lot.take_conditions(&shared, &places);
            }
        }
    }

    /// `places` has the place in `shared` of each of its own.
    fn take_conditions(&mut self, shared: &[Condition], places: &[usize]) {
        let new_codes = |(own, &place): (&Condition, &usize)| {
            let levels: IndexSet<&String> = shared[place].levels.iter().flatten().collect();
            own.levels.iter().flatten().filter_map(|level| levels.get_index_of(level)).collect_vec()
        };
        let codes = self.conditions.iter().zip(places).map(new_codes).collect_vec();
        for chip in &mut self.chips {
            let mut conditions = ArcArray2::from_elem((chip.readings.nrows(), shared.len()), f64::NAN);
            for ((row, own), &value) in chip.conditions.indexed_iter().filter(|(_, value)| !value.is_nan()) {
                conditions[[row, places[own]]] = codes[own].get(value as usize).map_or(value, |&code| code as f64);
            }
            chip.conditions = conditions;
        }
        self.conditions = shared.to_vec();
    }

    /// Adds the chips of another lot of the same design, but for those that it has already, readings and all.
    pub fn extend(&mut self, mut more: Self) -> Result<(), Problem> {
        if self.measured != more.measured {
            return Err(Problem::Mismatch("one input holds rings, and another parametric tests".into()));
        }
        Self::harmonise(&mut [&mut *self, &mut more]);
        let shared = match_columns(&self.rings, &more.rings).into_iter().flatten().count();
        if self.measured == Measured::Parameters && shared > 0 {
            let tests = union(&self.rings, &more.rings);
            self.arrange(&tests);
            more.arrange(&tests);
        } else if self.rings.len() != more.rings.len() || self.named && more.named && shared < self.rings.len() {
            return Err(Problem::Mismatch("the inputs do not have the same rings or tests".into()));
        } else if self.named && more.named {
            more.arrange(&self.rings);
        }
        let side_tests = union(&self.side_tests, &more.side_tests);
        let by_name = |column: &Column| names::key(&column.name);
        let identities = self.identities.iter().chain(&more.identities).cloned().unique_by(by_name).collect_vec();
        for lot in [&mut *self, &mut more] {
            let side_sources = sources(&side_tests, &lot.side_tests);
            let place = |column: &Column| lot.identities.iter().position(|own| by_name(own) == by_name(column));
            let places = identities.iter().map(place).collect_vec();
            for chip in &mut lot.chips {
                chip.side_tests = arranged(&chip.side_tests, chip.readings.nrows(), &side_sources);
                let cell = |place: &Option<usize>| place.map(|place| chip.identity[place].clone()).unwrap_or_default();
                chip.identity = places.iter().map(cell).collect();
            }
        }
        self.side_tests = side_tests;
        self.identities = identities;
        self.other_columns = self.other_columns.drain(..).chain(more.other_columns).unique_by(by_name).collect();
        self.left_out.failed += more.left_out.failed;
        self.left_out.without_results += more.left_out.without_results;
        self.left_out.superseded += more.left_out.superseded;
        let known: HashSet<_> = self.chips.iter().map(fingerprint).collect();
        self.chips.extend(more.chips.into_iter().filter(|chip| !known.contains(&fingerprint(chip))));
        self.notes.extend(more.notes);
        Ok(())
    }
}

fn fingerprint(chip: &Chip) -> u64 {
    let mut hasher = DefaultHasher::new();
    chip.id.hash(&mut hasher);
    chip.readings.iter().filter(|value| !value.is_nan()).for_each(|value| value.to_bits().hash(&mut hasher));
    hasher.finish()
}

fn union(first: &[String], second: &[String]) -> Vec<String> {
    let new = second.iter().zip(match_columns(second, first)).filter(|(_, place)| place.is_none());
    first.iter().chain(new.map(|(name, _)| name)).cloned().collect()
}
