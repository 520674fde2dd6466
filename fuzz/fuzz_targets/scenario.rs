//! A scenario file, with the world keys that it lays over its world.

#![no_main]

use secondwind_fuzz::mutate_text;
use secondwind_sim::testbed::Scenario;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = Scenario::parse("fuzz.toml", text).map_err(|why| why.to_string());
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate_text(data, size, most, seed)
});
