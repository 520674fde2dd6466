//! Events in words.

use secondwind_protocol::text::escape_to_one_line;
use secondwind_protocol::{Event, Name, PingKind, TargetLoss};

/// A line that tells a spectator of `event`, or `None` for one too small to tell, such as a hit.
/// Control characters in it are escaped.
pub fn narrate(event: &Event) -> Option<String> {
    let by = |who: &Option<Name>| who.as_ref().map_or(String::new(), |who| format!(" by {who}"));
    let line = match event {
        Event::Joined { player } => format!("{player} joins"),
        Event::Left { player } => format!("{player} leaves"),
        Event::StoodIn { player } => format!("a bot stands in for {player}"),
        Event::Pinned { player, by } => format!("{by} pins {player}"),
        Event::Freed { player, by: who } => format!("{player} is freed{}", by(who)),
        Event::LullStarted { seconds } => format!("no wave will come for {seconds} s"),
        Event::Respawned { player } => format!("{player} respawns"),
        Event::Downed { player, cause, by: who, .. } => {
            format!("{player} is downed{} ({cause})", by(who))
        }
        Event::GravestonePlaced { player, x, y, z } => {
            format!("{player}'s gravestone stands at {x} {y} {z}")
        }
        Event::ReviveStarted { player, by } if player == by => {
            format!("{player} starts a self-revive")
        }
        Event::ReviveStarted { player, by } => format!("{by} starts to revive {player}"),
        Event::ReviveInterrupted { player, reason, .. } => {
            format!("the revive of {player} is interrupted ({reason})")
        }
        Event::Revived { player, by: who, method, seconds } => {
            format!("{player} is revived{} after {seconds:.1} s ({method})", by(who))
        }
        Event::Died { player, reason, .. } => format!("{player} dies ({reason})"),
        Event::TargetLost { npc, player, reason } if *reason != TargetLoss::LifeState => {
            format!("{npc} loses {player} as its target ({reason})")
        }
        Event::NpcDied { npc, by: who } => format!("{npc} is killed{}", by(who)),
        Event::FinisherStarted { player, by } => format!("{by} winds up to finish {player}"),
        Event::FinisherInterrupted { player, by, reason } => {
            format!("{by} fails to finish {player} ({reason})")
        }
        Event::Treated { player, by, item } if player == by => format!("{player} uses {item}"),
        Event::Treated { player, by, item } => format!("{by} treats {player} with {item}"),
        Event::SecondChance { player } => format!("{player} stays standing on a second chance"),
        Event::RevivesWarning => "revives are about to stop".into(),
        Event::RevivesDisabled => "no more revives: a lethal hit now kills".into(),
        Event::RevivesEnabled => "revives work again".into(),
        Event::GraceStarted => "everyone is unconscious, and the count to failure begins".into(),
        Event::GraceReset => "the count to failure is reset".into(),
        Event::RoundStarted => "the round starts".into(),
        Event::RoundEnded { outcome, reason, team, left_behind } => {
            let left = match left_behind.join(", ") {
                nobody if nobody.is_empty() => nobody,
                names => format!("; left behind: {names}"),
            };
            format!("the round is {outcome}{} ({reason}){left}", by(team))
        }
        Event::Lost { player, item, count: 0, durability } => {
            format!("{player}'s {item} loses {durability} durability")
        }
        Event::Lost { player, item, count, .. } => format!("{player} loses {count} × {item}"),
        Event::PickedUp { player, item, count } => format!("{player} picks up {count} × {item}"),
        Event::Chat { player, text } => {
            format!("{}: {text}", player.as_deref().unwrap_or("server"))
        }
        Event::TeamChat { player, text } => format!("{player}, to the team: {text}"),
        Event::Pinged { player, kind: PingKind::Help, .. } => format!("{player} calls for help"),
        Event::StageReached { stage, name } => format!("stage {stage}: {name}"),
        Event::PhaseStarted { name } => format!("objective: {name}"),
        Event::Wiped { team, reason } => format!("team {team} is wiped ({reason})"),
        Event::DragStarted { player, by } => format!("{by} drags {player}"),
        Event::BeaconStarted { player, by, .. } => {
            format!("{by} is calling {player} back at a pad")
        }
        Event::BeaconInterrupted { player, reason, .. } => {
            format!("the call for {player} is interrupted ({reason})")
        }
        Event::DuelStarted { player, opponent } => {
            format!("{player} and {opponent} duel for their return")
        }
        Event::DuelEnded { player } => {
            format!("{} wins the duel", player.as_deref().unwrap_or("nobody"))
        }
        Event::Scored { player, target, points } => {
            format!("{player} scores {points} for executing {target}")
        }
        Event::CountdownStarted { seconds } => format!("the round starts in {seconds} s"),
        Event::CountdownStopped => "the countdown stops".into(),
        Event::RingClosing { x, z, radius, .. } => {
            format!("the ring closes to {radius:.0} blocks round x {x:.0}, z {z:.0}")
        }
        Event::WaveStarted { npcs } => format!("another wave comes, of {npcs}"),
        Event::Banner { text, .. } => text.clone(),
        Event::Told { player, text } => format!("to {player}: {text}"),
        Event::ScriptLog { script, text } => format!("{script}: {text}"),
        Event::ScriptFailed { script, text } => format!("a call to {script} failed: {text}"),
        _ => return None,
    };
    Some(escape_to_one_line(&line))
}
