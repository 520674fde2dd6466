//! Finding a free name for something whose own is taken.

use secondwind_protocol::limits::NAME_CHARS;

/// The first of `name-2`, `name-3` and so on that `take` accepts, cut to the length of a name.
pub(crate) fn free_variant(name: &str, mut take: impl FnMut(&str) -> bool) -> String {
    let variants = (2_u64..).map(|number| {
        let suffix = format!("-{number}");
        name.chars().take(NAME_CHARS - suffix.len()).chain(suffix.chars()).collect::<String>()
    });
    variants.into_iter().find(|variant| take(variant)).expect("not every number is taken")
}
