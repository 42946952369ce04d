//! `train`, `predict` and `evaluate`.
