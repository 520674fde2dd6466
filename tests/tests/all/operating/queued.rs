//! No command that waits for a tick is lost, and no batch of them holds one tick up.

use secondwind::{AdminError, Server, ServerOptions, WorldSource};
use secondwind_tests::wire::NETWORK;
use secondwind_tests::{Pure, Serve};
use serde_json::json;
use tempfile::tempdir;

#[test]
fn a_command_that_a_frozen_game_has_no_room_for_is_refused() {
    let data = tempdir().unwrap();
    let mut options = ServerOptions::new(WorldSource::new("flat"), data.path().into());
    options.bind = "127.0.0.1:0".parse().unwrap();
    options.admin = options.bind;
    options.frozen = true;
    let server = Server::start(options).unwrap();
    let control = server.control();
    let command = |line| NETWORK.block_on(control.command("test", line));
    assert!((0..10_000).all(|_| command("kill nobody").unwrap().queued));
    let refusal = AdminError::Refused("10000 commands already wait for a tick".into());
    assert_eq!(command("kill nobody"), Err(refusal));

    let report = command("tick resume").unwrap().result;
    assert!(report.as_str().unwrap().ends_with("refused 9980 more, which the log lists"));
}

#[test]
fn a_queued_command_that_is_refused_is_reported_and_logged() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat --frozen");
    server.ctl("kill ana");
    let why = server.ctl("tick step 1")["refused"][0].take();
    let why = why.as_str().unwrap();
    server.logged(&["refused", "http:127.0.0.1", "kill ana"]);

    server.ctl("say hello");
    server.ctl("kill ana");
    let report = format!("done\nrefused `kill ana` from http:127.0.0.1: {why}");
    assert_eq!(server.ctl("tick resume"), report);

    server.ctl("tick freeze");
    server.ctl("say hello");
    assert_eq!(server.ctl("tick resume"), "done");

    server.ctl("tick freeze");
    server.ctl("say goodbye");
    server.ctl("stop");
    server.logged(&["refused", "say goodbye", "the server stopped first"]);
}

/// A frozen server that has been given these commands.
fn given(lines: &[&str]) -> Pure {
    let mut server = Pure::new(Pure::flat(&[]));
    server.set_frozen(true);
    for line in lines {
        server.submit(line);
    }
    server
}

/// How many commands each of the next three steps answers.
fn answered(server: &mut Pure) -> [usize; 3] {
    [(); 3].map(|()| server.step().replies.len())
}

#[test]
fn a_long_queue_is_spread_over_ticks_by_a_resume_but_not_by_a_step() {
    let queue = ["say hello"; 450];
    assert_eq!(answered(&mut given(&[&queue[..], &["tick resume"]].concat())), [200, 200, 51]);
    assert_eq!(answered(&mut given(&[&queue[..], &["tick step 1"]].concat())), [451, 0, 0]);
}

#[test]
fn large_fills_take_a_tick_each_and_keep_their_order() {
    let large = "fill 0 70 0 4799 70 0 stone";
    for go in ["tick resume", "tick step 3"] {
        let mut server = given(&[large, large, large, "setblock 0 70 0 air", go]);
        assert_eq!(answered(&mut server), [1, 1, 3]);
        assert_eq!(server.lookup("blocks.0,70,0"), Some(json!("air")));
    }
    let small = "fill 0 70 0 9 79 9 stone";
    assert_eq!(answered(&mut given(&[small, small, small, "tick resume"])), [4, 0, 0]);
}

#[test]
fn a_resume_that_is_frozen_again_says_what_has_not_run() {
    let replies = given(&["say hello", "tick resume", "tick freeze"]).step().replies;
    assert_eq!(replies[1].1, Ok(json!("done\nfrozen again with 1 still queued")));
}
