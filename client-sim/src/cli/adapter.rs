//! `secondwind-sim adapter`: the Rust client, as a COMMAND for `conform`.

use secondwind_sim::protocol::event::Record;
use secondwind_sim::protocol::{
    BlockPos, Blocks, Controls, EntityId, Farewell, Look, Outcome, Request,
};
use secondwind_sim::{Bot, Client, Dialer, Identity, Seen, View};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::process::ExitCode;
use tokio::sync::mpsc;

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
enum Action {
    Connect(Login),
    Hold { controls: Controls },
    Request { request: Request },
    TakeOffer { target: EntityId },
    Quit,
    Report { cells: Vec<[i32; 3]> },
}

#[derive(Deserialize)]
struct Login {
    address: SocketAddr,
    fingerprint: String,
    name: String,
    #[serde(with = "hex")]
    secret: [u8; 32],
    display_name: Option<String>,
    spectate: bool,
    match_code: Option<String>,
    ticket: Option<String>,
}

/// One connection, and what its client has handed over so far.
#[derive(Default)]
struct Session {
    /// `None` if the server could not be reached.
    bot: Option<Bot>,
    /// By the request's number.
    outcomes: BTreeMap<u32, Option<String>>,
    events: Vec<String>,
    notices: Vec<String>,
}

pub fn run() -> anyhow::Result<ExitCode> {
    let (sender, lines) = mpsc::unbounded_channel();
    std::thread::spawn(move || io::stdin().lines().try_for_each(|line| sender.send(line)));
    writeln!(io::stdout(), "{}", json!({ "adapter": 1, "lacks": [] }))?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(obey(lines))?;
    Ok(ExitCode::SUCCESS)
}

async fn obey(mut lines: mpsc::UnboundedReceiver<io::Result<String>>) -> anyhow::Result<()> {
    let mut session = Session::default();
    loop {
        let line = match &mut session.bot {
            None => lines.recv().await,
            Some(bot) => tokio::select! {
                line = lines.recv() => line,
                // The client keeps why its connection ended.
                _ = bot.tick() => continue,
            },
        };
        let Some(line) = line else { return Ok(()) };
        match (serde_json::from_str(&line?)?, session.bot.as_mut().map(Bot::client)) {
            (Action::Connect(login), _) => session = Session::open(login).await?,
            (Action::Report { cells }, _) => writeln!(io::stdout(), "{}", session.report(&cells))?,
            (_, None) => {}
            (Action::Hold { controls }, Some(client)) => {
                client.steer(Some(controls.input()));
                client.look(Some(controls.aim()));
            }
            (Action::Request { request }, Some(client)) => {
                session.outcomes.insert(client.request(request), None);
            }
            (Action::TakeOffer { target }, Some(client)) => {
                let offer =
                    client.view().offers().iter().find(|it| it.target == target && it.advised);
                let request = offer.map(|offer| offer.request.clone());
                session.outcomes.extend(request.map(|request| (client.request(request), None)));
            }
            (Action::Quit, Some(client)) => client.quit(),
        }
    }
}

impl Session {
    async fn open(login: Login) -> anyhow::Result<Self> {
        let mut identity = Identity::new(&login.name, login.secret);
        if let Some(name) = &login.display_name {
            identity = identity.with_display_name(name);
        }
        if let Some(code) = &login.match_code {
            identity = identity.in_match(code);
        }
        if let Some(ticket) = &login.ticket {
            identity = identity.with_ticket(ticket);
        }
        if login.spectate {
            identity = identity.as_spectator();
        }
        let dialer = Dialer::reaching(login.address)?;
        let dialled = dialer.dial(login.address, Some(login.fingerprint.parse()?)).await;
        let bot = dialled.ok().map(|(wire, _)| Bot::new(Client::new(&identity, 0), wire));
        Ok(Self { bot, ..Self::default() })
    }

    fn report(&mut self, cells: &[[i32; 3]]) -> Value {
        let Some(client) = self.bot.as_mut().map(Bot::client) else {
            return json!({ "closed": Farewell::Lost.to_string(), "playing": false });
        };
        self.events
            .extend(client.take_events().iter().map(|it| Record::from(it).event.to_string()));
        self.notices.extend(client.take_notices());
        for (number, outcome) in client.take_outcomes() {
            let text = match outcome {
                Outcome::Refused(why) => format!("refused {why}"),
                Outcome::Interrupted(why) => format!("interrupted {why}"),
                _ => "done".into(),
            };
            self.outcomes.insert(number, Some(text));
        }
        let view = client.view();
        let block = |&[x, y, z]: &[i32; 3]| view.terrain().block(BlockPos::new(x, y, z));
        let offers = view.offers().iter().map(|it| {
            json!({ "target": it.target, "kind": it.kind, "refusal": it.refusal, "advised": it.advised })
        });
        let players = view.players().map(|card| {
            let shown = view.display_name(card.id);
            (
                card.name.to_string(),
                json!({ "state": card.state, "team": card.team, "display_name": shown }),
            )
        });
        let mut items = BTreeMap::<&str, u32>::new();
        for stack in view.status().iter().flat_map(|status| &status.inventory) {
            *items.entry(&stack.item).or_default() += stack.count;
        }
        json!({
            "closed": client.goodbye().map(|goodbye| goodbye.why.to_string()),
            "playing": client.is_playing(),
            "tick": view.now(),
            "input": client.inputs_made(),
            "position": view.position(),
            "health": view.status().map(|status| status.health),
            "items": items,
            "seconds_left": view.status().and_then(|status| status.page?.seconds_left),
            "players": Map::from_iter(players),
            "entities": Map::from_iter(view.entities().map(|seen| entity(view, seen))),
            "blocks": Vec::from_iter(cells.iter().map(block)),
            "outcomes": Vec::from_iter(self.outcomes.values()),
            "events": self.events,
            "notices": self.notices,
            "offers": Vec::from_iter(offers),
            "following": view.following(),
            "lobby_players": view.lobby().map(|lobby| lobby.players),
            "ring_radius": view.ring().map(|ring| ring.at(view.now()).radius),
            "match_code": view.match_code(),
        })
    }
}

fn entity(view: &View, seen: &Seen) -> (String, Value) {
    let (look, kind) = match seen.look {
        Look::Player => ("player", None),
        Look::Npc(_) => ("npc", view.npc_kind(seen).map(|(name, _)| name)),
        Look::Item(_) => ("item", view.item_kind(seen).map(|(name, _)| name)),
        _ => ("projectile", None),
    };
    let entity = json!({ "look": look, "kind": kind, "position": seen.pos, "stance": seen.stance });
    (seen.id.0.to_string(), entity)
}
