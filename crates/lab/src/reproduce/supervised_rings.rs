//! `supervised-rings`: classifiers trained on labelled chips.
