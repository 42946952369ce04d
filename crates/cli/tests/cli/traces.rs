//! Commands on traces, and `select`.
