//! What a script cannot do, and what it is told when it tries.

use secondwind_sim::protocol::Ticks;
use secondwind_sim::testbed::SimError;
use secondwind_tests::Scripted;

#[test]
fn a_script_that_cannot_work_is_refused_as_it_loads_with_its_line() {
    let forgotten = "keep it in `game.memory`";
    for (second_line, why) in [
        ("if then", "unexpected symbol"),
        ("game.before('damge', print)", "no decision `damge`"),
        ("game.on('revived')", "must be a function"),
        ("game.every(-1, print)", "from 0 to"),
        ("game.say('hello')", "only inside a handler"),
        ("local memory = game.memory.x", "only inside a handler"),
        ("while true do end", "instructions"),
        ("io.open('x')", "global 'io'"),
        ("os.time()", "global 'os'"),
        ("require('x')", "global 'require'"),
        ("load('')", "global 'load'"),
        ("pcall(print)", "global 'pcall'"),
        ("setmetatable({}, {})", "global 'setmetatable'"),
        ("local _ = (''):dump()", "method 'dump'"),
        ("math.pi = 3", "`math` cannot be changed"),
        ("local n = 0 game.every(1, function() n = n + 1 end)", forgotten),
        ("game.every(1, function() count = 1 end)", forgotten),
        (
            "local seen = {} game.on('joined', function(e) seen[e.player] = (seen[e.player] or 0) + 1 end)",
            forgotten,
        ),
        ("seen = {} game.every(1, function() return function() seen.x = 1.5 end end)", forgotten),
        (
            "local seen = {} game.on('joined', function(e) table.insert(seen, e.player) end)",
            forgotten,
        ),
        ("_ENV = {}", forgotten),
    ] {
        let error = Scripted::new(&format!("-- A rule.\n{second_line}"), "")
            .load()
            .unwrap_err()
            .to_string();
        assert!(error.contains("rule.lua:2: ") && error.contains(why), "{second_line}: {error}");
    }
    let taken = Scripted::new("game.command('stop', '', print)", "").load().unwrap_err();
    assert!(taken.to_string().contains("a command `/stop` already"), "{taken}");
}

#[test]
fn a_function_may_change_its_own_variables_and_the_file_may_set_up_its_own() {
    let script = "local LIMITS = {} LIMITS.most = 3 total = 2
        game.every(0.05, function()
          local sum, list = 0, {}
          local function add(n) sum = sum + n list[#list + 1] = n end
          add(LIMITS.most) add(total)
          game.memory.sum = sum
        end)";
    assert_eq!(Scripted::new(script, "").start().lookup("memory.sum").unwrap(), 5);
}

#[test]
fn a_script_that_errs_or_runs_away_is_told_its_line_and_its_call_is_undone() {
    for (third_line, why) in [
        ("error('on purpose')", "on purpose"),
        ("while true do end", "instructions"),
        ("local function f() return 1 + f() end f()", "budget"),
        ("local s = 'x' while true do s = s .. s end", "MB in one call"),
        ("local t = {} while true do t[#t + 1] = {} end", "budget"),
        ("local a, b = ('x'):rep(9e5), ('x'):rep(9e5) while a == b do end", "instructions"),
        ("string.find('', ('['):rep(2e5))", "missing ']'"),
        ("string.find('[' .. ('a'):rep(60), '[[]a*a*a*a*a*a*a*a*a*a*a*a*]')", "instructions"),
        ("local s = ('1'):rep(15000) for _ = 1, 100 do tonumber(s) end", "instructions"),
        ("local s = ('a'):rep(15000) for _ = 1, 100 do s:gsub('a', '') end", "instructions"),
        ("local _ = ('a'):rep(3000):gsub('.', ('b'):rep(3000))", "budget"),
        ("string.find(('a'):rep(1e5), ('a'):rep(5e4) .. 'b', 1, true)", "instructions"),
        (
            "local s = ' ' for _ = 1, 13 do s = s .. s end s = s .. 0 for _ = 1, 2e4 do for _ = 1, s do end end",
            "instructions",
        ),
        (
            "local s = '\\0' for _ = 1, 13 do s = s .. s end for _ = 1, 2e4 do local _ = s < s end",
            "instructions",
        ),
        ("for _ = 1, 1e4 do string.format('%.99f', 1e308) end", "instructions"),
        (
            "local function f(...) for _ = 1, 5e4 do select(1, ...) end end f(table.unpack({}, 1, 999))",
            "instructions",
        ),
        ("table.move({}, 1, 1e15, 2)", "instructions"),
        (
            "local t = { ('x'):rep(999):byte(1, -1) } for _ = 1, 2000 do table.remove(t, 1) t[999] = 1 end",
            "instructions",
        ),
        (
            "local t = { ('x'):rep(999):byte(1, -1) } for _ = 1, 50 do table.sort(t) end",
            "instructions",
        ),
        ("local _ = 'by ' .. hit.by", "field 'by'"),
        ("for _ = 1, 3 do game.fill(-50, 0, -50, 49, 99, 49, 'air') end", "1000 commands"),
        ("game.banner(hit.by, 'secret')", "it is nil"),
        ("string.rep('', 1e15)", "instructions"),
        ("string.find(('a'):rep(5000), '.-.-.-.-b')", "instructions"),
        ("table.unpack({}, 1, 1e9)", "instructions"),
        ("for _ = 1, 2000 do game.heal('ana', 1) end", "1000 commands"),
        ("game.give('ana', 'swrod')", "no item `swrod`"),
        ("game.give(hit.nobody, 'sword')", "`player` of `game.give`: it is nil"),
        ("game.heal('ana', 0 / 0)", "finite"),
        ("game.after(1, 'missing')", "no `game.timer"),
        ("game.on('joined', print)", "top of the file"),
        ("game.memory[1] = 1", "must be text"),
        ("string.format('%p', hit)", "address"),
        ("game.memory.f = print", "`game.memory.f`: a function cannot be kept"),
        ("local t = {} t.t = t game.memory.t = t", "hold themselves"),
        ("hit.ammount = 1", "`ammount` is not a field"),
        ("hit.amount = -1", "`amount` must be from 0"),
        ("return 5", "returns nothing, true, or false"),
    ] {
        // A fault that shows only once the handler has returned is blamed on its first line.
        let script = format!(
            "-- A rule.\n\ngame.before('damage', function(hit) game.memory.ran = true game.say('hi') {third_line} end)"
        );
        let mut sim = Scripted::new(&script, "").start();
        let Err(SimError::Script(fault)) = sim.command("damage ana 10") else {
            panic!("{third_line}")
        };
        assert!(fault.starts_with("rule.lua:3: ") && fault.contains(why), "{third_line}: {fault}");
        sim.command("damage ana 10").unwrap();
        sim.run(Ticks(2)).unwrap();
        assert_eq!(sim.lookup("players.ana.health").unwrap(), 80.0, "{third_line}");
        assert!(
            sim.lookup("memory.ran").is_err()
                && sim.events().iter().all(|it| it.event.name() != "chat")
        );
    }
}

#[test]
fn the_line_of_a_fault_is_the_innermost_of_the_script() {
    for fault in ["game.give('ana')", "table.sort({ 1, 'a' })", "while true do pairs({}) end"] {
        let script = format!(
            "local function helper()\n  {fault}\nend\ngame.on('downed', function()\n  helper()\nend)"
        );
        let error = Scripted::new(&script, "").start().command("damage ana 500").unwrap_err();
        assert!(error.to_string().starts_with("rule.lua:2: "), "{fault}: {error}");
    }
}

#[test]
fn commands_that_cause_each_other_for_ever_end_within_the_tick() {
    let script = "game.on('chat', function() game.say('again') end)";
    let mut sim = Scripted::new(script, "").start();
    assert!(sim.command("say once").unwrap_err().to_string().contains("1000 commands"));
    sim.command("say twice").unwrap();
}
