//! Which of the saved matches run when the server starts.

use super::Router;
use super::record::{Entry, MAIN, MatchRecord, SavedMatch};
use super::running::Cause;
use super::slot::Match;
use crate::world::World;
use secondwind_game::{Game, RestoreError};

impl Router {
    /// The world of a saved match, or why the match cannot run. It fails if that world no
    /// longer has the terrain that the match was played on.
    pub(super) fn world_of(
        &self,
        SavedMatch { record, game }: &SavedMatch,
        load: impl FnOnce(&str) -> Result<World, String>,
    ) -> Result<Result<World, String>, RestoreError> {
        if record.is_main() && record.world != self.settings.world.name() {
            return Ok(Err("its world is not the server's own".into()));
        }
        if self.settings.matches.is_none() && !record.is_main() {
            return Ok(Err("the server was started without --matches".into()));
        }
        let source = record.source.as_deref();
        let world = match (self.settings.offered(source.unwrap_or(&record.world)), source) {
            (Some(world), _) => Ok(world.clone()),
            (None, Some(source)) => load(source),
            (None, None) => Err(format!("the server does not offer `{}`", record.world)),
        };
        let Ok(found) = &world else { return Ok(world) };
        match Game::check_terrain(&found.config, game) {
            Ok(()) => Ok(world),
            // The folder now holds another world, so the match waits for its own.
            Err(why) if found.name() != record.world => Ok(Err(why.to_string())),
            Err(why) => {
                tracing::error!(
                    id = &*record.code,
                    world = record.world,
                    "this match's terrain has changed"
                );
                Err(why)
            }
        }
    }

    /// `main` comes first, and then the newest.
    pub(super) fn wake_at_start(&mut self) {
        let mut main = self.find(MAIN);
        if self.settings.matches.is_none() {
            let world = self.settings.world.clone();
            let record = MatchRecord::new(MAIN, world.name(), Entry::Public);
            main = main.or_else(|| Some(self.insert(record, world)));
            self.default = main;
        }
        let was_running =
            |it: &Match| !it.record.asleep && !it.record.is_main() && it.world.is_ok();
        let others = self.matches.iter().filter(|(_, it)| was_running(it)).map(|(key, _)| key);
        let others: Vec<_> = others.collect();
        for key in main.into_iter().chain(others.into_iter().rev()).take(self.limit()) {
            self.run(key, Cause::Woken);
        }
        let waiting = self.matches.len() - self.running_count();
        if waiting > 0 {
            tracing::info!(waiting, "the save keeps other matches, which are not running");
        }
    }
}
