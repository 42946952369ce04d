//! A table as the paper's designs: eleven figures, clean or infected, each once.

use itertools::Itertools;
use laocoon_learn::validate::renumber;
use laocoon_learn::{Dataset, Features};
use laocoon_tables::{Table, is_clean_label};
use laocoon_train::design_figures;

use super::Error;

/// With fewer of each class, a split leaves too few to tune on.
const LEAST_HOSTS: usize = 4;

pub struct Designs {
    /// Class 0 is clean.
    pub data: Dataset<'static>,
    pub hosts: Vec<usize>,
    pub duplicates_dropped: usize,
    pub warnings: Vec<String>,
}

impl Designs {
    pub fn of(table: &Table) -> Result<Self, Error> {
        let unfit = |cause: &str| Error::Unfit(format!("{}: {cause}", table.file().display()));
        let place = |(name, place): (&str, Option<usize>)| {
            place.ok_or_else(|| unfit(&format!("there is no column `{name}`, one of the paper's eleven features")))
        };
        let places: Vec<usize> = design_figures(table.columns()).into_iter().map(place).try_collect()?;
        let labels = table.label().ok_or_else(|| unfit("there is no column `label`"))?;
        let names = ["host", "circuit", "design", "chip"].into_iter().find_map(|name| table.text(name));
        let names = names
            .ok_or_else(|| unfit("there is no column `host`, `circuit` or `design` to tell each design's host"))?;
        let figures = |row: usize| places.iter().map(move |&place| table.values()[[row, place]]);
        let faulty =
            |&row: &usize| labels.get(row).is_empty() || names.get(row).is_empty() || figures(row).any(f64::is_nan);
        if let Some(row) = (0..table.row_count()).find(faulty) {
            return Err(Error::Unfit(
                table.error_at(row, "a real design needs its label, its host and all eleven features").to_string(),
            ));
        }
        let class = |row: usize| usize::from(!is_clean_label(labels.get(row)));
        let values = |&row: &usize| figures(row).map(f64::to_bits).collect_vec();
        let kept = (0..table.row_count()).unique_by(values).collect_vec();
        let conflicts = (0..table.row_count()).unique_by(|row| (values(row), class(*row))).count() - kept.len();
        let mut warnings = table.notes().to_vec();
        warnings.extend((conflicts > 0).then(|| {
            format!("{conflicts} designs repeat an earlier one's figures with the other label; the earlier is kept.")
        }));

        // The names say which designs to hold out together. No model sees them.
        let whole = names.name().eq_ignore_ascii_case("host");
        let host = |&row: &usize| {
            names.get(row).trim_matches(['\'', '"']).split(|mark| mark == '-' && !whole).next().map(str::to_lowercase)
        };
        let hosts = renumber(kept.iter().map(host));
        let features = Features::from_rows(kept.iter().flat_map(|&row| figures(row)).collect(), places.len())?;
        let data = Dataset::from_features(features, kept.iter().map(|&row| class(row)).collect())?;
        if data.clone().with_groups(hosts.clone())?.groups_per_class().iter().any(|&count| count < LEAST_HOSTS) {
            return Err(unfit(&format!(
                "at least {LEAST_HOSTS} hosts must have a clean design, and as many an infected one"
            )));
        }
        Ok(Self { data, hosts, duplicates_dropped: table.row_count() - kept.len(), warnings })
    }
}
