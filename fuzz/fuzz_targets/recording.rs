//! A recording: its world, its save, and every tick. The seeds name other rules than this build's,
//! so that play goes on past a hash that differs.

#![no_main]

use secondwind::Replay;
use secondwind_fuzz::mutate_text;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok(mut replay) = Replay::open(data) else { return };
    while let Ok(Some(_)) = replay.next_tick() {}
    replay.game().state();
    replay.game().save();
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate_text(data, size, most, seed)
});
