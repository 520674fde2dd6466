//! The bots of a benchmark, and what they count.

use super::load::Load;
use secondwind_sim::protocol::quic::Wire;
use secondwind_sim::protocol::{Farewell, Goodbye, Packet, TICK, TICKS_PER_SECOND, Ticks};
use secondwind_sim::{Client, Dialer, Identity};
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinSet;
use tokio::time::{Instant, MissedTickBehavior, interval_at};

const HANDSHAKES: u32 = 64;
const BOTS_PER_SOCKET: u32 = 250;

/// Bots that send a datagram every tick.
pub struct Crowd {
    bots: JoinSet<Ending>,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    tally: Mutex<Tally>,
    leaving: AtomicBool,
}

/// Whether a bot got in, and why it failed if it did.
type Ending = (bool, Option<String>);

/// Sums over all bots.
#[derive(Default)]
pub struct Tally {
    pub inputs: u64,
    pub input_bytes: u64,
    pub snapshots: u64,
    pub snapshot_bytes: u64,
    /// How many snapshots the server numbered.
    pub sent: u64,
    pub blocks: f64,
    // The rest is sampled from each bot once a second.
    pub rtts: Vec<Duration>,
    pub in_sight: u64,
    pub stalest: Ticks,
    pub stalest_teammate: Ticks,
}

/// What is at the bot's end of a connection.
#[derive(Clone, Copy)]
enum Role {
    Player(Load),
    /// For the floor: datagrams of this size, and nothing else.
    Blank(usize),
}

impl Tally {
    pub fn delivered(&self) -> f64 {
        self.snapshots as f64 / self.sent.max(1) as f64
    }

    pub fn rtt_p99_ms(&self) -> f64 {
        let mut rtts = self.rtts.clone();
        rtts.sort_unstable();
        rtts.get(rtts.len() * 99 / 100).map_or(0.0, |rtt| rtt.as_secs_f64() * 1e3)
    }

    fn sample(&mut self, client: &Client) {
        let view = client.view();
        let age = |id| view.entity(id).map_or(Ticks::ZERO, |seen| seen.tick.until(view.now()));
        for seen in view.entities() {
            self.in_sight += 1;
            self.stalest = self.stalest.max(seen.tick.until(view.now()));
        }
        self.stalest_teammate =
            view.teammates().map(|card| age(card.id)).fold(self.stalest_teammate, Ticks::max);
    }
}

impl Shared {
    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Crowd {
    /// Returns once every bot has been welcomed or has failed.
    pub async fn join(server: SocketAddr, bots: u32, load: Load) -> anyhow::Result<Self> {
        Self::gather(server, bots, Role::Player(load)).await
    }

    pub async fn join_floor(server: SocketAddr, bots: u32, bytes: usize) -> anyhow::Result<Self> {
        Self::gather(server, bots, Role::Blank(bytes)).await
    }

    async fn gather(server: SocketAddr, count: u32, role: Role) -> anyhow::Result<Self> {
        let dialers = (0..count.div_ceil(BOTS_PER_SOCKET)).map(|_| Dialer::reaching(server));
        let dialers: Vec<Dialer> = dialers.collect::<Result<_, _>>()?;
        let (turns, start) = (Arc::new(Semaphore::new(HANDSHAKES as usize)), Instant::now());
        let (mut bots, shared) = (JoinSet::new(), Arc::<Shared>::default());
        for (number, dialer) in (0..count).zip(dialers.into_iter().cycle()) {
            let (turn, shared) = (turns.clone().acquire_owned().await?, shared.clone());
            // Real players' clocks are not in step.
            let phase = start + TICK * (number % 50) / 50;
            bots.spawn(async move {
                match dialer.dial(server, None).await {
                    Ok((wire, _)) => play(wire, (number, phase), role, turn, &shared).await,
                    Err(error) => (false, Some(error.to_string())),
                }
            });
        }
        drop(turns.acquire_many(HANDSHAKES).await?);
        Ok(Self { bots, shared })
    }

    /// What has been counted since the last call.
    pub fn take_tally(&self) -> Tally {
        std::mem::take(&mut self.shared.tally())
    }

    /// Returns how many joined and how many failed, and says why they did.
    pub async fn leave(self) -> (u32, u32) {
        self.shared.leaving.store(true, Ordering::Relaxed);
        let (mut joined, mut failures) = (0, std::collections::BTreeMap::<String, u32>::new());
        for (got_in, failure) in self.bots.join_all().await {
            joined += u32::from(got_in);
            failure.into_iter().for_each(|why| *failures.entry(why).or_default() += 1);
        }
        failures.iter().for_each(|(why, count)| eprintln!("{count} failed: {why}"));
        (joined, failures.values().sum())
    }
}

async fn play(
    mut wire: Wire,
    (number, phase): (u32, Instant),
    role: Role,
    turn: OwnedSemaphorePermit,
    shared: &Shared,
) -> Ending {
    let mut client = Client::new(&Identity::new(&format!("bot{number}"), [0; 32]), number.into());
    let (mut clock, mut turn, mut latest, mut played) =
        (interval_at(phase, TICK), Some(turn), 0, 0);
    clock.set_missed_tick_behavior(MissedTickBehavior::Skip);
    while !shared.leaving.load(Ordering::Relaxed) {
        clock.tick().await;
        let (mut tally, mut ended) = (shared.tally(), None);
        wire.receive(|packet| {
            match &packet {
                Packet::Datagram(bytes) => {
                    // Both servers begin each datagram with its number.
                    let numbered: u32 =
                        secondwind_sim::protocol::codec::take(&mut &bytes[..]).unwrap_or(0);
                    tally.sent += u64::from(numbered.saturating_sub(latest));
                    (tally.snapshots, latest) = (tally.snapshots + 1, latest.max(numbered));
                    tally.snapshot_bytes += bytes.len() as u64;
                }
                Packet::Close(goodbye) => ended = Some(goodbye.to_string()),
                _ => {}
            }
            if let Role::Player(_) = role {
                client.receive(packet);
            }
        });
        if ended.is_some() {
            return (turn.is_none(), ended);
        }
        turn.take_if(|_| latest > 0);
        let packets = match role {
            Role::Blank(bytes) => vec![Packet::Datagram(vec![0; bytes].into())],
            Role::Player(load) => {
                if client.is_playing() {
                    let from = client.view().position();
                    load.drive(&mut client, number, played);
                    client.tick();
                    tally.blocks += (client.view().position() - from).with_y(0.0).length();
                    played += 1;
                }
                if (played + number).is_multiple_of(TICKS_PER_SECOND) {
                    tally.rtts.push(wire.connection().rtt());
                    tally.sample(&client);
                }
                client.take_events();
                client.transmit()
            }
        };
        for packet in packets {
            if let Packet::Datagram(bytes) = &packet {
                (tally.inputs, tally.input_bytes) =
                    (tally.inputs + 1, tally.input_bytes + bytes.len() as u64);
            }
            wire.send(packet);
        }
    }
    wire.send(Packet::Close(Goodbye::new(Farewell::Quit, "the benchmark is over")));
    (turn.is_none(), None)
}
