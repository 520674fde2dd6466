//! The other matches of a soak's server, and what must hold across them.
//!
//! The game under test is the match `main`. Beside it, two visitors open private matches and come
//! and go from `home`, a world without rounds. There is room for only two of those at once, so they
//! keep falling asleep and waking.

use super::{Checked, Coverage, ensure};
use crate::backend::MAIN;
use crate::{Setup, Sim, WorldSource};
use rand::RngExt;
use rand_pcg::Pcg32;
use secondwind::{Host, ServerCore, World};
use secondwind_client::Identity;
use secondwind_protocol::{Block, BlockPos, Blocks};
use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

pub(super) const HOME: &str = "home";
const VISITORS: [&str; 2] = ["fay", "gus"];
/// A second login ends the first on the next tick, and a bad link can bring two such together.
const MOST_TICKS_IN_TWO: u32 = 3;

static HOME_WORLD: LazyLock<World> = LazyLock::new(|| {
    let source = WorldSource::new("flat").set("name=home");
    World::load(source).expect("a built-in world loads")
});

pub(super) struct Neighbours {
    /// A separate generator, so that a seed's `main` draws the same with and without neighbours.
    rng: Pcg32,
    /// How many blocks of a row in `home` a finished `save` has covered.
    saved_blocks: u32,
    /// Whether gus's present account may have been given an arrow in `home`.
    gus_was_given: bool,
    home_was_awake: bool,
    /// For how many ticks running each name has been online in two matches.
    ticks_in_two: BTreeMap<String, u32>,
}

fn server(sim: &Sim) -> &ServerCore {
    sim.backend.server().expect("a soak runs in memory")
}

fn has_block(home: &Host, n: u32) -> bool {
    home.game().blocks().block(BlockPos::new(0, 100 + n as i32, 0)) == Block::Dirt
}

impl Neighbours {
    /// Starts a server with room for three matches, of which `main` is selected.
    pub fn start(setup: Setup, rng: Pcg32) -> Checked<(Sim, Self)> {
        let world = setup.config().name().to_owned();
        let mut setup = setup.matches(3);
        setup.settings.more_worlds = vec![HOME_WORLD.clone()];
        setup.settings.close_empty_after = Duration::from_secs(1);
        let mut sim = setup.start()?;
        sim.submit(&format!("match create {world} --id {MAIN}"))?;
        sim.submit(&format!("match create home --id {HOME} --private"))?;
        sim.select(MAIN);
        let ticks_in_two = BTreeMap::new();
        Ok((
            sim,
            Self { rng, saved_blocks: 0, gus_was_given: false, home_was_awake: true, ticks_in_two },
        ))
    }

    /// Whether a player of `main` now logs in to `home` instead.
    pub fn lures_away(&mut self) -> bool {
        self.rng.random_ratio(1, 3)
    }

    /// Now and then moves a visitor, or returns a command for this tick. It may be refused.
    pub fn disturb(&mut self, sim: &mut Sim, saves_work: bool) -> Checked<Option<String>> {
        let visitor = VISITORS[usize::from(self.rng.random::<bool>())];
        let home = server(sim).host(Some(HOME));
        match self.rng.random_range(0..120) {
            0..3 => _ = sim.connect(visitor, |it| it.in_match(HOME))?,
            3..6 => _ = sim.connect(visitor, Identity::in_private_match)?,
            6..8 => {
                sim.bots.iter_mut().filter(|it| it.name == visitor).for_each(|it| it.client.quit())
            }
            8..11 if saves_work && home.is_some_and(|it| has_block(it, self.saved_blocks)) => {
                sim.submit("save")?;
                self.saved_blocks += 1;
            }
            8..11 => {
                return Ok(Some(format!(
                    "match run {HOME} setblock 0 {} 0 dirt",
                    100 + self.saved_blocks
                )));
            }
            11..13 => {
                self.gus_was_given = true;
                return Ok(Some(format!("match run {HOME} give gus arrow")));
            }
            // It is refused until gus has joined.
            13 if saves_work && sim.submit("account delete gus").is_ok() => {
                self.gus_was_given = false
            }
            _ => {}
        }
        Ok(None)
    }

    /// Checks the tick that has just run.
    pub fn check(&mut self, sim: &Sim, coverage: &mut Coverage) -> Checked {
        let (server, mut online) = (server(sim), BTreeMap::<String, u32>::new());
        let listing = server.listing();
        let mut all = listing.matches.iter().chain(&listing.sleeping);
        ensure!(all.any(|it| *it.id == *HOME), "a match without rounds has been deleted");
        ensure!(listing.matches.len() <= listing.limit, "more matches run than there is room for");

        for host in listing.matches.iter().filter_map(|it| server.host(Some(&it.id))) {
            for player in host.players().into_iter().filter(|player| player.online) {
                *online.entry(player.name.to_string()).or_default() += 1;
            }
        }
        online.retain(|_, matches| *matches > 1);
        for (name, ticks) in &mut online {
            *ticks = self.ticks_in_two.get(name).map_or(1, |ticks| ticks + 1);
            ensure!(*ticks <= MOST_TICKS_IN_TWO, "{name} is playing in two matches");
        }
        self.ticks_in_two = online;

        let home = server.host(Some(HOME));
        if std::mem::replace(&mut self.home_was_awake, home.is_some()) != home.is_some() {
            coverage.add(if home.is_some() { "a match woke" } else { "a match slept" }, 1);
        }
        let Some(home) = home else { return Ok(()) };
        let lost = (0..self.saved_blocks).find(|&n| !has_block(home, n));
        ensure!(lost.is_none(), "`{HOME}` has lost block {lost:?} of those that were saved");
        let is_online = home.player("gus").is_some_and(|gus| gus.online);
        let has_arrow = || home.lookup("players.gus.items.arrow").is_ok_and(|count| count != 0);
        ensure!(
            self.gus_was_given || !(is_online && has_arrow()),
            "a new gus has the old one's items"
        );
        Ok(())
    }
}
