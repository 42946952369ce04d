//! A table as the paper's designs: eleven figures, clean or infected, each once.

use itertools::Itertools;
use laocoon_learn::validate::renumber;
use laocoon_learn::{Dataset, Features};
use laocoon_tables::{Table, is_clean_label};
use laocoon_train::{Location, design_figures};

use crate::error::{Error, Fault};
use crate::warning::Warning;

/// With fewer of each class, a split leaves too few to tune on.
const LEAST_HOSTS: usize = 4;

pub struct Designs {
    /// Class 0 is clean.
    pub data: Dataset<'static>,
    pub hosts: Vec<usize>,
    pub duplicates_dropped: usize,
    pub warnings: Vec<Warning>,
}

impl Designs {
    pub fn of(table: &Table) -> Result<Self, Error> {
        let unfit = |fault: Fault| fault.in_file(table.file());
        let place =
            |(name, place): (&'static str, Option<usize>)| place.ok_or_else(|| unfit(Fault::NoFeature { name }));
        let places: Vec<usize> = design_figures(table.columns()).into_iter().map(place).try_collect()?;
        let labels = table.label().ok_or_else(|| unfit(Fault::NoLabelColumn))?;
        let names = ["host", "circuit", "design", "chip"].into_iter().find_map(|name| table.text(name));
        let names = names.ok_or_else(|| unfit(Fault::NoHostColumn))?;
        let figures = |row: usize| places.iter().map(move |&place| table.values()[[row, place]]);
        let faulty =
            |&row: &usize| labels.get(row).is_empty() || names.get(row).is_empty() || figures(row).any(f64::is_nan);
        if let Some(row) = (0..table.row_count()).find(faulty) {
            return Err(Error::Table { location: Location::of_row(table, row), fault: Fault::IncompleteDesign });
        }
        let class = |row: usize| usize::from(!is_clean_label(labels.get(row)));
        let values = |&row: &usize| figures(row).map(f64::to_bits).collect_vec();
        let kept = (0..table.row_count()).unique_by(values).collect_vec();
        let conflicts = (0..table.row_count()).unique_by(|row| (values(row), class(*row))).count() - kept.len();
        let mut warnings = Warning::of_input(table);
        if conflicts > 0 {
            warnings.push(Warning::ConflictingDuplicates { rows: conflicts });
        }

        // The names say which designs to hold out together. No model sees them.
        let whole = names.name().eq_ignore_ascii_case("host");
        let host = |&row: &usize| {
            names.get(row).trim_matches(['\'', '"']).split(|mark| mark == '-' && !whole).next().map(str::to_lowercase)
        };
        let hosts = renumber(kept.iter().map(host));
        let features = Features::from_rows(kept.iter().flat_map(|&row| figures(row)).collect(), places.len())?;
        let data = Dataset::from_features(features, kept.iter().map(|&row| class(row)).collect())?;
        if data.clone().with_groups(hosts.clone())?.groups_per_class().iter().any(|&count| count < LEAST_HOSTS) {
            return Err(unfit(Fault::TooFewHosts { needed: LEAST_HOSTS }));
        }
        Ok(Self { data, hosts, duplicates_dropped: table.row_count() - kept.len(), warnings })
    }
}
