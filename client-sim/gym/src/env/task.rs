//! The tasks: where each is played, how an episode of it is staged, and what it rewards.

use super::yard::Yard;
use rand::RngExt;
use rand_pcg::Pcg32;
use secondwind_sim::protocol::{BlockPos, Ticks};

/// Patients and enemies start at least this many blocks from the rescuers.
const APART: f64 = 10.0;
const GUNNERS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Task {
    /// One round of any world, as it stands.
    Round,
    /// Reach a downed teammate and revive them before they bleed out.
    Rescue,
    /// A rescue while gunners shoot. A hit interrupts a revive.
    RescueUnderFire,
    /// Bring round three casualties under medical rules, with blood for only one.
    Triage,
    /// A rescue with bare hands, from beside a brute that cannot be beaten and can be outrun.
    Decoy,
}

impl Task {
    /// The keys that the task sets in its world. An environment's own settings come after them.
    pub fn settings(self) -> &'static [&'static str] {
        match self {
            // Nobody can act in a lobby, so a wait there would only slow each reset.
            Task::Round => &["rules.round.ready_seconds=0", "rules.round.countdown_seconds=0"],
            Task::Rescue => &["rules.down.seconds=20"],
            Task::RescueUnderFire => &[
                "rules.down.seconds=30",
                r#"loadout=[{ item = "rifle" }, { item = "bullet", count = 60 }]"#,
            ],
            Task::Triage => &["rules.preset=casualty"],
            Task::Decoy => &["rules.down.seconds=40"],
        }
    }

    /// How many players lie waiting for help.
    pub fn patients(self) -> usize {
        match self {
            Task::Round => 0,
            Task::Rescue | Task::RescueUnderFire | Task::Decoy => 1,
            Task::Triage => 3,
        }
    }

    pub fn ticks_per_step(self) -> u32 {
        if self == Task::Round { 1 } else { 4 }
    }

    /// When an episode is cut short.
    pub fn max_ticks(self) -> Ticks {
        Ticks::from_seconds(if self == Task::Round { 600.0 } else { 90.0 })
    }

    /// The reward for each block by which an agent nears a downed teammate.
    pub fn approach_reward(self) -> f64 {
        // A decoy does right to run away.
        if matches!(self, Task::Round | Task::Decoy) { 0.0 } else { 0.05 }
    }

    pub fn rewards(self) -> Vec<(&'static str, f64)> {
        // An interruption takes back what the start earned, so that starting over earns nothing.
        let rescue = [
            ("revived player=ally", 1.0),
            ("revive_started by=me", 0.25),
            ("revive_interrupted by=me", -0.25),
        ];
        match self {
            Task::Round => vec![
                ("round_ended team=us", 10.0),
                ("phase_started", 1.0),
                ("npc_died by=me", 0.1),
                ("downed player=them by=me", 0.5),
                ("revived player=ally by=me", 0.5),
                ("downed player=me", -0.5),
                ("died player=me", -1.0),
            ],
            Task::Rescue => rescue.into(),
            Task::RescueUnderFire => {
                [&rescue[..], &[("npc_died by=me", 0.25), ("downed player=me", -1.0)]].concat()
            }
            Task::Decoy => [&rescue[..], &[("downed player=us", -0.5)]].concat(),
            Task::Triage => vec![("revived player=ally", 1.0), ("treated player=ally by=me", 0.1)],
        }
    }

    /// The admin commands that stage one episode.
    pub fn stage(self, rng: &mut Pcg32, rescuers: &[String], patients: &[String]) -> Vec<String> {
        if self == Task::Round {
            return Vec::new();
        }
        let yard = Yard::draw(rng);
        let mut commands = yard.build();
        let start = yard.place(rng);
        commands.extend(rescuers.iter().map(|name| format!("tp {name} {}", middle(start))));
        for name in patients {
            let place = middle(yard.place_apart(rng, start, APART));
            commands.push(format!("tp {name} {place}"));
            // Under medical rules, the harder the hit, the faster its wound bleeds.
            let damage = if self == Task::Triage { rng.random_range(70..=100) } else { 100_000 };
            commands.push(format!("damage {name} {damage} --cause projectile --zone torso"));
            commands.extend((self == Task::Decoy).then(|| format!("summon brute {place}")));
        }
        if self == Task::RescueUnderFire {
            let posts = (0..GUNNERS).map(|_| yard.place_apart(rng, start, APART));
            commands.extend(posts.map(|post| format!("summon gunner {}", middle(post))));
        }
        if self == Task::Triage {
            for name in rescuers {
                let supplies = ["bandage 8", "saline 1", "epinephrine 3"];
                commands.extend(supplies.map(|stack| format!("give {name} {stack}")));
            }
        }
        commands
    }
}

/// Where a body stands in `cell`, as a command writes it.
fn middle(cell: BlockPos) -> String {
    let feet = cell.feet();
    format!("{} {} {}", feet.x, feet.y, feet.z)
}
