//! Fuzzes the parser that the variable `PARSER` names.
#![no_main]

use std::sync::LazyLock;

static PARSER: LazyLock<fuzz_targets::Parser> = LazyLock::new(|| {
    let name = std::env::var("PARSER").unwrap_or_default();
    fuzz_targets::named(&name).expect("PARSER names one of PARSERS")
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| PARSER(bytes));
