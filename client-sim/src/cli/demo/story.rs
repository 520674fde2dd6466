//! What the demo shows. The world's rules choose the story, so a user's own world gets one too.

use super::troupe::Troupe;
use anyhow::{Context, Result};
use secondwind_sim::protocol::{
    DVec3, DeathReason, Event, Method, Request, RoundOutcome, TargetLoss,
};
use secondwind_sim::{Action, Behaviour, View};
use std::time::Duration;
use tokio::time::{Instant, timeout, timeout_at};

const CAST: [&str; 6] = ["ana", "bo", "cy", "dee", "eli", "fay"];
/// The whole story of a gravestone, or a game that has no end of its own.
const MINUTE: Duration = Duration::from_secs(60);
const LONGEST_MATCH: Duration = Duration::from_secs(6 * 60);
/// Long enough to read a few lines.
const PAUSE: Duration = Duration::from_secs(2);

/// Plays one story to its end. It is an error if the story did not happen.
pub async fn tell(troupe: &mut Troupe) -> Result<()> {
    let start = Instant::now();
    let look = |view: &View| (view.briefing().rules.clone(), Scene::of(view));
    let (rules, scene) = troupe.join(CAST[0], look).await?;
    if rules.down.gravestone && !rules.round.enabled {
        troupe.join(CAST[1], |_| ()).await?;
        return gravestone(troupe, start + MINUTE, scene).await;
    }
    for name in &CAST[1..if rules.combat.pvp { 6 } else { 4 }] {
        troupe.join(name, |_| ()).await?;
    }
    troupe.cue_all(Behaviour::Squad);
    match (rules.round.enabled, rules.medical.enabled) {
        (true, true) => escape(troupe, start + LONGEST_MATCH).await,
        (true, false) => {
            let ended = |event: &Event| matches!(event, Event::RoundEnded { .. });
            wait(troupe, start + LONGEST_MATCH, "the end of a round", ended).await.map(drop)
        }
        (false, _) => narrate_for(troupe, MINUTE).await,
    }
}

/// Lets the bots play as they like, until the demo is stopped.
pub async fn play_on(troupe: &mut Troupe) -> Result<()> {
    eprintln!("The bots play on. Press Ctrl-C to stop.");
    troupe.cue_all(Behaviour::Squad);
    narrate_for(troupe, Duration::MAX).await
}

/// Ana walks up to a bear. Bo digs her out, and whoever falls next gives up.
async fn gravestone(troupe: &mut Troupe, end: Instant, scene: Scene) -> Result<()> {
    let Scene { spawn, lair, death_costs } = scene;
    let [ana, bo, ..] = CAST;
    let place @ DVec3 { x, y, z } = lair.unwrap_or(spawn + DVec3::X * 30.0);
    if lair.is_none() {
        troupe.command(&format!("summon bear {x} {y} {z}")).await?;
    }
    troupe.cue(ana, Action::Goto(place));
    let downed = |event: &Event| matches!(event, Event::Downed { by: Some(_), .. });
    wait(troupe, end, "a bear downing a bot", downed).await?;
    wait(troupe, end, "the bear losing its target as out_of_range", |event| {
        matches!(event, Event::TargetLost { reason: TargetLoss::OutOfRange, .. })
    })
    .await?;

    troupe.cue(bo, Action::Rescue(ana.into()));
    wait(troupe, end, "a teammate breaking the stone", |event| {
        matches!(event, Event::Revived { method: Method::Gravestone, .. })
    })
    .await?;

    if let Event::Downed { player, .. } = wait(troupe, end, "a second down", downed).await? {
        narrate_for(troupe, PAUSE).await?;
        troupe.cue(&player, Request::GiveUp);
    }
    let mut losses = 0;
    wait(troupe, end, "a give-up", |event| {
        losses += u32::from(matches!(event, Event::Lost { .. }));
        matches!(event, Event::Died { reason: DeathReason::GaveUp, .. })
    })
    .await?;
    anyhow::ensure!(losses > 0 || !death_costs, "the give-up cost nothing");
    Ok(())
}

/// Plays rounds until one is won in which someone was brought round.
async fn escape(troupe: &mut Troupe, end: Instant) -> Result<()> {
    let mut woken = false;
    let escaped = |event: &Event| {
        match event {
            Event::RoundStarted => woken = false,
            Event::Revived { method: Method::Woke, .. } => woken = true,
            _ => {}
        }
        woken && matches!(event, Event::RoundEnded { outcome: RoundOutcome::Won, .. })
    };
    wait(troupe, end, "an escape in which someone is brought round", escaped).await.map(drop)
}

/// What the first bot finds on joining.
struct Scene {
    spawn: DVec3,
    /// Where a hostile NPC stands, if one is near.
    lair: Option<DVec3>,
    /// Whether a death would take any items from it.
    death_costs: bool,
}

impl Scene {
    fn of(view: &View) -> Self {
        let hostile = |seen: &&_| view.npc_kind(seen).is_some_and(|(_, kind)| kind.is_hostile());
        let has_stacks = view.usable().any(|(stack, _)| stack.durability.is_none());
        Self {
            spawn: view.position(),
            lair: view.entities().find(hostile).map(|seen| seen.pos),
            death_costs: has_stacks && view.briefing().rules.death.item_loss_percent > 0.0,
        }
    }
}

/// Narrates up to the first event that is `wanted`, and returns it.
async fn wait(
    troupe: &mut Troupe,
    end: Instant,
    what: &str,
    mut wanted: impl FnMut(&Event) -> bool,
) -> Result<Event> {
    loop {
        let next = timeout_at(end, troupe.next()).await.ok();
        let event = next.with_context(|| format!("the demo did not show {what} in time"))??;
        if wanted(&event) {
            return Ok(event);
        }
    }
}

async fn narrate_for(troupe: &mut Troupe, time: Duration) -> Result<()> {
    let narration = async {
        loop {
            troupe.next().await?;
        }
    };
    timeout(time, narration).await.unwrap_or(Ok(()))
}
