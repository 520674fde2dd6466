//! A recording on the disk is its lines as one stream of Zstandard.

use std::io::{self, Write};
use zstd::stream::raw::CParameter;

/// How every such stream starts.
pub(super) const MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// The tables and the window are small, since a server may record a thousand matches at once. The
/// window still reaches back to the last `state` line of fifty players.
const PARAMETERS: [CParameter; 4] = [
    CParameter::WindowLog(19),
    CParameter::HashLog(15),
    CParameter::ChainLog(15),
    CParameter::ChecksumFlag(true),
];
const LEVEL: i32 = 9;

pub(crate) fn encoder<W: Write>(file: W) -> io::Result<zstd::Encoder<'static, W>> {
    let mut encoder = zstd::Encoder::new(file, LEVEL)?;
    PARAMETERS.into_iter().try_for_each(|parameter| encoder.set_parameter(parameter))?;
    Ok(encoder)
}

/// The lines of a recording, as `serve --record` would write them.
pub fn compress(lines: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = encoder(Vec::new())?;
    encoder.write_all(lines)?;
    encoder.finish()
}
