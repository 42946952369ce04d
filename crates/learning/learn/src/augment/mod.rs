//! Synthetic rows for a labelled table, from SMOTE or a GAN, and how true to it they are.
//!
//! Every value is within its real column's range, and whole if that column is.

mod columns;
mod fidelity;
mod smote;

use itertools::Itertools;
use laocoon_neural::{Gan, GanKind, Generator, History};
use serde::{Deserialize, Serialize};

use self::columns::Columns;
pub use self::fidelity::{Fidelity, empirical_distribution};
pub use self::smote::smote;
use crate::dataset::Dataset;
use crate::error::{Result, require};
use crate::features::Features;
use crate::validate::{members, renumber};

/// How long a GAN trains unless told otherwise: a tenth of the paper's course.
pub const DEFAULT_STEPS: usize = 5000;
/// 2 GiB of synthetic values.
const MOST_VALUES: usize = 1 << 28;

/// Generated rows, class after class.
#[derive(Clone, Debug)]
pub struct Synthetic {
    pub rows: Features<'static>,
    pub labels: Vec<usize>,
}

impl Synthetic {
    /// Gathers `counts[class]` rows of each class from `generate(class, count)`.
    fn gather(
        counts: &[usize],
        classes: usize,
        columns: usize,
        mut generate: impl FnMut(usize, usize) -> Result<Vec<f64>>,
    ) -> Result<Self> {
        let total = Self::check_counts(counts, classes, columns)?;
        let mut values = Vec::with_capacity(total * columns);
        let mut labels = Vec::with_capacity(total);
        for (class, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0) {
            values.extend(generate(class, count)?);
            labels.resize(labels.len() + count, class);
        }
        Ok(Self { rows: Features::from_rows(values, columns)?, labels })
    }

    /// The total of `counts`, if that many rows can be made.
    pub fn check_counts(counts: &[usize], classes: usize, columns: usize) -> Result<usize> {
        let total = counts.iter().copied().fold(0, usize::saturating_add);
        require(counts.len() == classes, "rows", "one number for each class")?;
        require((1..=MOST_VALUES / columns).contains(&total), "rows", "at least 1, and no more than fill 2 GiB")?;
        Ok(total)
    }

    /// How many rows each class lacks to be as large as the largest.
    pub fn counts_to_balance(data: &Dataset) -> Vec<usize> {
        let sizes = members(data.labels()).iter().map(Vec::len).collect_vec();
        let largest = sizes.iter().copied().fold(0, usize::max);
        sizes.iter().map(|size| largest - size).collect()
    }

    /// The real rows, then these, each of weight 1 and in a group of its own.
    pub fn mixed_with(&self, real: &Dataset) -> Result<Dataset<'static>> {
        let values = [real.features().values(), self.rows.values()].concat();
        let mut groups = renumber(real.groups());
        groups.extend(real.rows()..real.rows() + self.labels.len());
        let mixed = Dataset::from_features(
            Features::from_rows(values, real.columns())?,
            [real.labels(), &self.labels].concat(),
        )?;
        mixed.with_weights([real.weights(), &vec![1.0; self.labels.len()]].concat())?.with_groups(groups)
    }
}

/// A GAN that has learnt a table.
#[derive(Clone, Debug)]
pub struct TableGenerator {
    generator: Generator,
    columns: Columns,
    classes: usize,
}

impl TableGenerator {
    pub fn fit(gan: &Gan, data: &Dataset, seed: u64) -> Result<Self> {
        let columns = Columns::of(data.features());
        let generator = gan.train(columns.encode(data.features())?.in_memory(), data.labels(), seed, data.monitor())?;
        Ok(Self { generator, columns, classes: data.classes() })
    }

    pub fn history(&self) -> &History {
        self.generator.history()
    }

    /// `counts[class]` rows of each class.
    pub fn sample(&self, counts: &[usize], seed: u64) -> Result<Synthetic> {
        let generate = |class, count| Ok(self.columns.decode(&self.generator.sample(class, count, seed)?));
        Synthetic::gather(counts, self.classes, self.columns.count(), generate)
    }
}

/// A way to make synthetic rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Augmenter {
    Smote,
    Gan,
    Cgan,
    Wgan,
    Wcgan,
}

impl Augmenter {
    pub const ALL: [Self; 5] = [Self::Smote, Self::Gan, Self::Cgan, Self::Wgan, Self::Wcgan];

    pub fn gan(self) -> Option<GanKind> {
        (self as usize).checked_sub(1).map(|kind| GanKind::ALL[kind])
    }

    pub fn name(self) -> &'static str {
        self.gan().map_or("smote", GanKind::name)
    }

    /// `data` with enough synthetic rows to make its classes equal; `None` if they are already.
    pub(crate) fn balance(self, data: &Dataset, steps: usize, seed: u64) -> Result<Option<Dataset<'static>>> {
        let counts = Synthetic::counts_to_balance(data);
        if counts.iter().all(|&count| count == 0) {
            return Ok(None);
        }
        let synthetic = match self.gan() {
            Some(kind) => TableGenerator::fit(&Gan { steps, ..Gan::new(kind) }, data, seed)?.sample(&counts, seed)?,
            None => smote(data, &counts, seed)?,
        };
        synthetic.mixed_with(data).map(Some)
    }
}
