//! Hands libFuzzer the target that `MYMEM_FUZZ` names. The targets are in `guest/src/fuzzing/`.
#![no_main]

use mymem_guest::fuzzing::{TARGETS, Target};
use std::sync::LazyLock;

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = std::env::var("MYMEM_FUZZ").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| {
        let names: Vec<_> = TARGETS.iter().map(|target| target.name).collect();
        eprintln!("there is no target {name:?}; there are {}", names.join(", "));
        std::process::exit(2)
    })
});

/// The seeds are made by today's code, so they follow each change of format.
fn write_seeds() {
    let corpus = std::path::Path::new("corpus").join(TARGET.name);
    for (number, seed) in (TARGET.seeds)().into_iter().enumerate() {
        std::fs::write(corpus.join(format!("seed-{number}")), seed).expect("fuzz/run makes the folder");
    }
}

libfuzzer_sys::fuzz_target!(init: write_seeds(), |input: &[u8]| (TARGET.run)(input));
