//! Linux's huge pages, which the program's allocator asks for. They save a few percent of a crowd's
//! CPU, and cost about 25 MB, so a small server does without.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static ARE_WITHHELD: AtomicBool = AtomicBool::new(false);

/// Keeps this process from being given huge pages, until a server of its has a crowd.
pub fn withhold_huge_pages() {
    ARE_WITHHELD.store(true, Relaxed);
    set_disabled(true);
}

/// Undoes [`withhold_huge_pages`]. A program that has not called that keeps its own setting.
pub(crate) fn allow() {
    if ARE_WITHHELD.swap(false, Relaxed) {
        set_disabled(false);
    }
}

/// If the system refuses, only speed or memory is lost.
fn set_disabled(_is_disabled: bool) {
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(_is_disabled);
}
