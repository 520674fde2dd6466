//! Makes one set of accounts from several saves, each of which had its own.
//!
//! Two rules settle every disagreement: nobody's player is lost, and nobody whom one of the saves
//! shut out is let in.

use super::SavedAccounts;
use super::access::{AccessLists, Penalty};
use super::names::check_not_reserved;
use crate::names::free_variant;
use std::collections::{BTreeMap, BTreeSet};

/// The players of one save who get another name, each after the name that they had.
pub(crate) type Renames = BTreeMap<String, String>;

/// Merges `saves`, each after the name of its file, and logs each disagreement. Of two people with
/// one name, an operator keeps it, or else the one from the earlier save.
///
/// Secrets tell people apart, unless the server `uses_tickets`: then one name is one person.
pub(crate) fn merge(
    saves: &[(&str, &SavedAccounts)],
    uses_tickets: bool,
) -> (SavedAccounts, Vec<Renames>) {
    let mut merged = SavedAccounts::default();
    let mut renames = vec![Renames::new(); saves.len()];
    let names: BTreeSet<&String> = saves.iter().flat_map(|(_, it)| it.by_name.keys()).collect();
    let listed = saves.iter().flat_map(|(_, it)| it.access.bans.keys().chain(&it.access.allowed));
    let mut taken: BTreeSet<_> =
        names.iter().copied().chain(listed).map(|name| name.to_ascii_lowercase()).collect();
    for name in names {
        let mut owners: Vec<_> = (saves.iter().enumerate())
            .filter_map(|(at, (file, save))| Some((at, file, save, save.by_name.get(name)?)))
            .collect();
        owners.sort_by_key(|(_, _, save, account)| {
            (!save.access.operators.contains(name), account.secret_sha256.is_empty())
        });
        let kept_by = owners[0].1;
        // The name that each secret has been given.
        let mut given = BTreeMap::<&[u8], String>::new();
        for (at, file, _, account) in owners {
            let taken_by = (!given.is_empty()).then(|| {
                format!("two people are called {name}, and the one in {kept_by} keeps the name")
            });
            let obstacle = check_not_reserved(name).err().or(taken_by);
            let secret = if uses_tickets { &[] } else { &account.secret_sha256[..] };
            let new_name = given.entry(secret).or_insert_with(|| {
                let mut account = account.clone();
                let mut new_name = name.clone();
                if let Some(why) = obstacle {
                    new_name = free_variant(name, |it| taken.insert(it.to_ascii_lowercase()));
                    account.former_name = Some(name.clone());
                    tracing::warn!(
                        "{why}: {name} of {file} is now {new_name}, who logs in as before"
                    );
                }
                merged.by_name.insert(new_name.clone(), account);
                new_name
            });
            if new_name != name {
                renames[at].insert(name.clone(), new_name.clone());
            }
        }
    }
    merged.access = merge_access(saves, &renames, &merged, taken);
    (merged, renames)
}

fn merge_access(
    saves: &[(&str, &SavedAccounts)],
    renames: &[Renames],
    accounts: &SavedAccounts,
    mut taken: BTreeSet<String>,
) -> AccessLists {
    let mut merged = AccessLists::default();
    let mut trusted = Vec::new();
    // Each account, and the name that its owner logs in with, after that name in lowercase.
    let mut spellings = BTreeMap::<String, Vec<(&String, &String)>>::new();
    for (name, account) in &accounts.by_name {
        let given = account.former_name.as_ref().unwrap_or(name);
        spellings.entry(given.to_ascii_lowercase()).or_default().push((name, given));
    }
    for ((file, save), own_renames) in saves.iter().zip(renames) {
        let rename = |name: &String| own_renames.get(name).unwrap_or(name).clone();
        let AccessLists { operators, allowed, allowlist_on, bans, mutes } = &save.access;
        merged.operators.extend(operators.iter().map(rename));
        merged.allowed.extend(allowed.iter().map(rename));
        merged.allowlist_on |= allowlist_on;
        trusted.push(BTreeSet::from_iter(operators.iter().chain(allowed).map(rename)));
        for (name, ban) in bans {
            // A ban shut out everyone who logged in with its name, and in any case that was free.
            for &(other, given) in spellings.get(&name.to_ascii_lowercase()).into_iter().flatten() {
                if other != name && (given == name || !save.by_name.contains_key(given)) {
                    tracing::warn!(
                        "the ban of {name} in {file} shut out {other}, who is banned too"
                    );
                    add(&mut merged.bans, other.clone(), ban);
                }
            }
            add(&mut merged.bans, name.clone(), ban);
            // A ban holds one address, so a second needs a name of its own.
            if ban.address.is_some() && merged.bans[name].address != ban.address {
                let other = free_variant(name, |it| taken.insert(it.to_ascii_lowercase()));
                tracing::warn!("the address that {file} banned with {name} is banned as {other}");
                merged.bans.insert(other, ban.clone());
            }
        }
        mutes.iter().for_each(|(name, mute)| add(&mut merged.mutes, rename(name), mute));
    }
    for ((file, save), trusted) in saves.iter().zip(trusted) {
        if !save.access.allowlist_on || saves.len() == 1 {
            continue;
        }
        tracing::warn!("the allowlist was on in {file}, so it is now on for every world");
        for (list, role) in [(&mut merged.operators, "an operator"), (&mut merged.allowed, "on it")]
        {
            for name in list.extract_if(.., |name| !trusted.contains(name)) {
                tracing::warn!("the allowlist of {file} shut out {name}, who is no longer {role}");
            }
        }
    }
    merged
}

/// Of two penalties for one name, keeps the one that ends later, and the first address.
fn add(penalties: &mut BTreeMap<String, Penalty>, name: String, new: &Penalty) {
    let kept = penalties.entry(name).or_insert_with(|| new.clone());
    let address = kept.address.or(new.address);
    if new.until.unwrap_or(u64::MAX) > kept.until.unwrap_or(u64::MAX) {
        *kept = new.clone();
    }
    kept.address = address;
}
