mod describe;
mod diagnostics;
mod gate_level;
mod golden;
mod jump;
mod proof;
mod support;
mod words;
