//! How much a game may hold, so that no world, command or crowd can make a tick take long.

/// The most NPCs that a world may spawn, and the number at which `summon` is refused.
pub(crate) const NPCS: usize = 10_000;
/// No wave comes while this many of the NPCs that phases spawned are alive.
pub(crate) const NPCS_BEFORE_WAVE: usize = 200;
/// The most stacks on the ground. A drop past that makes the next to expire go early.
pub(crate) const GROUND_STACKS: usize = 10_000;
/// The most players who are online or have a body or a place kept for them. Every client is sent a
/// card for each, and it is more than can be online, so a restart costs nobody their place.
pub(crate) const PLAYERS_KEPT: usize = 5_000;
/// The most bots that the server plays in one game.
pub(crate) const BOTS: usize = 100;
/// The most cells that one `fill` may change.
pub(crate) const FILL_CELLS: u64 = 1_000_000;
/// The most sections that it may touch. Each has to be generated, copied and saved.
pub(crate) const FILL_SECTIONS: u64 = 1_024;
/// The most players who are not present that the whole state lists. A path finds any of them.
pub(crate) const ABSENT_PLAYERS_LISTED: usize = 1_000;
/// The most known names that an error lists.
pub(crate) const NAMES_LISTED: usize = 30;
/// However many effects multiply it, a body is at most this many times as fast.
pub(crate) const FASTEST_PACE: f64 = 3.0;
/// The most markers that scripts and operators may place, over all teams.
pub(crate) const MARKERS: usize = 256;
/// The farthest from a player that a hidden spot is looked for.
pub(crate) const HIDDEN_SPOT_BLOCKS: i64 = 48;
