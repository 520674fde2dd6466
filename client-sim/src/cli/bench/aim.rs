//! `secondwind-sim bench aim`: hits and corrections on each link, in virtual time.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use secondwind_sim::Client;
use secondwind_sim::protocol::movement::{Input, MIDDLE, direction_of};
use secondwind_sim::protocol::{DVec3, Event, Request, TICK, TICKS_PER_SECOND};
use secondwind_sim::testbed::{Link, Setup, Sim, WorldSource};
use serde::Serialize;
use serde_json::{Map, Value};
use std::io::{self, Write};
use std::process::ExitCode;

const MINUTES: u32 = 20;
/// A little more than the pistol's cooldown.
const TICKS_BETWEEN_SHOTS: u32 = 12;
const BULLETS: u32 = 10_000;
/// The target turns round after running for this many ticks, or at this distance from its start.
const DASH_TICKS: std::ops::Range<u32> = 10..30;
const LANE_BLOCKS: f64 = 5.0;

#[derive(clap::Args)]
pub struct Args {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

/// Each figure has a number for each link. docs/program/netcode.md says how they are measured.
#[derive(Default, Serialize)]
struct Figures {
    hit_percent: Map<String, Value>,
    uncompensated_hit_percent: Map<String, Value>,
    corrections_per_minute: Map<String, Value>,
}

struct Outcome {
    hit_percent: f64,
    corrections_per_minute: f64,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut figures = Figures::default();
        let mut table = "link      hits  with no rewind  corrections a minute\n".to_owned();
        for link in Link::ALL {
            let Outcome { hit_percent, corrections_per_minute } = play(link, 0.25)?;
            let uncompensated = play(link, 0.0)?.hit_percent;
            let name = link.to_string();
            table += &format!(
                "{name:8}{hit_percent:5.1}%{uncompensated:15.1}%{corrections_per_minute:22.2}\n"
            );
            figures.hit_percent.insert(name.clone(), hit_percent.into());
            figures.uncompensated_hit_percent.insert(name.clone(), uncompensated.into());
            figures.corrections_per_minute.insert(name, corrections_per_minute.into());
        }
        let text = if self.json { serde_json::to_string(&figures)? + "\n" } else { table };
        io::stdout().write_all(text.as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }
}

/// One bot shoots at another that strafes, and a third runs in circles and jumps without a pause.
fn play(link: Link, rewind_seconds: f64) -> anyhow::Result<Outcome> {
    let mut sim = start(link, rewind_seconds)?;
    let mut rng = Pcg32::seed_from_u64(0);
    let (mut way, mut turns_at) = (1.0, 0);
    let corrections_before = sim.client("jumper")?.corrections();
    for tick in 0..MINUTES * 60 * TICKS_PER_SECOND {
        let target = sim.lagging_client("target")?;
        if tick >= turns_at || target.view().position().z * way > LANE_BLOCKS {
            way = -way;
            turns_at = tick + rng.random_range(DASH_TICKS);
        }
        target.steer(Some(Input { sprint: true, ..Input::toward(DVec3::Z * way) }));

        let circling = Input::toward(direction_of(tick as u8));
        sim.lagging_client("jumper")?.steer(Some(Input { jump: true, sprint: true, ..circling }));

        let shooter = sim.lagging_client("shooter")?;
        shooter.pass_time(TICK);
        if tick.is_multiple_of(TICKS_BETWEEN_SHOTS) {
            shoot(shooter);
        }
        sim.tick()?;
    }

    let left = sim.lookup("players.shooter.items.bullet")?.as_f64().unwrap_or_default();
    let hits = sim.events().iter().filter(|it| matches!(it.event, Event::Damaged { .. })).count();
    let corrections = sim.client("jumper")?.corrections() - corrections_before;
    Ok(Outcome {
        hit_percent: 100.0 * hits as f64 / (f64::from(BULLETS) - left),
        corrections_per_minute: f64::from(corrections) / f64::from(MINUTES),
    })
}

fn start(link: Link, rewind_seconds: f64) -> anyhow::Result<Sim> {
    let world = WorldSource::new("flat")
        .set(&format!("rules.combat.rewind_seconds={rewind_seconds}"))
        .set("rules.combat.pvp=true")
        .set("rules.player.health=1000000")
        .set("items.pistol.durability=1000000")
        .set(&format!("items.bullet.stack={BULLETS}"));
    let mut sim = Setup::new(world)?.link(link).start()?;
    for name in ["shooter", "target", "jumper"] {
        sim.join(name)?;
    }
    sim.command("team target enemies")?;
    sim.command("tp target 10.5 64 0.5")?;
    sim.command("tp jumper -200.5 64 0.5")?;
    sim.command("give shooter pistol")?;
    sim.command(&format!("give shooter bullet {BULLETS}"))?;
    sim.act("shooter", Request::Equip("pistol".into()).into())?;
    Ok(sim)
}

/// Fires at the target as it is drawn, ahead by as far as it seems to run while the bullet flies.
fn shoot(client: &mut Client) -> Option<()> {
    let view = client.view();
    let target = view.find("target")?;
    let moment = view.moment();
    let drawn = view.position_at(target, moment)?;
    let stride = drawn - view.position_at(target, moment - 1.0)?;
    let blocks_per_tick = view.weapon()?.shot.as_ref()?.speed / f64::from(TICKS_PER_SECOND);
    // A bullet covers its first stretch on the tick that fires it.
    let flight_ticks = (view.position().distance(drawn) / blocks_per_tick).floor();
    client.act_at(moment, Request::Shoot(drawn + MIDDLE + stride * flight_ticks).into());
    Some(())
}
