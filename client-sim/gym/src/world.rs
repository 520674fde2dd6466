//! Loads a world, with the choices that a `Sim` and an environment both take.

use crate::error::Error;
use secondwind_sim::testbed::{Link, Setup, WorldSource};

/// Loads `world` under `settings`, each written `KEY=VALUE`, to be played over the named link.
pub fn load(world: WorldSource, settings: &[String], link: &str) -> Result<Setup, Error> {
    let world = settings.iter().fold(world, |world, setting| world.set_by("settings", setting));
    Ok(Setup::new(world)?.link(parse_link(link)?))
}

pub fn parse_link(name: &str) -> Result<Link, Error> {
    name.parse().map_err(|why| Error::Value(format!("there is no link `{name}`: {why}")))
}
