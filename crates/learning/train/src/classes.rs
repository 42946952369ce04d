use itertools::Itertools;
use laocoon_tables::{TextColumn, is_clean_label};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::error::{Fault, owned};

/// More labels than this are a column of names or measurements, taken for labels by mistake.
const MOST_CLASSES: usize = 256;

/// The classes of a table. Labels that differ only in case, quotes, Unicode form or number format are one class,
/// and so are all those that mean "no Trojan".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Classes {
    /// Each as first spelt in the table.
    pub names: Vec<String>,
    /// Whether class 0 is the clean one. If not, no label was known to mean clean.
    pub has_clean: bool,
}

fn key(label: &str) -> String {
    let plain: String = label.nfkc().collect();
    let bare = plain.trim_matches(['\'', '"', ' ']).trim_end_matches('.');
    bare.parse::<f64>().map_or_else(|_| bare.to_lowercase(), |number| number.to_string())
}

impl Classes {
    /// The classes, and each row's. `clean` names the clean labels; if it is empty, the usual ones are.
    pub fn of(labels: &TextColumn, clean: &[String]) -> Result<(Self, Vec<usize>), Fault> {
        if let Some(absent) = clean.iter().find(|clean| labels.levels().all(|label| key(label) != key(clean))) {
            return Err(Fault::NoSuchLabel { label: absent.clone(), labels: owned(labels.levels()) });
        }
        let is_clean = |label: &str| {
            if clean.is_empty() {
                is_clean_label(&key(label))
            } else {
                clean.iter().any(|clean| key(clean) == key(label))
            }
        };
        // `None`, for clean, sorts first.
        let keys = labels.levels().map(|label| (!is_clean(label)).then(|| key(label))).collect_vec();
        let firsts = keys.iter().zip(labels.levels()).unique_by(|(key, _)| *key).sorted().collect_vec();
        match firsts.len() {
            1 => return Err(Fault::OneClass { label: firsts[0].1.to_owned() }),
            count if count > MOST_CLASSES => {
                return Err(Fault::TooManyLabels {
                    column: labels.name().to_owned(),
                    labels: count,
                    limit: MOST_CLASSES,
                });
            }
            _ => {}
        }
        let numbers = keys.iter().map(|key| firsts.partition_point(|(first, _)| *first < key)).collect_vec();
        let classes =
            Self { names: firsts.iter().map(|(_, name)| name.to_string()).collect(), has_clean: keys.contains(&None) };
        Ok((classes, labels.codes().iter().map(|&code| numbers[code as usize]).collect()))
    }

    /// The class that a label belongs to.
    pub fn find(&self, label: &str) -> Option<usize> {
        let usual_clean = self.has_clean && is_clean_label(&key(&self.names[0])) && is_clean_label(&key(label));
        let named = self.names.iter().position(|name| key(name) == key(label));
        if named.is_none() && usual_clean { Some(0) } else { named }
    }
}
