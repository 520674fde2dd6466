//! The loads: the world that each is played in, and what its bots do.

use secondwind_sim::protocol::movement::{Input, direction_of};
use secondwind_sim::{Behaviour, Client, Identity};
use secondwind_worlds::WORLDS;
use std::f64::consts::{PI, TAU};
use std::fmt::Write;

const TEAM: u32 = 4;
const NPCS_PER_BOT: u32 = 10;
/// How far a client sees.
const SIGHT: f64 = 48.0;
/// How many others a bot in the middle of the spread sees. Bots at the edge see fewer, which brings
/// the mean a little above 20.
const NEIGHBOURS: f64 = 25.5;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Load {
    /// Walking, each in sight of about 20 others
    Spread,
    /// Walking in teams of four, all in sight of each other
    Crowd,
    /// Fighting ten NPCs each, with downs and revives throughout
    Battle,
    /// Sprinting into new hills
    Explore,
    /// Raiding `outpost` in squads of four, each in a match of its own
    Raids,
    /// Raiding `outpost` in a private match each, beside three of the server's own bots
    Solo,
}

/// `count` points that fill a disc evenly.
fn disc(count: u32, radius: f64) -> impl Iterator<Item = (f64, f64)> {
    (0..count).map(move |at| {
        let (sin, cos) = (f64::from(at) * PI * (3.0 - 5f64.sqrt())).sin_cos();
        let distance = radius * ((f64::from(at) + 0.5) / f64::from(count)).sqrt();
        (cos * distance, sin * distance)
    })
}

impl Load {
    pub fn bots(self) -> u32 {
        match self {
            Load::Spread | Load::Crowd | Load::Raids => 1000,
            Load::Battle => 200,
            Load::Explore | Load::Solo => 100,
        }
    }

    /// How many matches the bots are spread over, if they do not share one game.
    pub fn matches(self, bots: u32) -> Option<u32> {
        match self {
            Load::Raids => Some(bots.div_ceil(TEAM)),
            Load::Solo => Some(bots),
            _ => None,
        }
    }

    /// Who bot `number` logs in as. The server's own bots have the names that begin with `bot`.
    pub fn identity(self, number: u32) -> Identity {
        let identity = Identity::new(&format!("sim{number}"), [0; 32]);
        if self == Load::Solo { identity.in_private_match() } else { identity }
    }

    /// Whether every bot needs to know what is around it.
    pub fn fights(self) -> bool {
        matches!(self, Load::Battle | Load::Raids | Load::Solo)
    }

    /// The `world.toml`. Joiners are dealt to the teams in turn, which is what places them.
    pub fn world(self, bots: u32) -> String {
        let (teams, radius) = match self {
            Load::Spread => (bots.div_ceil(TEAM), SIGHT * (f64::from(bots) / NEIGHBOURS).sqrt()),
            Load::Crowd => (bots.div_ceil(TEAM), 18.0),
            Load::Battle => (bots.div_ceil(TEAM), 8.0 * f64::from(bots).sqrt()),
            Load::Explore => (bots, 200.0 * f64::from(bots).sqrt()),
            Load::Raids | Load::Solo => {
                let outpost = WORLDS.iter().find(|(name, _)| *name == "outpost");
                return outpost.expect("it is built in").1.to_owned();
            }
        };
        let (kind, y) = if self == Load::Explore { ("hills", 90) } else { ("flat", 64) };
        let mut text = format!(
            "name = 'bench'\nborder = 100000\nspawn = [0.5, 64, 0.5]\nterrain = {{ kind = '{kind}', height = 64 }}\n\
             loadout = [{{ item = 'sword' }}]\n[rules]\npreset = 'gravestone'\nhazards.fall_damage = 0\n\
             [npcs.raider]\nweapon.damage = 1\n"
        );
        for (at, (x, z)) in disc(teams, radius).enumerate() {
            let _ = writeln!(text, "[[teams]]\nname = 'team{at}'\nspawn = [{x:.1}, {y}, {z:.1}]");
        }
        for (x, z) in disc(if self == Load::Battle { bots * NPCS_PER_BOT } else { 0 }, radius) {
            let _ = writeln!(
                text,
                "[[spawns]]\nnpc = 'raider'\nat = [{x:.1}, 64, {z:.1}]\nrespawn_seconds = 1"
            );
        }
        text
    }

    /// Sets bot `number`'s controls for its `tick`th tick.
    pub fn drive(self, client: &mut Client, number: u32, tick: u32) {
        let heading = (number.wrapping_mul(157) % 256) as u8;
        let circle = |radius: f64| {
            let turned = f64::from(tick) * 0.2 / radius / TAU * 256.0;
            Input::toward(direction_of(heading.wrapping_add(turned as u32 as u8)))
        };
        match self {
            Load::Spread => client.steer(Some(circle(12.0))),
            Load::Crowd => client.steer(Some(circle(2.5))),
            Load::Battle | Load::Raids | Load::Solo if tick > 0 => {}
            Load::Raids | Load::Solo => _ = client.act(Behaviour::Squad.into()),
            Load::Battle => {
                let medic = number.is_multiple_of(3);
                client.act(if medic { Behaviour::Medic } else { Behaviour::Squad }.into());
            }
            Load::Explore => {
                // The bot weaves, so that a cliff turns it aside rather than stops it.
                let weave = [0, 40, 0, 216][tick as usize / 60 % 4];
                let ahead = Input::toward(direction_of(heading.wrapping_add(weave)));
                client.steer(Some(Input { sprint: true, jump: true, ..ahead }));
            }
        }
    }
}
