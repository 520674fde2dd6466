//! Which match a login goes to.

use super::Router;
use super::record::{Entry, MatchRecord};
use super::running::Cause;
use super::slot::Match;
use crate::address::Address;
use crate::handle::MatchKey;
use secondwind_protocol::{Farewell, Goodbye, Name, Profile};
use std::cmp::Reverse;
use std::time::Duration;

/// How many of the codes in `Profile::avoid` count.
const MOST_AVOIDED: usize = 8;

/// What a login asks for.
pub(crate) struct JoinRequest<'a> {
    /// A spectator has none.
    pub name: Option<&'a Name>,
    pub profile: &'a Profile,
    /// The match that the login's ticket names.
    pub ticket_match: Option<&'a str>,
    pub last_match: Option<&'a Name>,
    pub from: Option<Address>,
}

enum Placement {
    Existing(MatchKey),
    /// A new match. Its code is empty, unless a ticket has given it one.
    New(MatchRecord),
}

impl Router {
    /// Finds a login its match, which it wakes or opens if need be. `now` is the wall time.
    pub fn place(&mut self, request: &JoinRequest, now: Duration) -> Result<MatchKey, Goodbye> {
        let avoid = &request.profile.avoid;
        match self.place_avoiding(request, &avoid[..avoid.len().min(MOST_AVOIDED)], now) {
            // A match that the player has left is better than none.
            Err(refusal) if refusal.why == Farewell::Full && !avoid.is_empty() => {
                self.place_avoiding(request, &[], now)
            }
            outcome => outcome,
        }
    }

    fn place_avoiding(
        &mut self,
        request: &JoinRequest,
        avoid: &[String],
        now: Duration,
    ) -> Result<MatchKey, Goodbye> {
        let placement = self.choose(request, avoid)?;
        if let Placement::Existing(key) = placement
            && self.matches[key].running.is_some()
        {
            return Ok(key);
        }
        let Some(name) = request.name else { return Err(missing("there is no match to watch")) };
        let kind = if self.is_draining { Farewell::Stopping } else { Farewell::Full };
        let refuse = |why: String| Goodbye::new(kind, why);
        if self.is_overloaded {
            return Err(refuse("the server is overloaded; try again later".into()));
        }
        match placement {
            Placement::Existing(key) => self.wake(key).map(|()| key).map_err(refuse),
            Placement::New(mut record) => {
                // A ticket's match is the matchmaker's doing, and not the player's.
                let charged = request.from.filter(|_| record.code.is_empty());
                if let Some(from) = charged.filter(|&from| self.new_matches.left(from, now) == 0) {
                    let why = "has started all the matches that one address may in a minute";
                    return Err(refuse(format!("{from} {why}")));
                }
                if record.code.is_empty() {
                    record.code = self.new_code();
                }
                record.opener = (record.entry == Entry::ByCode).then(|| name.clone());
                let world =
                    self.settings.offered(&record.world).unwrap_or(&self.settings.world).clone();
                let key = self.open(record, world, Cause::Login).map_err(refuse)?;
                charged.map(|from| self.new_matches.try_use(from, now));
                Ok(key)
            }
        }
    }

    /// The first of these that applies: the match that the ticket names, the one that the login
    /// names, a new private one, the one that keeps a place for the player, the fullest that has
    /// room, or a new one. The last three pass over the matches to `avoid`.
    fn choose(&self, request: &JoinRequest, avoid: &[String]) -> Result<Placement, Goodbye> {
        let JoinRequest { name, profile, ticket_match, .. } = *request;
        if let Some(main) = self.default {
            if profile.match_code.is_some() || profile.private {
                return Err(missing("this server runs one game, and has no matches"));
            }
            return self.existing(main);
        }
        if let Some(code) = ticket_match {
            let new =
                Placement::New(MatchRecord::new(code, self.settings.world.name(), Entry::ByTicket));
            return self.find(code).map_or(Ok(new), |key| self.existing(key));
        }
        if let Some(code) = &profile.match_code {
            let is_open = |&key: &MatchKey| self.matches[key].record.entry != Entry::ByTicket;
            let why = format!("there is no match `{}`; it may have closed", shortened(code));
            return self.existing(self.find(code.trim()).filter(is_open).ok_or(missing(why))?);
        }

        let world = self.wanted_world(profile)?;
        let new = |entry| Placement::New(MatchRecord::new("", world, entry));
        let is_wanted = |it: &Match| profile.world.is_none() || it.record.world == world;
        let wanted = self.matches.iter().filter(|(_, it)| it.world.is_ok() && is_wanted(it));
        let public = wanted.clone().filter(|(_, it)| it.record.entry == Entry::Public);
        let Some(name) = name else {
            let running = public.filter(|(_, it)| it.running.is_some());
            let fullest = running.max_by_key(|(_, it)| it.online());
            return Ok(fullest.map_or(new(Entry::Public), |(key, _)| Placement::Existing(key)));
        };
        if profile.private {
            return Ok(new(Entry::ByCode));
        }
        let is_avoided =
            |it: &Match| avoid.iter().any(|code| code.eq_ignore_ascii_case(&it.record.code));
        let theirs = wanted.filter(|(_, it)| it.keeps_place_for(name) && !is_avoided(it));
        let recency =
            |it: &Match| (request.last_match == Some(&it.record.code), it.players[name], it.number);
        if let Some((key, _)) = theirs.max_by_key(|(_, it)| recency(it)) {
            return Ok(Placement::Existing(key));
        }
        if self.is_draining {
            let why = "the server is stopping, and takes no new player";
            return Err(Goodbye::new(Farewell::Stopping, why));
        }
        let has_room = |it: &Match| match &it.running {
            Some(running) => {
                let runs = !running.is_slow() && (self.settings.frozen || !running.is_frozen);
                runs && running.free_places() != Some(0)
            }
            // A round that fell asleep half way waits for its own players.
            None => it.record.world == world && !it.has_rounds(),
        };
        let rank = |it: &Match| {
            let (is_world, is_running) = (it.record.world == world, it.running.is_some());
            (is_world, !is_avoided(it), is_running, it.online(), Reverse(it.number))
        };
        // A match without rounds is never deleted, so leaving one must not be a way to open more.
        let public = public.filter(|(_, it)| !is_avoided(it) || !it.has_rounds());
        let best = public.filter(|(_, it)| has_room(it)).max_by_key(|(_, it)| rank(it));
        Ok(best.map_or(new(Entry::Public), |(key, _)| Placement::Existing(key)))
    }

    fn existing(&self, key: MatchKey) -> Result<Placement, Goodbye> {
        // The reason may name the server's files, so only operators are told it.
        let unavailable = |_| missing("that match cannot run until the server starts again");
        self.matches[key].world.as_ref().map(|_| Placement::Existing(key)).map_err(unavailable)
    }

    /// The name of the world that a login asks for, or else of the server's own.
    fn wanted_world<'a>(&'a self, profile: &'a Profile) -> Result<&'a str, Goodbye> {
        let names: Vec<_> = self.settings.worlds().map(|world| world.name()).collect();
        let wanted = profile.world.as_deref().unwrap_or(names[0]);
        if names.contains(&wanted) {
            return Ok(wanted);
        }
        let (wanted, names) = (shortened(wanted), names.join(", "));
        Err(missing(format!("there is no world `{wanted}`; there are {names}")))
    }
}

fn missing(why: impl ToString) -> Goodbye {
    Goodbye::new(Farewell::NoSuchMatch, why)
}

/// A client's text, cut down to fit in a goodbye.
fn shortened(text: &str) -> String {
    text.chars().take(40).flat_map(char::escape_debug).collect()
}
