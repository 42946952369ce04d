//! Tables and ring-oscillator readings, as people save them.
