//! What each command does. One that is refused has changed nothing.

use super::names::Names;
use super::refusal::refuse_if;
use super::{bots, downs, items};
use crate::action::talk;
use crate::body::Hit;
use crate::combat::{Bodies, Combat, effects};
use crate::config::limits::{FILL_CELLS, FILL_SECTIONS, MARKERS, NPCS};
use crate::entity::{BodyId, PlayerId};
use crate::hook::Namesakes;
use crate::life::cycle::{self, Revival};
use crate::life::{Bot, DEFAULT_TEAM, Life, Player, Playfield, Role, State, duel, presence};
use crate::npc::{self, Npcs, Origin};
use crate::round::ending::{Ending, end_round};
use crate::round::{stage, waves, wipe};
use crate::tick::{
    Audience, Command, CommandError, Context, DONE, Position, ReplyId, nothing_happened, unknown,
};
use crate::world::{Stack, Terrain};
use glam::DVec3;
use secondwind_protocol::bot::Goal;
use secondwind_protocol::{
    Block, BlockPos, DeathReason, EndReason, Event, Method, Name, Ticks, Zone, movement,
};

const NO_ROUND: &str = "no round is being played";

/// Runs a command, and returns what to tell whoever gave it. A hit is dealt later in the tick, so
/// an operator's `damage` has its `reply` amended then.
pub(crate) fn run(
    field: &mut Playfield,
    npcs: &mut Npcs,
    combat: &mut Combat,
    ctx: &mut Context,
    command: &Command,
    namesakes: &Namesakes,
    reply: Option<ReplyId>,
) -> Result<String, CommandError> {
    command.check(ctx.config)?;
    let names = Names { players: &field.players, npcs, namesakes };
    let mut answer = DONE.to_owned();
    match *command {
        Command::Tp { ref who, to } => {
            let id = names.embodied(who)?;
            let to = position(&field.terrain, to)?;
            teleport(field, npcs, id, to)?;
        }
        Command::Give { ref player, ref item, count } => {
            let id = names.player(player)?;
            items::give(field, ctx, id, item, count)?;
        }
        Command::Take { ref player, ref item, count } => {
            let id = names.player(player)?;
            items::take(&mut field.players[id], item, count)?;
        }
        Command::Drop { ref player, ref item, count } => {
            let id = names.player(player)?;
            items::drop(field, ctx, id, item, count)?;
        }
        Command::Setblock { x, y, z, block } => {
            fill(&mut field.terrain, [BlockPos { x, y, z }; 2], block)?
        }
        Command::Fill { x, y, z, x2, y2, z2, block } => {
            fill(&mut field.terrain, [BlockPos { x, y, z }, BlockPos::new(x2, y2, z2)], block)?;
        }
        Command::Summon { ref kind, at, ref tag } => {
            if let Some(tag) = tag {
                refuse_if(names.find(tag).is_some(), format!("the name `{tag}` is taken"))?;
            }
            let at = position(&field.terrain, at)?;
            answer = summon(npcs, ctx, kind, tag.as_deref().map(Name::from), at)?;
        }
        Command::Kill { ref who } => match names.living(who)? {
            BodyId::Player(id) => kill(field, ctx, id),
            BodyId::Npc(id) => npc::death::kill(npcs, field, ctx, id, None),
        },
        Command::Remove { ref who } => match names.living(who)? {
            BodyId::Player(id) if field.players[id].state().life() == Some(&Life::Alive) => {
                cycle::remove_body(field, ctx, id);
            }
            // A down or a duel must have its outcome.
            BodyId::Player(id) => kill(field, ctx, id),
            BodyId::Npc(id) => {
                npc::death::remove(npcs, field, ctx, id);
            }
        },
        Command::Damage { ref who, amount, cause, zone, ref by } => {
            let by = by.as_deref().map(|by| names.anyone(by)).transpose()?;
            let by = by.and_then(|id| Bodies::new(&field.players, npcs).attacker(id));
            let target = names.embodied(who)?;
            combat.add_hits([Hit { target, amount, cause, zone, by, from: None, reply }]);
            answer = nothing_happened(format!("{who} or the attacker was gone before the hit"));
        }
        Command::Heal { ref who, amount } => {
            let has_gained = match names.embodied(who)? {
                BodyId::Player(id) => field.players[id].heal(ctx, amount, None),
                BodyId::Npc(id) => npcs.get_mut(id).is_some_and(|npc| npc.heal(ctx, amount)),
            };
            if !has_gained {
                answer = nothing_happened(format!("{who} has no health to regain"));
            }
        }
        Command::Health { ref who, amount } => match names.embodied(who)? {
            BodyId::Player(id) => set_health(&mut field.players[id], ctx, amount)?,
            BodyId::Npc(id) => {
                if let Some(npc) = npcs.get_mut(id) {
                    npc.set_health(ctx, amount);
                }
            }
        },
        Command::Respawn { ref player } => {
            let id = names.player(player)?;
            respawn(field, ctx, id)?;
        }
        Command::Revive { ref player } => {
            let id = names.player(player)?;
            downs::check_down(&field.players[id])?;
            cycle::revive(field, ctx, id, Revival::unaided(Method::Admin));
        }
        Command::Team { ref player, ref team } => {
            let id = names.player(player)?;
            field.players.set_team(id, team.as_str().into());
            // The start of the round would otherwise put them in another.
            if field.scoreboard.is_in_lobby(ctx.rules()) {
                field.players[id].choices_mut().give_team(team.as_str().into());
            }
        }
        Command::Class { ref player, ref class } => {
            let id = names.player(player)?;
            field.players[id].set_class(class.as_str().into());
        }
        Command::Revives { on } => field.scoreboard.set_revives(ctx, on),
        Command::Stage { .. } => {
            refuse_if(field.scoreboard.is_over(), "the round is over")?;
            refuse_if(field.scoreboard.is_in_lobby(ctx.rules()), "the round has not started")?;
            if let Some(ending) = stage::next_stage(field, npcs, ctx) {
                end_round(field, ctx, ending);
            }
        }
        Command::Say { ref text } => {
            ctx.announce(Event::Chat { player: None, text: talk::printable(&text.join(" ")) });
        }
        Command::Banner { ref player, ref text } => {
            let id = player.as_deref().map(|player| names.player(player)).transpose()?;
            let audience =
                id.map_or(Audience::Everyone, |id| Audience::Parties(Some(id.entity()), None));
            let player = id.map(|id| field.players[id].name().clone());
            ctx.tell(audience, Event::Banner { player, text: talk::printable(text) });
            let addressee = id.map(|id| &field.players[id]);
            if let Some(offline) = addressee.filter(|player| !player.state().is_online()) {
                answer = nothing_happened(format!("{} is offline", offline.name()));
            }
        }
        Command::Line { ref player, ref text } => {
            let id = names.online(player)?;
            let line = Some(talk::printable(text)).filter(|line| !line.is_empty());
            field.players[id].choices_mut().line = line;
        }
        Command::Tell { ref player, ref text } => {
            field.players[names.online(player)?].tell(ctx, talk::printable(text));
        }
        Command::Lives { ref team, count } => {
            refuse_if(!field.scoreboard.is_running(), NO_ROUND)?;
            let pools = wipe::lives_left(field, ctx.rules(), ctx.now);
            if !pools.contains_key(team.as_str()) {
                return Err(unknown("team with a pool of lives", team, pools.keys()));
            }
            field.scoreboard.add_lives(team, count);
        }
        Command::Win { ref team } => {
            refuse_if(!field.scoreboard.is_running(), NO_ROUND)?;
            let is_empty = field.players.admitted_in(|other| **other == **team).is_empty();
            let is_unknown = is_empty && ctx.config.team(team).is_none();
            refuse_if(is_unknown, format!("there is no team `{team}`"))?;
            let winner = Some(team.as_str().into());
            end_round(field, ctx, Ending { reason: EndReason::Objective, winner });
        }
        Command::BotAdd { behaviour, ref team, skill, ref name } => {
            let bot = Bot { behaviour, skill, goal: None, role: Role::Added };
            let name = bots::add(field, npcs, ctx, bot, name.as_deref(), team.as_deref())?;
            answer = format!("added {name}");
        }
        Command::BotRemove { ref name } => {
            let id = bots::find(names, name)?;
            presence::remove_bot(field, ctx, id);
        }
        Command::BotGoal { ref name, ref goal } => {
            let id = bots::find(names, name)?;
            match goal {
                Some(Goal::Follow(who)) => {
                    refuse_if(names.anyone(who)? == id.into(), "a bot cannot follow itself")?;
                }
                Some(Goal::Fetch { to: Some(player), .. }) => _ = names.player(player)?,
                Some(Goal::Goto(place)) => _ = position(&field.terrain, (*place).into())?,
                _ => {}
            }
            field.players[id].set_goal(goal.clone());
        }
        Command::Effect { ref who, ref name, seconds } => {
            let id = names.embodied(who)?;
            let effects = effects::of_mut(field, npcs, id);
            let effects = effects.ok_or_else(|| CommandError::new(format!("{who} has no body")))?;
            let length = Ticks::from_seconds(seconds).max(Ticks((seconds > 0.0).into()));
            effects.set(name, ctx.now, length);
            if length == Ticks::ZERO && effects.is_held(name) {
                answer = nothing_happened(format!("{who} keeps `{name}` while its cause lasts"));
            }
        }
        Command::StartRevive { ref player, ref by, seconds } => {
            let both = [names.player(player)?, names.online(by)?];
            downs::start_revive(field, combat, ctx, both, seconds)?;
        }
        Command::BleedOut { ref player, seconds } => {
            let id = names.player(player)?;
            downs::set_time_left(&mut field.players[id], ctx, seconds)?;
        }
        Command::Downs { ref player, count } => {
            let id = names.player(player)?;
            refuse_if(field.players[id].state().comeback().is_some(), format!("{player} is dead"))?;
            field.players[id].set_downs_this_life(count);
        }
        Command::Place { ref item, at, count } => {
            let at = field.terrain.nearest_safe(position(&field.terrain, at)?);
            field.ground.drop_stack(
                ctx,
                Stack::new(ctx.config, &item.as_str().into(), count),
                at,
                None,
            );
        }
        Command::Mark { ref team, ref label, at } => mark(field, ctx, team, label, at)?,
        Command::Unmark { ref team, ref label } => {
            let key = (team.as_str().into(), talk::printable(label));
            refuse_if(
                field.scoreboard.markers_mut().remove(&key).is_none(),
                "there is no such marker",
            )?;
        }
        Command::Wave => {
            let why = "no phase with waves is being played, or too many of its NPCs are alive";
            refuse_if(waves::call(field, npcs, ctx) == 0, why)?;
        }
        Command::Abandon => {
            refuse_if(!field.scoreboard.is_running(), NO_ROUND)?;
            end_round(field, ctx, Ending::failed(EndReason::Abandoned));
        }
    }
    ctx.note_command(command);
    Ok(if command.asks_for_nothing() { nothing_happened("the amount is 0") } else { answer })
}

/// A place in the world at which a body can be put.
fn position(terrain: &Terrain, Position { x, y, z }: Position) -> Result<DVec3, CommandError> {
    terrain.check_bounds(BlockPos::of(DVec3 { x, y, z })).map_err(CommandError::new)?;
    // A body that began partly in the border could walk on through it.
    let most = f64::from(terrain.border()) - movement::WIDTH / 2.0;
    Ok(DVec3::new(x.clamp(-most, most), y, z.clamp(-most, most)))
}

fn mark(
    field: &mut Playfield,
    ctx: &Context,
    team: &str,
    label: &str,
    at: Position,
) -> Result<(), CommandError> {
    let at = position(&field.terrain, at)?;
    let is_known = ctx.config.team(team).is_some()
        || team == DEFAULT_TEAM
        || field.players.present().any(|player| **player.team() == *team);
    refuse_if(!is_known, format!("there is no team `{}`", team.escape_debug()))?;
    let (markers, key) = (field.scoreboard.markers_mut(), (team.into(), talk::printable(label)));
    let is_full = markers.len() >= MARKERS && !markers.contains_key(&key);
    refuse_if(is_full, format!("there are {MARKERS} markers already, which is the most"))?;
    markers.insert(key, movement::feet_cell(at));
    Ok(())
}

fn teleport(
    field: &mut Playfield,
    npcs: &mut Npcs,
    id: BodyId,
    to: DVec3,
) -> Result<(), CommandError> {
    match id {
        BodyId::Player(id) => {
            let player = &mut field.players[id];
            refuse_if(player.state().in_limbo(), format!("{} is in limbo", player.name()))?;
            player.teleport_to(to);
        }
        BodyId::Npc(id) => {
            if let Some(npc) = npcs.get_mut(id) {
                npc.relocate(to);
            }
        }
    }
    Ok(())
}

fn set_health(player: &mut Player, ctx: &mut Context, amount: f64) -> Result<(), CommandError> {
    let has_none = player.state().down().is_some() && !ctx.rules().downed_keep_health();
    refuse_if(has_none, format!("{} is down, and has no health to set", player.name()))?;
    player.set_health(ctx, amount);
    Ok(())
}

fn respawn(field: &mut Playfield, ctx: &mut Context, id: PlayerId) -> Result<(), CommandError> {
    let player = &field.players[id];
    refuse_if(field.scoreboard.is_over(), "the round is over")?;
    let waits = matches!(player.state(), State::Playing(Life::Dead(_)));
    refuse_if(!waits, format!("{} is not dead, online and in the round", player.name()))?;
    field.scoreboard.reinstate(player.team());
    cycle::respawn(field, ctx, id, None);
    Ok(())
}

fn fill(terrain: &mut Terrain, corners: [BlockPos; 2], block: Block) -> Result<(), CommandError> {
    for corner in corners {
        terrain.check_bounds(corner).map_err(CommandError::new)?;
    }
    let zone = Zone::between(corners[0], corners[1]);
    let cells = zone.volume();
    refuse_if(cells > FILL_CELLS, format!("that is {cells} cells, and the most is {FILL_CELLS}"))?;
    let across =
        |low: i32, high: i32| u64::from(high.div_euclid(16).abs_diff(low.div_euclid(16))) + 1;
    let Zone { min, max } = zone;
    let sections = across(min.x, max.x) * across(min.y, max.y) * across(min.z, max.z);
    let why = format!(
        "that touches {sections} cubes of 16 blocks, and the most is {FILL_SECTIONS}; fill it in parts"
    );
    refuse_if(sections > FILL_SECTIONS, why)?;
    terrain.fill(zone, block);
    Ok(())
}

fn summon(
    npcs: &mut Npcs,
    ctx: &mut Context,
    kind: &str,
    tag: Option<Name>,
    at: DVec3,
) -> Result<String, CommandError> {
    refuse_if(npcs.count() >= NPCS, format!("there are {NPCS} NPCs already, which is the most"))?;
    let npc = npcs.summon(ctx, &kind.into(), tag, Origin::Summoned, at);
    let npc = npc.ok_or_else(|| CommandError::new(format!("`{kind}` cannot be summoned")))?;
    Ok(format!("summoned {}", npc.label()))
}

/// Someone in a duel is dead already, so they only lose it.
fn kill(field: &mut Playfield, ctx: &mut Context, id: PlayerId) {
    duel::lose(field, ctx, id);
    cycle::die(field, ctx, id, DeathReason::Admin, None);
}
