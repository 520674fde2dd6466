//! Maps from MagicaVoxel. The files are written here, byte by byte, from the format's description.

use secondwind::{Host, Replay, Save, WorldConfig, WorldSource};
use secondwind_protocol::Ticks;
use secondwind_sim::testbed::Setup;
use secondwind_tests::run;
use std::fs;
use tempfile::{TempDir, tempdir};

/// The palette's first colours, which a voxel numbers from 1.
const PALETTE: [[u8; 4]; 4] =
    [[0x80, 0x80, 0x80, 255], [0xaa, 0x55, 0, 255], [255, 255, 0, 255], [1, 2, 3, 255]];
const STONE: u8 = 1;
const WOOD: u8 = 2;
const SAND: u8 = 3;
const AIR: u8 = 4;
const BLOCKS: &str =
    r##"{ "#808080" = "stone", "#AA5500" = "wood", ffff00 = "sand", other = "air" }"##;
const NO_LAYER: u32 = u32::MAX;

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn chunk(id: &str, parts: &[Vec<u8>]) -> Vec<u8> {
    let content = parts.concat();
    [id.into(), words(&[content.len() as u32, 0]), content].concat()
}

fn dict(pairs: &[(&str, &str)]) -> Vec<u8> {
    let text = |text: &str| [words(&[text.len() as u32]), text.into()].concat();
    let pairs_bytes = pairs.iter().flat_map(|&(key, value)| [text(key), text(value)].concat());
    [words(&[pairs.len() as u32]), pairs_bytes.collect()].concat()
}

fn model(size: [u32; 3], voxels: &[[u8; 4]]) -> Vec<u8> {
    let voxels = chunk("XYZI", &[words(&[voxels.len() as u32]), voxels.concat()]);
    [chunk("SIZE", &[words(&size)]), voxels].concat()
}

fn dot(colour: u8) -> Vec<u8> {
    model([1; 3], &[[0, 0, 0, colour]])
}

/// Each field of `frame` but `_hidden` belongs to the node's one frame.
fn transform(id: u32, child: u32, layer: u32, frame: &[(&str, &str)]) -> Vec<u8> {
    let (own, frame): (Vec<_>, Vec<_>) = frame.iter().partition(|(key, _)| *key == "_hidden");
    chunk("nTRN", &[words(&[id]), dict(&own), words(&[child, u32::MAX, layer, 1]), dict(&frame)])
}

fn group(id: u32, children: &[u32]) -> Vec<u8> {
    chunk("nGRP", &[words(&[id, 0, children.len() as u32]), words(children)])
}

fn shape(id: u32, model: u32) -> Vec<u8> {
    chunk("nSHP", &[words(&[id, 0, 1, model, 0])])
}

fn vox(chunks: &[Vec<u8>]) -> Vec<u8> {
    let palette = chunk("RGBA", &[PALETTE.concat(), vec![0; 4 * (256 - PALETTE.len())]]);
    vox_of(&[chunks.concat(), palette])
}

/// A file of these chunks and no others.
fn vox_of(chunks: &[Vec<u8>]) -> Vec<u8> {
    let chunks = chunks.concat();
    ["VOX ".into(), words(&[200]), "MAIN".into(), words(&[0, chunks.len() as u32]), chunks].concat()
}

/// A folder that holds the world `w`, whose `file`, `at` and `blocks` are on lines 6, 7 and 8.
fn world_with(file: &[u8]) -> TempDir {
    let folder = tempdir().unwrap();
    let world = format!(
        "name = \"mine\"\nborder = 64\nspawn = [0.5, 64, 0.5]\n\
         terrain = {{ kind = \"flat\", height = 64 }}\n\
         [[maps]]\nfile = \"art/keep.vox\"\nat = [10, 64, 10]\nblocks = {BLOCKS}\n"
    );
    fs::create_dir_all(folder.path().join("w/art")).unwrap();
    fs::write(folder.path().join("w/world.toml"), world).unwrap();
    fs::write(folder.path().join("w/art/keep.vox"), file).unwrap();
    folder
}

fn source(folder: &TempDir) -> WorldSource {
    WorldSource::new(folder.path().join("w").to_str().unwrap())
}

/// Every block that stands on the ground near the map, counted from its `at`.
fn built(world: WorldConfig) -> Vec<String> {
    let host = Host::new(world.into(), &Save::default()).unwrap();
    let cells = (0..12).flat_map(|x| (0..12).flat_map(move |y| (0..12).map(move |z| (x, y, z))));
    let blocks = cells.filter_map(|(x, y, z)| {
        let block = host.lookup(&format!("blocks.{},{},{}", 10 + x, 64 + y, 10 + z)).unwrap();
        (block != "air").then(|| format!("{x} {y} {z} {}", block.as_str().unwrap()))
    });
    blocks.collect()
}

fn built_from(chunks: &[Vec<u8>]) -> Vec<String> {
    built(source(&world_with(&vox(chunks))).load().unwrap())
}

#[track_caller]
fn assert_refused(source: WorldSource, words: &[&str]) {
    let error = source.load().unwrap_err().to_string();
    assert!(words.iter().all(|word| error.contains(word)), "{error}");
}

#[test]
fn z_becomes_up_and_nothing_is_mirrored() {
    let axes = [[5, 5, 5, STONE], [6, 5, 5, WOOD], [5, 7, 5, SAND], [5, 5, 8, WOOD]];
    let blocks = ["0 0 0 sand", "0 0 2 stone", "0 3 2 wood", "1 0 2 wood"];
    assert_eq!(built_from(&[model([9; 3], &axes)]), blocks);
}

#[test]
fn a_group_turns_its_childrens_places_and_a_model_turns_about_its_middle() {
    // 17 is a quarter turn about z, which takes x to y. The bar lies along x from 3 to 6 in its
    // group, so in the scene it is at x = -1, y = 3, 4 and 5, and z = 2.
    let bar = model([3, 1, 1], &[[0, 0, 0, WOOD], [1, 0, 0, WOOD], [2, 0, 0, SAND]]);
    let scene = [
        dot(STONE),
        bar,
        transform(0, 1, NO_LAYER, &[]),
        group(1, &[2, 40]),
        transform(40, 41, 0, &[("_r", "17"), ("_t", "0 0 2")]),
        group(41, &[42]),
        transform(42, 43, 0, &[("_t", "4 0 0")]),
        shape(43, 1),
        transform(2, 3, 0, &[]),
        shape(3, 0),
    ];
    assert_eq!(built_from(&scene), ["0 2 0 sand", "0 2 1 wood", "0 2 2 wood", "1 0 5 stone"]);
}

#[test]
fn the_rotation_that_the_format_gives_as_its_example_is_read_by_rows() {
    // 105 has the rows (0 1 0), (0 0 -1) and (-1 0 0), so (1 2 3) goes to (2 -3 -1).
    let pair = model([4; 3], &[[0, 0, 0, STONE], [1, 2, 3, WOOD]]);
    let scene = [pair, transform(0, 1, 0, &[("_r", "105")]), shape(1, 0)];
    assert_eq!(built_from(&scene), ["0 1 0 stone", "2 0 3 wood"]);
}

#[test]
fn hidden_objects_and_layers_are_left_out_and_a_model_may_be_used_twice() {
    let layer = |id, hidden| {
        chunk("LAYR", &[words(&[id]), dict(&[("_hidden", hidden)]), words(&[NO_LAYER])])
    };
    let scene = [
        dot(WOOD),
        transform(0, 1, NO_LAYER, &[]),
        group(1, &[3, 4, 5, 6]),
        shape(2, 0),
        transform(3, 2, 0, &[("_t", "-1 0 0"), ("_hidden", "1")]),
        transform(4, 2, 0, &[]),
        transform(5, 2, 1, &[("_t", "1 0 0")]),
        transform(6, 2, 0, &[("_t", "2 0 0")]),
        layer(1, "1"),
        layer(0, "0"),
    ];
    assert_eq!(built_from(&scene), ["0 0 0 wood", "2 0 0 wood"]);
}

#[test]
fn air_digs_empty_cells_keep_the_ground_and_structures_come_last() {
    let row = [[0, 0, 0, AIR], [2, 0, 0, WOOD], [3, 0, 0, WOOD]];
    let folder = world_with(&vox(&[model([4, 1, 1], &row)]));
    let over = r#"structures=[{ from = [13, 64, 10], to = [13, 64, 10], block = "sand" }]"#;
    let raised = source(&folder).set("terrain.height=65").set("spawn[1]=65").set(over);
    let mut row = built(raised.load().unwrap());
    row.retain(|block| block.contains(" 0 0 "));
    assert_eq!(row[..4], ["1 0 0 stone", "2 0 0 wood", "3 0 0 sand", "4 0 0 stone"]);
}

#[test]
fn a_bot_climbs_an_imported_stair_to_rescue_a_teammate() {
    let stair =
        (0..8).flat_map(|x| (0..3).flat_map(move |y| (0..=x.min(4)).map(move |z| [x, y, z, WOOD])));
    let folder = world_with(&vox(&[model([8, 3, 5], &stair.collect::<Vec<_>>())]));
    let mut sim = Setup::new(source(&folder).set("rules.preset=squad")).unwrap().start().unwrap();
    sim.join("ana").unwrap();
    sim.join("bo").unwrap();
    sim.command("tp ana 17.5 69 11.5").unwrap();
    sim.command("damage ana 500").unwrap();
    assert_eq!(sim.lookup("players.ana.state").unwrap(), "downed");
    sim.act("bo", "rescue ana".parse().unwrap()).unwrap();
    sim.run(Ticks(400)).unwrap();
    assert_eq!(sim.lookup("players.ana.state").unwrap(), "alive");
    assert_eq!(sim.lookup("players.ana.deaths").unwrap(), 0);
    assert!(sim.lookup("players.bo.y").unwrap().as_f64().unwrap() >= 67.0);
    assert_eq!(sim.view("bo").unwrap().lookup("blocks.17,68,11").unwrap(), "wood");
}

#[test]
fn a_recording_and_a_copy_need_none_of_the_first_worlds_files() {
    let folder = world_with(&vox(&[dot(WOOD)]));
    let world = source(&folder).load().unwrap();
    let recording = Host::recorded(world.into(), &Save::default()).unwrap().step().recording;
    run(folder.path(), "init copy --from w").ok();
    fs::remove_dir_all(folder.path().join("w")).unwrap();

    let replay = Replay::open(&recording[..]).unwrap();
    assert_eq!(replay.game().lookup("blocks.10,64,10").unwrap(), "wood");
    run(folder.path(), "init w --from copy").ok();
    assert_eq!(built(source(&folder).load().unwrap()), ["0 0 0 wood"]);
    let text = fs::read_to_string(folder.path().join("w/world.toml")).unwrap();
    assert_eq!(text.matches("#:schema").count(), 1);
}

#[test]
fn a_mistake_in_the_world_file_is_refused_with_its_line() {
    let folder =
        world_with(&vox(&[model([3, 2, 1], &[[0, 0, 0, WOOD], [2, 1, 0, SAND], [1, 1, 0, SAND]])]));
    let with = |setting| source(&folder).set(setting);
    assert_refused(
        with("border=12"),
        &["world.toml:7: maps[0].at", "3 wide, 1 high and 2 deep", "12 64 11"],
    );
    with("border=13").load().unwrap();
    assert_refused(with("maps[0].at[1]=320"), &["does not fit"]);
    assert_refused(with("maps[0].at[1]=-1"), &["does not fit"]);
    assert_refused(with("maps[0].blocks.red=stone"), &["a colour, as"]);
    assert_refused(with("maps[0].blocks.other=gravestone"), &["only a down"]);
    assert_refused(with("maps[0].file=gone.vox"), &["gone.vox", "no such file"]);
    assert_refused(with("maps[0].file=../w/art/keep.vox"), &["inside the world's folder"]);
    assert_refused(with("spawn=[10.5, 64, 11.5]"), &["spawn", "inside wood"]);

    let file = folder.path().join("w/world.toml");
    fs::write(&file, fs::read_to_string(&file).unwrap().replace(BLOCKS, "{}")).unwrap();
    run(folder.path(), "check w").failed(2, &["world.toml:8", r##""#ffff00" (2), "#aa5500" (1)"##]);
}

#[test]
fn a_damaged_or_oversized_file_is_refused_with_the_cause() {
    let placed = |frame: &[_]| vox(&[dot(WOOD), transform(0, 1, 0, frame), shape(1, 0)]);
    let doubling = |levels: u32, model| {
        let groups = (0..levels).flat_map(|id| group(id, &[id + 1, id + 1]));
        vox(&[model, groups.collect(), shape(levels, 0)])
    };
    let nested =
        (0..50_000).rev().flat_map(|left| ["MAIN".into(), words(&[0, 12 * left])].concat());
    for (file, cause) in [
        (b"version https://git-lfs".to_vec(), "not a MagicaVoxel file"),
        (placed(&[])[..60].to_vec(), "cut short"),
        (vox(&[chunk("SIZE", &[words(&[1; 3])]), chunk("XYZI", &[words(&[u32::MAX, 0])])]), "XYZI"),
        (vox(&[dot(WOOD), chunk("RGBA", &[vec![0; 5]])]), "RGBA"),
        (
            vox_of(&[dot(SAND), chunk("RGBA", &[vec![0; 8]])]),
            "colour 3, but the palette has only 2",
        ),
        (vox(&[dot(WOOD), chunk("nGRP", &[words(&[0, 0, u32::MAX])])]), "cannot be read"),
        (vox(&[nested.collect()]), "MAIN"),
        (vox(&[]), "model 0 is missing"),
        (vox(&[dot(WOOD), group(0, &[9])]), "node 9 is missing"),
        (vox(&[dot(WOOD), transform(0, 1, 0, &[]), group(1, &[0])]), "contains itself"),
        (vox(&[model([u32::MAX; 3], &[[0, 0, 0, WOOD]])]), "has the size"),
        (placed(&[("_r", "0")]), "bad transform"),
        (placed(&[("_t", "2147483647 0 0")]), "bad transform"),
        (placed(&[("_hidden", "1")]), "no voxels"),
        (doubling(40, dot(WOOD)), "nodes"),
        (doubling(16, model([1; 3], &[[0, 0, 0, WOOD]; 1024])), "voxels"),
    ] {
        assert_refused(source(&world_with(&file)), &["world.toml:6: maps[0].file", cause]);
    }
}

#[test]
fn a_palette_need_hold_only_the_colours_that_are_used() {
    for colours in [2, 4, 255, 257] {
        let mut palette = PALETTE.concat();
        palette.resize(4 * colours, 0);
        let file = vox_of(&[dot(WOOD), chunk("RGBA", &[palette])]);
        assert_eq!(built(source(&world_with(&file)).load().unwrap()), ["0 0 0 wood"]);
    }
}

#[test]
fn an_unknown_chunk_is_unsupported_only_where_it_stands_in_for_voxels() {
    let (size, unknown) = (chunk("SIZE", &[words(&[1; 3])]), chunk("ZVOX", &[vec![7; 9]]));
    let parent = ["ZVOX".into(), words(&[0, dot(WOOD).len() as u32]), dot(WOOD)].concat();
    for chunks in [
        vec![unknown.clone()],
        vec![size.clone(), unknown.clone()],
        vec![model([1; 3], &[]), unknown.clone()],
        vec![size, unknown.clone(), dot(WOOD)],
        vec![dot(WOOD), parent],
    ] {
        assert_refused(source(&world_with(&vox(&chunks))), &["keep.vox", "unsupported", "ZVOX"]);
    }
    assert_eq!(built_from(&[dot(WOOD), unknown]), ["0 0 0 wood"]);
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let folder = world_with(&vox(&[dot(WOOD)]));
    let file = fs::File::options().write(true).open(folder.path().join("w/art/keep.vox")).unwrap();
    file.set_len((129 << 20) + 1).unwrap();
    assert_refused(source(&folder), &["keep.vox", "over the limit"]);
}

#[test]
fn no_changed_byte_makes_the_loader_panic() {
    let frame = [("_r", "17"), ("_t", "1 2 3")];
    let file = vox(&[dot(WOOD), transform(0, 1, 0, &frame), group(1, &[2]), shape(2, 0)]);
    let (folder, mut refused) = (world_with(&file), 0);
    let before_the_colours = file.len() - 1024;
    for at in 0..before_the_colours {
        for byte in [0, b'3', 0xff] {
            let mut file = file.clone();
            file[at] = byte;
            fs::write(folder.path().join("w/art/keep.vox"), file).unwrap();
            refused += usize::from(source(&folder).load().is_err());
        }
    }
    assert!(refused > before_the_colours, "only {refused} were refused");
}
