//! A player in a save.

use super::{Bot, Choices, Player, ThisLife, ThisRound, Timers};
use crate::body::{Body, Effects, HitPoints, Inventory, LateInputs, Vitals};
use crate::config::{INVULNERABLE, WOUNDED};
use crate::entity::{PlayerId, TypedId};
use crate::life::state::State;
use crate::save::v1;
use crate::tick::Stats;
use secondwind_protocol::Tick;
use secondwind_protocol::hud::Score;

impl Player {
    pub fn to_row(&self) -> v1::Player {
        let (presence, seat, life) = self.state.to_row();
        let Timers { attack_ready, cast_ready, fight_until, heal, ref last_attacker } = self.timers;
        let ThisLife { downs, second_chances_used } = self.this_life;
        let ThisRound { self_revives_used, points, score, duelled, offline } = self.this_round;
        let Score { kills, revives, downs: round_downs, deaths, .. } = score;
        let score = v1::Score { kills, revives, downs: round_downs, deaths };
        v1::Player {
            id: self.id.entity(),
            name: self.name.clone(),
            team: self.team.clone(),
            class: self.class.clone(),
            options: self.options.clone(),
            stats: self.stats.to_row(),
            presence,
            seat,
            life,
            body: self.body.to_row(),
            teleport: self.teleport,
            health: self.health.get(),
            vitals: self.vitals.to_row(),
            inventory: self.inventory.to_row(),
            effects: self.effects.to_row(),
            timers: v1::Timers {
                invulnerable_until: Tick(0),
                wounded_until: Tick(0),
                attack_ready,
                cast_ready,
                fight_until,
                heal,
                last_attacker: last_attacker.clone(),
            },
            this_life: v1::ThisLife { downs, second_chances_used },
            this_round: v1::ThisRound { self_revives_used, points, duelled, offline, score },
            chosen_team: self.choices.team.clone(),
            is_team_given: self.choices.is_team_given,
            had_place: self.had_place,
            bot: self.bot.as_deref().map(Bot::to_row),
        }
    }

    pub(in crate::life) fn from_row(row: v1::Player) -> Self {
        let v1::Timers {
            invulnerable_until,
            wounded_until,
            attack_ready,
            cast_ready,
            fight_until,
            heal,
            last_attacker,
        } = row.timers;
        let of_an_older_save = [(INVULNERABLE, invulnerable_until), (WOUNDED, wounded_until)]
            .map(|(name, until)| (name.into(), v1::Effect { until, by: None }));
        let v1::ThisLife { downs, second_chances_used } = row.this_life;
        let v1::ThisRound { self_revives_used, points, duelled, offline, score } = row.this_round;
        let score = Score::builder()
            .kills(score.kills)
            .revives(score.revives)
            .downs(score.downs)
            .deaths(score.deaths)
            .build();
        Self {
            id: PlayerId::unchecked(row.id),
            name: row.name,
            state: State::from_row(row.presence, row.seat, row.life),
            class: row.class,
            options: row.options,
            choices: Choices {
                team: row.chosen_team,
                is_team_given: row.is_team_given,
                ..Choices::default()
            },
            bot: row.bot.map(|bot| Bot::from_row(bot).into()),
            had_place: row.had_place,
            stats: Stats::from_row(row.stats),
            teleport: row.teleport,
            late_inputs: LateInputs::default(),
            straining: false,
            last_heard: Tick(0),
            restart_debt: Tick(0),
            team: row.team,
            body: Body::from_row(row.body),
            health: HitPoints::new(row.health),
            vitals: Vitals::from_row(row.vitals),
            inventory: Inventory::from_row(row.inventory),
            effects: Effects::from_row(row.effects.into_iter().chain(of_an_older_save)),
            timers: Timers { attack_ready, cast_ready, fight_until, heal, last_attacker },
            this_life: ThisLife { downs, second_chances_used },
            this_round: ThisRound { self_revives_used, points, score, duelled, offline },
        }
    }
}
