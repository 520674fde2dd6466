//! Makes the two files from which the player's page knows the wire: `schema.json`, which its codec
//! follows, and `types.d.ts`, against which its source is checked.

use crate::shapes;
use secondwind_protocol::{Farewell, VERSION, limits, number_of};
use serde_json::{Value, json};
use serde_reflection::{ContainerFormat, Format, Named, VariantFormat};
use std::collections::BTreeMap;
use std::{env, fs};

const PLAY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../web/play");

type Variants = BTreeMap<u32, Named<VariantFormat>>;

/// One type, as the codec and as TypeScript must be told of it.
struct Described {
    shape: Value,
    typescript: String,
}

fn described(shape: Value, typescript: impl Into<String>) -> Described {
    Described { shape, typescript: typescript.into() }
}

fn format(of: &Format) -> Described {
    match of {
        Format::TypeName(name) => described(json!(name), name),
        Format::Bool => described(json!("bool"), "boolean"),
        Format::Str => described(json!("text"), "string"),
        Format::Bytes => described(json!("bytes"), "Uint8Array"),
        Format::Seq(item) if **item == Format::U8 => format(&Format::Bytes),
        Format::Seq(item) => {
            let item = format(item);
            described(json!({ "list": item.shape }), format!("Array<{}>", item.typescript))
        }
        Format::TupleArray { content, size } => {
            let item = format(content);
            let shape = json!({ "array": item.shape, "size": size });
            described(shape, format!("Array<{}>", item.typescript))
        }
        Format::Option(value) => {
            let value = format(value);
            described(json!({ "option": value.shape }), format!("{} | null", value.typescript))
        }
        Format::Map { key, value } => {
            let (key, value) = (format(key), format(value));
            let typescript = format!("Partial<Record<{}, {}>>", key.typescript, value.typescript);
            described(json!({ "map": [key.shape, value.shape] }), typescript)
        }
        Format::Tuple(parts) => tuple(parts),
        number => described(json!(format!("{number:?}").to_lowercase()), "number"),
    }
}

fn tuple(parts: &[Format]) -> Described {
    let (shapes, types): (Vec<_>, Vec<_>) =
        parts.iter().map(format).map(|part| (part.shape, part.typescript)).unzip();
    described(json!({ "tuple": shapes }), format!("[{}]", types.join(", ")))
}

fn fields(fields: &[Named<Format>]) -> Described {
    let (mut shapes, mut types) = (Vec::new(), Vec::new());
    for Named { name, value } in fields {
        let value = format(value);
        shapes.push(json!([name, value.shape]));
        types.push(format!("{name}: {}", value.typescript));
    }
    described(json!({ "fields": shapes }), format!("{{ {} }}", types.join("; ")))
}

fn choices(list: &'static str, variants: &'static Variants) -> Described {
    let are_words = variants.values().all(|variant| variant.value == VariantFormat::Unit);
    let (mut shapes, mut types) = (Vec::new(), Vec::new());
    for (&place, Named { name, value }) in variants {
        let mut shape = json!({ "name": name, "number": number_of(list, place, name) });
        let holds = match value {
            VariantFormat::NewType(inner) => Some(format(inner)),
            VariantFormat::Tuple(parts) => Some(tuple(parts)),
            VariantFormat::Struct(named) => Some(fields(named)),
            _ => None,
        };
        types.push(match holds {
            Some(holds) => {
                shape["holds"] = holds.shape;
                format!("{{ is: {name:?}; value: {} }}", holds.typescript)
            }
            None if are_words => format!("{name:?}"),
            None => format!("{{ is: {name:?}; value?: undefined }}"),
        });
        shapes.push(shape);
    }
    if are_words {
        described(json!({ "words": shapes }), types.join(" | "))
    } else {
        described(json!({ "variants": shapes }), types.join("\n  | "))
    }
}

fn container(name: &'static str, of: &'static ContainerFormat) -> Described {
    match of {
        ContainerFormat::UnitStruct => tuple(&[]),
        ContainerFormat::NewTypeStruct(inner) => format(inner),
        ContainerFormat::TupleStruct(parts) => tuple(parts),
        // The hello is read before the version is known, so it has no length in front.
        ContainerFormat::Struct(named) if name == "Hello" => fields(named),
        ContainerFormat::Struct(named) => {
            let Described { shape, typescript } = fields(named);
            described(json!({ "record": shape }), typescript)
        }
        ContainerFormat::Enum(variants) => choices(name, variants),
    }
}

fn types() -> impl Iterator<Item = (&'static String, Described)> {
    shapes::all().iter().map(|(name, of)| (name, container(name, of)))
}

/// The schema has a line for each type, so that a change to one is easy to review.
fn schema() -> String {
    macro_rules! limits {
        ($($name:ident)*) => { json!({ $(stringify!($name): limits::$name),* }) };
    }
    let limits = limits!(
        SERVER_FRAME_BYTES NAME_CHARS DISPLAY_NAME_CHARS CHAT_CHARS INPUTS_PER_DATAGRAM
        INPUTS_QUEUED SILENCE_SECONDS STALE_TICKS CLIENT_FRAME_BYTES HELLO_FRAME_BYTES
    );
    let closes = (0..).map_while(Farewell::from_repr).map(|why| why.to_string());
    let types = types().map(|(name, it)| format!("    {name:?}: {}", it.shape));
    let lines = [
        "{".to_owned(),
        format!("  \"version\": {VERSION},"),
        format!("  \"limits\": {limits},"),
        format!("  \"closes\": {},", Value::from_iter(closes)),
        format!("  \"types\": {{\n{}\n  }}", Vec::from_iter(types).join(",\n")),
        "}\n".to_owned(),
    ];
    lines.join("\n")
}

fn declarations() -> String {
    let heading = "// Generated from the Rust types by protocol/tests/all/web_schema.rs.\n".into();
    let types = types().map(|(name, it)| format!("export type {name} = {};\n", it.typescript));
    Vec::from_iter([heading].into_iter().chain(types)).join("\n")
}

#[test]
fn the_players_page_knows_the_wire_as_the_types_have_it() {
    for (file, made) in [("schema.json", schema()), ("wire/types.d.ts", declarations())] {
        let path = format!("{PLAY}/{file}");
        if env::var_os("SECONDWIND_BLESS").is_some() {
            fs::write(&path, &made).unwrap();
        }
        let is_current = fs::read_to_string(&path).unwrap() == made;
        assert!(is_current, "run this test with SECONDWIND_BLESS=1 to write {path} again");
    }
}
