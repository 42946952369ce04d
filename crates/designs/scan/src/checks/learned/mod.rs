//! What the learned checks share: features by name, boosted trees, folds and calibration.

pub mod built_in;
pub mod calibration;
pub mod ensemble;
pub mod features;
pub mod folds;
