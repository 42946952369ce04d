//! Labelled test designs: a Trojan added to a clean netlist.
