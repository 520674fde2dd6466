//! Many bots on one server, and how well it served them.

mod tally;

pub use tally::{Tally, percentile_ms};

use crate::behaviours::Bot;
use secondwind_client::{
    Action, Behaviour, ConnectError, Dialer, Fingerprint, Identity, Keyring, Skill,
};
use secondwind_protocol::TICKS_PER_SECOND;
use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::{Semaphore, mpsc, watch};
use tokio::task::JoinSet;

/// How long to wait for the bots' goodbyes to be sent. After a slow round trip QUIC would wait far
/// longer.
const LINGER: Duration = Duration::from_secs(2);

/// A load to put on a server.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Swarm {
    /// The server.
    pub server: SocketAddr,
    /// How many bots join.
    pub bots: u32,
    /// How long the bots play, counted from when the last one has joined or failed to.
    pub duration: Duration,
    /// How the bots play. The default is to wander.
    pub behaviour: Behaviour,
    /// How well the bots play.
    pub skill: Skill,
    /// The server's fingerprint. By default it is remembered from first use.
    pub fingerprint: Option<Fingerprint>,
    /// A bot's name is this and its number. The default is random, so that swarms never collide.
    pub prefix: Option<String>,
    /// The code of the match to join, on a server of many. By default the server places each bot.
    pub match_code: Option<String>,
}

/// A swarm's measurements.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct SwarmReport {
    /// How many bots the server welcomed.
    pub joined: u32,
    /// How many bots were not welcomed, or were disconnected before the end.
    pub failed: u32,
    /// The share of snapshots that arrived, from 0 to 1.
    pub delivered: f64,
    /// The 99th percentile of QUIC's smoothed round-trip time, sampled from each bot every second
    /// once all have joined.
    pub rtt_p99_ms: f64,
    /// How many bots failed for each reason.
    pub failures: BTreeMap<String, u32>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Joining,
    Playing,
    Over,
}

impl Swarm {
    /// `bots` bots that play on `server` for `duration`.
    pub fn new(server: SocketAddr, bots: u32, duration: Duration) -> Self {
        Self {
            server,
            bots,
            duration,
            behaviour: Behaviour::Wander,
            skill: Skill::NORMAL,
            fingerprint: None,
            prefix: None,
            match_code: None,
        }
    }

    /// Joins, plays and leaves. It fails as a whole only if the first connection does.
    pub async fn run(&self, keyring: &Keyring) -> Result<SwarmReport, ConnectError> {
        let server = self.server;
        let (behaviour, skill) = (self.behaviour, self.skill);
        let dialers = Dialer::pool(server, self.bots)?;
        let (wire, fingerprint) = match self.fingerprint {
            Some(given) => dialers[0].dial(server, Some(given)).await?,
            None => dialers[0].dial_known(server, keyring).await?,
        };
        let random = getrandom::u32().map_err(|why| std::io::Error::other(why.to_string()))?;
        let prefix = self.prefix.clone().unwrap_or_else(|| format!("bot{random:08x}-"));

        let handshakes = Arc::new(Semaphore::new(Dialer::MAX_HANDSHAKES));
        let (joining, mut all_joined) = mpsc::channel::<()>(1);
        let (announce, stage) = watch::channel(Stage::Joining);
        let mut first = Some(wire);
        let mut bots = JoinSet::new();
        for (number, dialer) in (1..=self.bots).zip(dialers.iter().cloned().cycle()) {
            let name = format!("{prefix}{number}");
            let keyring = keyring.clone();
            let permit = handshakes.clone().acquire_owned().await;
            let still_joining = joining.clone();
            let wire = first.take();
            let stage = stage.clone();
            let code = self.match_code.clone();
            bots.spawn(async move {
                let wire = match wire {
                    Some(wire) => wire,
                    None => dialer.dial(server, Some(fingerprint)).await?.0,
                };
                let dialled = (wire, fingerprint);
                let ask = |identity: Identity| match &code {
                    Some(code) => identity.in_match(code),
                    None => identity,
                };
                let bot =
                    Bot::log_in_with(&dialer, dialled, &keyring, &name, ask, number.into()).await?;
                drop(permit);
                drop(still_joining);
                Ok::<_, ConnectError>(play(bot, Action::BehaveWith(behaviour, skill), stage).await)
            });
        }
        drop(joining);
        drop(first);
        // Nothing is ever sent: the channel closes when the last bot lets go of it.
        all_joined.recv().await;
        announce.send_replace(Stage::Playing);

        let timer = tokio::time::sleep(self.duration);
        let timer = tokio::spawn(async move {
            timer.await;
            announce.send_replace(Stage::Over);
        });
        let mut total = Tally::default();
        for result in bots.join_all().await {
            match result {
                Ok(tally) => total.merge(tally),
                Err(error) => total.add_failure(error),
            }
        }
        timer.abort();
        for dialer in dialers {
            let _ = tokio::time::timeout(LINGER, dialer.drain()).await;
        }
        Ok(SwarmReport::of(total))
    }
}

/// Plays until the swarm is over or the bot is disconnected, and returns this bot's tally.
async fn play(mut bot: Bot, action: Action, stage: watch::Receiver<Stage>) -> Tally {
    let mut tally = Tally { joined: 1, ..Tally::default() };
    bot.client().act(action);
    for tick in (0..TICKS_PER_SECOND).cycle() {
        let played = bot.tick().await;
        let stage = *stage.borrow();
        if stage == Stage::Over || (stage == Stage::Playing && tick == 0) {
            tally.rtts.push(bot.rtt());
        }
        if let Err(goodbye) = played {
            tally.add_failure(format!("disconnected: {goodbye}"));
            break;
        }
        if stage == Stage::Over {
            break;
        }
    }
    let (received, sent) = bot.client().snapshots();
    tally.snapshots_received = received.into();
    tally.snapshots_sent = sent.into();
    bot.quit().await;
    tally
}

impl SwarmReport {
    fn of(tally: Tally) -> Self {
        Self {
            joined: tally.joined,
            failed: tally.failed(),
            delivered: tally.delivered(),
            rtt_p99_ms: tally.rtt_p99_ms(),
            failures: tally.failures,
        }
    }
}

impl std::fmt::Display for SwarmReport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { joined, failed, delivered, rtt_p99_ms, .. } = self;
        write!(
            f,
            "{joined} joined, {failed} failed, {:.2}% of snapshots delivered, ",
            delivered * 100.0
        )?;
        write!(f, "round trip {rtt_p99_ms:.1} ms at the 99th percentile")
    }
}
