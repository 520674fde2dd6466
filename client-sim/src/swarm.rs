//! Many bots on one server, and how well it served them.

use crate::{Behaviour, Bot, Client, ConnectError, Dialer, Fingerprint, Keyring};
use secondwind_protocol::{Farewell, Goodbye, TICKS_PER_SECOND};
use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::{Semaphore, mpsc, watch};
use tokio::task::JoinSet;

/// With many more handshakes than this in flight, a server starts to lose them.
const HANDSHAKES: usize = 64;
/// A socket for each bot costs a third more CPU than a few that are shared.
const BOTS_PER_SOCKET: u32 = 250;
const WELCOME_WITHIN: Duration = Duration::from_secs(10);

/// A load to put on a server.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Swarm {
    /// The server.
    pub server: SocketAddr,
    /// How many bots join.
    pub bots: u32,
    /// How long they play, counted from when the last one has joined or failed to.
    pub duration: Duration,
    /// How they play. The default is to wander.
    pub behaviour: Behaviour,
    /// The server's fingerprint. By default it is remembered from first use.
    pub fingerprint: Option<Fingerprint>,
    /// A bot's name is this and its number. The default is random, so that swarms never collide.
    pub prefix: Option<String>,
}

/// What a swarm measured.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct SwarmReport {
    /// How many bots the server welcomed.
    pub joined: u32,
    /// How many were not welcomed, or were disconnected before the end.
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

/// What one bot saw.
#[derive(Default)]
struct Log {
    joined: bool,
    snapshots: (u32, u32),
    rtts: Vec<Duration>,
    failure: Option<String>,
}

impl Swarm {
    /// `bots` bots that play on `server` for `duration`.
    pub fn new(server: SocketAddr, bots: u32, duration: Duration) -> Self {
        Self {
            server,
            bots,
            duration,
            behaviour: Behaviour::Wander,
            fingerprint: None,
            prefix: None,
        }
    }

    /// Joins, plays and leaves. It fails as a whole only if the first connection does.
    pub async fn run(&self, keyring: &Keyring) -> Result<SwarmReport, ConnectError> {
        let (server, behaviour) = (self.server, self.behaviour);
        let sockets = 0..self.bots.div_ceil(BOTS_PER_SOCKET).max(1);
        let dialers = sockets.map(|_| Dialer::reaching(server)).collect::<Result<Vec<_>, _>>()?;
        let (wire, fingerprint) = match self.fingerprint {
            Some(given) => dialers[0].dial(server, Some(given)).await?,
            None => dialers[0].dial_known(server, keyring).await?,
        };
        let random = getrandom::u32().map_err(|why| std::io::Error::other(why.to_string()))?;
        let prefix = self.prefix.clone().unwrap_or_else(|| format!("bot{random:08x}-"));

        let handshakes = Arc::new(Semaphore::new(HANDSHAKES));
        let (joining, mut all_joined) = mpsc::channel::<()>(1);
        let (announce, stage) = watch::channel(Stage::Joining);
        let (mut first, mut bots) = (Some(wire), JoinSet::new());
        for (number, dialer) in (1..=self.bots).zip(dialers.iter().cloned().cycle()) {
            let identity = keyring.identity(fingerprint, &format!("{prefix}{number}"));
            let turn = (handshakes.clone().acquire_owned().await, joining.clone());
            let (wire, stage) = (first.take(), stage.clone());
            bots.spawn(async move {
                let wire = match wire {
                    Some(wire) => wire,
                    None => dialer.dial(server, Some(fingerprint)).await?.0,
                };
                let bot = welcomed(Bot::new(Client::new(&identity, number.into()), wire)).await?;
                drop(turn);
                Ok::<_, ConnectError>(play(bot, behaviour, stage).await)
            });
        }
        drop((joining, first));
        // Nothing is ever sent: the channel closes when the last bot lets go of it.
        all_joined.recv().await;
        announce.send_replace(Stage::Playing);

        let timer = tokio::time::sleep(self.duration);
        let failed =
            |error: ConnectError| Log { failure: Some(error.to_string()), ..Log::default() };
        let timer = tokio::spawn(async move {
            timer.await;
            announce.send_replace(Stage::Over);
        });
        let logs = bots.join_all().await.into_iter().map(|log| log.unwrap_or_else(failed));
        timer.abort();
        for dialer in dialers {
            dialer.drain().await;
        }
        Ok(SwarmReport::of(logs))
    }
}

async fn welcomed(mut bot: Bot) -> Result<Bot, Goodbye> {
    let late = |_| Goodbye::new(Farewell::Silent, "no welcome came");
    tokio::time::timeout(WELCOME_WITHIN, bot.until(Client::is_welcomed)).await.map_err(late)??;
    Ok(bot)
}

async fn play(mut bot: Bot, behaviour: Behaviour, stage: watch::Receiver<Stage>) -> Log {
    let mut log = Log { joined: true, ..Log::default() };
    bot.client().act(behaviour.into());
    for tick in (0..TICKS_PER_SECOND).cycle() {
        log.failure = bot.tick().await.err().map(|goodbye| format!("disconnected: {goodbye}"));
        let stage = *stage.borrow();
        if stage == Stage::Over || (stage == Stage::Playing && tick == 0) {
            log.rtts.push(bot.rtt());
        }
        if log.failure.is_some() || stage == Stage::Over {
            break;
        }
    }
    log.snapshots = bot.client().snapshots();
    bot.quit().await;
    log
}

impl SwarmReport {
    fn of(logs: impl Iterator<Item = Log>) -> Self {
        let (mut report, mut rtts, mut received, mut sent) =
            (Self::default(), Vec::new(), 0.0, 0.0);
        for log in logs {
            report.joined += u32::from(log.joined);
            received += f64::from(log.snapshots.0);
            sent += f64::from(log.snapshots.1);
            rtts.extend(log.rtts);
            if let Some(why) = log.failure {
                report.failed += 1;
                *report.failures.entry(why).or_default() += 1;
            }
        }
        rtts.sort_unstable();
        let p99 = rtts.get(rtts.len() * 99 / 100).copied().unwrap_or_default();
        Self { delivered: received / sent.max(1.0), rtt_p99_ms: p99.as_secs_f64() * 1e3, ..report }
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
