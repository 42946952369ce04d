//! Detectors trained on labelled tables: pipelines, evaluation and model files.
