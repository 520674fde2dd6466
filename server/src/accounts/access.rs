//! Who may come in, chat and give commands.

use crate::address::Address;
use secondwind_protocol::{Farewell, Goodbye};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

/// The lists, and the wall time by which bans and mutes end.
#[derive(Clone, Debug)]
pub(crate) struct Access {
    lists: AccessLists,
    unsaved: bool,
    /// The time since the Unix epoch.
    now: Duration,
}

/// The operators, the allowlist, the bans and the mutes. Its fields are in users' saves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct AccessLists {
    pub(super) operators: BTreeSet<String>,
    pub(super) allowed: BTreeSet<String>,
    pub(super) allowlist_on: bool,
    #[serde(default)]
    pub(crate) bans: BTreeMap<String, Penalty>,
    #[serde(default)]
    pub(super) mutes: BTreeMap<String, Penalty>,
}

/// A ban or a mute.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Penalty {
    reason: String,
    /// When it ends, in seconds since the Unix epoch.
    pub(super) until: Option<u64>,
    /// The address that is banned along with the name.
    pub(super) address: Option<Address>,
}

impl AccessLists {
    /// Whether the allowlist and the bans of addresses pass over this name.
    pub(super) fn trusts(&self, name: &str) -> bool {
        self.operators.contains(name) || self.allowed.contains(name)
    }
}

impl Access {
    pub(super) fn new(lists: AccessLists) -> Self {
        Self { lists, unsaved: false, now: Duration::ZERO }
    }

    /// Lifts the bans and mutes that have run out. They end on whole seconds, so it returns whether
    /// a new second has begun.
    pub fn set_time(&mut self, now: Duration) -> bool {
        let is_new_second = std::mem::replace(&mut self.now, now).as_secs() != now.as_secs();
        let has_run_out = |it: &Penalty| it.until.is_some_and(|until| until <= now.as_secs());
        let mut penalties = self.lists.bans.values().chain(self.lists.mutes.values());
        if is_new_second && penalties.any(has_run_out) {
            let lists = self.edit();
            lists.bans.retain(|_, ban| !has_run_out(ban));
            lists.mutes.retain(|_, mute| !has_run_out(mute));
        }
        is_new_second
    }

    /// The time since the Unix epoch.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// Whether the lists let in a player or a spectator. A spectator may have proved no name.
    pub fn check_entry(&self, name: Option<&str>, from: Option<Address>) -> Result<(), Goodbye> {
        self.check_bans(name, from)?;
        if self.lists.allowlist_on && !name.is_some_and(|name| self.lists.trusts(name)) {
            let who = name.unwrap_or("a spectator who logs in with no name of their own");
            let why = format!("{who} is not on this server's allowlist");
            return Err(Goodbye::new(Farewell::Kicked, why));
        }
        Ok(())
    }

    fn check_bans(&self, name: Option<&str>, from: Option<Address>) -> Result<(), Goodbye> {
        let refuse = |who: &str, ban| {
            let why = format!("{who} is banned from this server{}", self.terms(ban));
            Err(Goodbye::new(Farewell::Kicked, why))
        };
        if let Some((name, ban)) = name.and_then(|name| self.lists.bans.get_key_value(name)) {
            return refuse(name, ban);
        }
        if from.is_some()
            && !name.is_some_and(|name| self.lists.trusts(name))
            && let Some(ban) = self.lists.bans.values().find(|ban| ban.address == from)
        {
            return refuse("this address", ban);
        }
        Ok(())
    }

    /// Keeps a ban on a name that nobody has claimed from being dodged by its case.
    pub(super) fn check_new_name(&self, name: &str) -> Result<(), Goodbye> {
        let banned = self.lists.bans.keys().find(|banned| banned.eq_ignore_ascii_case(name));
        banned.map_or(Ok(()), |banned| self.check_bans(Some(banned), None))
    }

    pub fn is_operator(&self, name: &str) -> bool {
        self.lists.operators.contains(name)
    }

    /// What to tell this player, if they are muted.
    pub fn mute_notice(&self, name: &str) -> Option<String> {
        self.lists.mutes.get(name).map(|mute| format!("you are muted{}", self.terms(mute)))
    }

    /// The answer to `bans`.
    pub(super) fn describe_penalties(&self) -> String {
        let AccessLists { bans, mutes, .. } = &self.lists;
        let mut lines = vec![format!("{} banned, {} muted", bans.len(), mutes.len())];
        for (state, penalties) in [("banned", bans), ("muted", mutes)] {
            for (name, penalty) in penalties {
                let address = penalty.address.map(|address| format!(" with {address}"));
                let address = address.unwrap_or_default();
                lines.push(format!("{name} is {state}{address}{}", self.terms(penalty)));
            }
        }
        lines.join("\n")
    }

    /// The end of a sentence, such as ` for 1h 30m: griefing`.
    fn terms(&self, penalty: &Penalty) -> String {
        let mut text = String::new();
        if let Some(until) = penalty.until {
            let left = Duration::from_secs(until.saturating_sub(self.now.as_secs()));
            text += &format!(" for {}", humantime::format_duration(left));
        }
        if !penalty.reason.is_empty() {
            text += &format!(": {}", penalty.reason);
        }
        text
    }

    /// A penalty that begins now.
    pub(super) fn penalty(
        &self,
        lasts: Option<Duration>,
        reason: String,
        address: Option<Address>,
    ) -> Penalty {
        let until = lasts.map(|lasts| self.now.saturating_add(lasts).as_secs());
        Penalty { reason, until, address }
    }

    pub(super) fn lists(&self) -> &AccessLists {
        &self.lists
    }

    /// The lists, which the next save will then hold.
    pub(super) fn edit(&mut self) -> &mut AccessLists {
        self.unsaved = true;
        &mut self.lists
    }

    pub(super) fn has_changes(&self) -> bool {
        self.unsaved
    }

    pub(super) fn take_changes(&mut self) -> Option<AccessLists> {
        std::mem::take(&mut self.unsaved).then(|| self.lists.clone())
    }
}
