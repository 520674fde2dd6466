//! Who may come in, chat and give commands.

use crate::address::Address;
use crate::command::Terms;
use secondwind_game::{RestoreError, Save, Shelf};
use secondwind_protocol::{Farewell, Goodbye};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

/// The operators, the allowlist, the bans and the mutes, and the wall time by which those end.
#[derive(Clone, Debug, Default)]
pub(crate) struct Access {
    /// All the matches of a server share one copy.
    lists: Arc<Lists>,
    unsaved: bool,
    /// The time since the Unix epoch, once the driver has told it.
    now: Option<Duration>,
}

/// The saved row.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Lists {
    operators: BTreeSet<String>,
    allowed: BTreeSet<String>,
    allowlist_on: bool,
    #[serde(default)]
    bans: BTreeMap<String, Penalty>,
    #[serde(default)]
    mutes: BTreeMap<String, Penalty>,
    /// Deleted accounts whose players the game has yet to forget, which takes a tick.
    #[serde(default)]
    to_forget: BTreeSet<String>,
    /// The first release saved bans as bare names. They are moved to `bans` when they are read.
    #[serde(default, skip_serializing)]
    banned: BTreeSet<String>,
}

/// A ban or a mute.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Penalty {
    reason: String,
    /// When it ends, in seconds since the Unix epoch.
    until: Option<u64>,
    /// The address that is banned along with the name.
    address: Option<Address>,
}

impl Access {
    pub fn restore(save: &Save) -> Result<Self, RestoreError> {
        let row = save.read::<Lists>(Shelf::Access).next().transpose()?;
        let mut lists = row.map(|(_, lists)| lists).unwrap_or_default();
        for name in std::mem::take(&mut lists.banned) {
            lists.bans.entry(name).or_default();
        }
        Ok(Self { lists: Arc::new(lists), ..Self::default() })
    }

    /// Also lifts the bans and mutes that have run out.
    pub fn set_time(&mut self, now: Duration) {
        let last = self.now.replace(now);
        let has_run_out =
            |penalty: &Penalty| penalty.until.is_some_and(|until| until <= now.as_secs());
        // Penalties end on whole seconds, so the lists need a look only once in each.
        let is_new_second = last.is_none_or(|last| last.as_secs() != now.as_secs());
        let mut penalties = self.lists.bans.values().chain(self.lists.mutes.values());
        if is_new_second && penalties.any(has_run_out) {
            let lists = self.edit();
            lists.bans.retain(|_, ban| !has_run_out(ban));
            lists.mutes.retain(|_, mute| !has_run_out(mute));
        }
    }

    pub fn now(&self) -> Duration {
        self.now.unwrap_or_default()
    }

    /// Whether the lists let this player log in.
    pub fn check_login(&self, name: &str, from: Option<Address>) -> Result<(), Goodbye> {
        self.check_bans(Some(name), from)?;
        if self.lists.allowlist_on && !self.is_trusted(name) {
            let why = format!("{name} is not on this server's allowlist");
            return Err(Goodbye::new(Farewell::Kicked, why));
        }
        Ok(())
    }

    /// A spectator has no name, so only a ban of their address applies.
    pub fn check_bans(&self, name: Option<&str>, from: Option<Address>) -> Result<(), Goodbye> {
        let refuse = |who: &str, ban| {
            let why = format!("{who} is banned from this server{}", self.terms(ban));
            Err(Goodbye::new(Farewell::Kicked, why))
        };
        if let Some((name, ban)) = name.and_then(|name| self.lists.bans.get_key_value(name)) {
            return refuse(name, ban);
        }
        if from.is_some()
            && !name.is_some_and(|name| self.is_trusted(name))
            && let Some(ban) = self.lists.bans.values().find(|ban| ban.address == from)
        {
            return refuse("this address", ban);
        }
        Ok(())
    }

    /// Keeps a ban on a name that nobody has claimed from being dodged by its case.
    pub fn check_new_name(&self, name: &str) -> Result<(), Goodbye> {
        let banned = self.lists.bans.keys().find(|banned| banned.eq_ignore_ascii_case(name));
        banned.map_or(Ok(()), |banned| self.check_bans(Some(banned), None))
    }

    /// The address that is banned along with a name.
    pub fn banned_address(&self, name: &str) -> Option<Address> {
        self.lists.bans.get(name)?.address
    }

    fn is_trusted(&self, name: &str) -> bool {
        self.is_operator(name) || self.lists.allowed.contains(name)
    }

    pub fn is_operator(&self, name: &str) -> bool {
        self.lists.operators.contains(name)
    }

    pub fn is_banned(&self, name: &str) -> bool {
        self.lists.bans.contains_key(name)
    }

    /// What to tell this player, if they are muted.
    pub fn mute_notice(&self, name: &str) -> Option<String> {
        self.lists.mutes.get(name).map(|mute| format!("you are muted{}", self.terms(mute)))
    }

    /// The answer to `bans`.
    pub fn describe_penalties(&self) -> String {
        let Lists { bans, mutes, .. } = &*self.lists;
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
        if let (Some(until), Some(now)) = (penalty.until, self.now) {
            let left = Duration::from_secs(until.saturating_sub(now.as_secs()));
            text += &format!(" for {}", humantime::format_duration(left));
        }
        if !penalty.reason.is_empty() {
            text += &format!(": {}", penalty.reason);
        }
        text
    }

    pub fn op(&mut self, name: String) {
        self.edit().operators.insert(name);
    }

    /// Like each method that takes a name off a list, it returns whether the name was on it.
    pub fn deop(&mut self, name: &str) -> bool {
        self.edit().operators.remove(name)
    }

    pub fn ban(
        &mut self,
        name: String,
        terms: Terms,
        address: Option<Address>,
    ) -> Result<(), String> {
        let ban = Penalty { address, ..self.penalty(terms)? };
        self.edit().bans.insert(name, ban);
        Ok(())
    }

    pub fn unban(&mut self, name: &str) -> bool {
        self.edit().bans.remove(name).is_some()
    }

    pub fn mute(&mut self, name: String, terms: Terms) -> Result<(), String> {
        let mute = self.penalty(terms)?;
        self.edit().mutes.insert(name, mute);
        Ok(())
    }

    pub fn unmute(&mut self, name: &str) -> bool {
        self.edit().mutes.remove(name).is_some()
    }

    pub fn note_deleted(&mut self, name: &str) {
        self.edit().to_forget.insert(name.to_owned());
    }

    /// The deleted accounts that no tick has seen, because the server stopped first.
    pub fn to_forget(&self) -> impl Iterator<Item = &str> {
        self.lists.to_forget.iter().map(String::as_str)
    }

    pub fn note_tick(&mut self) {
        if !self.lists.to_forget.is_empty() {
            self.edit().to_forget.clear();
        }
    }

    pub fn switch_allowlist(&mut self, on: bool) {
        self.edit().allowlist_on = on;
    }

    pub fn allow(&mut self, name: String) {
        self.edit().allowed.insert(name);
    }

    pub fn disallow(&mut self, name: &str) -> bool {
        self.edit().allowed.remove(name)
    }

    fn penalty(&self, Terms { duration, reason }: Terms) -> Result<Penalty, String> {
        let until = match (duration, self.now) {
            (None, _) => None,
            (Some(duration), Some(now)) => Some(now.saturating_add(duration).as_secs()),
            (Some(_), None) => {
                return Err("`--for` needs a clock: call `Host::set_wall_time`".into());
            }
        };
        Ok(Penalty { reason, until, address: None })
    }

    fn edit(&mut self) -> &mut Lists {
        self.unsaved = true;
        Arc::make_mut(&mut self.lists)
    }

    pub fn has_changes(&self) -> bool {
        self.unsaved
    }

    pub fn take_changes(&mut self, save: &mut Save) {
        if std::mem::take(&mut self.unsaved) {
            save.put(Shelf::Access, "access", Some(&*self.lists));
        }
    }
}
