//! Holds the tables and examples of `docs/program/protocol-reference.md` to the code.
//!
//! A row that starts with a name in backticks has its second cell derived here, and the rest
//! written by hand. `GOLDEN=write cargo test -p secondwind-protocol` brings the pages up to date.

use crate::shapes;
use secondwind_protocol::movement::Aim;
use secondwind_protocol::*;
use serde_reflection::{ContainerFormat, Format, Named, VariantFormat};
use std::{env, fs};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/program/protocol-reference.md");

/// A row's name and its second cell.
type Row = (String, String);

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
fn rows_of(name: &'static str, container: &'static ContainerFormat) -> Vec<Row> {
    // The hello is read before the version is known, so it is flat.
    let is_flat = name == "Hello";
    let record = |fields: String| if is_flat { fields } else { format!("{{{fields}}}") };
    let layout = match container {
        ContainerFormat::UnitStruct => String::new(),
        ContainerFormat::NewTypeStruct(inner) => spell(inner),
        ContainerFormat::TupleStruct(parts) => in_order(parts),
        ContainerFormat::Struct(fields) => record(named(fields)),
        ContainerFormat::Enum(words)
            if words.values().all(|it| it.value == VariantFormat::Unit) =>
        {
            let words = words.iter().map(|(&place, word)| {
                format!("{} `{}`", number_of(name, place, &word.name), word.name)
            });
            Vec::from_iter(words).join(", ")
        }
        ContainerFormat::Enum(variants) => {
            let row = |(&place, variant): (_, &'static Named<VariantFormat>)| {
                let fields = match &variant.value {
                    VariantFormat::NewType(inner) => spell(inner),
                    VariantFormat::Tuple(parts) => in_order(parts),
                    VariantFormat::Struct(fields) => named(fields),
                    _ => String::new(),
                };
                let number = number_of(name, place, &variant.name);
                let layout = format!("**{number}** {}", record(fields));
                (format!("{name}.{}", variant.name), layout.trim_end().to_owned())
            };
            return variants.iter().map(row).collect();
        }
    };
    vec![(name.to_owned(), layout)]
}

/// Every row that the page must have.
fn rows() -> Vec<Row> {
    macro_rules! limits {
        ($($name:ident)*) => { [$((stringify!($name).to_owned(), limits::$name.to_string())),*] };
    }
    let limits = limits!(
        HELLO_FRAME_BYTES
        CLIENT_FRAME_BYTES SERVER_FRAME_BYTES SNAPSHOT_BYTES NAME_CHARS DISPLAY_NAME_CHARS
        CHAT_CHARS INPUTS_PER_DATAGRAM INPUTS_QUEUED REQUESTS_PER_SECOND REQUEST_BURST
        HELLO_SECONDS SILENCE_SECONDS STALE_TICKS OFFER_TARGETS LOBBY_MEMBERS LEADERS
    );
    let farewells = (0..).map_while(Farewell::from_repr);
    let farewells = farewells.map(|why| (format!("Close.{why}"), (why as u32).to_string()));
    let types = shapes::all().iter().flat_map(|(name, shape)| rows_of(name, shape));
    let version = ("VERSION".into(), VERSION.to_string());
    types.chain(limits).chain(farewells).chain([version]).collect()
}

/// A row's name, and the cells after its second.
fn parse(line: &str) -> Option<(&str, &str)> {
    let (name, cells) = line.strip_prefix("| `")?.split_once("` |")?;
    Some((name, cells.split_once('|')?.1))
}

/// `page` with its rows put right. A new row goes after the one that comes before it in `rows`.
fn revise(page: &str, rows: &[Row]) -> Vec<String> {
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

fn check(path: &str, rows: &[Row]) {
    let page = fs::read_to_string(path).unwrap();
    let revised = revise(&page, rows);
    if env::var_os("GOLDEN").is_some_and(|mode| mode == "write") {
        return fs::write(path, revised.join("\n") + "\n").unwrap();
    }
    let hint = format!("{path} is out of date: run this test with GOLDEN=write");
    for (written, right) in page.lines().zip(&revised) {
        assert_eq!(written, right, "{hint}");
    }
    assert_eq!(page.lines().count(), revised.len(), "{hint}");
}

#[test]
fn the_protocol_page_has_every_layout_limit_and_close_code() {
    check(PAGE, &rows());
}

/// Whether a line of the page is these bytes in hex, however it is spaced.
fn shows(path: &str, bytes: &[u8]) -> bool {
    let page = fs::read_to_string(path).unwrap();
    page.lines().any(|line| line.replace(' ', "") == hex::encode(bytes))
}

#[test]
fn the_examples_on_the_pages_are_right() {
    let request = Request::Use("bandage".into(), Some(EntityId(300)));
    assert!(shows(PAGE, &codec::frame(&RequestFrame::from(request))));

    let mut player = EntityState::new(EntityId(7), Look::Player, DVec3::new(2.5, 64.0, -1.0));
    player.amount = 100.0;
    player.aim = Aim::toward(DVec3::Z);
    let mut bytes = Vec::new();
    player.append(&mut bytes);
    assert!(shows(PAGE, &bytes));
}
