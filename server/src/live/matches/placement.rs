//! Which match an arrival goes to.

use super::open_match::OpenMatch;
use super::pool::{Pool, World};
use super::saves::Entry;
use crate::host::Arrival;
use secondwind_protocol::{Farewell, Goodbye, Name};

pub(super) enum Placement {
    /// The match with this number.
    Existing(u64),
    /// A match that has yet to be started, with this code if it must have one.
    New { id: Option<Name>, world: World, entry: Entry },
}

/// The first of these that applies: the match that their ticket names, the one that they name, a new
/// private one, the one that keeps a place for them, the fullest that has room, or a new one.
pub(super) fn place(arrival: &Arrival, pool: &Pool) -> Result<Placement, Goodbye> {
    let profile = arrival.profile();
    let missing = |why: String| Goodbye::new(Farewell::NoSuchMatch, why);
    if let Some(code) = arrival.ticket_match() {
        let new = || Placement::New {
            id: Some(code.into()),
            world: pool.worlds[0].clone(),
            entry: Entry::ByTicket,
        };
        return match (pool.find(code), arrival.name()) {
            (Some(open), _) => Ok(Placement::Existing(open.serial)),
            (None, Some(_)) => Ok(new()),
            (None, None) => Err(missing(format!("there is no match `{code}` to watch"))),
        };
    }
    if let Some(code) = &profile.match_code {
        let found = pool.find(code.trim()).filter(|open| open.description.entry != Entry::ByTicket);
        let why =
            || missing(format!("there is no match `{}`; it may have closed", shortened(code)));
        return found.map(|open| Placement::Existing(open.serial)).ok_or_else(why);
    }

    let world = match &profile.world {
        None => &pool.worlds[0],
        Some(name) => {
            pool.worlds.iter().find(|world| world.config.name() == name).ok_or_else(|| {
                let names: Vec<_> = pool.worlds.iter().map(|world| world.config.name()).collect();
                missing(format!(
                    "there is no world `{}`; there are {}",
                    shortened(name),
                    names.join(", ")
                ))
            })?
        }
    };
    let is_wanted =
        |open: &&OpenMatch| profile.world.as_ref().is_none_or(|name| *name == open.world);
    let is_public = |open: &&OpenMatch| open.description.entry == Entry::Public;
    let Some(name) = arrival.name() else {
        let fullest =
            pool.iter().filter(is_public).filter(is_wanted).max_by_key(|open| open.players());
        let why = || missing("there is no match to watch".into());
        return fullest.map(|open| Placement::Existing(open.serial)).ok_or_else(why);
    };
    if profile.private {
        return Ok(Placement::New { id: None, world: world.clone(), entry: Entry::ByCode });
    }
    if let Some(open) = pool.iter().filter(is_wanted).rfind(|open| open.keeps_place_for(name)) {
        return Ok(Placement::Existing(open.serial));
    }
    if pool.is_draining {
        return Err(Goodbye::new(
            Farewell::Stopping,
            "the server is stopping, and takes no new player",
        ));
    }
    let has_room = |open: &&OpenMatch| {
        let runs = open.takes_steps() && (pool.options.frozen || !open.is_frozen());
        runs && open.free_places() != Some(0)
    };
    // The server's own world comes first. Among equals the last is taken, which is the oldest.
    let rank = |open: &&OpenMatch| (open.world == world.config.name(), open.players());
    let best =
        pool.iter().rev().filter(is_public).filter(is_wanted).filter(has_room).max_by_key(rank);
    let new = || Placement::New { id: None, world: world.clone(), entry: Entry::Public };
    Ok(best.map_or_else(new, |open| Placement::Existing(open.serial)))
}

/// A client's text, cut down to fit in a goodbye.
fn shortened(text: &str) -> String {
    text.chars().take(40).flat_map(char::escape_debug).collect()
}
