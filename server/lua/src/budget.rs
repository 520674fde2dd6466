//! What a script may use in one tick. It is counted in work and not in time, so a script that is
//! stopped in a game is stopped on the same tick of its replay.

use crate::error::{SCRIPT, error};
use mlua::{HookTriggers, Lua, VmState};

const INSTRUCTIONS: u64 = 1_000_000;
/// Bytes allocated, whether or not they are still in use: copying them is what takes time.
const BYTES: usize = 4 << 20;
/// Lua runs this many instructions between two checks.
const CHECK_EVERY: u32 = 100;
/// One instruction can compare two strings of any length, and allocate nothing. So once a script
/// has made something large, each of its instructions counts once more for this many bytes of it.
const BYTES_PER_INSTRUCTION: usize = 16 << 10;
/// Garbage is collected between ticks, once there is this much.
const GARBAGE_BYTES: usize = 256 << 10;

#[derive(Default)]
struct Budget {
    instructions: u64,
    bytes_at_start: usize,
    bytes_at_last_check: usize,
    /// The most that was allocated between two checks, which no new string is longer than.
    largest_step: usize,
    bytes_after_collection: usize,
}

pub(crate) fn out_of_bytes() -> String {
    format!("it is over its budget of {} MB in one tick", BYTES >> 20)
}

/// Gives the script its budget for a new tick.
pub(crate) fn renew(lua: &Lua) -> mlua::Result<()> {
    let mut budget = lua.remove_app_data::<Budget>().unwrap_or_default();
    if lua.used_memory() > budget.bytes_after_collection + GARBAGE_BYTES {
        lua.gc_collect()?;
        budget.bytes_after_collection = lua.used_memory();
    }
    // With the collector stopped, the bytes in use count all that the tick has allocated.
    lua.gc_stop();
    let bytes_at_start = lua.used_memory();
    lua.set_app_data(Budget {
        instructions: 0,
        bytes_at_start,
        bytes_at_last_check: bytes_at_start,
        largest_step: 0,
        ..budget
    });
    // One instruction can ask for any amount, so there is also a limit that the allocator holds.
    lua.set_memory_limit(bytes_at_start + 2 * BYTES)?;
    lua.set_hook(HookTriggers::new().every_nth_instruction(CHECK_EVERY), |lua, _| {
        let largest = lua.app_data_ref::<Budget>().map_or(0, |budget| budget.largest_step);
        let weight = 1 + (largest / BYTES_PER_INSTRUCTION) as u64;
        charge(lua, u64::from(CHECK_EVERY) * weight).map(|()| VmState::Continue)
    })
}

/// Counts work against the budget: instructions, or their like in Rust or C.
pub(crate) fn add(lua: &Lua, work: u64) {
    if let Some(mut budget) = lua.app_data_mut::<Budget>() {
        budget.instructions = budget.instructions.saturating_add(work);
    }
}

/// Counts work as [`add`] does, and fails if the budget is spent.
pub(crate) fn charge(lua: &Lua, work: u64) -> mlua::Result<()> {
    add(lua, work);
    let Some(mut budget) = lua.app_data_mut::<Budget>() else { return Ok(()) };
    let used = lua.used_memory();
    let step = used.saturating_sub(std::mem::replace(&mut budget.bytes_at_last_check, used));
    budget.largest_step = budget.largest_step.max(step);
    let why = if budget.instructions > INSTRUCTIONS {
        format!("it is over its budget of {INSTRUCTIONS} instructions in one tick")
    } else if used > budget.bytes_at_start + BYTES {
        out_of_bytes()
    } else {
        return Ok(());
    };
    Err(error(running_line(lua).map_or(why.clone(), |line| format!("{SCRIPT}:{line}: {why}"))))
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
