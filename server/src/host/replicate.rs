//! The control lane: what each client must reliably know after a tick.
//!
//! State is derived afresh and compared with what was last sent, so no rule has to remember to
//! tell anyone. A message for many is encoded once.

use super::Host;
use super::feed::Edit;
use super::session::{Peer, Session};
use secondwind_game::{Audience, Game, Report};
use secondwind_protocol::hud::{Card, NpcCard, Round};
use secondwind_protocol::{EntityId, Message, Name, codec};
use std::collections::BTreeMap;

/// The cards that every client has been sent.
#[derive(Debug, Default)]
pub(super) struct Told {
    pub players: BTreeMap<EntityId, Dealt>,
    npcs: BTreeMap<EntityId, NpcCard>,
}

/// A player's card, and its frames for their own team and for the rest.
#[derive(Debug)]
pub(super) struct Dealt {
    pub card: Card,
    private: Vec<u8>,
    public: Vec<u8>,
}

/// How the cards changed in one tick.
#[derive(Default)]
struct News {
    /// Each changed player, and whether those outside the team can tell.
    players: Vec<(EntityId, bool)>,
    frames: Vec<Vec<u8>>,
}

impl Dealt {
    fn new(card: Card) -> Self {
        let frame = |card| codec::frame(&Message::Player(Box::new(card)));
        Self {
            private: frame(card.clone()),
            public: frame(Card { mate: None, ..card.clone() }),
            card,
        }
    }

    fn frame_for(&self, team: &Name) -> &[u8] {
        if self.card.team == *team { &self.private } else { &self.public }
    }
}

impl Told {
    fn update(&mut self, game: &Game) -> News {
        let mut news = News::default();
        let mut present = Vec::new();
        for card in game.cards() {
            present.push(card.id);
            let old = self.players.get(&card.id);
            if old.is_none_or(|old| old.card != card) {
                let new = Dealt::new(card);
                news.players.push((new.card.id, old.is_none_or(|old| old.public != new.public)));
                self.players.insert(new.card.id, new);
            }
        }
        let npcs: BTreeMap<_, _> = game.npc_cards().map(|card| (card.id, card)).collect();
        let changed = npcs.values().filter(|&card| self.npcs.get(&card.id) != Some(card));
        news.frames.extend(changed.map(|card| codec::frame(&Message::Npc(card.clone()))));

        let left = self
            .players
            .extract_if(.., |id, _| present.binary_search(id).is_err())
            .map(|(id, _)| id);
        let gone = left.chain(self.npcs.keys().copied().filter(|id| !npcs.contains_key(id)));
        news.frames.extend(gone.map(|id| codec::frame(&Message::Forget(id))));
        self.npcs = npcs;
        news
    }

    /// Sends the news, or every card to someone who is new or has changed teams.
    fn deal(&self, session: &mut Session, team: &Name, news: &News) {
        if session.team.as_ref() != Some(team) {
            session.team = Some(team.clone());
            self.players.values().for_each(|dealt| session.control.push(dealt.frame_for(team)));
            self.npcs.values().for_each(|card| session.send(&Message::Npc(card.clone())));
        } else {
            for (id, public) in &news.players {
                let dealt = &self.players[id];
                if *public || dealt.card.team == *team {
                    session.control.push(dealt.frame_for(team));
                }
            }
        }
        news.frames.iter().for_each(|frame| session.control.push(frame));
    }
}

impl Host {
    /// The order is the protocol's: the teleport, then state, then events, then outcomes.
    pub(super) fn replicate(&mut self, report: &Report) {
        let (game, news) = (&self.game, self.told.update(&self.game));
        let (round, pools) = game.round();
        let frame = |event| codec::frame(&Message::Event(Clone::clone(event)));
        let events: Vec<_> =
            report.events.iter().map(|(audience, event)| (audience, frame(event))).collect();
        let edits: Vec<Edit> = report.terrain.iter().map(Edit::new).collect();

        for session in self.peers.values_mut().filter_map(Peer::session) {
            session.player = session.player.or_else(|| game.player_id(&session.name));
            let Some((id, dealt)) =
                session.player.and_then(|id| Some((id, self.told.players.get(&id)?)))
            else {
                continue;
            };
            let team = &dealt.card.team;
            send_own_state(session, game, id);
            self.told.deal(session, team, &news);
            send_round(session, &round, pools.get(team).copied());
            for (_, frame) in events.iter().filter(|(audience, _)| hears(audience, id, team)) {
                session.control.push(frame);
            }
            for &(_, number, outcome) in
                report.outcomes.iter().filter(|&&(player, ..)| player == id)
            {
                session.send(&Message::Outcome(number, outcome));
            }
            session.feed.send_edits(game, &edits);
        }
    }
}

fn send_own_state(session: &mut Session, game: &Game, id: EntityId) {
    if let Some(own) = game.own_body(id).filter(|own| session.teleport != Some(own.teleport)) {
        session.teleport = Some(own.teleport);
        session.send(&Message::Teleport { number: own.teleport, to: own.body.pos });
    }
    if let Some(status) = game.status(id).filter(|status| session.status.as_ref() != Some(status)) {
        session.send(&Message::Status(Box::new(status.clone())));
        session.status = Some(status);
    }
}

fn send_round(session: &mut Session, round: &Round, pool: Option<u32>) {
    let own = pool.map(|lives| Round { lives: Some(lives), ..round.clone() });
    let round = own.as_ref().unwrap_or(round);
    if session.round.as_ref() != Some(round) {
        session.send(&Message::Round(Box::new(round.clone())));
        session.round = Some(round.clone());
    }
}

fn hears(audience: &Audience, id: EntityId, team: &Name) -> bool {
    match audience {
        Audience::Everyone => true,
        Audience::Team(theirs, other) => theirs == team || *other == Some(id),
        Audience::Parties(a, b) => *a == Some(id) || *b == Some(id),
    }
}
