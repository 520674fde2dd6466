//! How a round ended.

use crate::wire::value::{EndReason, Name};
use serde::{Deserialize, Serialize};
use typed_builder::TypedBuilder;

/// How a round ended. It is kept until the next round or its lobby opens.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TypedBuilder)]
#[non_exhaustive]
pub struct RoundResult {
    /// Why it ended.
    pub reason: EndReason,
    /// The team that won, if one did.
    pub winner: Option<Name>,
    /// The best 100 teams, best first.
    pub placings: Vec<Placing>,
    /// The first 8 of the winners who were not standing at the end.
    pub left_behind: Vec<Name>,
}

/// Where one team came in a round.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TypedBuilder)]
#[non_exhaustive]
pub struct Placing {
    /// Counts from 1. Teams that did equally well share a place.
    pub place: u32,
    /// The team.
    pub team: Name,
    /// How many players it had.
    pub size: u32,
    /// The first 8 of them.
    pub players: Vec<Name>,
}
