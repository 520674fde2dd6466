//! Who owns each name.

use crate::address::{Address, Quota};
use ring::digest::{SHA256, digest};
use ring::hmac;
use secondwind_game::{RestoreError, Save, Shelf};
use secondwind_protocol::{Farewell, Goodbye, Hello};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;
use uuid::Uuid;

/// The most names that can be claimed, since every account stays in memory.
const MOST_ACCOUNTS: usize = 100_000;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// The claimed names, with what of them has yet to be saved.
#[derive(Debug, Default)]
pub(super) struct Accounts {
    by_name: BTreeMap<String, Account>,
    /// Each name after its lowercase form. An old save may have several names with the same one.
    by_lowercase: BTreeSet<(String, String)>,
    unsaved: BTreeSet<String>,
    /// The server's own, if the driver has a certificate.
    fingerprint: Option<String>,
    new_names: Option<Quota>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Account {
    uuid: Uuid,
    /// A secret is 32 random bytes, not a password, so a quick hash is enough. It is empty from
    /// an `account reset` until the next login.
    #[serde(with = "hex")]
    secret_sha256: Vec<u8>,
    /// Clients derive a secret from the server's fingerprint, so they need to be told which one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    secret_for: Option<SecretFor>,
    /// Where the latest login came from. It is saved only as part of a ban.
    #[serde(skip)]
    address: Option<Address>,
}

/// The fingerprint that an account's secret belongs to.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SecretFor {
    /// The secret itself logged in under this one.
    Seen(String),
    /// The account was saved without one, and this is the first that the server has had since.
    Assumed(String),
}

impl Accounts {
    pub fn restore(save: &Save) -> Result<Self, RestoreError> {
        let mut accounts = Self::default();
        for row in save.read(Shelf::Account) {
            let (name, account) = row?;
            accounts.insert(name, account);
        }
        Ok(accounts)
    }

    pub fn set_fingerprint(&mut self, fingerprint: &str) {
        self.fingerprint = Some(fingerprint.to_owned());
        for (name, account) in &mut self.by_name {
            if account.secret_for.is_none() {
                account.secret_for = Some(SecretFor::Assumed(fingerprint.to_owned()));
                self.unsaved.insert(name.clone());
            }
        }
    }

    pub fn limit_new_names(&mut self, per_address: u32) {
        self.new_names = Some(Quota::new(per_address, DAY));
    }

    /// Checks a login's secret. The first login with a name claims it.
    pub fn log_in(
        &mut self,
        Hello { name, secret, .. }: &Hello,
        from: Option<Address>,
        now: Duration,
    ) -> Result<Uuid, Goodbye> {
        let hash = digest(&SHA256, secret);
        if !self.by_name.contains_key(name) {
            self.check_new_name(name, from, now)?;
            self.insert(name, Account::unclaimed(name, hash.as_ref()));
        }
        let account = self.by_name.get_mut(name).expect("it was there, or has just been added");
        let fingerprint = self.fingerprint.as_deref();
        let unclaimed = account.secret_sha256.is_empty();
        if unclaimed || account.secret_sha256 == hash.as_ref() {
            let seen = fingerprint.map(|fingerprint| SecretFor::Seen(fingerprint.to_owned()));
            if unclaimed || (seen.is_some() && seen != account.secret_for) {
                account.secret_sha256 = hash.as_ref().to_vec();
                account.secret_for = seen;
                self.unsaved.insert(name.clone());
            }
        } else if !fingerprint.is_some_and(|own| account.is_proved_by(secret, own, name)) {
            return Err(account.wrong_secret(name, fingerprint));
        }
        account.address = from;
        Ok(account.uuid)
    }

    /// A ticket vouches for its name, so no secret is checked, and no address is charged for it.
    pub fn log_in_by_ticket(
        &mut self,
        hello: &Hello,
        from: Option<Address>,
    ) -> Result<Uuid, Goodbye> {
        if !self.by_name.contains_key(&hello.name) {
            self.log_in(hello, None, Duration::ZERO)?;
        }
        let account =
            self.by_name.get_mut(&hello.name).expect("it was there, or has just been added");
        account.address = from;
        Ok(account.uuid)
    }

    /// Counts a new name against its address, if nothing else stands in its way.
    fn check_new_name(
        &mut self,
        name: &str,
        from: Option<Address>,
        now: Duration,
    ) -> Result<(), Goodbye> {
        if let Some(taken) = self.in_another_case(name) {
            let why = format!("the name {taken} is taken, and {name} differs from it only by case");
            return Err(Goodbye::new(Farewell::BadName, why));
        }
        if self.by_name.len() >= MOST_ACCOUNTS {
            let why = format!("the server has its {MOST_ACCOUNTS} names, and takes no new one");
            return Err(Goodbye::new(Farewell::Full, why));
        }
        if let (Some(quota), Some(from)) = (&mut self.new_names, from)
            && !quota.try_use(from, now)
        {
            let why = format!("{from} has claimed all the new names that one address may today");
            return Err(Goodbye::new(Farewell::Full, why));
        }
        Ok(())
    }

    fn insert(&mut self, name: &str, account: Account) {
        self.by_lowercase.insert((name.to_ascii_lowercase(), name.to_owned()));
        self.by_name.insert(name.to_owned(), account);
    }

    /// The claimed name that keeps `name` from being claimed, if there is one.
    pub fn in_another_case(&self, name: &str) -> Option<&str> {
        let first = (name.to_ascii_lowercase(), String::new());
        let (lowercase, taken) = self.by_lowercase.range(&first..).next()?;
        (*lowercase == first.0 && !self.by_name.contains_key(name)).then_some(taken)
    }

    pub fn uuid(&self, name: &str) -> Option<Uuid> {
        self.by_name.get(name).map(|account| account.uuid)
    }

    /// Where this player last logged in from, if they have since the server started.
    pub fn address(&self, name: &str) -> Option<Address> {
        self.by_name.get(name)?.address
    }

    /// Lets the next login with this name claim the account.
    pub fn reset(&mut self, name: &str) -> Result<(), String> {
        self.by_name.get_mut(name).ok_or_else(|| never_joined(name))?.secret_sha256.clear();
        self.unsaved.insert(name.to_owned());
        Ok(())
    }

    pub fn is_reset(&self, name: &str) -> bool {
        self.by_name.get(name).is_some_and(|account| account.secret_sha256.is_empty())
    }

    pub fn delete(&mut self, name: &str) -> Result<(), String> {
        self.by_name.remove(name).ok_or_else(|| never_joined(name))?;
        self.by_lowercase.remove(&(name.to_ascii_lowercase(), name.to_owned()));
        self.unsaved.insert(name.to_owned());
        Ok(())
    }

    pub fn has_changes(&self) -> bool {
        !self.unsaved.is_empty()
    }

    pub fn take_changes(&mut self, save: &mut Save) {
        for name in std::mem::take(&mut self.unsaved) {
            save.put(Shelf::Account, &name, self.by_name.get(&name));
        }
    }
}

impl Account {
    /// The UUID is a hash rather than a random draw, so that the host needs no randomness.
    fn unclaimed(name: &str, seed: &[u8]) -> Self {
        let mixed = digest(&SHA256, &[name.as_bytes(), seed].concat());
        let bytes = std::array::from_fn(|at| mixed.as_ref()[at]);
        let uuid = uuid::Builder::from_random_bytes(bytes).into_uuid();
        Self { uuid, secret_sha256: Vec::new(), secret_for: None, address: None }
    }

    /// Whether `proof` is this account's secret, masked for the server with this fingerprint.
    fn is_proved_by(&self, proof: &[u8; 32], fingerprint: &str, name: &str) -> bool {
        let key = hmac::Key::new(hmac::HMAC_SHA256, &self.secret_sha256);
        let mask = hmac::sign(&key, format!("{fingerprint} {name}").as_bytes());
        let secret: Vec<u8> = proof.iter().zip(mask.as_ref()).map(|(a, b)| a ^ b).collect();
        self.secret_sha256 == digest(&SHA256, &secret).as_ref()
    }

    /// Clients read the fingerprint from the last word. Naming the server's own tells them to stop
    /// trying, so that is done only when it is certain.
    fn wrong_secret(&self, name: &str, own: Option<&str>) -> Goodbye {
        let under = match &self.secret_for {
            Some(SecretFor::Assumed(assumed)) if Some(assumed.as_str()) == own => String::new(),
            Some(SecretFor::Seen(fingerprint) | SecretFor::Assumed(fingerprint)) => {
                format!(", under the fingerprint {fingerprint}")
            }
            None => String::new(),
        };
        let why = format!("the name {name} was claimed with another secret{under}");
        Goodbye::new(Farewell::WrongSecret, why)
    }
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
            let hello = Hello {
                version: secondwind_protocol::VERSION,
                name: format!("p{number}"),
                secret: [0; 32],
            };
            accounts.log_in(&hello, None, Duration::ZERO).err().map(|goodbye| goodbye.why)
        };
        assert!((0..MOST_ACCOUNTS).all(|number| log_in(number).is_none()));
        assert_eq!([log_in(MOST_ACCOUNTS), log_in(0)], [Some(Farewell::Full), None]);
    }
}
