//! A server and its bots in lockstep, for tests.
//!
//! A [`Sim`] drives the real server and real [`Client`](secondwind_bots::Client)s through the real encoded
//! bytes. By default they meet in memory and in virtual time, so a minute of play takes
//! milliseconds and a seed repeats a run exactly. [`Setup::quic`] puts sockets between them.
//!
//! ```
//! # mod secondwind_sim { pub use {secondwind_protocol as protocol, secondwind_testbed as testbed}; }
//! use secondwind_sim::protocol::{Event, Ticks};
//! use secondwind_sim::testbed::{Setup, WorldSource};
//!
//! let world = WorldSource::new("flat").set("rules.revive.health_percent=50");
//! let mut sim = Setup::new(world)?.start()?;
//! sim.join("ana")?;
//! sim.join("bo")?;
//! sim.command("tp ana 10.5 64 10.5")?;
//! sim.command("damage ana 500")?;
//! sim.act("bo", "rescue ana".parse()?)?;
//!
//! let healed = sim.run_until(Ticks(200), |event| matches!(event, Event::Healed { .. }))?;
//! assert!(healed.is_some());
//! assert_eq!(sim.lookup("players.ana.health")?, 50.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Scenario`] is the same kind of test written as a TOML file, and a [`Soak`] makes up its own.
//! [`Races`] tries every order of the moves round one down. [`Conformance`] grades a client in any language.

// The parts, in layers from the top down. Each imports only from the layers below its own.

mod conform;
mod races;
mod soak;

mod coverage;
mod violation;

mod shrink;

mod scenario;

mod setup;

mod sim;

mod live;
mod memory;

mod disk;

mod backend;

mod invariants;

mod events;

pub use backend::SimError;
pub use conform::{Conformance, Feature, Finding, Grade, Verdict};
pub use coverage::Coverage;
pub use invariants::BrokenInvariant;
pub use races::{RaceReport, Races};
pub use scenario::{BadScenario, Failure, Run, Scenario};
pub use secondwind::{Link, LoadError, ParseLinkError, WorldSource};
pub use setup::Setup;
pub use sim::Sim;
pub use soak::Soak;
pub use violation::{Shrunk, Violation};

// The Python bindings match events as scenarios do, and write recordings. It may change with any release.
#[doc(hidden)]
pub use {
    scenario::pattern::{Field, Pattern},
    secondwind::compress_recording,
};
