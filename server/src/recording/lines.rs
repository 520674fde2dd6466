//! Reads a recording line by line, whether or not it is compressed.

use super::{compression, format};
use secondwind_protocol::Tick;
use serde::de::DeserializeOwned;
use std::fmt;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};

/// The longest line. The first holds a whole save.
const LINE_BYTES: u64 = 1 << 30;

/// Why a recording does not play.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// The file cannot be read.
    #[error(transparent)]
    Read(#[from] io::Error),
    /// The file is not a recording, or is a damaged one.
    #[error("line {line}: {why}")]
    Bad {
        /// From 1.
        line: u64,
        /// What is wrong there.
        why: String,
    },
    /// The game went differently.
    #[error("tick {} is the first that differs: its state hash is {got}, and the recording has {recorded}", tick.0)]
    Differs {
        /// The first tick whose state is not as recorded.
        tick: Tick,
        /// The hash in the recording.
        recorded: String,
        /// The hash now.
        got: String,
    },
}

pub(super) struct Lines<R> {
    source: Source<R>,
    number: u64,
    text: Vec<u8>,
    pub was_cut_short: bool,
}

enum Source<R> {
    Plain(R),
    Compressed(BufReader<zstd::Decoder<'static, R>>),
}

impl<R: BufRead> Lines<R> {
    /// Refuses any other kind of file by its first bytes.
    pub fn open(mut file: R) -> Result<Self, ReplayError> {
        let source = if file.fill_buf()?.starts_with(&compression::MAGIC) {
            Source::Compressed(BufReader::new(zstd::Decoder::with_buffer(file)?))
        } else {
            Source::Plain(file)
        };
        let mut lines = Self { source, number: 0, text: Vec::new(), was_cut_short: false };
        let is_recording = match lines.reader().fill_buf() {
            Ok(start) => !start.is_empty() && start.iter().zip(format::MAGIC).all(|(a, b)| a == b),
            // Reading the first line will say what is wrong.
            Err(_) => true,
        };
        let why = "this is not a Secondwind recording".into();
        if is_recording { Ok(lines) } else { Err(ReplayError::Bad { line: 1, why }) }
    }

    fn reader(&mut self) -> &mut dyn BufRead {
        match &mut self.source {
            Source::Plain(file) => file,
            Source::Compressed(file) => file,
        }
    }

    /// Reads a line. False at the end, or where the last line is not whole.
    pub fn advance(&mut self) -> Result<bool, ReplayError> {
        self.number += 1;
        let mut text = std::mem::take(&mut self.text);
        text.clear();
        match self.reader().take(LINE_BYTES).read_until(b'\n', &mut text) {
            Ok(length) if length as u64 == LINE_BYTES => {
                return Err(self.bad(format!("a line is at most {LINE_BYTES} bytes")));
            }
            Ok(length) => self.was_cut_short |= length > 0 && !text.ends_with(b"\n"),
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => self.was_cut_short = true,
            Err(error) => return Err(self.bad(error)),
        }
        self.text = text;
        Ok(self.text.ends_with(b"\n"))
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, ReplayError> {
        serde_json::from_slice(&self.text).map_err(|why| self.bad(why))
    }

    pub fn bad(&self, why: impl ToString) -> ReplayError {
        ReplayError::Bad { line: self.number, why: why.to_string() }
    }
}

impl<R> fmt::Debug for Lines<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}", self.number)
    }
}
