//! Gate-level circuits: readers, a simulator and analyses.
