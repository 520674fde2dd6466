//! Which of the saved matches run when the server starts.

use super::Router;
use super::record::{Entry, MAIN, MatchRecord, SavedMatch};
use super::running::Cause;
use super::slot::Match;
use crate::world::World;
use secondwind_game::{Game, RestoreError};

impl Router {
    /// The world of a saved match, or why the match cannot run. It fails if a world that the server
    /// offers no longer has the terrain that the match was played on.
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
        match (self.settings.offered(source.unwrap_or(&record.world)), source) {
            (Some(world), _) => {
                Game::check_terrain(&world.config, game).map(|()| Ok(world.clone()))
            }
            (None, Some(source)) => Ok(load(source)),
            (None, None) => Ok(Err(format!("the server does not offer `{}`", record.world))),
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
