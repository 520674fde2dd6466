//! The demo's stories. The world's rules choose the story, so a user's own world gets one too.

use crate::cli::session::Session;
use anyhow::{Context, Result};
use secondwind_sim::protocol::{
    DVec3, DeathReason, Event, Method, Request, RoundOutcome, TargetLoss,
};
use secondwind_sim::{Action, Behaviour, View};
use std::time::Duration;
use tokio::time::{Instant, timeout, timeout_at};

const NAMES: [&str; 6] = ["ana", "bo", "cy", "dee", "eli", "fay"];
/// The time allowed for the gravestone story, and for a game that has no end of its own.
const MINUTE: Duration = Duration::from_secs(60);
const LONGEST_MATCH: Duration = Duration::from_secs(6 * 60);
/// Long enough to read a few lines.
const PAUSE: Duration = Duration::from_secs(2);

/// Plays one story to its end. It is an error if the story did not happen.
pub async fn tell(session: &mut Session) -> Result<()> {
    let start = Instant::now();
    let look = |view: &View| (view.briefing().rules.clone(), Scene::of(view));
    let (rules, scene) = session.join(NAMES[0], look).await?;
    if rules.down.gravestone && !rules.round.enabled {
        session.join(NAMES[1], |_| ()).await?;
        return gravestone(session, start + MINUTE, scene).await;
    }
    let bots = if rules.combat.pvp { 6 } else { 4 };
    for name in &NAMES[1..bots] {
        session.join(name, |_| ()).await?;
    }
    session.order_all(Behaviour::Squad);
    match (rules.round.enabled, rules.medical.enabled) {
        (true, true) => escape(session, start + LONGEST_MATCH).await,
        (true, false) => {
            let ended = |event: &Event| matches!(event, Event::RoundEnded { .. });
            wait(session, start + LONGEST_MATCH, "the end of a round", ended).await?;
            Ok(())
        }
        (false, _) => narrate_for(session, MINUTE).await,
    }
}

/// Lets the bots play as they like, until the demo is stopped.
pub async fn play_on(session: &mut Session) -> Result<()> {
    eprintln!("The bots play on. Press Ctrl-C to stop.");
    session.order_all(Behaviour::Squad);
    narrate_for(session, Duration::MAX).await
}

/// Ana walks up to a bear. Bo digs her out, and whoever falls next gives up.
async fn gravestone(session: &mut Session, end: Instant, scene: Scene) -> Result<()> {
    let Scene { spawn, hostile_at, death_costs } = scene;
    let [ana, bo, ..] = NAMES;
    let place @ DVec3 { x, y, z } = hostile_at.unwrap_or(spawn + DVec3::X * 30.0);
    if hostile_at.is_none() {
        session.command(&format!("summon bear {x} {y} {z}")).await?;
    }
    session.order(ana, Action::Goto(place));
    let downed = |event: &Event| matches!(event, Event::Downed { by: Some(_), .. });
    wait(session, end, "a bear downing a bot", downed).await?;
    wait(session, end, "the bear losing its target as out_of_range", |event| {
        matches!(event, Event::TargetLost { reason: TargetLoss::OutOfRange, .. })
    })
    .await?;

    session.order(bo, Action::Rescue(ana.into()));
    wait(session, end, "a teammate breaking the stone", |event| {
        matches!(event, Event::Revived { method: Method::Gravestone, .. })
    })
    .await?;

    if let Event::Downed { player, .. } = wait(session, end, "a second down", downed).await? {
        narrate_for(session, PAUSE).await?;
        session.order(&player, Request::GiveUp);
    }
    let mut losses = 0;
    wait(session, end, "a give-up", |event| {
        losses += u32::from(matches!(event, Event::Lost { .. }));
        matches!(event, Event::Died { reason: DeathReason::GaveUp, .. })
    })
    .await?;
    anyhow::ensure!(losses > 0 || !death_costs, "the give-up cost nothing");
    Ok(())
}

/// Plays rounds until one is won in which someone was brought round.
async fn escape(session: &mut Session, end: Instant) -> Result<()> {
    let mut woken = false;
    let escaped = |event: &Event| {
        match event {
            Event::RoundStarted => woken = false,
            Event::Revived { method: Method::Woke, .. } => woken = true,
            _ => {}
        }
        woken && matches!(event, Event::RoundEnded { outcome: RoundOutcome::Won, .. })
    };
    wait(session, end, "an escape in which someone is brought round", escaped).await?;
    Ok(())
}

/// The first bot's surroundings when it joins.
struct Scene {
    spawn: DVec3,
    /// Where a hostile NPC stands, if one is near.
    hostile_at: Option<DVec3>,
    /// Whether a death would take any items from the bot.
    death_costs: bool,
}

impl Scene {
    fn of(view: &View) -> Self {
        let hostile = |seen: &&_| view.npc_kind(seen).is_some_and(|(_, kind)| kind.is_hostile());
        let has_stacks = view.usable().any(|(stack, _)| stack.durability.is_none());
        Self {
            spawn: view.position(),
            hostile_at: view.entities().find(hostile).map(|seen| seen.pos),
            death_costs: has_stacks && view.briefing().rules.death.item_loss_percent > 0.0,
        }
    }
}

/// Narrates up to the first event that is `wanted`, and returns it.
async fn wait(
    session: &mut Session,
    end: Instant,
    what: &str,
    mut wanted: impl FnMut(&Event) -> bool,
) -> Result<Event> {
    loop {
        let next = timeout_at(end, session.next()).await.ok();
        let event = next.with_context(|| format!("the demo did not show {what} in time"))??;
        if wanted(&event) {
            return Ok(event);
        }
    }
}

async fn narrate_for(session: &mut Session, time: Duration) -> Result<()> {
    let narration = async {
        loop {
            session.next().await?;
        }
    };
    timeout(time, narration).await.unwrap_or(Ok(()))
}
