//! The bots of a benchmark, and their counts.
//!
//! Thousands must fit on one core, so they share one loop. Each ticks by its own clock, as a real
//! client does. The floor is measured with the same loop.

use super::latency::InputTimer;
use super::load::Load;
use secondwind_bots::Tally;
use secondwind_sim::protocol::quic::Wire;
use secondwind_sim::protocol::{
    Datagram, Farewell, Goodbye, Packet, Snapshot, TICK, TICKS_PER_SECOND, Ticks, codec,
};
use secondwind_sim::{Client, ConnectError, Dialer};
use std::net::SocketAddr;
use std::time::{Duration, Instant};
use tokio::task::JoinSet;

/// Bots that only walk have no use for entities, so just one in this many keeps track of them.
const WATCHERS: u32 = 20;
/// How long the loop rests when no bot is due. The timer rounds it up to its next millisecond.
const REST: Duration = Duration::from_micros(100);
/// The sockets' tasks send after this many bots' ticks, rather than after the whole crowd's.
const TICKS_AT_ONCE: u32 = 32;
/// One bot in this many times its inputs. To see snapshots soon, it reads on every pass of the loop.
const TIMED: u32 = 5;

/// Whether the bots play a game, or only exchange datagrams.
#[derive(Clone, Copy)]
pub enum Role {
    Player(Load),
    /// For the floor: a hello, and then datagrams of this size.
    Blank(usize),
}

/// Bots that send a datagram every tick.
pub struct Crowd {
    role: Role,
    bots: Vec<Bot>,
    sample: Sample,
    /// Who joined and who failed, over the whole run rather than one sample.
    pub logins: Tally,
}

struct Bot {
    number: u32,
    /// When its next tick is.
    due: Instant,
    wire: Wire,
    client: Box<Client>,
    /// Only timed bots have a timer.
    timer: Option<InputTimer>,
    /// The number of the newest snapshot.
    latest: u32,
    played: u32,
}

/// Sums over all bots, for one stretch of play.
#[derive(Default)]
pub struct Sample {
    /// The snapshots and round trips.
    pub tally: Tally,
    pub inputs: u64,
    pub input_bytes: u64,
    pub snapshot_bytes: u64,
    /// For each input of a timed bot, how long it took to show in a snapshot.
    pub input_delays: Vec<Duration>,
    /// How far the bots have walked.
    pub blocks: f64,
    // The rest come from each watcher, on every tick.
    pub looks: u64,
    pub in_sight: u64,
    pub stalest: Ticks,
    pub stalest_teammate: Ticks,
}

impl Sample {
    fn look(&mut self, client: &Client) {
        let view = client.view();
        self.looks += 1;
        for seen in view.entities() {
            self.in_sight += 1;
            self.stalest = self.stalest.max(seen.tick.until(view.now()));
        }
        let mates = view.teammates().filter_map(|card| view.entity(card.id));
        self.stalest_teammate =
            mates.map(|seen| seen.tick.until(view.now())).fold(self.stalest_teammate, Ticks::max);
    }
}

impl Crowd {
    /// Returns once every bot has had its first snapshot, or has failed.
    pub async fn join(server: SocketAddr, count: u32, role: Role) -> anyhow::Result<Self> {
        let dialers = Dialer::pool(server, count)?;
        let mut crowd =
            Self { role, bots: Vec::new(), sample: Sample::default(), logins: Tally::default() };
        let mut to_dial = (0..count).zip(dialers.into_iter().cycle());
        let mut dialling = JoinSet::<Result<_, ConnectError>>::new();
        loop {
            let waiting = dialling.len() + crowd.bots.iter().filter(|bot| bot.latest == 0).count();
            for (number, dialer) in to_dial.by_ref().take(Dialer::MAX_HANDSHAKES - waiting) {
                dialling.spawn(async move { Ok((number, dialer.dial(server, None).await?.0)) });
            }
            if waiting == 0 && dialling.is_empty() {
                return Ok(crowd);
            }
            crowd.pass().await;
            while let Some(dialled) = dialling.try_join_next() {
                match dialled? {
                    Ok((number, wire)) => crowd.bots.push(Bot::new(role, number, wire)),
                    Err(why) => crowd.logins.add_failure(why),
                }
            }
        }
    }

    /// Plays for this long, and adds the counts to `so_far`.
    pub async fn play(&mut self, time: Duration, so_far: Sample) -> Sample {
        let end = Instant::now() + time;
        self.sample = so_far;
        while Instant::now() < end {
            self.pass().await;
        }
        std::mem::take(&mut self.sample)
    }

    pub fn leave(&mut self) {
        let goodbye = Goodbye::new(Farewell::Quit, "the benchmark is over");
        for bot in &mut self.bots {
            bot.wire.send(Packet::Close(goodbye.clone()));
        }
    }

    /// Ticks each bot that is due, or rests if none is.
    async fn pass(&mut self) {
        let (mut ticked, mut at, now) = (0, 0, Instant::now());
        while let Some(bot) = self.bots.get_mut(at) {
            at += 1;
            let is_due = bot.due <= now;
            if !is_due && bot.timer.is_none() {
                continue;
            }
            let was_in = bot.latest > 0;
            let ended = bot.receive(self.role, &mut self.sample);
            self.logins.joined += u32::from(!was_in && bot.latest > 0);
            if let Some(why) = ended {
                self.logins.add_failure(why);
                at -= 1;
                self.bots.remove(at);
            } else if is_due {
                bot.send(self.role, &mut self.sample);
                // One late tick is made up for. More are lost, and show as inputs that were not sent.
                bot.due = (bot.due + bot.client.end_tick()).max(now - TICK);
                ticked += 1;
                if ticked % TICKS_AT_ONCE == 0 {
                    tokio::task::yield_now().await;
                }
            }
        }
        if ticked == 0 {
            tokio::time::sleep_until((now + REST).into()).await;
        } else {
            tokio::task::yield_now().await;
        }
    }
}

impl Bot {
    fn new(role: Role, number: u32, wire: Wire) -> Self {
        let load = if let Role::Player(load) = role { load } else { Load::Spread };
        let client = Client::new(&load.identity(number), number.into());
        let timer = number.is_multiple_of(TIMED).then(InputTimer::default);
        // Until the server has told them otherwise, players tick anywhere in its tick.
        let due = Instant::now() + TICK * (number % 51) / 51;
        Self { number, due, wire, client: Box::new(client), timer, latest: 0, played: 0 }
    }

    fn watches(&self) -> bool {
        self.number.is_multiple_of(WATCHERS)
    }

    fn receive(&mut self, role: Role, sample: &mut Sample) -> Option<Goodbye> {
        let needs_entities = self.watches() || matches!(role, Role::Player(load) if load.fights());
        let mut ended = None;
        self.wire.receive(|mut packet| {
            match &mut packet {
                Packet::Datagram(bytes)
                    if matches!(role, Role::Player(_)) && !Datagram::is_snapshot(bytes) => {}
                Packet::Datagram(bytes) => {
                    let mut entities = &bytes[..];
                    let number = match role {
                        Role::Player(_) => {
                            Snapshot::take_head(&mut entities).map_or(0, |head| head.number)
                        }
                        Role::Blank(_) => codec::flat::take(&mut entities).unwrap_or(0),
                    };
                    sample.tally.snapshots_sent += u64::from(number.saturating_sub(self.latest));
                    // A snapshot that was overtaken came too late to be used.
                    sample.tally.snapshots_received += u64::from(number > self.latest);
                    self.latest = self.latest.max(number);
                    sample.snapshot_bytes += bytes.len() as u64;
                    if let Some(timer) = &mut self.timer {
                        timer.note_snapshot(bytes, &mut sample.input_delays);
                    }
                    if !needs_entities {
                        bytes.truncate(bytes.len() - entities.len());
                    }
                }
                Packet::Close(goodbye) => ended = Some(goodbye.clone()),
                _ => {}
            }
            if let Role::Player(_) = role {
                self.client.receive(packet);
            }
        });
        ended
    }

    fn send(&mut self, role: Role, sample: &mut Sample) {
        let packets = match role {
            Role::Blank(bytes) => {
                // As in a game, the hello opens the connection's lanes.
                let mut packets = self.client.transmit();
                packets.push(Packet::Datagram(vec![0; bytes].into()));
                packets
            }
            Role::Player(load) => {
                self.play(load, sample);
                self.client.transmit()
            }
        };
        for packet in packets {
            if let Packet::Datagram(bytes) = &packet {
                sample.inputs += 1;
                sample.input_bytes += bytes.len() as u64;
                if let Some(timer) = &mut self.timer {
                    timer.note_inputs(bytes);
                }
            }
            self.wire.send(packet);
        }
    }

    fn play(&mut self, load: Load, sample: &mut Sample) {
        self.client.take_events();
        if self.client.is_playing() {
            let from = self.client.view().position();
            load.drive(&mut self.client, self.number, self.played);
            self.client.tick();
            sample.blocks += (self.client.view().position() - from).with_y(0.0).length();
            self.played += 1;
        }
        if (self.latest + self.number).is_multiple_of(TICKS_PER_SECOND) {
            sample.tally.rtts.push(self.wire.look(|connection| connection.round_trip()));
        }
        if self.watches() {
            sample.look(&self.client);
        }
    }
}
