//! Refuses lobbies, rings and loadouts that cannot work.

use super::validate::{Checked, known};
use crate::body::Inventory;
use crate::config::{Concern, Point, Problem, Ration, WorldConfig, refuse_if};
use crate::life::DEFAULT_TEAM;
use secondwind_protocol::BlockPos;

/// The most phases of a ring, which a tick goes through.
const RING_PHASES: usize = 32;
/// The most teams or classes that a lobby offers, or that have a loadout of their own.
const CHOICES: usize = 64;

impl WorldConfig {
    /// Refuses rules between players that could never apply. It is no part of [`Self::validate`],
    /// since a recording of such a world must still read.
    #[doc(hidden)]
    pub fn check_rivals(&self) -> Result<(), Problem> {
        let combat = &self.rules.combat;
        refuse_if(
            combat.friendly_fire && !combat.pvp,
            &["rules.combat.friendly_fire", "rules.combat.pvp"],
            "no player can hurt another without `combat.pvp = true`",
        )?;
        let Some((key, fault)) = self.lack_of_rivals() else { return Ok(()) };
        let why = format!(
            "{fault}. List two or more, as `teams = [{{ name = \"red\" }}, {{ name = \"blue\" }}]`. \
             If tickets, hooks or an operator give out the teams, say so under \
             [accepted_warnings], as `one_team = \"REASON\"`"
        );
        refuse_if(!self.accepted_warnings.contains_key(&Concern::OneTeam), &[key, "teams"], why)
    }

    /// The key that needs a second team and what goes wrong, if the world gives out only one.
    pub(super) fn lack_of_rivals(&self) -> Option<(&'static str, &'static str)> {
        let (combat, round) = (&self.rules.combat, &self.rules.round);
        let sets_teams = |text: &str| text.contains("game.team") || text.contains(".team(");
        let script_has_teams = self.scripts().iter().any(|script| sets_teams(&script.text));
        if self.teams.len() > 1 || script_has_teams {
            None
        } else if combat.pvp && !combat.friendly_fire {
            let fault = "every player joins the same team, so combat.pvp lets nobody hurt anyone \
                         without combat.friendly_fire";
            Some(("rules.combat.pvp", fault))
        } else if round.enabled && round.last_team {
            let fault = "every player joins the same team, so round.last_team never ends a round";
            Some(("rules.round.last_team", fault))
        } else {
            None
        }
    }

    pub(super) fn check_round(&self) -> Checked {
        let round = &self.rules.round;
        for (at, class) in round.class_choice.iter().enumerate() {
            known(&format!("rules.round.class_choice[{at}]"), Some(class), &self.classes, "class")?;
            let is_repeat = round.class_choice[..at].contains(class);
            refuse_if(
                is_repeat,
                &[&format!("rules.round.class_choice[{at}]")],
                "it is listed twice",
            )?;
        }
        let teams_offered = if round.team_choice { self.teams.len() } else { 0 };
        for (key, is_set, offered) in [
            ("rules.round.team_choice", round.team_choice, teams_offered),
            ("rules.round.class_choice", !round.class_choice.is_empty(), round.class_choice.len()),
        ] {
            refuse_if(
                is_set && round.enabled && !self.rules.has_lobby(),
                &[key, "rules.round.min_players"],
                "players choose in the lobby, and there is none; set `round.min_players`",
            )?;
            refuse_if(offered > CHOICES, &[key], format!("a lobby offers at most {CHOICES}"))?;
        }
        for (key, is_set) in [
            ("rules.round.team_choice", round.team_choice),
            ("rules.round.team_size", round.team_size.get() > 0),
        ] {
            let why = "it needs teams, as `teams = [{ name = \"red\" }, { name = \"blue\" }]`";
            refuse_if(is_set && self.teams.is_empty(), &[key, "teams"], why)?;
        }
        // No pool at all is more lives than any.
        let pool = |squad| self.rules.full_pool(squad).unwrap_or(u32::MAX);
        let mut squads = 1..self.rules.scaling.lives.len() as u32;
        refuse_if(
            round.late_join && squads.any(|squad| pool(squad + 1) < pool(squad)),
            &["rules.scaling.lives", "rules.round.late_join"],
            "a larger squad has fewer lives, so someone could end a round by joining it",
        )?;
        self.check_ring()
    }

    fn check_ring(&self) -> Checked {
        let phases = &self.rules.ring.phases;
        let why = format!("there may be at most {RING_PHASES}");
        refuse_if(phases.len() > RING_PHASES, &["rules.ring.phases"], why)?;
        let is_outside =
            |centre: &Point| !BlockPos::of(centre.get()).within_border(self.border.signed());
        let why = "the ring would close on a place beyond the border";
        refuse_if(
            self.rules.ring.centre.get().is_some_and(is_outside),
            &["rules.ring.centre", "border"],
            why,
        )?;
        let mut last = self.ring_radius();
        for (at, phase) in phases.iter().enumerate() {
            let key = |field| format!("rules.ring.phases[{at}].{field}");
            let why = format!("a ring never grows, and before this phase its radius is {last:.1}");
            refuse_if(phase.radius.get() > last, &[&key("radius")], why)?;
            let is_instant =
                phase.wait_seconds.nonzero().or(phase.close_seconds.nonzero()).is_none();
            refuse_if(is_instant, &[&key("close_seconds")], "a phase must take some time")?;
            last = phase.radius.get();
        }
        Ok(())
    }

    pub(super) fn check_loadouts(&self) -> Checked {
        let check_items = |key: &str, loadout: &[Ration]| {
            loadout.iter().enumerate().try_for_each(|(at, entry)| {
                known(&format!("{key}[{at}].item"), Some(&entry.item), &self.items, "item")
            })
        };
        check_items("loadout", &self.loadout)?;
        let mut classes = vec![(None, None)];
        for (name, class) in self.classes.iter().filter(|(_, class)| !class.loadout.is_empty()) {
            let key = format!("classes.{}.loadout", name.get());
            check_items(&key, &class.loadout)?;
            classes.push((Some(&**name.get()), Some(key)));
        }
        let mut teams = vec![(DEFAULT_TEAM, None)];
        for (at, team) in self.teams.iter().enumerate().filter(|(_, it)| !it.loadout.is_empty()) {
            let key = format!("teams[{at}].loadout");
            check_items(&key, &team.loadout)?;
            teams.push((team.name.get(), Some(key)));
        }
        let why = format!("at most {CHOICES} of each may have a loadout");
        refuse_if(classes.len().max(teams.len()) > CHOICES + 1, &["classes", "teams"], why)?;

        for (class, class_key) in &classes {
            for (team, team_key) in &teams {
                let (_, fits) = Inventory::issued(self, *class, team);
                let own = [class_key, team_key].into_iter().flatten().map(String::as_str);
                let keys: Vec<&str> = own.chain(["loadout", "rules.player.slots"]).collect();
                refuse_if(!fits, &keys, "it does not fit in an inventory")?;
            }
        }
        Ok(())
    }
}
