//! Who owns each name, and who may come in.

use ring::digest::{SHA256, digest};
use secondwind_game::{RestoreError, Save, Shelf};
use secondwind_protocol::{Farewell, Goodbye, Hello};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use uuid::Uuid;

/// Every account and its player are kept in memory, for good.
const MOST_ACCOUNTS: usize = 100_000;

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
pub(super) struct Access {
    pub operators: BTreeSet<String>,
    pub banned: BTreeSet<String>,
    pub allowed: BTreeSet<String>,
    pub allowlist_on: bool,
}

impl Accounts {
    pub fn restore(save: &Save) -> Result<Self, RestoreError> {
        let accounts = save
            .read(Shelf::Account)
            .map(|row| row.map(|(name, account)| (name.to_owned(), account)));
        let access = save.read(Shelf::Access).next().transpose()?.map(|(_, access)| access);
        Ok(Self {
            by_name: accounts.collect::<Result<_, _>>()?,
            access: access.unwrap_or_default(),
            ..Self::default()
        })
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
            // Derived rather than drawn, so that the host needs no source of randomness.
            let mixed = digest(&SHA256, &[name.as_bytes(), hash.as_ref()].concat());
            let bytes = std::array::from_fn(|at| mixed.as_ref()[at]);
            Account {
                uuid: uuid::Builder::from_random_bytes(bytes).into_uuid(),
                secret_sha256: hash.as_ref().to_vec(),
            }
        });
        match account.secret_sha256 == hash.as_ref() {
            true => Ok(account.uuid),
            false => Err(Goodbye::new(
                Farewell::WrongSecret,
                format!("the name {name} was claimed with another secret"),
            )),
        }
    }

    pub fn uuid(&self, name: &str) -> Option<Uuid> {
        self.by_name.get(name).map(|account| account.uuid)
    }

    pub fn is_operator(&self, name: &str) -> bool {
        self.access.operators.contains(name)
    }

    pub fn change_access(&mut self) -> &mut Access {
        self.access_unsaved = true;
        &mut self.access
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
