//! Works the HUD out from a view.

use super::{
    Banner, Channel, Cooldowns, Down, DownedEnemy, DownedTeammate, Hud, Mission, PingMark, Ring,
    StunCue,
};
use crate::view::{View, rescue};
use secondwind_protocol::hud::{Card, Countdown, Hurt, Offer, Revives, Work};
use secondwind_protocol::{
    DVec3, Event, LifeState, Request, RoundOutcome, Stamped, Tick, Ticks, WorkKind,
};
use std::ops::RangeInclusive;

/// How long a ping, a piece of news or the wipe sting lasts.
const SHOWN_FOR: Ticks = Ticks(100);
/// How long the direction of a hit is shown.
const HURT_SHOWN_FOR: Ticks = Ticks(20);
/// The most events, and the most hits, that are kept. The oldest are dropped first.
const MOST_SHOWN: usize = 32;
/// From the start of a bleed-out to its end.
const DESATURATION: RangeInclusive<f32> = 0.5..=1.0;
const HEARTBEAT: RangeInclusive<f32> = 60.0..=160.0;
const FINAL_SECONDS: f64 = 5.0;

impl View {
    /// The HUD as of [`now`](Self::now), once the player has joined.
    pub fn hud(&self) -> Option<Hud> {
        let me = self.me()?;
        let status = self.status()?;
        let round = self.round()?;
        let squad_work = self.players().flat_map(|card| &card.mate).flat_map(|mate| &mate.work);
        let finishers = squad_work.filter(|work| work.kind == WorkKind::Finish);
        let revives = match round.revives {
            Revives::On => None,
            Revives::Ending(at) => Some(Banner::RevivesEnding(self.seconds_until(at))),
            Revives::Off => Some(Banner::RevivesOff),
        };
        let news = self.showing().rev().filter(|shown| is_news(&shown.event)).cloned();
        let circle = self.ring().map(|ring| ring.at(self.now));
        let is_outside = circle.is_some_and(|circle| circle.depth(self.position()) <= 0.0);
        let outside = (is_outside && me.state != LifeState::Dead).then_some(Banner::OutsideRing);
        let standing_banners = (status.watching && self.lobby.is_none())
            .then_some(Banner::Watching)
            .into_iter()
            .chain(outside)
            .chain(revives);
        Some(Hud {
            health: status.health,
            vitals: rescue::vitals_of(me).cloned(),
            breath: self.breath.map(|ends| self.seconds_until(ends)),
            hurts: self
                .hurts
                .iter()
                .filter(|hurt| self.now < hurt.tick + HURT_SHOWN_FOR)
                .copied()
                .collect(),
            down: self.down(me),
            comeback: me.mate.as_ref().and_then(|mate| mate.comeback),
            channel: status.work.as_ref().map(|work| self.channel(work)),
            self_revives: status.self_revives,
            second_chances: me.second_chances,
            cooldowns: Cooldowns {
                attack: self.seconds_until(status.attack_ready),
                cast: self.seconds_until(status.cast_ready),
                invulnerable: self.seconds_until(status.invulnerable_until),
                wounded: self.seconds_until(status.wounded_until),
            },
            effects: Vec::from_iter(status.effects.iter().map(|effect| {
                (effect.name.clone(), effect.ends.map(|ends| self.seconds_until(ends)))
            })),
            pins: self.players().filter_map(rescue::pin_on).map(|pin| self.channel(pin)).collect(),
            markers: round.markers.clone(),
            teammates: self.teammates().filter_map(|card| self.downed_teammate(me, card)).collect(),
            enemies: self.players().filter_map(|card| self.downed_enemy(me, card)).collect(),
            finishers: finishers.map(|work| self.channel(work)).collect(),
            stuns: self.players().filter_map(|card| self.stun_cue(card)).collect(),
            pings: self.showing().filter_map(|shown| self.ping_mark(&shown.event)).collect(),
            pads: round.pads.clone(),
            banners: standing_banners.chain(news.map(Banner::News)).collect(),
            line: self.line.clone(),
            lives: round.lives,
            wipe_sting: self.showing().any(|shown| match &shown.event {
                Event::Wiped { team, .. } => *team == me.team,
                Event::RoundEnded { outcome, .. } => *outcome == RoundOutcome::Failed,
                _ => false,
            }),
            lobby: self.lobby.clone(),
            closing_ring: self.ring,
            mission: Mission {
                status: round.status,
                why: round.why.clone(),
                seconds_left: round.ends.map(|ends| self.seconds_until(ends)),
                objective: round.objective.clone(),
            },
        })
    }

    /// Keeps `stamped` if the HUD shows events of its kind.
    pub(crate) fn show(&mut self, stamped: &Stamped) {
        if is_news(&stamped.event) || matches!(stamped.event, Event::Pinged { .. }) {
            if self.recent.len() == MOST_SHOWN {
                self.recent.pop_front();
            }
            self.recent.push_back(stamped.clone());
        }
    }

    pub(crate) fn show_hurt(&mut self, hurt: Hurt) {
        if self.hurts.len() == MOST_SHOWN {
            self.hurts.pop_front();
        }
        self.hurts.push_back(hurt);
    }

    fn showing(&self) -> impl DoubleEndedIterator<Item = &Stamped> {
        self.recent.iter().filter(|shown| self.now < shown.tick + SHOWN_FOR)
    }

    fn seconds_until(&self, tick: Tick) -> f64 {
        self.now.until(tick).seconds()
    }

    fn down(&self, me: &Card) -> Option<Down> {
        let marker = me.mate.as_ref()?.marker?;
        let countdown = marker.countdown.map(|countdown| self.timer(countdown));
        let spent = countdown.map_or(0.0, |ring| 1.0 - ring.share_left);
        let along =
            |range: RangeInclusive<f32>| range.start() + spent * (range.end() - range.start());
        let ending = countdown.filter(|ring| ring.seconds_left <= FINAL_SECONDS && !ring.paused);
        Some(Down {
            countdown,
            desaturation: along(DESATURATION),
            heartbeat: along(HEARTBEAT),
            final_second: ending.map(|ring| ring.seconds_left.ceil() as u32),
            give_up: self.status()?.page.is_some_and(|page| page.give_up),
            self_revive: rescue::possible(self, me.id, WorkKind::SelfRevive)
                .and_then(|offer| offer.item.clone()),
            pool: marker.pool,
            help: self.help_for(me),
        })
    }

    fn downed_teammate(&self, me: &Card, card: &Card) -> Option<DownedTeammate> {
        let marker = card.mate.as_ref()?.marker?;
        let at = rescue::place_of(self, card)?;
        let free = rescue::aid_for(card).all(|work| work.by == me.id);
        Some(DownedTeammate {
            name: card.name.clone(),
            marker: at,
            distance: self.position().distance(at),
            ring: marker.countdown.map(|countdown| self.timer(countdown)),
            prompt: prompt(rescue::advice(self, card.id).filter(|_| free)),
            help: self.help_for(card),
            progress_kept: marker.progress_kept,
            vitals: rescue::vitals_of(card).cloned(),
        })
    }

    fn downed_enemy(&self, me: &Card, card: &Card) -> Option<DownedEnemy> {
        let is_downed_enemy = card.state == LifeState::Downed && card.team != me.team;
        let at = self.entity(card.id).filter(|_| is_downed_enemy)?.pos;
        let execution = rescue::possible(self, card.id, WorkKind::Finish);
        Some(DownedEnemy { name: card.name.clone(), at, prompt: prompt(execution) })
    }

    fn help_for(&self, patient: &Card) -> Option<Channel> {
        // A revive matters more than the drag that may be going on beside it.
        rescue::aid_for(patient).max_by_key(|work| work.ends).map(|work| self.channel(work))
    }

    fn timer(&self, countdown: Countdown) -> Ring {
        let (left, total) = countdown.left_of_total(self.now);
        let paused = matches!(countdown, Countdown::Paused { .. });
        Ring { seconds_left: left.seconds(), share_left: share(left, total), paused }
    }

    fn channel(&self, work: &Work) -> Channel {
        let left = work.ends.map(|ends| self.now.until(ends));
        Channel {
            kind: work.kind,
            by: self.label(work.by),
            target: work.target.and_then(|target| self.label(target)),
            progress: left.map_or(0.0, |left| 1.0 - share(left, work.total)),
            seconds_left: left.map(Ticks::seconds),
        }
    }

    fn stun_cue(&self, card: &Card) -> Option<StunCue> {
        let stun = card.stun?;
        let into_pulse = Ticks(stun.since.until(self.now).0 % stun.period.0.max(1));
        Some(StunCue {
            player: card.name.clone(),
            stone: stun.stone,
            phase: share(into_pulse, stun.period),
        })
    }

    fn ping_mark(&self, event: &Event) -> Option<PingMark> {
        let Event::Pinged { player, kind, target, x, y, z } = event else { return None };
        let marked = target.as_ref().and_then(|target| self.entity(self.find(target)?));
        let at = marked.map_or(DVec3::new(*x, *y, *z), |seen| seen.pos);
        Some(PingMark { by: player.clone(), kind: *kind, at })
    }
}

/// An offer's request, if it would begin now.
fn prompt(offer: Option<&Offer>) -> Option<Request> {
    offer.filter(|offer| offer.refusal.is_none()).map(|offer| offer.request.clone())
}

fn share(part: Ticks, whole: Ticks) -> f32 {
    (part.0 as f32 / whole.0.max(1) as f32).min(1.0)
}

fn is_news(event: &Event) -> bool {
    matches!(
        event,
        Event::Downed { .. }
            | Event::Revived { .. }
            | Event::Died { .. }
            | Event::SecondChance { .. }
            | Event::RevivesEnabled
            | Event::RoundStarted
            | Event::RoundEnded { .. }
            | Event::StageReached { .. }
            | Event::PhaseStarted { .. }
            | Event::Wiped { .. }
            | Event::BeaconStarted { .. }
            | Event::DuelStarted { .. }
            | Event::CountdownStarted { .. }
            | Event::RingClosing { .. }
            | Event::WaveStarted { .. }
            | Event::Banner { .. }
    )
}
