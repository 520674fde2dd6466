//! The page that a person plays in.

macro_rules! files {
    ($($path:literal,)*) => { &[$(($path, include_str!(concat!("../play/", $path)))),*] };
}

/// Each file's path and contents.
pub const FILES: &[(&str, &str)] = files![
    "accounts.js",
    "address.js",
    "controls/actions.js",
    "controls/input.js",
    "controls/keys.js",
    "controls/remote.js",
    "game.js",
    "game/belt.js",
    "game/briefing.js",
    "game/camera.js",
    "game/clock.js",
    "game/input-clock.js",
    "game/movement.js",
    "game/offers.js",
    "game/prediction.js",
    "game/ring.js",
    "game/session.js",
    "game/sight.js",
    "game/survivors.js",
    "game/terrain.js",
    "game/timers.js",
    "game/track.js",
    "game/vector.js",
    "game/view.js",
    "hud/centre.js",
    "hud/chat.js",
    "hud/dom.js",
    "hud/downed.js",
    "hud/hud.js",
    "hud/kit.js",
    "hud/lobby.js",
    "hud/markers.js",
    "hud/minimap.js",
    "hud/mission.js",
    "hud/news.js",
    "hud/patient.js",
    "hud/ring.js",
    "hud/rules.js",
    "hud/squad.js",
    "hud/summary.js",
    "hud/watching.js",
    "hud/widgets.js",
    "hud/words.js",
    "icon.svg",
    "index.html",
    "meter.js",
    "page.js",
    "render/bodies.js",
    "render/boxes.js",
    "render/effects.js",
    "render/figures.js",
    "render/frame.js",
    "render/gl.js",
    "render/ground.js",
    "render/hands.js",
    "render/items.js",
    "render/lens.js",
    "render/light.js",
    "render/mesh.js",
    "render/outfits.js",
    "render/props.js",
    "render/renderer.js",
    "render/ring.js",
    "render/sky.js",
    "render/tiles.js",
    "schema.json",
    "screens/chat.js",
    "screens/copy.js",
    "screens/join.js",
    "screens/keys.js",
    "screens/lobby.js",
    "screens/matches.js",
    "screens/menu.js",
    "screens/share.js",
    "screens/timeline.js",
    "sound/sounds.js",
    "sound/synth.js",
    "start.js",
    "storage.js",
    "style/base.css",
    "style/hud.css",
    "style/lobby.css",
    "style/matches.css",
    "style/screens.css",
    "style/timeline.css",
    "wire/bytes.js",
    "wire/codec.js",
    "wire/datagram.js",
    "wire/link.js",
    "wire/listing.js",
    "wire/lz4.js",
    "wire/schema.js",
];

#[cfg(test)]
mod tests {
    use super::FILES;
    use std::collections::BTreeSet;
    use std::path::{Path, PathBuf};

    fn files_in(folder: &Path) -> Vec<PathBuf> {
        let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
        paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
    }

    #[test]
    fn every_file_of_the_players_page_is_served() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("play");
        let mut on_disk = BTreeSet::from_iter(files_in(&folder));
        // Only the type checker reads this one.
        on_disk.remove(&folder.join("wire/types.d.ts"));
        assert_eq!(BTreeSet::from_iter(FILES.iter().map(|(path, _)| folder.join(path))), on_disk);
    }
}
