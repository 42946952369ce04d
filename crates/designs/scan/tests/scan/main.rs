mod describe;
mod diagnostics;
mod gate_level;
mod golden;
mod proof;
mod support;
mod words;
