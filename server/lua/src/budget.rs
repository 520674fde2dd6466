//! What a script may use in one tick. It is counted in work and not in time, so a script that is
//! stopped in a game is stopped on the same tick of its replay.

use crate::fault::{SCRIPT, error};
use mlua::{HookTriggers, Lua, VmState};

const INSTRUCTIONS: u64 = 1_000_000;
/// Bytes allocated, whether or not they are still in use: copying them is what takes time.
const BYTES: usize = 4 << 20;
/// Lua runs this many instructions between two checks.
const CHECK_EVERY: u32 = 100;
/// Garbage is collected between ticks, once there is this much.
const GARBAGE_BYTES: usize = 256 << 10;

#[derive(Default)]
struct Budget {
    instructions: u64,
    bytes_at_start: usize,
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
    lua.set_app_data(Budget { instructions: 0, bytes_at_start, ..budget });
    // One instruction can ask for any amount, so there is also a limit that the allocator holds.
    lua.set_memory_limit(bytes_at_start + 2 * BYTES)?;
    lua.set_hook(HookTriggers::new().every_nth_instruction(CHECK_EVERY), |lua, _| {
        charge(lua, CHECK_EVERY.into()).map(|()| VmState::Continue)
    })
}

/// Counts work against the budget: instructions, or their like in Rust or C.
pub(crate) fn charge(lua: &Lua, work: u64) -> mlua::Result<()> {
    let Some(mut budget) = lua.app_data_mut::<Budget>() else { return Ok(()) };
    budget.instructions = budget.instructions.saturating_add(work);
    let why = if budget.instructions > INSTRUCTIONS {
        format!("it is over its budget of {INSTRUCTIONS} instructions in one tick")
    } else if lua.used_memory() > budget.bytes_at_start + BYTES {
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
