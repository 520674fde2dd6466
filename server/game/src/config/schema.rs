//! Makes `worlds/world.schema.json` from the types. Only the tests compile it, so the programs do
//! not pay for it.

use super::*;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use secondwind_protocol::{Block, Cause, limits::NAME_CHARS};
use secondwind_worlds::{DEFAULTS, PRESETS, SCHEMA};
use serde_json::{Value, json};
use std::borrow::Cow;
use strum::VariantNames;

/// Describes the values whose `Deserialize` is written by hand.
macro_rules! describe {
    ($([$($generics:tt)*] $type:ty: |$with:pat_param| $schema:tt)*) => {$(
        impl<$($generics)*> JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($with: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

/// Stands in for a word of the protocol, which knows nothing of schemas.
pub(super) struct CauseWord;

/// The loader puts an item's weapon in place of its name.
#[derive(schemars::JsonSchema)]
#[serde(untagged)]
#[schemars(inline, description = "")]
#[expect(dead_code, reason = "only its schema is used")]
pub(super) enum WeaponOrItem {
    Weapon(super::Weapon),
    Item(Id),
}

describe! {
    [const MIN: i64, const MAX: i64] Number<MIN, MAX>: |_| {
        "type": "number", "minimum": MIN, "maximum": MAX
    }
    [const MIN: i64, const MAX: i64] Whole<MIN, MAX>: |_| {
        "type": "integer", "minimum": MIN, "maximum": MAX
    }
    [] Seconds: |_| { "type": "number", "minimum": 0, "maximum": MOST_SECONDS }
    [] Id: |_| {
        "type": "string",
        "pattern": format!("^[A-Za-z0-9_][A-Za-z0-9_-]{{0,{}}}$", NAME_CHARS - 1)
    }
    [T: JsonSchema] OrNone<T>: |with| { "anyOf": [{ "enum": ["none"] }, with.subschema_for::<T>()] }
    [] Colour: |_| { "type": "string", "pattern": "^(#?[0-9A-Fa-f]{6}|other)$" }
    [] Material: |_| {
        "enum": Block::VARIANTS.iter().filter(|&&block| block != "gravestone").collect::<Vec<_>>()
    }
    [] CauseWord: |_| { "enum": Cause::VARIANTS }
}

/// The file that people write, which says less than a [`WorldConfig`]: other layers fill it in.
fn world_file() -> Value {
    let settings = SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(RecursiveTransform(drop_null));
    let mut root = settings.into_generator().into_root_schema_for::<WorldConfig>();
    let layered = ["rules", "items", "npcs", "classes"];
    for table in layered {
        let table = root.pointer_mut(&format!("/properties/{table}")).unwrap().try_into().unwrap();
        let mut optional = RecursiveTransform(|table: &mut Schema| drop(table.remove("required")));
        schemars::transform::Transform::transform(&mut optional, table);
    }
    let mut root = root.to_value();
    root["required"].as_array_mut().unwrap().retain(|key| !layered.iter().any(|name| key == name));
    let concerns = schemars::schema_for!(Concern);
    root["properties"]["accepted_warnings"]["propertyNames"] =
        json!({ "oneOf": concerns.get("oneOf").unwrap() });
    root["title"] = json!("world.toml");
    root["description"] = json!("A Secondwind world: its map, its content and its rules.");

    let rules = &mut root["properties"]["rules"]["properties"];
    let mut comment = Vec::new();
    for line in DEFAULTS.lines() {
        if let Some(text) = line.strip_prefix("# ") {
            comment.push(text);
            continue;
        }
        if let Some((key, value)) = line.split_once(" = ") {
            let rule =
                rules.pointer_mut(&format!("/{}", key.replace('.', "/properties/"))).unwrap();
            rule["description"] = json!(comment.join(" "));
            rule["default"] = json!(value.parse::<toml::Value>().unwrap());
        }
        comment.clear();
    }
    rules["preset"] = json!({
        "description": "The rules to start from: a built-in preset, or presets/NAME.toml beside this file.",
        "anyOf": [
            { "enum": PRESETS.iter().map(|(name, _)| name).collect::<Vec<_>>() },
            { "type": "string" },
        ],
    });
    root
}

/// TOML has no null: a key without a value is left out.
fn drop_null(schema: &mut Schema) {
    if let Some(Value::Array(types)) = schema.get("type") {
        schema.insert("type".into(), types[0].clone());
    }
}

#[test]
fn the_published_schema_is_made_from_the_types() {
    let made = world_file();
    if std::env::var_os("SECONDWIND_BLESS").is_some() {
        let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../worlds/world.schema.json");
        return std::fs::write(file, format!("{made:#}\n")).unwrap();
    }
    let published: Value = serde_json::from_str(SCHEMA).unwrap();
    assert!(published == made, "run this test with SECONDWIND_BLESS=1 to write the schema again");
}
