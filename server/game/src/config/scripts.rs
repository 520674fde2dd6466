//! A world's scripts. The loader reads each file once and leaves its text here, so a world is whole
//! without its files: in a recording, and after they have changed on disk.

use super::WorldConfig;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// One script, which the rules only carry. The server makes hooks of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Script {
    /// As `scripts` names it.
    pub file: String,
    /// What the file holds.
    pub text: Arc<str>,
}

impl WorldConfig {
    /// The files that `scripts` names.
    #[doc(hidden)]
    pub fn script_files(&self) -> &[String] {
        &self.scripts
    }

    /// The world's scripts, once their files have been read.
    #[doc(hidden)]
    pub fn scripts(&self) -> &[Script] {
        &self.loaded_scripts
    }

    /// Stores the scripts that have been read from the world's files.
    #[doc(hidden)]
    pub fn load_scripts(&mut self, scripts: Vec<Script>) {
        self.loaded_scripts = scripts;
    }
}
