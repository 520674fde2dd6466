//! A throwaway server and its bots, and the narration of their game.

use anyhow::{Context, Result};
use secondwind::{Admin, Server, ServerOptions, WorldSource};
use secondwind_sim::protocol::{Event, Name, Stamped, Tick};
use secondwind_sim::{Action, Bot, Client, Dialer, Identity, View, narrate};
use std::collections::BTreeMap;
use std::io::{Write, stdout};
use std::net::{Ipv4Addr, SocketAddr};
use tempfile::TempDir;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::task::JoinSet;

/// An action, and the tick that a bot must have heard of before it begins.
type Order = (Tick, Action);

/// A running server, the bots that play on it, and the feed of its events.
pub struct Session {
    server: Server,
    events: UnboundedReceiver<Result<Stamped>>,
    now: Tick,
    dialer: Dialer,
    orders: BTreeMap<Name, UnboundedSender<Order>>,
    bots: JoinSet<Result<()>>,
    /// The last field, so that the folder outlives the server.
    _data: TempDir,
}

impl Session {
    /// Starts a server on loopback, with a temporary data folder. With `play`, people can join.
    pub fn start(world: WorldSource, play: Option<SocketAddr>) -> Result<Self> {
        let data = TempDir::new().context("cannot make a temporary data folder")?;
        let mut options = ServerOptions::new(world, data.path().into());
        options.bind = (Ipv4Addr::LOCALHOST, 0).into();
        options.admin = options.bind;
        options.play = play;
        options.spectators = play.is_some();
        let server = Server::start(options)?;

        let feed = Admin::open(data.path())?.events(0)?;
        let (sender, events) = mpsc::unbounded_channel();
        // The feed, and so the thread, ends with the server.
        std::thread::spawn(move || {
            let mut feed = feed.map(|item| Ok(Stamped::try_from(item?.1)?));
            feed.try_for_each(|event| sender.send(event).ok())
        });
        let dialer = Dialer::new()?;
        let orders = BTreeMap::new();
        let bots = JoinSet::new();
        Ok(Self { server, events, now: Tick(0), dialer, orders, bots, _data: data })
    }

    pub fn server(&self) -> &Server {
        &self.server
    }

    /// Connects a bot over QUIC, and returns the result of `look` on its first view.
    pub async fn join<T>(&mut self, name: &str, look: impl FnOnce(&View) -> T) -> Result<T> {
        let fingerprint = self.server.fingerprint().parse()?;
        let (wire, _) = self.dialer.dial(self.server.quic_addr(), Some(fingerprint)).await?;
        let mut secret = [0; 32];
        getrandom::fill(&mut secret).map_err(anyhow::Error::msg)?;
        let seed = self.orders.len() as u64;
        let mut bot = Bot::new(Client::new(&Identity::new(name, secret), seed), wire);
        bot.until(Client::is_playing).await?;
        let found = look(bot.view());
        let (sender, orders) = mpsc::unbounded_channel();
        self.orders.insert(name.into(), sender);
        self.bots.spawn(run_bot(bot, orders));
        Ok(found)
    }

    /// Has a bot begin `action`, once its view has caught up with the narration.
    pub fn order(&self, name: &str, action: impl Into<Action>) {
        // A bot that has gone is reported by `next`.
        if let Some(orders) = self.orders.get(name) {
            let _ = orders.send((self.now, action.into()));
        }
    }

    pub fn order_all(&self, action: impl Into<Action> + Clone) {
        for name in self.orders.keys() {
            self.order(name, action.clone());
        }
    }

    pub async fn command(&self, line: &str) -> Result<()> {
        self.server.control().command("demo", line).await?;
        Ok(())
    }

    /// Narrates the server's next event, and returns it.
    pub async fn next(&mut self) -> Result<Event> {
        let Stamped { tick, event } = loop {
            tokio::select! {
                event = self.events.recv() => break event.context("the server stopped")??,
                Some(bot) = self.bots.join_next() => bot??,
            }
        };
        self.now = tick;
        if let Some(line) = narrate(&event) {
            writeln!(stdout(), "{:6.1} s  {line}", Tick(0).until(tick).seconds())?;
        }
        Ok(event)
    }

    pub fn stop(self) -> Result<()> {
        Ok(self.server.stop()?)
    }
}

/// Plays one bot, beginning each action that it is sent.
async fn run_bot(mut bot: Bot, mut orders: UnboundedReceiver<Order>) -> Result<()> {
    loop {
        bot.tick().await.context("a bot was disconnected")?;
        if let Ok((tick, action)) = orders.try_recv() {
            bot.until(|client| client.is_current(tick)).await?;
            bot.client().act(action);
        }
    }
}
