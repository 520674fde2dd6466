//! The secret that opens the admin API.

use crate::store::folder::{self, Readers};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The lengths allowed for a token that the operator supplies.
const CHARS: std::ops::RangeInclusive<usize> = 16..=256;

/// The token in `file`, which is made if there is none. Afterwards only its owner can read it.
pub(crate) fn read_or_create(file: &Path) -> io::Result<String> {
    let token = if file.exists() {
        read(file)?
    } else {
        let mut secret = [0; 32];
        getrandom::fill(&mut secret).map_err(io::Error::other)?;
        hex::encode(secret)
    };
    folder::replace(file, &token, Readers::Owner)?;
    Ok(token)
}

pub(super) fn read(file: &Path) -> io::Result<String> {
    let text = io::read_to_string(File::open(file)?.take(1024))?;
    let token = text.trim_start_matches('\u{feff}').trim();
    if CHARS.contains(&token.len()) && token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Ok(token.to_owned());
    }
    Err(io::Error::other(format!(
        "a token is {} to {} ASCII characters with no spaces; delete the file to have one made",
        CHARS.start(),
        CHARS.end()
    )))
}
