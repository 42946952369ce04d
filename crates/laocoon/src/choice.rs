//! Values of options, serialised as a user writes them: `"8x8"`, `"crop=4:124"`, `"rare-nets"`.

use itertools::Itertools;
use laocoon_core::FalseAlarmRate;
use laocoon_insert::rtl::{RtlPayload, RtlTrigger};
use laocoon_insert::{Payload, Trigger};
use laocoon_learn::augment::Augmenter;
use laocoon_learn::select::Method;
use laocoon_screen::rings::Drift;
use laocoon_screen::rings::features::FeatureSet;
use laocoon_simulate::traces::{AesTrojan, DiePlace, TrojanState};
use laocoon_tables::{ChipPer, DecimalMark, Grid};
use laocoon_traces::Step;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// One of a few values, each with a name.
pub trait Choice: Copy + PartialEq + Send + Sync + 'static {
    /// Every value, with its name and perhaps a line on it.
    fn choices() -> Vec<(Self, &'static str, &'static str)>;

    fn names() -> Vec<&'static str> {
        Self::choices().into_iter().map(|(_, name, _)| name).collect()
    }

    fn chosen_name(self) -> &'static str {
        Self::choices().into_iter().find(|(value, ..)| *value == self).expect("every value is listed").1
    }

    fn by_name(name: &str) -> Result<Self, String> {
        let found = Self::choices().into_iter().find(|(_, known, _)| *known == name);
        found.map(|(value, ..)| value).ok_or_else(|| format!("expected one of {}", Self::names().join(", ")))
    }
}

macro_rules! choices_by_own_names {
    ($($type:ty),*) => {$(
        impl Choice for $type {
            fn choices() -> Vec<(Self, &'static str, &'static str)> {
                Self::ALL.map(|value| (value, value.name(), "")).into()
            }
        }
    )*};
}
choices_by_own_names!(Augmenter, Payload, Trigger, TrojanState);

macro_rules! choices_by_variants {
    ($($type:ty),*) => {$(
        impl Choice for $type {
            fn choices() -> Vec<(Self, &'static str, &'static str)> {
                <Self as strum::VariantArray>::VARIANTS.iter().map(|&value| (value, value.into(), "")).collect()
            }
        }
    )*};
}
choices_by_variants!(RtlPayload, RtlTrigger);
choices_by_variants!(laocoon_sensors::Preset, laocoon_sensors::Target);

impl Choice for Method {
    fn choices() -> Vec<(Self, &'static str, &'static str)> {
        Self::ALL.into()
    }
}

impl Choice for DecimalMark {
    fn choices() -> Vec<(Self, &'static str, &'static str)> {
        vec![(Self::Point, "point", ""), (Self::Comma, "comma", "")]
    }
}

impl Choice for ChipPer {
    fn choices() -> Vec<(Self, &'static str, &'static str)> {
        vec![(Self::Row, "row", ""), (Self::File, "file", "")]
    }
}

impl Choice for FeatureSet {
    fn choices() -> Vec<(Self, &'static str, &'static str)> {
        vec![
            (Self::Moments, "moments", "A row for each chip: each ring's mean, deviation, skewness and kurtosis"),
            (Self::Correlations, "correlations", "The moments, and the correlation of every pair of rings"),
            (
                Self::Rings,
                "rings",
                "A row for each ring: deviation, range, delta, percentage change and autocorrelation",
            ),
        ]
    }
}

/// A value that is serialised in another form, and checked when it is read back.
pub(crate) trait Written: Sized {
    type Form: Serialize + DeserializeOwned;

    fn form(&self) -> Self::Form;
    fn from_form(form: Self::Form) -> Result<Self, String>;
}

/// For `#[serde(with = "written")]`.
pub(crate) mod written {
    use super::*;

    pub fn serialize<T: Written, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
        value.form().serialize(serializer)
    }

    pub fn deserialize<'de, T: Written, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        T::from_form(T::Form::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

impl<T: Choice> Written for T {
    type Form = String;

    fn form(&self) -> String {
        self.chosen_name().to_owned()
    }

    fn from_form(name: String) -> Result<Self, String> {
        Self::by_name(&name)
    }
}

impl<T: Written> Written for Option<T> {
    type Form = Option<T::Form>;

    fn form(&self) -> Self::Form {
        self.as_ref().map(T::form)
    }

    fn from_form(form: Self::Form) -> Result<Self, String> {
        form.map(T::from_form).transpose()
    }
}

impl<T: Written> Written for Vec<T> {
    type Form = Vec<T::Form>;

    fn form(&self) -> Self::Form {
        self.iter().map(T::form).collect()
    }

    fn from_form(form: Self::Form) -> Result<Self, String> {
        form.into_iter().map(T::from_form).try_collect()
    }
}

/// These types check a value as they parse it.
macro_rules! written_as_parsed {
    ($($type:ty as $form:ty: |$value:ident| $write:expr;)*) => {$(
        impl Written for $type {
            type Form = $form;

            fn form(&self) -> $form {
                let $value = self;
                $write
            }

            fn from_form(form: $form) -> Result<Self, String> {
                form.to_string().parse::<Self>().map_err(|error| error.to_string())
            }
        }
    )*};
}
written_as_parsed! {
    AesTrojan as String: |trojan| format!("{trojan:?}");
    DiePlace as String: |place| place.to_string();
    Drift as f64: |drift| drift.percent();
    FalseAlarmRate as f64: |rate| rate.get();
    Grid as String: |grid| format!("{}x{}", grid.rows, grid.columns);
    Step as String: |step| step.to_string();
}
