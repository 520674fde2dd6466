//! Reads the Lua files that a world or a scenario names, and tries each.

use super::node::Node;
use super::{LoadError, Text, WorldSource};
use crate::scripts;
use secondwind_game::{Hooks, Script, WorldConfig};
use secondwind_lua::{Fault, LuaHooks};
use std::path::PathBuf;
use std::sync::Arc;

const MOST_SCRIPTS: usize = 32;

impl WorldSource {
    /// Leaves the scripts' text in `world`, which was made of `tree`.
    pub(super) fn read_scripts(
        &self,
        tree: &Node,
        world: &mut WorldConfig,
    ) -> Result<(), LoadError> {
        let (files, list) = (world.script_files(), tree.nearest("scripts"));
        if files.len() > MOST_SCRIPTS {
            return Err(list.error(format!("a world may have at most {MOST_SCRIPTS} scripts")));
        }
        let (mut read, mut hooks) = (Vec::new(), Vec::<Arc<dyn Hooks>>::new());
        for (at, file) in files.iter().enumerate() {
            let mention = tree.nearest(&format!("scripts[{at}]"));
            let path = self.script_path(mention, file);
            if files[..at].contains(file) {
                return Err(mention.error(format!("`{}` is named twice", file.escape_debug())));
            }
            if !path.is_file() {
                return Err(mention.error(format!("there is no file {path:?}")));
            }
            let Text { name, body } = Text::read(&path)?;
            let script = Script { file: file.clone(), text: body.into() };
            let blame = |Fault { line, why }| LoadError::new(format!("{name}:{line}"), why);
            hooks.push(Arc::new(LuaHooks::load(&script).map_err(blame)?));
            read.push(script);
        }
        scripts::check_commands(&hooks).map_err(|why| list.error(why))?;
        world.load_scripts(read);
        Ok(())
    }

    /// A script is beside the scenario or world that names it. With neither, as when `--set` names it
    /// for a built-in world, it is in the working folder.
    fn script_path(&self, mention: &Node, file: &str) -> PathBuf {
        let scenario = self.overlays.iter().find(|overlay| mention.place.is_in(&overlay.name));
        let beside = scenario.map(|overlay| PathBuf::from(&overlay.name)).or_else(|| self.file());
        beside.unwrap_or_default().with_file_name(file)
    }
}
