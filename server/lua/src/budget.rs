//! What one call may use. It is counted in work and not in time, so a call that fails in a game
//! fails on the same tick of its replay.

use crate::error::{SCRIPT, error};
use mlua::{HookTriggers, Lua, VmState};

/// Lua runs this many instructions between two checks.
const CHECK_EVERY: u32 = 100;
/// One instruction can rebuild a whole table, and leave it no larger. So once a call has made
/// something large, each of its instructions counts once more for this many bytes of it.
const BYTES_PER_INSTRUCTION: usize = 16 << 10;
/// One instruction can also compare two strings, or read a number from one. So each counts once
/// more for this much of the [`heft`] of the call's heaviest string.
const HEFT_PER_INSTRUCTION: usize = 2 << 10;
/// Each also counts once more for this many values in the longest list that was unpacked.
const ARGUMENTS_PER_INSTRUCTION: u64 = 128;
/// A string no longer than this is too light to be worth weighing.
pub(crate) const SHORT_BYTES: usize = 24;
/// Garbage is collected between calls, once there is this much, and more than there is live data.
const GARBAGE_BYTES: usize = 256 << 10;

/// The most that a call may use.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub instructions: u64,
    /// Bytes allocated, whether or not they are still in use: copying them is what takes time.
    pub bytes: usize,
}

impl Limits {
    pub const FULL: Self = Self { instructions: 1_000_000, bytes: 4 << 20 };
    /// For a handler that has had its share of a tick. It is enough for any ordinary call.
    pub const REDUCED: Self = Self { instructions: 20_000, bytes: 256 << 10 };
}

/// What a call has used.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub instructions: u64,
    pub bytes: usize,
    /// How many more times each instruction counts, for the heaviest string or list so far.
    pub weight: u64,
}

struct Budget {
    limits: Limits,
    used: Usage,
    bytes_at_start: usize,
    /// The most that was allocated between two checks.
    largest_step: usize,
    bytes_after_collection: usize,
}

pub(crate) fn out_of_bytes() -> String {
    format!("it is over its budget of {} MB in one call", Limits::FULL.bytes >> 20)
}

/// Starts the budget of a new call, which can already reach strings of `weight`.
pub(crate) fn renew(lua: &Lua, limits: Limits, weight: u64) -> mlua::Result<()> {
    let mut live = lua.app_data_ref::<Budget>().map_or(0, |budget| budget.bytes_after_collection);
    if lua.used_memory() > live + live.max(GARBAGE_BYTES) {
        lua.gc_collect()?;
        live = lua.used_memory();
    }
    // With the collector stopped, the bytes in use count all that the call has allocated.
    lua.gc_stop();
    let bytes_at_start = lua.used_memory();
    let used = Usage { weight, ..Usage::default() };
    let (largest_step, bytes_after_collection) = (0, live);
    lua.set_app_data(Budget { limits, used, bytes_at_start, largest_step, bytes_after_collection });
    // One instruction can ask for any amount, so there is also a limit that the allocator holds.
    lua.set_memory_limit(bytes_at_start + 2 * limits.bytes)?;
    // Setting the hook again restarts its count.
    lua.set_global_hook(HookTriggers::new().every_nth_instruction(CHECK_EVERY), |lua, _| {
        let extra = lua.app_data_ref::<Budget>().map_or(0, |budget| {
            budget.used.weight + (budget.largest_step / BYTES_PER_INSTRUCTION) as u64
        });
        charge(lua, u64::from(CHECK_EVERY) * (1 + extra)).map(|()| VmState::Continue)
    })
}

/// What the latest call has used.
pub(crate) fn used(lua: &Lua) -> Usage {
    lua.app_data_ref::<Budget>().map_or(Usage::default(), |budget| Usage {
        bytes: lua.used_memory().saturating_sub(budget.bytes_at_start),
        ..budget.used
    })
}

/// How many instructions the call has left.
pub(crate) fn left(lua: &Lua) -> u64 {
    let budget = lua.app_data_ref::<Budget>();
    budget.map_or(0, |it| it.limits.instructions.saturating_sub(it.used.instructions))
}

/// Counts work against the budget, in instructions or their like in Rust or C, and fails if the
/// budget is spent.
pub(crate) fn charge(lua: &Lua, work: u64) -> mlua::Result<()> {
    let Some(mut budget) = lua.app_data_mut::<Budget>() else { return Ok(()) };
    let bytes = lua.used_memory().saturating_sub(budget.bytes_at_start);
    budget.largest_step = budget.largest_step.max(bytes.saturating_sub(budget.used.bytes));
    budget.used.bytes = bytes;
    budget.used.instructions = budget.used.instructions.saturating_add(work);

    let limits = budget.limits;
    let is_out_of_instructions = budget.used.instructions > limits.instructions;
    let why = if !is_out_of_instructions && bytes <= limits.bytes {
        return Ok(());
    } else if limits.instructions < Limits::FULL.instructions {
        "its handler has had its share of this tick, and this call is over what is left".into()
    } else if is_out_of_instructions {
        format!("it is over its budget of {} instructions in one call", limits.instructions)
    } else {
        out_of_bytes()
    };
    Err(error(running_line(lua).map_or(why.clone(), |line| format!("{SCRIPT}:{line}: {why}"))))
}

/// Charges for a string that the call has made or been given, and for all that it may do with it.
pub(crate) fn weigh(lua: &Lua, text: &[u8]) -> mlua::Result<()> {
    if text.len() <= SHORT_BYTES {
        return Ok(());
    }
    charge(lua, text.len() as u64 / 16 + raise_weight(lua, string_weight(text)))
}

/// Charges for a list of this many arguments, which one instruction can copy.
pub(crate) fn weigh_arguments(lua: &Lua, count: u64) -> mlua::Result<()> {
    charge(lua, count.saturating_add(raise_weight(lua, count / ARGUMENTS_PER_INSTRUCTION)))
}

/// Returns what that adds to the instructions before the next check, which are paid for at once.
fn raise_weight(lua: &Lua, weight: u64) -> u64 {
    let Some(mut budget) = lua.app_data_mut::<Budget>() else { return 0 };
    let rise = weight.saturating_sub(budget.used.weight);
    budget.used.weight += rise;
    rise.saturating_mul(CHECK_EVERY.into())
}

/// How many more times each instruction counts in a call that can reach this string.
pub(crate) fn string_weight(text: &[u8]) -> u64 {
    (heft(text) / HEFT_PER_INSTRUCTION) as u64
}

/// A string's length, with more for the bytes that are slow: `<` stops at each zero, and any run
/// that could be a numeral may be cut out and read as one.
fn heft(text: &[u8]) -> usize {
    const NUMERAL_BYTE: usize = 32;
    const ZERO_BYTE: usize = 128;
    let fits_numeral = |byte: &u8| {
        byte.is_ascii_hexdigit()
            || matches!(byte, b'\t'..=b'\r' | b' ' | b'.' | b'+' | b'-' | b'x' | b'X' | b'p' | b'P')
    };
    let runs = text.split(|byte| !fits_numeral(byte));
    let longest_numeral =
        runs.filter(|run| run.iter().any(u8::is_ascii_digit)).map(<[u8]>::len).max();
    let zeros = text.iter().filter(|&&byte| byte == 0).count();
    text.len() + ZERO_BYTE * zeros + NUMERAL_BYTE * longest_numeral.unwrap_or(0)
}

/// The innermost line of the script itself that is running.
fn running_line(lua: &Lua) -> Option<usize> {
    let line_at = |level| {
        lua.inspect_stack(level, |frame| {
            let is_scripts = frame.source().short_src.as_deref() == Some(SCRIPT);
            frame.current_line().filter(|_| is_scripts)
        })
    };
    (0..).map_while(line_at).flatten().next()
}
