//! Reads MagicaVoxel's `.vox` files: which voxels a scene shows, and where.
//!
//! A scene is a tree of transforms and groups whose leaves name models. A model turns about the
//! corner at half its size, rounded down.

use dot_vox::{Dict, DotVoxData, SceneNode};
use glam::{DAffine3, DMat3, DVec3};
use secondwind_protocol::BlockPos;
use std::collections::BTreeMap;

/// The longest file. A solid cube of 256 blocks takes half of it.
pub(super) const FILE_BYTES: u64 = 129 << 20;
/// The most bytes of anything but voxels, since each takes many more in memory.
const SCENERY_BYTES: usize = 8 << 20;
/// The most voxels, and nodes, in a scene. What is used twice counts twice.
const MOST_VOXELS: usize = 1 << 25;
const MOST_NODES: usize = 1 << 18;
/// The deepest nesting of nodes.
const DEPTH: usize = 128;
/// The furthest that a transform may move anything, which keeps every sum exact.
const REACH: u32 = 1_000_000;

/// The chunks that are known to hold no voxels, and are passed over.
const IGNORED: [&[u8; 4]; 13] = [
    b"PACK", b"MATT", b"MATL", b"IMAP", b"NOTE", b"META", b"POST", b"rOBJ", b"rCAM", b"rLIT",
    b"rAIR", b"rLEN", b"rDIS",
];

/// MagicaVoxel has z up and y away from the viewer. This stands a scene up without mirroring it.
const UPRIGHT: DAffine3 = DAffine3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y, DVec3::ZERO);

/// The models that a file shows, each with its place.
pub(super) struct Scene {
    data: DotVoxData,
    shown: Vec<(usize, DAffine3)>,
}

impl Scene {
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let index = Index::of(bytes)?;
        let data = dot_vox::load_bytes(bytes)?;
        let read = (data.models.len(), data.scenes.len(), data.layers.len());
        if read != (index.models, index.nodes.len(), index.layers.len()) {
            return Err(damaged("a model, node or layer cannot be read, or two share an id"));
        }
        let mut walk = Walk { data: &data, index, shown: Vec::new(), nodes: 0, voxels: 0 };
        if data.scenes.is_empty() {
            // In a file from before scenes, any further models are frames of an animation.
            walk.show(0, UPRIGHT)?;
        } else {
            walk.visit(0, UPRIGHT, 0)?;
        }
        Ok(Self { shown: walk.shown, data })
    }

    /// Each voxel's cell, with y up, and its colour.
    pub fn voxels(&self) -> impl Iterator<Item = (BlockPos, [u8; 3])> + Clone {
        self.shown.iter().flat_map(move |&(model, place)| {
            self.data.models[model].voxels.iter().map(move |voxel| {
                let middle = DVec3::new(voxel.x.into(), voxel.y.into(), voxel.z.into()) + 0.5;
                let colour = self.data.palette[usize::from(voxel.i)];
                (BlockPos::of(place.transform_point3(middle)), [colour.r, colour.g, colour.b])
            })
        })
    }
}

fn damaged(why: impl std::fmt::Display) -> String {
    format!("the file is damaged: {why}")
}

fn unsupported(id: &[u8; 4]) -> String {
    format!(
        "the file is unsupported: it seems to keep voxels in a {} chunk, and only XYZI chunks are \
         read; export it as a plain MagicaVoxel file",
        id.escape_ascii()
    )
}

/// What a file's chunks announce. `dot_vox` passes over any that it cannot read, recurses into any
/// nesting and forgets ids, so the chunks are looked over first.
#[derive(Default)]
struct Index {
    models: usize,
    /// From an id to its place in the file.
    nodes: BTreeMap<u32, usize>,
    layers: BTreeMap<u32, usize>,
}

impl Index {
    fn of(bytes: &[u8]) -> Result<Self, String> {
        let [b'V', b'O', b'X', b' ', _, _, _, _, main @ ..] = bytes else {
            return Err("it is not a MagicaVoxel file".into());
        };
        let Chunk { id: b"MAIN", children: mut rest, .. } = Chunk::take(&mut { main })? else {
            return Err(damaged("it does not begin with a MAIN chunk"));
        };
        let mut index = Self::default();
        let mut scenery = rest.len();
        let mut unknown = None;
        let mut sizes = 0;
        let mut has_voxels = false;
        while !rest.is_empty() {
            let Chunk { id, content, children } = Chunk::take(&mut rest)?;
            let first = word(content, 0).unwrap_or_default();
            let note = |ids: &mut BTreeMap<_, _>| ids.insert(first, ids.len()).is_none();
            let valid = match id {
                b"SIZE" => {
                    sizes += 1;
                    content.len() == 12
                }
                // The format says 256 colours, but some programs write only those that they use.
                b"RGBA" => content.len().is_multiple_of(4),
                b"XYZI" => {
                    index.models += 1;
                    has_voxels |= first > 0;
                    scenery -= content.len();
                    content.len() as u64 == 4 + 4 * u64::from(first)
                }
                b"nTRN" | b"nGRP" | b"nSHP" => note(&mut index.nodes),
                b"LAYR" => note(&mut index.layers),
                b"MAIN" => false,
                _ if IGNORED.contains(&id) => true,
                _ if !id.is_ascii() => false,
                _ if !children.is_empty() => return Err(unsupported(id)),
                _ => {
                    unknown.get_or_insert(id);
                    true
                }
            };
            if !valid || !children.is_empty() {
                let id = id.escape_ascii();
                return Err(damaged(format!("a {id} chunk has the wrong length or a taken id")));
            }
        }
        // An unknown chunk is harmless, unless voxels are missing from where they should be.
        if let Some(id) = unknown
            && (sizes > index.models || !has_voxels)
        {
            return Err(unsupported(id));
        }
        if scenery > SCENERY_BYTES {
            return Err(format!("it has over {SCENERY_BYTES} bytes that are not voxels"));
        }
        Ok(index)
    }
}

struct Chunk<'a> {
    id: &'a [u8; 4],
    content: &'a [u8],
    children: &'a [u8],
}

impl<'a> Chunk<'a> {
    fn take(bytes: &mut &'a [u8]) -> Result<Self, String> {
        let mut take = || {
            let header = bytes.split_off(..12)?;
            let content = bytes.split_off(..word(header, 1)? as usize)?;
            let children = bytes.split_off(..word(header, 2)? as usize)?;
            Some(Self { id: header.first_chunk()?, content, children })
        };
        take().ok_or_else(|| damaged("it is cut short, or a chunk claims more than it has"))
    }
}

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    bytes.as_chunks().0.get(at).copied().map(u32::from_le_bytes)
}

/// A walk down the tree. Of an animation it takes the first frame.
struct Walk<'a> {
    data: &'a DotVoxData,
    index: Index,
    shown: Vec<(usize, DAffine3)>,
    nodes: usize,
    voxels: usize,
}

impl Walk<'_> {
    fn visit(&mut self, id: u32, place: DAffine3, depth: usize) -> Result<(), String> {
        self.nodes += 1;
        if depth > DEPTH {
            return Err(damaged(format!(
                "its scene contains itself, or is over {DEPTH} nodes deep"
            )));
        } else if self.nodes > MOST_NODES {
            return Err(format!("its scene has over {MOST_NODES} nodes"));
        }
        let data = self.data;
        let at =
            self.index.nodes.get(&id).ok_or_else(|| damaged(format!("node {id} is missing")))?;
        match &data.scenes[*at] {
            SceneNode::Transform { attributes, frames, child, layer_id } => {
                let layer = self.index.layers.get(layer_id).map(|&at| &data.layers[at]);
                let hidden = attributes.get("_hidden").is_some_and(|flag| flag == "1");
                if hidden || layer.is_some_and(|layer| layer.hidden()) {
                    return Ok(());
                }
                let own = frames.first().and_then(|frame| transform(&frame.attributes));
                let own = own.ok_or_else(|| damaged(format!("node {id} has a bad transform")))?;
                self.visit(*child, place * own, depth + 1)
            }
            SceneNode::Group { children, .. } => {
                children.iter().try_for_each(|&child| self.visit(child, place, depth + 1))
            }
            SceneNode::Shape { models, .. } => {
                models.first().map_or(Ok(()), |first| self.show(first.model_id as usize, place))
            }
        }
    }

    fn show(&mut self, id: usize, place: DAffine3) -> Result<(), String> {
        let model = self.data.models.get(id);
        let model = model.ok_or_else(|| damaged(format!("model {id} is missing")))?;
        self.voxels += model.voxels.len();
        if self.voxels > MOST_VOXELS {
            return Err(format!("its scene has over {MOST_VOXELS} voxels"));
        }
        let colours = self.data.palette.len();
        if let Some(voxel) = model.voxels.iter().find(|voxel| usize::from(voxel.i) >= colours) {
            let colour = usize::from(voxel.i) + 1;
            return Err(damaged(format!(
                "model {id} uses colour {colour}, but the palette has only {colours}"
            )));
        }
        let size = [model.size.x, model.size.y, model.size.z];
        if size.iter().any(|&side| side > REACH) {
            return Err(damaged(format!("model {id} has the size {size:?}")));
        }
        let pivot = DVec3::from(size.map(|side| f64::from(side / 2)));
        self.shown.push((id, place * DAffine3::from_translation(-pivot)));
        Ok(())
    }
}

/// A frame's translation `_t` and rotation `_r`. `dot_vox` would panic on a bad rotation.
fn transform(frame: &Dict) -> Option<DAffine3> {
    let number = |text: &str| text.parse().ok().filter(|by: &i32| by.unsigned_abs() <= REACH);
    let by = frame.get("_t").map_or("0 0 0", String::as_str).split_whitespace().map(number);
    let by: [i32; 3] = by.collect::<Option<Vec<_>>>()?.try_into().ok()?;

    // Two bits say which axis the first row takes, two the second, and three which are negated.
    let bits: u8 = frame.get("_r").map_or(Ok(0b0100), |text| text.parse()).ok()?;
    let first = usize::from(bits & 3);
    let second = usize::from(bits >> 2 & 3);
    if first == second || first.max(second) > 2 {
        return None;
    }
    let row = |row: u8, axis: usize| {
        let negated = bits >> (4 + row) & 1 == 1;
        DVec3::AXES[axis] * if negated { -1.0 } else { 1.0 }
    };
    let rows = DMat3::from_cols(row(0, first), row(1, second), row(2, 3 - first - second));
    Some(DAffine3::from_mat3_translation(rows.transpose(), by.map(f64::from).into()))
}
