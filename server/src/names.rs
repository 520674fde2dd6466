//! What a match's code and a ticket's subject may be, and finding a free name for something whose own is taken.

use secondwind_protocol::limits::NAME_CHARS;

/// The longest code of a match. It has room for a UUID, or a Kubernetes name.
const CODE_CHARS: usize = 64;
/// The longest `sub` that OpenID Connect allows.
const SUBJECT_BYTES: usize = 255;

/// Checks the `sub` of a ticket, which may be any short text.
pub(crate) fn check_subject(subject: &str) -> Result<(), String> {
    let fits = (1..=SUBJECT_BYTES).contains(&subject.len());
    if fits { Ok(()) } else { Err(format!("a subject is 1 to {SUBJECT_BYTES} bytes")) }
}

/// Checks that a match's code is fit to stand in a command, a link and a file name.
pub(crate) fn check_code(code: &str) -> Result<(), String> {
    let is_plain = code.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if is_plain && (1..=CODE_CHARS).contains(&code.len()) && !code.starts_with('-') {
        return Ok(());
    }
    Err(format!(
        "a code is 1 to {CODE_CHARS} ASCII letters, digits, `_` or `-`, and does not start with `-`"
    ))
}

/// The first of `name-2`, `name-3` and so on that `take` accepts, cut to the length of a name.
pub(crate) fn free_variant(name: &str, mut take: impl FnMut(&str) -> bool) -> String {
    let variants = (2_u64..).map(|number| {
        let suffix = format!("-{number}");
        name.chars().take(NAME_CHARS - suffix.len()).chain(suffix.chars()).collect::<String>()
    });
    variants.into_iter().find(|variant| take(variant)).expect("not every number is taken")
}
