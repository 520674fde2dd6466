//! Holds the tables of `docs/protocol.md` to the code.
//!
//! A row that starts with a name in backticks has its second cell derived here, and the rest
//! written by hand. `GOLDEN=write cargo test -p secondwind-protocol` brings the page up to date.

use secondwind_protocol::hud::{Comeback, Countdown, Goal, Revives};
use secondwind_protocol::*;
use serde_reflection::{
    ContainerFormat, Format, Named, Registry, Samples, Tracer, TracerConfig, VariantFormat,
};
use std::{env, fs};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/protocol.md");

/// The shape of every type on the wire. It fails, naming the enum, if one is not listed here.
fn registry() -> Registry {
    let mut tracer = Tracer::new(TracerConfig::default().default_borrowed_bytes_value(&[0; 16]));
    macro_rules! trace {
        ($($type:ty)*) => { $(tracer.trace_simple_type::<$type>().unwrap();)* };
    }
    trace!(
        Block BodyZone Cause DeathReason EndReason Interruption LifeState Method PingKind
        PlayerOption Refusal RoundOutcome RoundStatus TargetLoss WorkKind
        Comeback Countdown Goal Look Outcome Ping Revives
        Event Hello Request Inputs Message TerrainUpdate Snapshot Entity
    );
    // A made-up section would not be a valid one, so this type is traced from a value.
    let mut column = Column { sections: std::array::from_fn(|_| Section::filled(Block::Air)) };
    column.set(BlockPos::new(0, 0, 0), Block::Stone);
    tracer.trace_value(&mut Samples::new(), &column).unwrap();
    tracer.registry().unwrap()
}

fn spell(format: &Format) -> String {
    match format {
        Format::TypeName(name) => name.clone(),
        Format::Str => "text".into(),
        Format::Seq(item) if **item == Format::U8 => "bytes".into(),
        Format::Option(value) => format!("option({})", spell(value)),
        Format::Seq(item) => format!("list({})", spell(item)),
        Format::Map { key, value } => format!("list({}, {})", spell(key), spell(value)),
        Format::Tuple(parts) => in_order(parts),
        Format::TupleArray { content, size } => format!("{size} × {}", spell(content)),
        primitive => format!("{primitive:?}").to_lowercase(),
    }
}

fn in_order(parts: &[Format]) -> String {
    Vec::from_iter(parts.iter().map(spell)).join(", ")
}

fn named(fields: &[Named<Format>]) -> String {
    let field = |field: &Named<Format>| format!("`{}` {}", field.name, spell(&field.value));
    Vec::from_iter(fields.iter().map(field)).join(", ")
}

/// A type's rows: one, or one for each variant of an enum whose variants hold anything.
fn rows_of(name: &str, container: &ContainerFormat) -> Vec<(String, String)> {
    let layout = match container {
        ContainerFormat::UnitStruct => String::new(),
        ContainerFormat::NewTypeStruct(inner) => spell(inner),
        ContainerFormat::TupleStruct(parts) => in_order(parts),
        ContainerFormat::Struct(fields) => named(fields),
        ContainerFormat::Enum(words)
            if words.values().all(|it| it.value == VariantFormat::Unit) =>
        {
            let words = words.iter().map(|(number, word)| format!("{number} `{}`", word.name));
            Vec::from_iter(words).join(", ")
        }
        ContainerFormat::Enum(variants) => {
            let row = |(number, variant): (_, &Named<VariantFormat>)| {
                let layout = match &variant.value {
                    VariantFormat::NewType(inner) => format!("**{number}**, {}", spell(inner)),
                    VariantFormat::Tuple(parts) => format!("**{number}**, {}", in_order(parts)),
                    VariantFormat::Struct(fields) => format!("**{number}**, {}", named(fields)),
                    _ => format!("**{number}**"),
                };
                (format!("{name}.{}", variant.name), layout)
            };
            return variants.iter().map(row).collect();
        }
    };
    vec![(name.to_owned(), layout)]
}

/// Every row that the page must have: its name and its second cell.
fn rows() -> Vec<(String, String)> {
    macro_rules! limits {
        ($($name:ident)*) => { [$((stringify!($name).to_owned(), limits::$name.to_string())),*] };
    }
    let limits = limits!(
        CLIENT_FRAME_BYTES SERVER_FRAME_BYTES SNAPSHOT_BYTES NAME_CHARS CHAT_CHARS
        INPUTS_PER_DATAGRAM INPUTS_QUEUED REQUESTS_PER_SECOND REQUEST_BURST HELLO_SECONDS
        SILENCE_SECONDS STALE_TICKS
    );
    let farewells = (0..).map_while(Farewell::from_repr);
    let farewells = farewells.map(|why| (format!("Close.{why}"), (why as u32).to_string()));
    let types = registry().into_iter().flat_map(|(name, container)| rows_of(&name, &container));
    types.chain(limits).chain(farewells).chain([("VERSION".into(), VERSION.to_string())]).collect()
}

/// A row's name, and the cells after its second.
fn parse(line: &str) -> Option<(&str, &str)> {
    let (name, cells) = line.strip_prefix("| `")?.split_once("` |")?;
    Some((name, cells.split_once('|')?.1))
}

/// `page` with its rows put right. A new row goes after the one that comes before it in `rows`.
fn revise(page: &str, rows: &[(String, String)]) -> Vec<String> {
    let is_current =
        |line: &&str| parse(line).is_none_or(|it| rows.iter().any(|row| row.0 == it.0));
    let mut lines: Vec<String> = page.lines().filter(is_current).map(String::from).collect();
    let mut next = lines.len();
    for (name, layout) in rows {
        let found = lines.iter().position(|line| parse(line).is_some_and(|it| it.0 == name));
        let old = found.map(|at| lines.remove(at));
        let rest = old.as_deref().and_then(parse).map_or(" |", |(_, rest)| rest);
        let at = found.unwrap_or(next);
        lines.insert(at, format!("| `{name}` | {layout} |{rest}"));
        next = at + 1;
    }
    lines
}

#[test]
fn the_protocol_page_has_every_layout_limit_and_close_code() {
    let page = fs::read_to_string(PATH).unwrap();
    let revised = revise(&page, &rows());
    if env::var_os("GOLDEN").is_some_and(|mode| mode == "write") {
        return fs::write(PATH, revised.join("\n") + "\n").unwrap();
    }
    let hint = "docs/protocol.md is out of date: run this test with GOLDEN=write";
    for (written, right) in page.lines().zip(&revised) {
        assert_eq!(written, right, "{hint}");
    }
    assert_eq!(page.lines().count(), revised.len(), "{hint}");
}
