//! Games of `flat` with one script.

use secondwind_sim::testbed::{LoadError, Setup, Sim, WorldSource};
use tempfile::TempDir;

/// A world folder that holds `rule.lua`, under the `squad` preset.
pub struct Scripted(pub TempDir);

impl Scripted {
    /// `rules` are more lines of the `[rules]` table.
    pub fn new(script: &str, rules: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let world = format!(
            "name = 'scripted'\nborder = 64\nspawn = [0.5, 64, 0.5]\nscripts = ['rule.lua']\n\
             terrain = {{ kind = 'flat', height = 64 }}\n[rules]\npreset = 'squad'\n{rules}"
        );
        std::fs::write(folder.path().join("world.toml"), world).unwrap();
        let scripted = Self(folder);
        scripted.write(script);
        scripted
    }

    /// Replaces the script.
    pub fn write(&self, script: &str) {
        std::fs::write(self.0.path().join("rule.lua"), script).unwrap();
    }

    /// Loads the world as its files are now.
    pub fn load(&self) -> Result<Setup, LoadError> {
        Setup::new(WorldSource::new(self.0.path().to_str().unwrap()))
    }

    /// A game that ana and bo have joined.
    pub fn start(&self) -> Sim {
        let mut sim = self.load().unwrap().start().unwrap();
        sim.join("ana").unwrap();
        sim.join("bo").unwrap();
        sim
    }
}
