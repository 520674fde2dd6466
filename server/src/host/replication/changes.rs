//! The control lane: what each client must reliably know after a tick.
//!
//! State that may have changed is derived and compared with what was last sent, so no rule has to
//! remember to tell anyone. A message for many is encoded once.

use super::cards::{CardChanges, ReplicatedCards};
use super::lane::{Lane, Shared};
use secondwind_game::{
    Audience, Game, Memo, OfferBasis, Offers, Report, Revision, Revisions, Watching,
};
use secondwind_protocol::hud::{Card, ClosingRing, Lobby, Offer, Round, Status};
use secondwind_protocol::{EntityId, Event, Message, Name, Stamped, Tick};
use std::collections::BTreeMap;
use std::sync::Arc;

/// One tick's changes, worked out once for all clients.
pub struct TickUpdate<'a> {
    game: &'a Game,
    report: &'a Report,
    pub cards: &'a ReplicatedCards,
    pub watching: Watching<'a>,
    card_changes: CardChanges,
    /// It is the same allocation for as long as it does not change.
    round: &'a Arc<Round>,
    /// The lives that are left to each team that shares a pool of them.
    team_lives: BTreeMap<Name, u32>,
    lobby: Option<Box<Lobby>>,
    ring: Option<Box<ClosingRing>>,
    leaders: BTreeMap<Name, Vec<EntityId>>,
    offers: Offers<'a>,
    revisions: Revisions<'a>,
    events: Vec<(&'a Audience, Shared<Message>)>,
}

impl<'a> TickUpdate<'a> {
    /// Brings `cards` and `last_round` up to date, so the result must be sent to every client.
    pub fn new(
        game: &'a Game,
        report: &'a Report,
        cards: &'a mut ReplicatedCards,
        last_round: &'a mut Option<Arc<Round>>,
    ) -> Self {
        let revisions = game.revisions();
        let card_changes = cards.update(game, &revisions);
        let (round, team_lives) = game.round();
        let unchanged = last_round.take().filter(|last| **last == round);
        let round = last_round.insert(unchanged.unwrap_or_else(|| round.into()));
        let events = report
            .events
            .iter()
            .map(|(audience, event)| (audience, Shared::new(Message::Event(event.clone()))))
            .collect();
        Self {
            game,
            report,
            cards,
            watching: game.watching(),
            card_changes,
            round,
            team_lives,
            lobby: game.lobby().map(Box::new),
            ring: game.ring().map(Box::new),
            leaders: game.leaders(),
            offers: game.offers(),
            revisions,
            events,
        }
    }
}

/// The state that one client was last sent, so that only changes are sent.
#[derive(Clone, Debug, Default)]
pub struct ReplicatedState {
    /// The number of the latest teleport.
    pub teleport: Option<u32>,
    status: Memo<Revision, Option<Status>>,
    breath: Option<Tick>,
    following: Option<EntityId>,
    line: Option<String>,
    offers: Memo<OfferBasis, Vec<Offer>>,
    /// The round as it is for everyone, and the lives of the client's team.
    round: Option<(Arc<Round>, Option<u32>, Name)>,
    lobby: Option<Box<Lobby>>,
    ring: Option<Box<ClosingRing>>,
    leaders: Vec<EntityId>,
    pub team: Option<Name>,
}

impl ReplicatedState {
    /// The order is the protocol's: the teleport, then state, then events, then outcomes. Offers
    /// come before cards, so that whoever reads of a down already knows what to do about it.
    pub fn send(
        &mut self,
        lane: &mut Lane,
        update: &TickUpdate,
        card: &Card,
        following: Option<EntityId>,
    ) {
        let (player, team) = (card.id, &card.team);
        self.send_teleport(lane, update.game, player);
        let revision = update.revisions.of(player);
        if let Some(Some(new)) = self.status.refresh(revision, || update.game.status(player)) {
            lane.send(&Message::Status(Box::new(new.clone())));
        }
        send_if_new(lane, &mut self.breath, &update.game.breath_ends(player), Message::Breath);
        self.send_following(lane, following);
        send_if_new(lane, &mut self.line, &update.game.line(player).cloned(), Message::Line);
        let offers = &update.offers;
        if let Some(new) = self.offers.refresh(offers.basis(player), || offers.to(player)) {
            lane.send(&Message::Offers(new.clone()));
        }
        self.send_cards(lane, update, team);
        self.send_round(lane, update, team);
        for &(_, hurt) in update.report.hurts.iter().filter(|(target, _)| *target == player) {
            lane.send(&Message::Hurt(hurt));
        }
        for (audience, event) in &update.events {
            if is_in_audience(audience, player, team) {
                lane.share(event);
            }
        }
        for &(sender, number, outcome) in &update.report.outcomes {
            if sender == player {
                lane.send(&Message::Outcome(number, outcome));
            }
        }
    }

    /// A spectator is shown the team of whoever they follow, but not what it says in private.
    pub fn send_to_spectator(
        &mut self,
        lane: &mut Lane,
        update: &TickUpdate,
        following: Option<EntityId>,
    ) {
        let followed = following.and_then(|id| update.cards.player(id));
        // No team has an empty name.
        let team = followed.map_or_else(|| "".into(), |card| card.team.clone());
        self.send_following(lane, following);
        self.send_cards(lane, update, &team);
        self.send_round(lane, update, &team);
        for (audience, message) in &update.events {
            let is_private = matches!(
                message.value(),
                Message::Event(Stamped { event: Event::TeamChat { .. }, .. })
            );
            let is_heard = match audience {
                Audience::Everyone | Audience::Onlookers(_) => true,
                Audience::Team(theirs, _) => *theirs == team && !is_private,
                Audience::Parties(..) => false,
            };
            if is_heard {
                lane.share(message);
            }
        }
    }

    pub fn send_following(&mut self, lane: &mut Lane, following: Option<EntityId>) {
        send_if_new(lane, &mut self.following, &following, Message::Following);
    }

    fn send_teleport(&mut self, lane: &mut Lane, game: &Game, player: EntityId) {
        if let Some(own) = game.own_body(player)
            && self.teleport != Some(own.teleport)
        {
            lane.send(&Message::Teleport { number: own.teleport, to: own.body.pos });
            self.teleport = Some(own.teleport);
        }
    }

    /// A card shows more to its own team, so whoever is new or has changed teams gets them all.
    fn send_cards(&mut self, lane: &mut Lane, update: &TickUpdate, team: &Name) {
        if self.team.as_ref() == Some(team) {
            update.cards.send_changed_players(lane, team, &update.card_changes);
        } else {
            update.cards.send_all(lane, team);
            self.team = Some(team.clone());
        }
        update.card_changes.send_shared(lane);
    }

    fn send_round(&mut self, lane: &mut Lane, update: &TickUpdate, team: &Name) {
        let lives = update.team_lives.get(team).copied().or(update.round.lives);
        let is_current = |(sent, sent_lives, sent_team): &(Arc<Round>, _, Name)| {
            Arc::ptr_eq(sent, update.round)
                && *sent_lives == lives
                && (sent_team == team || sent.markers.is_empty())
        };
        if !self.round.as_ref().is_some_and(is_current) {
            let mut round = Round::clone(update.round);
            round.lives = lives;
            round.markers.retain(|marker| marker.team == *team);
            lane.send(&Message::Round(round.into()));
            self.round = Some((update.round.clone(), lives, team.clone()));
        }
        send_if_new(lane, &mut self.lobby, &update.lobby, Message::Lobby);
        send_if_new(lane, &mut self.ring, &update.ring, Message::Ring);
        let leaders = update.leaders.get(team);
        send_if_new(lane, &mut self.leaders, leaders.unwrap_or(&Vec::new()), Message::Leaders);
    }
}

fn send_if_new<T: Clone + PartialEq>(
    lane: &mut Lane,
    sent: &mut T,
    now: &T,
    message: fn(T) -> Message,
) {
    if sent != now {
        lane.send(&message(now.clone()));
        sent.clone_from(now);
    }
}

fn is_in_audience(audience: &Audience, player: EntityId, team: &Name) -> bool {
    match audience {
        Audience::Everyone => true,
        Audience::Team(theirs, outsider) => theirs == team || *outsider == Some(player),
        Audience::Parties(a, b) => *a == Some(player) || *b == Some(player),
        Audience::Onlookers(players) => players.binary_search(&player).is_ok(),
    }
}
