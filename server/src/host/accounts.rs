//! Who owns each name, and who may come in.

use crate::command::AccessChange;
use ring::digest::{SHA256, digest};
use secondwind_game::{RestoreError, Save, Shelf};
use secondwind_protocol::{Farewell, Goodbye, Hello};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use uuid::Uuid;

/// The most names that can be claimed, since every account stays in memory.
const MOST_ACCOUNTS: usize = 100_000;

/// The claimed names and the access lists, with what of them has yet to be saved.
#[derive(Debug, Default)]
pub(super) struct Accounts {
    by_name: BTreeMap<String, Account>,
    access: Access,
    unsaved: Vec<String>,
    access_unsaved: bool,
}

#[derive(Debug, Serialize, Deserialize)]
struct Account {
    uuid: Uuid,
    /// A secret is 32 random bytes, not a password, so a quick hash is enough.
    #[serde(with = "hex")]
    secret_sha256: Vec<u8>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Access {
    operators: BTreeSet<String>,
    banned: BTreeSet<String>,
    allowed: BTreeSet<String>,
    allowlist_on: bool,
}

impl Accounts {
    pub fn restore(save: &Save) -> Result<Self, RestoreError> {
        let mut accounts = Self::default();
        if let Some(row) = save.read(Shelf::Access).next() {
            let (_, access) = row?;
            accounts.access = access;
        }
        for row in save.read(Shelf::Account) {
            let (name, account) = row?;
            accounts.by_name.insert(name.to_owned(), account);
        }
        Ok(accounts)
    }

    /// Checks a login. The first with a name claims it.
    pub fn log_in(&mut self, Hello { name, secret, .. }: &Hello) -> Result<Uuid, Goodbye> {
        let Access { operators, banned, allowed, allowlist_on } = &self.access;
        if banned.contains(name) {
            return Err(Goodbye::new(
                Farewell::Kicked,
                format!("{name} is banned from this server"),
            ));
        }
        if *allowlist_on && !allowed.contains(name) && !operators.contains(name) {
            return Err(Goodbye::new(
                Farewell::Kicked,
                format!("{name} is not on this server's allowlist"),
            ));
        }
        if self.by_name.len() >= MOST_ACCOUNTS && !self.by_name.contains_key(name) {
            let why = format!("the server has its {MOST_ACCOUNTS} names, and takes no new one");
            return Err(Goodbye::new(Farewell::Full, why));
        }
        let hash = digest(&SHA256, secret);
        let account = self.by_name.entry(name.clone()).or_insert_with(|| {
            self.unsaved.push(name.clone());
            // The UUID is a hash rather than a random draw, so that the host needs no source of
            // randomness.
            let mixed = digest(&SHA256, &[name.as_bytes(), hash.as_ref()].concat());
            let bytes = std::array::from_fn(|at| mixed.as_ref()[at]);
            Account {
                uuid: uuid::Builder::from_random_bytes(bytes).into_uuid(),
                secret_sha256: hash.as_ref().to_vec(),
            }
        });
        if account.secret_sha256 != hash.as_ref() {
            let why = format!("the name {name} was claimed with another secret");
            return Err(Goodbye::new(Farewell::WrongSecret, why));
        }
        Ok(account.uuid)
    }

    pub fn uuid(&self, name: &str) -> Option<Uuid> {
        self.by_name.get(name).map(|account| account.uuid)
    }

    pub fn is_operator(&self, name: &str) -> bool {
        self.access.operators.contains(name)
    }

    /// Carries out an operator's command, or says why it changes nothing.
    pub fn change_access(&mut self, change: AccessChange) -> Result<(), String> {
        // Otherwise whoever first claimed the name would be an operator.
        if let AccessChange::Op(name) = &change
            && !self.by_name.contains_key(name)
        {
            return Err(never_joined(name));
        }
        self.access_unsaved = true;
        let access = &mut self.access;
        match change {
            AccessChange::Op(name) => {
                access.operators.insert(name);
            }
            AccessChange::Deop(name) => unlist(&mut access.operators, &name, "is no operator")?,
            AccessChange::Ban(name) => {
                access.banned.insert(name);
            }
            AccessChange::Unban(name) => unlist(&mut access.banned, &name, "is not banned")?,
            AccessChange::AllowlistOn => access.allowlist_on = true,
            AccessChange::AllowlistOff => access.allowlist_on = false,
            AccessChange::AllowlistAdd(name) => {
                access.allowed.insert(name);
            }
            AccessChange::AllowlistRemove(name) => {
                unlist(&mut access.allowed, &name, "is not on the allowlist")?;
            }
        }
        Ok(())
    }

    pub fn has_changes(&self) -> bool {
        self.access_unsaved || !self.unsaved.is_empty()
    }

    pub fn take_changes(&mut self, save: &mut Save) {
        for name in self.unsaved.drain(..) {
            save.put(Shelf::Account, &name, self.by_name.get(&name));
        }
        if std::mem::take(&mut self.access_unsaved) {
            save.put(Shelf::Access, "access", Some(&self.access));
        }
    }
}

fn unlist(list: &mut BTreeSet<String>, name: &str, if_absent: &str) -> Result<(), String> {
    if list.remove(name) { Ok(()) } else { Err(format!("{name} {if_absent}")) }
}

/// Why a command cannot be about a name that nobody has claimed.
pub(super) fn never_joined(name: &str) -> String {
    format!("nobody called `{}` has ever joined", name.escape_debug())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn once_all_names_are_claimed_only_their_owners_get_in() {
        let mut accounts = Accounts::default();
        let mut log_in = |number| {
            let hello = Hello { version: 1, name: format!("p{number}"), secret: [0; 32] };
            accounts.log_in(&hello).err().map(|goodbye| goodbye.why)
        };
        assert!((0..MOST_ACCOUNTS).all(|number| log_in(number).is_none()));
        assert_eq!([log_in(MOST_ACCOUNTS), log_in(0)], [Some(Farewell::Full), None]);
    }
}
