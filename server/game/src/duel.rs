//! Duels: the dead fight one against one in a side room, and the winner returns.

use crate::Game;
use crate::life::{Life, Return};
use crate::player::Player;
use secondwind_protocol::{EntityId, Event, Tick};

impl Game {
    /// Ends a duel that has run out of time, and starts the next. The room takes one at a time.
    pub(crate) fn run_duels(&mut self) {
        match self.duel() {
            Some((.., ends)) if self.now < ends => self.pair_the_waiting(false),
            Some((a, b, _)) if a.health == b.health => self.end_duel([a.id, b.id], None),
            Some((a, b, _)) => self.lose_duel(if a.health < b.health { a.id } else { b.id }),
            None => self.pair_the_waiting(true),
        }
    }

    /// Both fighters leave at once when the server stops, so neither wins.
    pub(crate) fn draw_duel(&mut self) {
        if let Some((a, b, _)) = self.duel() {
            self.end_duel([a.id, b.id], None);
        }
    }

    fn duel(&self) -> Option<(&Player, &Player, Tick)> {
        self.players.iter().find_map(|player| match player.life {
            Life::Duelling { opponent, ends } => Some((player, &self.players[opponent], ends)),
            _ => None,
        })
    }

    fn pair_the_waiting(&mut self, room_is_free: bool) {
        let waiting = self.players.iter().filter(|player| player.is_online());
        let mut waiting: Vec<(Tick, &Player)> = waiting
            .filter_map(|player| match player.life {
                Life::Dead(Return::Duel(due)) => Some((due, player)),
                _ => None,
            })
            .collect();
        waiting.sort_by_key(|&(due, _)| due);
        let Some((&(due, first), others)) = waiting.split_first() else { return };
        let opponent = others.iter().min_by_key(|(_, other)| other.team == first.team);
        match (first.id, opponent.map(|(_, other)| other.id), self.world.duel_room) {
            _ if self.round.is_over() => {}
            (_, Some(_), Some(_)) if !room_is_free => {}
            (first, Some(second), Some(room)) => {
                let ends = self.now + self.world.rules.duel.seconds.ticks();
                for (id, opponent, corner) in [(first, second, room[0]), (second, first, room[1])] {
                    self.transition(id, Life::Duelling { opponent, ends });
                    let player = &mut self.players[id];
                    (player.health, player.this_round.duelled) =
                        (self.world.rules.player.health.get(), true);
                    player.teleport_to(self.terrain.nearest_safe(corner.get()));
                }
                self.announce(Event::DuelStarted {
                    player: self.label(first),
                    opponent: self.label(second),
                });
            }
            (first, ..) if due <= self.now => {
                self.players[first].this_round.duelled = true;
                self.respawn(first, None);
            }
            _ => {}
        }
    }

    /// Does nothing to someone who is in no duel.
    pub(crate) fn lose_duel(&mut self, loser: EntityId) {
        if let Life::Duelling { opponent, .. } = self.players[loser].life {
            self.end_duel([loser, opponent], Some(opponent));
        }
    }

    /// The loser was dead already, so this is no second death.
    fn end_duel(&mut self, fighters: [EntityId; 2], winner: Option<EntityId>) {
        self.announce(Event::DuelEnded { player: winner.map(|id| self.label(id)) });
        for id in fighters {
            let back = if Some(id) == winner {
                Return::At(self.now)
            } else if self.world.rules.round.enabled {
                Return::Never
            } else {
                // There is no next round to wait for, so the loser tries again.
                Return::Duel(self.now + self.world.rules.duel.wait_seconds.ticks())
            };
            self.transition(id, Life::Dead(back));
        }
    }
}
