//! The bots of a study's games: how many, on which sides, and how good.

use anyhow::{Context, bail, ensure};
use secondwind_sim::Skill;
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub struct Lineup {
    pub bots: u32,
    skill: Option<Skill>,
    skill_of_team: BTreeMap<String, Skill>,
    count_of_team: BTreeMap<String, usize>,
    /// The team that each bot chooses, or an empty list if the server decides.
    teams: Vec<String>,
}

impl Lineup {
    /// Sets `skill`, `TEAM.skill` or `TEAM.count`.
    pub fn set(&mut self, key: &str, value: &str) -> anyhow::Result<()> {
        match key.split_once('.') {
            None if key == "skill" => self.skill = Some(value.parse()?),
            Some((team, "skill")) => {
                self.skill_of_team.insert(team.into(), value.parse()?);
            }
            Some((team, "count")) => {
                let count = value.parse::<u8>().ok();
                let count = count.with_context(|| {
                    format!("`{}` is not a number of bots", value.escape_debug())
                })?;
                self.count_of_team.insert(team.into(), count.into());
            }
            _ => bail!("the keys of bots are bots.skill, bots.TEAM.skill and bots.TEAM.count"),
        }
        Ok(())
    }

    /// Shares `bots` out among a world's teams, which hold `team_size` each unless that is 0.
    pub fn fit(&mut self, bots: u32, teams: &[&str], team_size: u32) -> anyhow::Result<()> {
        self.bots = bots;
        for team in self.skill_of_team.keys().chain(self.count_of_team.keys()) {
            let known = teams.join(", ");
            ensure!(
                teams.contains(&&**team),
                "there is no team `{}` among [{known}]",
                team.escape_debug()
            );
        }
        if !self.count_of_team.is_empty() {
            self.deal(teams, team_size)?;
        }
        // Left to itself, the server opens the first teams, and only as many as the bots need.
        let opened = bots.div_ceil(team_size.max(1)).max(2) as usize;
        for team in self.skill_of_team.keys() {
            let is_opened = teams.iter().take(opened).any(|open| open == team);
            let plays = if self.chooses_teams() { self.teams.contains(team) } else { is_opened };
            ensure!(plays, "none of the {bots} bots is in the team `{team}`: raise --squad");
        }
        Ok(())
    }

    /// Gives each team its count, and shares the other bots among the rest.
    fn deal(&mut self, teams: &[&str], team_size: u32) -> anyhow::Result<()> {
        let bots = self.bots;
        for (team, &count) in &self.count_of_team {
            self.teams.extend(std::iter::repeat_n(team.clone(), count));
        }
        let given = self.teams.len();
        let others = teams.iter().filter(|&&team| !self.count_of_team.contains_key(team));
        let rest = (bots as usize).saturating_sub(given);
        self.teams.extend(others.cycle().take(rest).map(|&team| team.to_owned()));
        ensure!(
            self.teams.len() == bots as usize,
            "the teams' counts come to {given} bots, and --squad is {bots}"
        );

        let size = |team: &&str| self.teams.iter().filter(|chosen| chosen == team).count();
        let largest = teams.iter().map(size).max().unwrap_or(0);
        ensure!(largest < self.teams.len(), "those counts put every bot in one team");
        ensure!(
            team_size == 0 || largest <= team_size as usize,
            "those counts put {largest} bots in a team that holds {team_size}: lower --squad"
        );
        Ok(())
    }

    pub fn chooses_teams(&self) -> bool {
        !self.teams.is_empty()
    }

    /// The team that the bot with this index chooses, if it does.
    pub fn team_of(&self, bot: usize) -> Option<&str> {
        self.teams.get(bot).map(String::as_str)
    }

    pub fn skill_in(&self, team: &str) -> Skill {
        self.skill_of_team.get(team).copied().or(self.skill).unwrap_or(Skill::NORMAL)
    }
}
