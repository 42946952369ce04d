//! Detectors trained on labelled tables. The models themselves are in `laocoon-learn`.
//!
//! [`Labelled`] turns a table into classes and groups, and finds what would mislead an evaluation.
//! [`evaluate`] cross-validates recipes on it. [`Detector::train`] fits one, which can be saved,
//! loaded, and applied to tables by column name.
//!
//! ```
//! use laocoon_train::{Detector, LabelOptions, Labelled, TrainOptions};
//! use laocoon_learn::Recipe;
//! use laocoon_tables::{Table, TextColumn};
//! use ndarray::array;
//!
//! let labels = TextColumn::new("label", ["clean", "clean", "trojan", "trojan"]);
//! let table = Table::new(vec!["ro1".into()], array![[201.0], [199.0], [180.0], [184.0]], vec![labels]);
//! let labelled = Labelled::new(&table, &LabelOptions::default())?;
//! let detector = Detector::train(&labelled, &Recipe::default(), TrainOptions::default())?;
//! assert!(detector.score_rows(array![[178.0]].view())?.scores[0] > 0.0);
//! # Ok::<(), laocoon_train::Error>(())
//! ```

mod augmentation;
mod classes;
mod columns;
mod defaults;
mod delegation;
mod designs;
mod detector;
mod error;
mod evaluation;
mod familiar_traces;
mod fitting;
mod grouping;
mod harden;
mod held_out;
mod hosts;
mod labelled;
mod leakage;
mod missing;
mod model_file;
mod on_disk;
mod prediction;
mod selection;
mod trials;
mod warning;
mod wording;

pub use augmentation::{AugmentOptions, Augmentation, augment};
pub use classes::Classes;
pub use designs::design_figures;
pub use detector::{Calibration, Detector, HeldOutScore, Provenance, Streamed, TrainOptions};
pub use error::{Error, Failure, Fault, Location, Result, Untestable};
pub use evaluation::{Curve, Evaluation, EvaluationOptions, ModelResult, Scorecard, curves, evaluate};
pub use grouping::SplitBy;
pub use harden::{Hardening, Robustness, harden};
pub use held_out::HeldOutPredictions;
pub use hosts::Hosts;
pub use labelled::{DataSummary, LabelOptions, Labelled};
pub use prediction::{INCONCLUSIVE, Prediction, Predictions, ScoredRows};
pub use selection::{SelectionResult, Validation, select};
pub use trials::{Delegate, TrialScores, Trials};
pub use warning::Warning;
