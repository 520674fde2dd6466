//! The cases, by what they are about. Each name begins with its file's.

mod closing;
mod entities;
mod future;
mod links;
mod login;
mod messages;
mod moving;
mod prediction;
mod requests;
mod reviving;
mod rounds;
mod terrain;

mod shared;

use super::case::Case;

/// Every case. Closing comes early, because one of its cases waits out a long silence.
pub(super) fn all() -> Vec<&'static Case> {
    let groups = [
        login::CASES,
        closing::CASES,
        moving::CASES,
        prediction::CASES,
        links::CASES,
        terrain::CASES,
        entities::CASES,
        requests::CASES,
        messages::CASES,
        future::CASES,
        reviving::CASES,
        rounds::CASES,
    ];
    groups.into_iter().flatten().collect()
}
