//! The steps, as a user writes them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "kebab-case")]
pub enum Step {
    /// Keeps the samples from `start` up to, and not including, `end`.
    Crop { start: usize, end: Option<usize> },
    /// Replaces each so many traces of a capture by their mean.
    Average { traces: usize },
    /// Low-pass filters, then keeps one sample in `factor`.
    Decimate { factor: usize },
    /// Keeps a band, without delay. An edge below 0.5 is a share of the sample rate, any other is in hertz.
    Filter { low: Option<f64>, high: Option<f64> },
    /// Gives each trace a mean of 0 and a standard deviation of 1.
    Normalise,
    /// The amplitude at each frequency, from zero to half the sample rate.
    Spectrum,
    /// Shifts each trace to match `reference` best, which fitting fills in.
    Align { max_shift: Option<usize>, reference: Vec<f64> },
}

const USAGE: &str =
    "crop=START:END, average=N, decimate=N, lowpass=F, highpass=F, bandpass=F:F, normalise, spectrum, align[=N]";

fn frequency(text: &str) -> Option<f64> {
    let text = text.to_lowercase();
    let digits = text.trim_end_matches("hz");
    let unit = [('k', 1e3), ('m', 1e6), ('g', 1e9)].into_iter().find(|(prefix, _)| digits.ends_with(*prefix));
    let value = digits.trim_end_matches(['k', 'm', 'g']).parse::<f64>().ok()? * unit.map_or(1.0, |(_, size)| size);
    // Half a hertz could not be told from a share of the sample rate.
    let is_valid = value.is_normal() && value > 0.0 && (value >= 0.5 || digits == text);
    if is_valid { Some(value) } else { None }
}

impl FromStr for Step {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.trim().split_once('=').unwrap_or((text.trim(), ""));
        let count = || value.parse().ok().filter(|&count| count > 0);
        let bound = |text: &str| if text.is_empty() { Some(None) } else { text.parse().ok().map(Some) };
        let parse = || {
            Some(match (name, value.split_once(':')) {
                ("crop", Some((start, end))) => Self::Crop { start: bound(start)?.unwrap_or(0), end: bound(end)? },
                ("average", None) => Self::Average { traces: count()? },
                ("decimate", None) => Self::Decimate { factor: count()? },
                ("lowpass", None) => Self::Filter { low: None, high: Some(frequency(value)?) },
                ("highpass", None) => Self::Filter { low: Some(frequency(value)?), high: None },
                ("bandpass", Some((low, high))) => {
                    Self::Filter { low: Some(frequency(low)?), high: Some(frequency(high)?) }
                }
                ("normalise" | "normalize", None) if value.is_empty() => Self::Normalise,
                ("spectrum", None) if value.is_empty() => Self::Spectrum,
                ("align", None) => Self::Align { max_shift: bound(value)?, reference: Vec::new() },
                _ => return None,
            })
        };
        parse().ok_or_else(|| format!("the steps are {USAGE}"))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, output: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Crop { start, end } => {
                write!(output, "crop={start}:{}", end.map_or(String::new(), |end| end.to_string()))
            }
            Self::Average { traces } => write!(output, "average={traces}"),
            Self::Decimate { factor } => write!(output, "decimate={factor}"),
            Self::Filter { low: Some(low), high: Some(high) } => write!(output, "bandpass={low}:{high}"),
            Self::Filter { low: Some(low), high: None } => write!(output, "highpass={low}"),
            Self::Filter { low: None, high } => write!(output, "lowpass={}", high.unwrap_or(0.5)),
            Self::Normalise => write!(output, "normalise"),
            Self::Spectrum => write!(output, "spectrum"),
            Self::Align { max_shift: Some(max_shift), .. } => write!(output, "align={max_shift}"),
            Self::Align { max_shift: None, .. } => write!(output, "align"),
        }
    }
}
