//! Lines of admin commands. Those that parse are run in a game.

#![no_main]

use secondwind::Command;
use secondwind_fuzz::{Session, mutate_text};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut session = None;
    for command in text.split('\n').flat_map(Command::parse) {
        let session = session.get_or_insert_with(|| Session::new(text.len() as u8));
        session.server.submit("fuzz", None, command);
        session.step();
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate_text(data, size, most, seed)
});
