//! The sandbox against real Lua 5.4: the same code must give the same values, or fail in both.

use super::Interpreter;
use crate::budget::{self, Limits};
use mlua::{Function, IntoLuaMulti, Lua, MultiValue, Table, Value};
use std::collections::BTreeSet;

/// The names that real Lua has and scripts do not. The manual lists the same.
const LEFT_OUT: &str = "_G collectgarbage coroutine dofile getmetatable io load loadfile os package \
    pcall rawequal rawget rawlen rawset require setmetatable utf8 warn xpcall \
    math.randomseed string.dump string.pack string.packsize string.unpack";
/// Lua 5.4 has dropped these, though this build of it keeps them.
const DEPRECATED: [&str; 8] = ["atan2", "cosh", "frexp", "ldexp", "log10", "pow", "sinh", "tanh"];
/// These need a game, so the tests of scripts have them.
const OF_THE_GAME: [&str; 2] = ["print", "math.random"];

const ARGUMENTS: &str = r#"nil, true, false, 0, 1, 2, -1, -2, 3.0, 2.5, 100, 0/0, -1/0, "", "2",
    " 0x10 ", "a,b c", "%a", "%5s|%d", "%q", "?", {}, { 3, 1, 2 }, { "x", "y" }, { a = "A" },
    function(a, b) return b and a < b end"#;
const ARGUMENT_COUNT: usize = 26;

/// One function of a script, in the sandbox and in real Lua.
struct Twins {
    sandbox: Interpreter,
    ours: Function,
    _real_lua: Lua,
    real: Function,
}

/// The values as text, or `None` for an error.
type Outcome = Option<String>;

impl Twins {
    fn new(body: &str) -> Self {
        let script = format!("return function(...) {body}\nend");
        let sandbox = Interpreter::compile(&script).unwrap_or_else(|why| panic!("{body}: {why}"));
        let ours = sandbox.run_file.call(&sandbox.file).unwrap();
        let real_lua = Lua::new();
        let real = real_lua.load(&script).eval().unwrap();
        Self { sandbox, ours, _real_lua: real_lua, real }
    }

    /// The sandbox's outcome, and real Lua's.
    fn call(&self, args: impl IntoLuaMulti + Copy) -> (Outcome, Outcome) {
        budget::renew(&self.sandbox.lua, Limits::FULL, 0).unwrap();
        let outcome = |function: &Function| {
            let values: MultiValue = function.call(args).ok()?;
            Some(Vec::from_iter(values.iter().map(|value| describe(value, 0))).join(", "))
        };
        (outcome(&self.ours), outcome(&self.real))
    }
}

fn describe(value: &Value, depth: usize) -> String {
    match value {
        // A table may hold itself.
        Value::Table(_) if depth == 4 => "table".into(),
        Value::Table(table) => {
            let pairs = table.pairs::<Value, Value>().map(Result::unwrap);
            let pairs = pairs.map(|(key, value)| {
                format!("{}={}", describe(&key, depth + 1), describe(&value, depth + 1))
            });
            format!("{{{}}}", Vec::from_iter(BTreeSet::from_iter(pairs)).join(" "))
        }
        Value::Function(_) => "function".into(),
        // The sandbox's maths may differ from this machine's in the last digit.
        Value::Number(number) => format!("{number:.12e}"),
        other => format!("{other:?}"),
    }
}

/// The names in real Lua's globals, and in the three libraries that scripts have.
fn real_names() -> Vec<String> {
    let lua = Lua::new();
    let keys =
        |table: Table| Vec::from_iter(table.pairs::<String, Value>().map(|it| it.unwrap().0));
    let mut names = keys(lua.globals());
    for library in ["math", "string", "table"] {
        let inner = keys(lua.globals().get(library).unwrap());
        names.retain(|name| name != library);
        let current = inner.iter().filter(|name| !DEPRECATED.contains(&name.as_str()));
        names.extend(current.map(|name| format!("{library}.{name}")));
    }
    names
}

fn is_left_out(name: &str) -> bool {
    LEFT_OUT.split_whitespace().any(|left_out| left_out == name)
}

#[test]
fn scripts_have_every_name_of_luas_but_those_that_the_manual_lists() {
    for name in real_names() {
        let (ours, real) =
            Twins::new(&format!("return type({name}) == 'table' or {name}")).call(());
        assert_eq!(ours, if is_left_out(&name) { Some("Nil".into()) } else { real }, "{name}");
    }
}

/// Every list of up to two arguments, and one in every few of the longer lists.
fn argument_lists() -> impl Iterator<Item = (usize, usize, usize, usize, usize)> {
    let n = ARGUMENT_COUNT;
    [(0, 1), (1, 1), (2, 1), (3, 3), (4, 101)].into_iter().flat_map(move |(count, step)| {
        let lists = (0..n.pow(count as u32)).step_by(step);
        lists.map(move |at| {
            (count, at % n + 1, at / n % n + 1, at / n / n % n + 1, at / n / n / n + 1)
        })
    })
}

#[test]
fn every_function_gives_what_luas_own_does_for_all_sorts_of_arguments() {
    let mut differences = Vec::new();
    for name in real_names() {
        if is_left_out(&name) || OF_THE_GAME.contains(&&*name) {
            continue;
        }
        let twins = Twins::new(&format!(
            "local count, a, b, c, d = ...
             local all = {{ {ARGUMENTS} }}
             local args = {{ all[a], all[b], all[c], all[d] }}
             return args, table.pack({name}(table.unpack(args, 1, count)))"
        ));
        let differs = |list: &_| match twins.call(*list) {
            (_, Some(real)) if real.contains(": 0x") => false, // An address, which is hidden.
            (Some(_), None) if name == "next" => false,        // A key that the table never had.
            (None, Some(_)) if name == "pairs" => false,       // Lua fails only once the loop runs.
            (ours, real) => ours != real,
        };
        let first = argument_lists().find(differs);
        differences.extend(first.map(|list| format!("{name}{list:?}: {:?}", twins.call(list))));
    }
    assert!(differences.is_empty(), "{differences:#?}");
}

#[test]
fn every_short_pattern_matches_as_in_lua() {
    const PIECES: [&str; 26] = [
        "", "a", "b", ".", "%a", "%S", "%d", "%", "[ab]", "[^a]", "[a-c%]]", "[", "]", "*", "+",
        "-", "?", "^", "$", "(", ")", "()", "(a*)", "%1", "%b()", "%f[%w]",
    ];
    let searches = [
        "return string.find(...)",
        "return string.match(...)",
        "local text, pattern = ... return text:gsub(pattern, '<%0%1>')",
        "local all = {} for a, b in string.gmatch(...) do all[#all + 1] = { a, b } end return all",
    ];
    let longer = |patterns: Vec<String>| {
        let extend = |start: &String| PIECES.map(|piece| format!("{start}{piece}"));
        patterns.iter().flat_map(extend).collect::<Vec<_>>()
    };
    let three = longer(longer(longer(vec![String::new()])));
    let five = longer(longer(three.iter().step_by(211).cloned().collect())).into_iter().step_by(7);
    let patterns = BTreeSet::from_iter(three.into_iter().chain(five));
    for search in searches {
        let twins = Twins::new(search);
        for pattern in &patterns {
            for text in ["", "aab (a(1)b) ]^-\0é"] {
                let (ours, real) = twins.call((text, pattern.as_str()));
                assert_eq!(ours, real, "{search} with {text:?} and {pattern:?}");
            }
        }
    }
}

#[test]
fn whole_programs_give_what_they_give_in_lua() {
    for program in include_str!("programs.lua").split("\n\n") {
        let (ours, real) = Twins::new(program).call(());
        assert!(real.is_some(), "{program}");
        assert_eq!(ours, real, "{program}");
    }
}
