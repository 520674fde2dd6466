//! The clients that play a game's bots. Each has a session like anyone's, on a link in memory, so a
//! bot knows only what a player is told, and what it does is in the recording as ordinary orders.

use super::Host;
use super::session::{Connection, Rights, Session};
use super::step::Input;
use crate::handle::ConnId;
use secondwind_bots::Client;
use secondwind_client::{Action, Identity};
use secondwind_game::Bot;
use secondwind_protocol::{EntityId, Farewell, Goodbye, Message, Name};
use std::time::Duration;
use uuid::Uuid;

#[derive(Clone, Debug, Default)]
pub(super) struct Bots {
    clients: Vec<BotClient>,
    /// How many clients have been started, which gives each a connection of its own.
    started: u32,
}

#[derive(Debug)]
struct BotClient {
    conn: ConnId,
    player: EntityId,
    client: Client,
}

impl Clone for BotClient {
    fn clone(&self) -> Self {
        let client =
            self.client.try_clone().expect("only a brain can fail to clone, and it has none");
        Self { client, ..*self }
    }
}

impl Bots {
    pub fn is_empty(&self) -> bool {
        self.clients.is_empty()
    }
}

impl Host {
    /// Gives each of the game's bots a client, and ends the clients that have no bot any more.
    pub(super) fn review_bots(&mut self) {
        let Self { bots, game, sessions, orders, .. } = self;
        bots.clients.retain(|it| {
            if game.bot(it.player).is_none() {
                sessions.remove(it.conn, &Goodbye::new(Farewell::Quit, ""), orders);
            }
            sessions.has(it.conn)
        });
        let has_client = |id| bots.clients.iter().any(|it| it.player == id);
        // A person who has come back has a session before the game has heard of it.
        let unplayed = game
            .bots()
            .filter(|(id, name, _)| !has_client(*id) && sessions.find_player(name).is_none());
        let unplayed = unplayed.map(|(id, name, bot)| (id, name.clone(), bot.clone()));
        for (id, name, bot) in unplayed.collect::<Vec<_>>() {
            self.start_bot(id, name, &bot);
        }
    }

    fn start_bot(&mut self, player: EntityId, name: Name, bot: &Bot) {
        let seed = self.config().seed_bits() ^ (self.now().0 << 32) ^ u64::from(player.0);
        let mut client = Client::new(&Identity::new(&name, [0; 32]), seed);
        client.act(Action::BehaveWith(bot.behaviour, bot.skill));
        // The hello is dropped, since a bot has no account to check it against.
        client.transmit();

        let mut session = Session::new(Connection::past_hello(), Some(name), Rights::default());
        session.player = Some(player);
        session.control.send(&Message::Welcome { uuid: Uuid::nil() });
        session.control.share(&self.briefing);
        self.bots.started = self.bots.started.wrapping_add(1);
        let conn = ConnId::of_bot(self.bots.started);
        self.sessions.insert(conn, session);
        self.bots.clients.push(BotClient { conn, player, client });
    }

    /// Hands the bots what this step has for them, and takes their inputs for the next tick.
    pub(super) fn run_bots(&mut self) {
        self.sessions.goodbyes.retain(|(conn, _)| !conn.is_bot());
        if self.bots.is_empty() {
            return;
        }
        let mut clients = std::mem::take(&mut self.bots.clients);
        for (conn, packet) in self.output.packets.extract_if(.., |(conn, _)| conn.is_bot()) {
            if let Some(it) = clients.iter_mut().find(|it| it.conn == conn) {
                it.client.receive(packet);
            }
        }
        for BotClient { conn, player, client } in clients.iter_mut() {
            let Some(bot) = self.game.bot(*player).filter(|_| self.output.ticks > 0) else {
                continue;
            };
            if let Some(agent) = client.autopilot() {
                agent.set_goal(bot.goal.clone());
            }
            client.tick();
            for packet in client.transmit() {
                self.take(Input::Packet(*conn, packet, Duration::ZERO));
            }
        }
        self.bots.clients = clients;
    }
}
