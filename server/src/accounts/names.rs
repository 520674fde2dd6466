//! Who owns each name.

use super::subjects::{is_usable_as_name, made_up_name};
use crate::address::{Address, Quota};
use crate::command::never_joined;
use crate::handle::{ConnId, MatchKey};
use crate::names::free_variant;
use ring::digest::{SHA256, digest};
use ring::hmac;
use secondwind_protocol::{Farewell, Goodbye, Hello, Name, limits};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;
use uuid::Uuid;

/// The most names that can be claimed, since every account stays in memory.
const MOST_ACCOUNTS: usize = 100_000;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// The hash in an account that a ticket made. No secret has it.
const NO_SECRET: [u8; 32] = [0; 32];

/// Clients show the server's own chat as said by "Server", so no player may be called that.
pub(super) fn check_not_reserved(name: &str) -> Result<(), String> {
    match name.eq_ignore_ascii_case("server") {
        true => Err(format!("the name {name} is the server's own")),
        false => Ok(()),
    }
}

/// The names that are claimed, or about to be.
#[derive(Clone, Debug)]
pub(crate) struct Names {
    by_name: BTreeMap<String, Account>,
    /// Each name after its lowercase form. An old save may have several names with the same one.
    by_lowercase: BTreeSet<(String, String)>,
    /// The name of each account that has an [`Account::subject`].
    by_subject: BTreeMap<String, String>,
    /// The names of the accounts that have a [`Account::former_name`].
    renamed: Vec<String>,
    /// The logins that wait for a match to let them in.
    pub(super) pending: BTreeMap<ConnId, (MatchKey, Claim)>,
    unsaved: BTreeSet<String>,
    /// The server's own, if the driver has a certificate.
    fingerprint: Option<String>,
    new_names: Quota,
}

/// A name's owner. Its fields are in users' saves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Account {
    pub(super) uuid: Uuid,
    /// A secret is 32 random bytes, not a password, so a quick hash is enough. It is empty from
    /// an `account reset` until the next login.
    #[serde(with = "hex")]
    pub(super) secret_sha256: Vec<u8>,
    /// Clients derive a secret from the server's fingerprint, so they need to be told which one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    secret_for: Option<SecretFor>,
    /// The name that the owner's client still logs in with. An account has one if a migration could
    /// not leave it that name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) former_name: Option<String>,
    /// The `sub` of the tickets that open the account.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    subject: Option<String>,
    /// The code of the match that the latest login went to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) last_match: Option<Name>,
    /// Where the latest login came from. It is saved only as part of a ban.
    #[serde(skip)]
    address: Option<Address>,
}

/// The fingerprint that an account's secret belongs to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SecretFor {
    /// The secret itself logged in under this one.
    Seen(String),
    /// The account was saved without one, and this is the first that the server has had since.
    Assumed(String),
}

/// A login's right to a name, which takes effect when it is [confirmed](Names::confirm).
#[derive(Clone, Debug)]
pub(super) struct Claim {
    pub name: Name,
    /// The account as the login will leave it.
    pub account: Account,
    is_new: bool,
    /// The address whose quota of new names it uses.
    charged_to: Option<Address>,
}

impl Names {
    pub fn new(saved: BTreeMap<String, Account>, new_per_address: u32) -> Self {
        let renamed = saved.iter().filter(|(_, account)| account.former_name.is_some());
        let linked =
            saved.iter().filter_map(|(name, it)| Some((it.subject.clone()?, name.clone())));
        Self {
            by_subject: linked.collect(),
            renamed: renamed.map(|(name, _)| name.clone()).collect(),
            by_lowercase: saved.keys().map(|it| (it.to_ascii_lowercase(), it.clone())).collect(),
            by_name: saved,
            pending: BTreeMap::new(),
            unsaved: BTreeSet::new(),
            fingerprint: None,
            new_names: Quota::new(new_per_address, DAY),
        }
    }

    pub fn set_fingerprint(&mut self, fingerprint: &str) {
        self.fingerprint = Some(fingerprint.to_owned());
        for (name, account) in self.by_name.iter_mut().filter(|(_, it)| it.secret_for.is_none()) {
            account.secret_for = Some(SecretFor::Assumed(fingerprint.to_owned()));
            self.unsaved.insert(name.clone());
        }
    }

    /// The name of the account that a hello is for: `given`, unless its owner has been renamed.
    pub fn owned_by<'a>(&'a self, given: &'a str, secret: &[u8; 32]) -> &'a str {
        let is_theirs = |name: &&String| {
            self.by_name.get(*name).is_some_and(|account| {
                account.former_name.as_deref() == Some(given)
                    && account.is_opened_by(secret, given, self.fingerprint.as_deref())
            })
        };
        self.renamed.iter().find(is_theirs).map_or(given, String::as_str)
    }

    /// The name of the account that a ticket for `subject` opens, or will make. Having a subject
    /// like an account's name is not enough to get that account: the hello needs its secret too.
    pub fn held_by(&self, subject: &str, hello: &Hello) -> String {
        if let Some(name) = self.by_subject.get(subject) {
            return name.clone();
        }
        let is_theirs = |claim: &&Claim| claim.account.subject.as_deref() == Some(subject);
        if let Some(claim) = self.claims().find(is_theirs) {
            return claim.name.to_string();
        }
        let is_available = |name: &str| {
            let is_pending = self.claims().any(|claim| claim.name.eq_ignore_ascii_case(name));
            let is_open = match self.by_name.get(name) {
                Some(it) => {
                    it.subject.is_none() && (self.is_reset(name) || self.could_log_in(name, hello))
                }
                None => self.in_another_case(name).is_none() && check_not_reserved(name).is_ok(),
            };
            is_open && !is_pending
        };
        let plain = self.owned_by(subject, &hello.secret);
        if (self.by_name.contains_key(plain) || is_usable_as_name(plain)) && is_available(plain) {
            return plain.to_owned();
        }
        let made_up = made_up_name(subject);
        if is_available(&made_up) { made_up } else { free_variant(&made_up, is_available) }
    }

    fn claims(&self) -> impl Iterator<Item = &Claim> {
        self.pending.values().map(|(_, claim)| claim)
    }

    /// Whether an account is named `subject`, and neither has been linked to anything. The two may
    /// be one person's, since older saves do not say which accounts tickets made.
    pub fn may_await_link(&self, subject: &str) -> bool {
        !self.by_subject.contains_key(subject)
            && self.by_name.get(subject).is_some_and(|account| account.subject.is_none())
    }

    /// Whether a hello has the secret of the account `name`, or anyone could claim that name.
    pub fn could_log_in(&self, name: &str, hello: &Hello) -> bool {
        let fingerprint = self.fingerprint.as_deref();
        match self.by_name.get(name) {
            Some(account) => account.is_opened_by(&hello.secret, &hello.name, fingerprint),
            None => limits::check_name(name).is_ok(),
        }
    }

    /// Checks a hello's secret for the account `name`, unless that is [held by](Self::held_by) a ticket's `subject`.
    pub(super) fn check(
        &self,
        name: &str,
        hello: &Hello,
        subject: Option<&str>,
        from: Option<Address>,
        now: Duration,
    ) -> Result<Claim, Goodbye> {
        let fingerprint = self.fingerprint.as_deref();
        let hash = digest(&SHA256, &hello.secret);
        let is_new = !self.by_name.contains_key(name);
        // A pending claim counts as made, so two newcomers cannot both get one name.
        let earlier = self.claims().find(|claim| *claim.name == *name);
        let known = earlier.map(|claim| &claim.account).or(self.by_name.get(name));
        let charged_to = from.filter(|_| is_new && subject.is_none());
        if known.is_none() {
            self.check_new_name(name, charged_to, now)?;
        }
        let seed = subject.map_or(hash.as_ref(), str::as_bytes);
        let mut account = known.cloned().unwrap_or_else(|| Account::new(name, seed));
        account.subject = subject.map(str::to_owned);
        let is_unclaimed = account.secret_sha256.is_empty();
        if subject.is_some() {
            // Beside a ticket a client may send any secret, even one that everybody knows.
            if is_unclaimed {
                account.secret_sha256 = NO_SECRET.to_vec();
            }
        } else if is_unclaimed || account.secret_sha256 == hash.as_ref() {
            account.secret_sha256 = hash.as_ref().to_vec();
            if fingerprint.is_some() || is_unclaimed {
                account.secret_for = self.fingerprint.clone().map(SecretFor::Seen);
            }
        } else if !account.is_opened_by(&hello.secret, &hello.name, fingerprint) {
            return Err(account.wrong_secret(name, fingerprint));
        }
        account.address = from.or(Some(Address::BEHIND_PROXY.into()));
        Ok(Claim { name: name.into(), account, is_new, charged_to })
    }

    fn check_new_name(
        &self,
        name: &str,
        from: Option<Address>,
        now: Duration,
    ) -> Result<(), Goodbye> {
        let new_claims = || self.claims().filter(|claim| claim.is_new);
        let being_taken = new_claims().map(|claim| &*claim.name);
        let mut taken = self.in_another_case(name).into_iter().chain(being_taken);
        if let Some(taken) = taken.find(|taken| taken.eq_ignore_ascii_case(name)) {
            let why = format!("the name {taken} is taken, and {name} differs from it only by case");
            return Err(Goodbye::new(Farewell::BadName, why));
        }
        if self.by_name.len() + new_claims().count() >= MOST_ACCOUNTS {
            let why = format!("the server has its {MOST_ACCOUNTS} names, and takes no new one");
            return Err(Goodbye::new(Farewell::Full, why));
        }
        if let Some(from) = from
            && new_claims().filter(|claim| claim.charged_to == Some(from)).count()
                >= self.new_names.left(from, now)
        {
            let why = format!("{from} has claimed all the new names that one address may today");
            return Err(Goodbye::new(Farewell::Full, why));
        }
        Ok(())
    }

    /// Makes the changes that a login brings, and returns its name.
    pub(super) fn confirm(&mut self, claim: Claim, now: Duration) -> Name {
        let Claim { name, mut account, charged_to, .. } = claim;
        // Whoever claims a reset account by a secret may not be its tickets' holder.
        if account.subject.is_none() && self.is_reset(&name) {
            self.unlink(&name);
        }
        let before = self.by_name.get(&*name);
        if let (None, Some(from)) = (before, charged_to) {
            self.new_names.try_use(from, now);
        }
        // An `account link` may have come since the claim was checked.
        let claimed = account.subject.take().filter(|it| !self.by_subject.contains_key(it));
        account.subject = before.and_then(|it| it.subject.clone()).or(claimed);
        self.by_subject.extend(account.subject.clone().map(|it| (it, name.to_string())));
        let is_same = |it: &Account| *it == Account { address: it.address, ..account.clone() };
        if !before.is_some_and(is_same) {
            self.unsaved.insert(name.to_string());
        }
        self.by_lowercase.insert((name.to_ascii_lowercase(), name.to_string()));
        self.by_name.insert(name.to_string(), account);
        name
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
        let account = self.by_name.get_mut(name).ok_or_else(|| never_joined(name))?;
        account.secret_sha256.clear();
        account.former_name = None;
        self.pending.retain(|_, (_, claim)| *claim.name != *name);
        self.unsaved.insert(name.to_owned());
        Ok(())
    }

    pub fn is_reset(&self, name: &str) -> bool {
        self.by_name.get(name).is_some_and(|account| account.secret_sha256.is_empty())
    }

    /// Lets tickets for `subject` open the account `name`, in place of any that they opened before.
    pub fn link(&mut self, name: &str, subject: &str) -> Result<(), String> {
        self.uuid(name).ok_or_else(|| never_joined(name))?;
        self.unlink(name);
        if let Some(earlier) = self.by_subject.get(subject).cloned() {
            self.unlink(&earlier);
        }
        self.by_subject.insert(subject.to_owned(), name.to_owned());
        self.by_name.entry(name.to_owned()).and_modify(|it| it.subject = Some(subject.to_owned()));
        self.unsaved.insert(name.to_owned());
        Ok(())
    }

    /// Links each account that has a secret and no subject to its own name. Returns how many.
    pub fn link_all(&mut self) -> usize {
        let is_wanted = |it: &Account| it.subject.is_none() && it.secret_sha256 != NO_SECRET;
        let wanted = self.by_name.iter().filter(|(_, account)| is_wanted(account));
        let wanted: Vec<_> = wanted.map(|(name, _)| name.clone()).collect();
        wanted.iter().filter(|name| self.link(name, name).is_ok()).count()
    }

    fn unlink(&mut self, name: &str) {
        if let Some(subject) = self.by_name.get_mut(name).and_then(|it| it.subject.take()) {
            self.by_subject.remove(&subject);
            self.unsaved.insert(name.to_owned());
        }
    }

    pub fn delete(&mut self, name: &str) -> Result<(), String> {
        self.unlink(name);
        self.by_name.remove(name).ok_or_else(|| never_joined(name))?;
        self.by_lowercase.remove(&(name.to_ascii_lowercase(), name.to_owned()));
        self.pending.retain(|_, (_, claim)| *claim.name != *name);
        self.unsaved.insert(name.to_owned());
        Ok(())
    }

    pub fn has_changes(&self) -> bool {
        !self.unsaved.is_empty()
    }

    /// Each account that has changed since the last call, or `None` for one that has been deleted.
    pub fn take_changes(&mut self) -> BTreeMap<String, Option<Account>> {
        let unsaved = std::mem::take(&mut self.unsaved).into_iter();
        unsaved.map(|name| (name.clone(), self.by_name.get(&name).cloned())).collect()
    }
}

impl Account {
    /// An account with no secret yet. The UUID is a hash, so that the server needs no randomness.
    fn new(name: &str, seed: &[u8]) -> Self {
        let mixed = digest(&SHA256, &[name.as_bytes(), seed].concat());
        let bytes = std::array::from_fn(|at| mixed.as_ref()[at]);
        let uuid = uuid::Builder::from_random_bytes(bytes).into_uuid();
        Self { uuid, ..Self::default() }
    }

    /// Whether `offered` is this account's secret, plain or masked for this `name` and `fingerprint`.
    fn is_opened_by(&self, offered: &[u8; 32], name: &str, fingerprint: Option<&str>) -> bool {
        let is_secret = |secret: &[u8]| self.secret_sha256 == digest(&SHA256, secret).as_ref();
        let unmask = |fingerprint| {
            let key = hmac::Key::new(hmac::HMAC_SHA256, &self.secret_sha256);
            let mask = hmac::sign(&key, format!("{fingerprint} {name}").as_bytes());
            Vec::from_iter(offered.iter().zip(mask.as_ref()).map(|(a, b)| a ^ b))
        };
        is_secret(offered) || fingerprint.map(unmask).is_some_and(|secret| is_secret(&secret))
    }

    /// Clients read the fingerprint from the last word. Naming the server's own tells them to stop
    /// trying, so that is done only when it is certain.
    fn wrong_secret(&self, name: &str, own: Option<&str>) -> Goodbye {
        if self.secret_sha256 == NO_SECRET {
            let why = format!("the name {name} was claimed with a ticket, and has no secret");
            return Goodbye::new(Farewell::WrongSecret, why);
        }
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

#[cfg(test)]
mod tests {
    use super::*;
    use secondwind_protocol::VERSION;

    #[test]
    fn once_all_names_are_claimed_only_their_owners_get_in() {
        let mut names = Names::new(BTreeMap::new(), 0);
        let mut log_in = |number| {
            let hello = Hello { version: VERSION, name: format!("p{number}"), secret: [0; 32] };
            let claim = names.check(&hello.name, &hello, None, None, DAY);
            claim.map(|claim| names.confirm(claim, DAY)).err().map(|goodbye| goodbye.why)
        };
        assert!((0..MOST_ACCOUNTS).all(|number| log_in(number).is_none()));
        assert_eq!([log_in(MOST_ACCOUNTS), log_in(0)], [Some(Farewell::Full), None]);
    }
}
