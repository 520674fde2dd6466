//! `secondwind-sim bench`: a real server on one core, and bots on another.

mod aim;
mod crowd;
mod floor;
mod latency;
mod load;
mod process;

pub use floor::Floor;

use anyhow::{Context, ensure};
use clap::value_parser;
use crowd::{Crowd, Role, Sample};
use load::Load;
use process::{Cores, Metrics, Process};
use secondwind::Admin;
use secondwind_bots::percentile_ms;
use secondwind_sim::protocol::{TICK, TICKS_PER_SECOND};
use serde::Serialize;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

/// How long after the last join the measuring starts, so that first terrain is not counted.
const SETTLE: Duration = Duration::from_secs(6);
/// The floor is steady, so it needs no longer than this.
const FLOOR_SECONDS: u64 = 10;
const NEW_MATCH_TRIES: u32 = 9;
/// Bots that send less than this share of their inputs have not kept up.
const KEPT_UP: f64 = 0.98;

/// Either a load on a real server, or a benchmark that needs none.
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
pub struct Bench {
    #[command(subcommand)]
    in_virtual_time: Option<InVirtualTime>,
    #[command(flatten)]
    load: Option<Args>,
}

#[derive(clap::Subcommand)]
enum InVirtualTime {
    /// In virtual time: how often a shot hits, and a prediction is corrected, on each link
    Aim(aim::Args),
}

impl Bench {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match (self.in_virtual_time, self.load) {
            (Some(InVirtualTime::Aim(args)), _) => args.run(),
            (None, Some(args)) => args.run(),
            (None, None) => anyhow::bail!("name a load, or `aim`"),
        }
    }
}

#[derive(clap::Args)]
pub struct Args {
    /// The load: what the bots do
    load: Load,
    /// How many join [default: 1000 for spread, crowd and raids, 200 for battle, 100 for explore and solo]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=10_000))]
    bots: Option<u32>,
    /// How long to measure for
    #[arg(long, value_name = "S", default_value_t = 20, value_parser = value_parser!(u64).range(1..=3600))]
    seconds: u64,
    /// How many cores the server may use. Only raids and solo have work for more than one
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..))]
    cores: u16,
    /// Hide enemies behind walls, with `visibility.walls`
    #[arg(long)]
    walls: bool,
    /// Add this Lua script to the world, to see what it costs
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

/// docs/internals/performance.md says how each figure is measured.
#[derive(Serialize)]
struct Figures {
    joined: u32,
    failed: u32,
    join_seconds: f64,
    tps_while_joining: f64,
    tps: f64,
    overloaded_ticks: f64,
    tick_p99_ms: f64,
    delivered: f64,
    rtt_p99_ms: f64,
    input_p50_ms: f64,
    input_p99_ms: f64,
    server_us_per_player_tick: f64,
    floor_us_per_player_tick: f64,
    floor_delivered: f64,
    server_rss_mb: f64,
    server_rss_mb_halfway: f64,
    down_kb_per_player_s: f64,
    snapshot_bytes_per_player_s: f64,
    packets_per_player_tick: f64,
    in_sight: f64,
    stalest_s: f64,
    stalest_teammate_s: f64,
    blocks_per_bot_s: f64,
    downs: f64,
    revives: f64,
    bots_cpu_percent: f64,
    bots_kept_up: bool,
    phase_ms: std::collections::BTreeMap<String, f64>,
    #[serde(flatten)]
    matches: Option<MatchFigures>,
}

/// The figures that only `raids` and `solo` have.
#[derive(Serialize)]
struct MatchFigures {
    matches: u32,
    mb_per_match: f64,
    new_match_ms: f64,
    skipped_match_ticks: f64,
}

/// Measurements of a server and the bots over the same stretch of time.
struct Window {
    seconds: f64,
    server_cpu: f64,
    bots_cpu: f64,
    rss_halfway: f64,
    sample: Sample,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let json = self.json;
        let figures = runtime.block_on(self.measure())?;
        let value = serde_json::to_value(&figures)?;
        if json {
            writeln!(io::stdout(), "{value}")?;
        } else {
            for (name, figure) in value.as_object().into_iter().flatten() {
                writeln!(io::stdout(), "{name:28} {figure}")?;
            }
        }
        if !figures.bots_kept_up {
            eprintln!(
                "The bots could not keep up, so the server had less to do than it should: do not use these figures."
            );
        }
        let skipped = figures.matches.as_ref().is_some_and(|it| it.skipped_match_ticks > 0.0);
        let shed = figures.overloaded_ticks > 0.0 || skipped;
        if shed {
            eprintln!("The server was overloaded, so it sent less than it should.");
        }
        Ok(ExitCode::from(u8::from(figures.failed > 0 || !figures.bots_kept_up || shed)))
    }

    async fn measure(self) -> anyhow::Result<Figures> {
        let bots = self.bots.unwrap_or(self.load.bots());
        let cores = Cores::find(self.cores.into())?;
        let folder = tempfile::tempdir()?;
        let own_program = std::env::current_exe()?;
        std::fs::write(folder.path().join("world.toml"), self.load.world(bots))?;
        let program = own_program.with_file_name("secondwind");
        ensure!(
            program.exists(),
            "{} is missing: build it with `cargo build --release --workspace`",
            program.display()
        );
        let mut serve = Command::new(program);
        serve
            .current_dir(&folder)
            .args("serve . --data data --bind 127.0.0.1:0 --admin 127.0.0.1:0".split(' '));
        if self.walls {
            serve.args(["--set", "rules.visibility.walls=true"]);
        }
        if self.load == Load::Solo {
            serve.args(["--set", "rules.round.fill_with_bots=true"]);
        }
        if let Some(script) = &self.script {
            let copy = std::fs::copy(script, folder.path().join("script.lua"));
            copy.with_context(|| format!("cannot read {}", script.display()))?;
            serve.args(["--set", "scripts=[script.lua]"]);
        }
        if let Some(matches) = self.load.matches(bots) {
            // The spare match is for timing a new match.
            serve.args(["--matches", &(matches + 1).to_string()]);
        }
        // The server stops by itself if this program is killed.
        let server = cores.start(serve.args(["--stop-when-empty", "30"]))?;

        eprintln!("{bots} bots are joining");
        let began = Instant::now();
        let at_first = server.metrics()?;
        let mut crowd = Crowd::join(server.quic, bots, Role::Player(self.load)).await?;
        let join_seconds = began.elapsed().as_secs_f64();
        let matches = self
            .load
            .matches(bots)
            .map(|_| server.metrics())
            .transpose()?
            .map(|now| now.level("matches"));
        let games = matches.unwrap_or(1.0).max(1.0);
        // Matches open one by one, so the join phase counts the server's steps, not matches' ticks.
        let joining = server.metrics()?.since(&at_first);
        let tps_while_joining = joining.steps() / join_seconds;
        crowd.play(SETTLE, Sample::default()).await;
        eprintln!("measuring the server for {} s", self.seconds);
        let before = server.metrics()?;
        let played = Window::over(self.seconds, &server, &mut crowd).await?;
        let (counted, rss): (Metrics, _) =
            (server.metrics()?.since(&before), server.peak_rss_mb()?);
        let new_match_ms = match matches {
            Some(_) => time_new_match(&folder.path().join("data"), &mut crowd).await?,
            None => 0.0,
        };
        crowd.leave();
        for (why, count) in &crowd.logins.failures {
            eprintln!("{count} failed: {why}");
        }
        let joined = crowd.logins.joined;
        let failed = crowd.logins.failed();
        drop(server);

        eprintln!("measuring the floor");
        let Sample { inputs, input_bytes, snapshot_bytes, .. } = played.sample;
        let snapshots = played.sample.tally.snapshots_received;
        let up = input_bytes / inputs.max(1);
        let down = snapshot_bytes / snapshots.max(1);
        let seconds = self.seconds.min(FLOOR_SECONDS);
        let bare = cores.start(Command::new(own_program).arg("floor").arg(down.to_string()))?;
        let mut floor_crowd =
            Crowd::join(bare.quic, joined.max(1), Role::Blank(up as usize)).await?;
        floor_crowd.play(SETTLE / 3, Sample::default()).await;
        let floor = Window::over(seconds, &bare, &mut floor_crowd).await?;

        let players = f64::from(joined.max(1));
        let player_seconds = players * played.seconds;
        let ticks = counted.total("ticks") / games;
        let sample = &played.sample;
        let nominal = |window: &Window| players * window.seconds * f64::from(TICKS_PER_SECOND);
        let round = |figure: f64| (figure * 1e4).round() / 1e4;
        Ok(Figures {
            joined,
            failed,
            join_seconds: round(join_seconds),
            tps_while_joining: round(tps_while_joining),
            tps: round(ticks / played.seconds),
            overloaded_ticks: counted.total("overloaded_ticks"),
            tick_p99_ms: round(counted.quantile("tick_seconds", 0.99) * 1e3),
            delivered: round(sample.tally.delivered()),
            rtt_p99_ms: round(sample.tally.rtt_p99_ms()),
            input_p50_ms: round(percentile_ms(&sample.input_delays, 50)),
            input_p99_ms: round(percentile_ms(&sample.input_delays, 99)),
            server_us_per_player_tick: round(played.server_cpu * 1e6 / (players * ticks)),
            floor_us_per_player_tick: round(
                floor.server_cpu * 1e6 / floor.sample.tally.snapshots_sent.max(1) as f64,
            ),
            floor_delivered: round(floor.sample.tally.delivered()),
            server_rss_mb: round(rss),
            server_rss_mb_halfway: round(played.rss_halfway),
            down_kb_per_player_s: round(counted.total("sent_bytes") / 1e3 / player_seconds),
            snapshot_bytes_per_player_s: round(snapshot_bytes as f64 / player_seconds),
            packets_per_player_tick: round(
                (counted.total("sent_packets") + counted.total("received_packets"))
                    / (players * ticks),
            ),
            in_sight: round(sample.in_sight as f64 / sample.looks.max(1) as f64),
            stalest_s: sample.stalest.seconds(),
            stalest_teammate_s: sample.stalest_teammate.seconds(),
            blocks_per_bot_s: round(sample.blocks / player_seconds),
            downs: counted.total("downs"),
            revives: counted.total("revives"),
            bots_cpu_percent: round(played.bots_cpu / played.seconds * 100.0),
            bots_kept_up: [&played, &floor]
                .iter()
                .all(|window| window.sample.inputs as f64 >= KEPT_UP * nominal(window)),
            phase_ms: counted
                .phases()
                .map(|(phase, seconds)| (phase, round(seconds * 1e3 / ticks)))
                .collect(),
            matches: match matches {
                Some(matches) => Some(MatchFigures {
                    matches: matches as u32,
                    mb_per_match: round((rss - bare.peak_rss_mb()?) / games),
                    new_match_ms: round(new_match_ms),
                    skipped_match_ticks: counted.total("skipped_match_ticks"),
                }),
                None => None,
            },
        })
    }
}

/// How long `match create` takes while the bots play on, as the median of a few tries.
async fn time_new_match(data: &Path, crowd: &mut Crowd) -> anyhow::Result<f64> {
    let admin = Admin::open(data)?;
    let tries = tokio::task::spawn_blocking(move || {
        let time_one = |_| {
            let began = Instant::now();
            admin.command("match create outpost --id timed")?;
            let took = began.elapsed();
            admin.command("match close timed")?;
            anyhow::Ok(took)
        };
        (0..NEW_MATCH_TRIES).map(time_one).collect::<anyhow::Result<Vec<_>>>()
    });
    while !tries.is_finished() {
        crowd.play(TICK, Sample::default()).await;
    }
    Ok(percentile_ms(&tries.await??, 50))
}

impl Window {
    async fn over(seconds: u64, server: &Process, crowd: &mut Crowd) -> anyhow::Result<Self> {
        let cpu = || anyhow::Ok((server.cpu_seconds()?, process::cpu_seconds(std::process::id())?));
        let began = Instant::now();
        let before = cpu()?;
        let half = Duration::from_secs(seconds) / 2;
        let sample = crowd.play(half, Sample::default()).await;
        let rss_halfway = server.peak_rss_mb()?;
        let sample = crowd.play(half, sample).await;
        let after = cpu()?;
        let seconds = began.elapsed().as_secs_f64();
        Ok(Self {
            seconds,
            server_cpu: after.0 - before.0,
            bots_cpu: after.1 - before.1,
            rss_halfway,
            sample,
        })
    }
}
