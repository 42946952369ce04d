#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| laocoon_fuzz::builds(bytes));
