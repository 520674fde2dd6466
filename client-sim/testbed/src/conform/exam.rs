//! All that a case can do. The client is always `ana`.
//!
//! The client keeps its own clock, so the server ticks in real time while a case waits. A case waits
//! for conditions and never for a time, so a busy machine makes it slower and not wrong.

use super::adapter::{Adapter, shortened};
use super::grade::{Feature, Finding};
use super::tap::{Lane, Log, Piece, Tap};
use crate::backend::SimError;
use crate::setup::Setup;
use crate::sim::Sim;
use secondwind::{Game, Sockets, WorldSource};
use secondwind_protocol::{
    BlockPos, Controls, EntityId, Message, Request, RequestFrame, TICK, codec,
};
use serde::Serialize;
use serde_json::{Value, json};
use std::ffi::OsString;
use std::time::{Duration, Instant};

/// How long a client gets to do what it should.
const PATIENCE: Duration = Duration::from_secs(5);
/// How often the sockets are read.
const POLL: Duration = Duration::from_millis(2);
/// How many ticks a client gets to do what it should not.
const TICKS_TO_SLIP: u32 = 5;
/// How many of the latest steps a failure shows.
const STEPS_SHOWN: usize = 12;

pub(super) const SECRET: [u8; 32] =
    *b"0123456789:;<=>?\xf0\xf1\xf2\xf3\xf4\xf5\xf6\xf7\xf8\xf9\xfa\xfb\xfc\xfd\xfe\xff";

pub(super) type Outcome<T = ()> = Result<T, Finding>;

pub(super) struct Exam {
    adapter: Adapter,
    pub sim: Sim,
    pub tap: Tap,
    /// While this is set, the server steps with no tick.
    pub is_frozen: bool,
    /// While this is set, not even the sockets are served.
    pub is_silent: bool,
    pub patience: Duration,
    /// The cells that each report asks for.
    cells: Vec<BlockPos>,
    next_step: Instant,
    steps: Vec<String>,
}

impl Exam {
    pub fn start(
        command: &[OsString],
        settings: &[&str],
        has_matches: bool,
    ) -> Result<Self, String> {
        let world = settings.iter().fold(WorldSource::new("flat"), |world, key| world.set(key));
        let mut setup = Setup::new(world).map_err(|why| why.to_string())?;
        setup.settings.spectators = true;
        let steps = settings.iter().map(|key| format!("the world has {key}")).collect();
        Ok(Self {
            sim: setup.matches(has_matches.into()).start().map_err(|why| why.to_string())?,
            tap: Tap::new(Sockets::open().map_err(|why| why.to_string())?),
            adapter: Adapter::start(command)?,
            is_frozen: false,
            is_silent: false,
            patience: PATIENCE,
            cells: Vec::new(),
            next_step: Instant::now(),
            steps,
        })
    }

    /// Adds a step to what a failure says was sent.
    pub fn note(&mut self, step: impl ToString) {
        self.steps.push(step.to_string());
    }

    /// The case's failure.
    pub fn fail(&mut self, expected: impl ToString, seen: impl ToString) -> Finding {
        let Log { closed_by_client, closed_by_server, .. } = &self.tap.log;
        let closes = [("server", closed_by_server), ("client", closed_by_client)];
        let closes = closes.iter().filter_map(|(end, goodbye)| {
            Some(format!("\nthe {end} closed the connection: {}", goodbye.as_ref()?))
        });
        let seen = seen.to_string() + &String::from_iter(closes) + &self.adapter.errors();
        let latest = self.steps.len().saturating_sub(STEPS_SHOWN);
        Finding::new(self.steps[latest..].to_vec(), expected, seen)
    }

    /// Fails unless `seen` is `expected`.
    pub fn compare<T: Serialize>(&mut self, what: &str, expected: T, seen: T) -> Outcome {
        let (expected, seen) = (json!(expected), json!(seen));
        if expected == seen {
            return Ok(());
        }
        Err(self.fail(format!("{what} to be {expected}"), seen))
    }

    /// Does something to the game, whose ticks take no real time, and sends the client the result.
    pub fn play<T>(&mut self, act: impl FnOnce(&mut Sim) -> Result<T, SimError>) -> Outcome<T> {
        self.tap.hand_over(&mut self.sim);
        let result = act(&mut self.sim).map_err(|why| self.fail("the game to go on", why))?;
        self.tap.forward(&mut self.sim);
        Ok(result)
    }

    /// Runs admin commands, one a tick.
    pub fn commands(&mut self, lines: &[&str]) -> Outcome {
        for line in lines {
            self.note(format!("/{line}"));
            self.play(|sim| sim.command(line))?;
        }
        Ok(())
    }

    /// Logs in one of the test bed's own bots, and returns its id.
    pub fn add_bot(&mut self, name: &str) -> Outcome<EntityId> {
        self.play(|sim| sim.join(name))?;
        let id = self.game()?.player_id(name);
        let id =
            id.ok_or_else(|| self.fail(format!("{name} to join"), "the game has no such player"))?;
        self.note(format!("{name} joins, with the id {}", id.0));
        Ok(id)
    }

    pub fn game(&mut self) -> Outcome<&Game> {
        let missing = Finding::new(Vec::new(), "a match", "none is running");
        Ok(self.sim.host().ok_or(missing)?.game())
    }

    /// Runs ticks with no wait. It must be too few for the server to find the client silent.
    pub fn skip(&mut self, ticks: u32) -> Outcome {
        self.note(format!("{ticks} ticks run at once"));
        self.play(|sim| sim.run(secondwind_protocol::Ticks(ticks)))
    }

    /// Lets the client and the server play for this many ticks' time.
    pub fn pass(&mut self, ticks: u32) -> Outcome {
        let end = Instant::now() + TICK * ticks;
        while Instant::now() < end {
            self.serve()?;
            std::thread::sleep(POLL);
        }
        Ok(())
    }

    /// Serves the sockets, and steps the server if a step is due.
    fn serve(&mut self) -> Outcome {
        if self.is_silent {
            return Ok(());
        }
        self.tap.receive(&mut self.sim).map_err(|why| self.fail("the game to go on", why))?;
        if self.next_step <= Instant::now() {
            while self.next_step <= Instant::now() {
                self.next_step += TICK;
            }
            self.play(if self.is_frozen { Sim::step_frozen } else { Sim::tick })?;
        }
        Ok(())
    }

    /// Plays until `look` finds what is `expected` on the wire. Until then it says what it sees.
    pub fn until<T>(
        &mut self,
        expected: &str,
        look: impl Fn(&Log) -> Result<T, String>,
    ) -> Outcome<T> {
        let deadline = Instant::now() + self.patience;
        loop {
            self.serve()?;
            match look(&self.tap.log) {
                Ok(found) => return Ok(found),
                Err(seen) if Instant::now() > deadline => return Err(self.fail(expected, seen)),
                Err(_) => {}
            }
            match self.adapter.read(POLL) {
                Ok(None) => {}
                Ok(Some(line)) => {
                    let seen = shortened(&line.to_string());
                    return Err(self.fail("the adapter to answer only `report`", seen));
                }
                Err(why) => return Err(self.fail(expected, format!("the adapter failed: {why}"))),
            }
        }
    }

    /// Gives the adapter an action.
    pub fn tell(&mut self, action: Value) {
        self.note(format!("adapter < {}", shortened(&action.to_string())));
        self.adapter.write(&action);
    }

    /// Has the client log in, with these changes to the usual action.
    pub fn connect(&mut self, changes: Value) {
        let Sockets { quic, play, fingerprint, .. } = &self.tap.sockets;
        let address = match self.adapter.lacks.contains(&Feature::Quic) {
            true => format!("ws://{play}/ws"),
            false => quic.to_string(),
        };
        let secret = String::from_iter(SECRET.map(|byte| format!("{byte:02x}")));
        let mut action = json!({
            "do": "connect", "address": address, "fingerprint": fingerprint, "name": "ana",
            "secret": secret, "display_name": null, "spectate": false, "match_code": null,
            "ticket": null,
        });
        for (key, value) in changes.as_object().into_iter().flatten() {
            action[key] = value.clone();
        }
        let changes = Some(changes).filter(|it| *it != json!({})).map(|it| format!(", with {it}"));
        self.note(format!("adapter < connect{}", shortened(&changes.unwrap_or_default())));
        self.tap.expect_connection();
        self.adapter.write(&action);
    }

    /// Waits for the client's hello.
    pub fn await_hello(&mut self) -> Outcome {
        self.until("a hello", |log| log.hello.as_ref().map(drop).ok_or("none was read".into()))
    }

    /// Has the client log in, and waits until it can play.
    pub fn join(&mut self) -> Outcome {
        self.connect(json!({}));
        self.await_hello()?;
        self.believes("/playing", true)
    }

    /// Waits until the server has applied this many more of the client's inputs.
    pub fn await_inputs(&mut self, count: u32) -> Outcome {
        let goal = self.tap.log.applied() + count;
        self.until(&format!("the server to apply input {goal}"), |log| {
            let dropped = log.own().map_or(0, |own| own.dropped);
            let latest = log.batches.last().map(|(batch, _)| (batch.teleport, batch.newest));
            let (applied, teleport) = (log.applied(), log.own().map_or(0, |own| own.teleport));
            (applied >= goal).then_some(()).ok_or_else(|| match latest {
                Some((theirs, newest)) => format!(
                    "it has applied {applied} and dropped {dropped}; the latest batch has newest \
                     {newest} and teleport {theirs}, and the server's teleport is {teleport}"
                ),
                None => "no datagram came".into(),
            })
        })
    }

    /// Has the client hold these controls.
    pub fn hold_controls(&mut self, controls: Controls) {
        self.tell(json!({ "do": "hold", "controls": controls }));
    }

    /// Has the client send a request, and waits for exactly that to arrive.
    pub fn request(&mut self, request: Request) -> Outcome<(u32, RequestFrame)> {
        self.tell(json!({ "do": "request", "request": request }));
        self.await_request(request)
    }

    /// Waits for this request, and returns its number and its frame. A client may send others too.
    pub fn await_request(&mut self, request: Request) -> Outcome<(u32, RequestFrame)> {
        let earlier = self.tap.log.requests.len();
        self.until(&shortened(&format!("the request {}", json!(request))), |log| {
            let mut frames = (1..).zip(log.requests.iter().cloned()).skip(earlier);
            let found = frames.find_map(|(number, frame)| {
                Some((number, frame.filter(|frame| frame.request == request)?))
            });
            found.ok_or_else(|| match log.requests[earlier..].last() {
                Some(Some(frame)) => shortened(&json!(frame.request).to_string()),
                Some(None) => "a frame that is no request of this version".into(),
                None => "none came".into(),
            })
        })
    }

    /// Sends the client something that the server did not.
    pub fn inject(&mut self, what: &str, piece: Piece) {
        let bytes = String::from_iter(piece.1.iter().take(100).map(|byte| format!("{byte:02x} ")));
        self.note(shortened(&format!("{what}: {}", bytes.trim_end())));
        self.tap.send(vec![piece]);
    }

    /// Sends a notice, and waits until the client has read it and so all before it on that lane.
    pub fn check_still_reading(&mut self) -> Outcome {
        let notice = codec::encode(&Message::Notice("still there?".into()));
        self.inject("a Notice", (Lane::Control, notice));
        self.believes_among("/notices", "still there?")?;
        self.believes("/closed", Value::Null)
    }

    /// Holds up one of the lanes to the client.
    pub fn hold_up(&mut self, lane: Lane) {
        self.note(format!("from here on, nothing is sent of: {lane:?}"));
        self.tap.held_lanes.push(lane);
    }

    /// Lets through all that was held up in a lane.
    pub fn release(&mut self, lane: Lane) {
        self.note(format!("all that was held up is sent of: {lane:?}"));
        self.tap.held_lanes.retain(|held| *held != lane);
        let pieces = self.tap.held.extract_if(.., |(held, _)| *held == lane).collect();
        self.tap.send(pieces);
    }

    /// Asks what the client believes.
    pub fn report(&mut self) -> Outcome<Value> {
        let cells = Vec::from_iter(self.cells.iter().map(|cell| [cell.x, cell.y, cell.z]));
        self.adapter.write(&json!({ "do": "report", "cells": cells }));
        let (expected, deadline) = ("one line in answer to `report`", Instant::now() + PATIENCE);
        while Instant::now() < deadline {
            self.serve()?;
            let line = self.adapter.read(POLL);
            if let Some(beliefs) = line.map_err(|why| self.fail(expected, why))? {
                return Ok(beliefs);
            }
        }
        Err(self.fail(expected, "none came; is the adapter's output flushed?"))
    }

    /// Plays until the belief at a JSON pointer `is_right`. One that is missing counts as null.
    pub fn believes_that(
        &mut self,
        pointer: &str,
        expected: &str,
        is_right: impl Fn(&Value) -> bool,
    ) -> Outcome {
        let deadline = Instant::now() + self.patience;
        loop {
            let beliefs = self.report()?;
            let belief = beliefs.pointer(pointer);
            if is_right(belief.unwrap_or(&Value::Null)) {
                return Ok(());
            }
            if Instant::now() >= deadline {
                let seen = belief.map_or("it is missing".into(), |it| shortened(&it.to_string()));
                return Err(
                    self.fail(format!("the report's {pointer} {}", shortened(expected)), seen)
                );
            }
            self.pass(1)?;
        }
    }

    /// Plays until the belief at `pointer` is `expected`.
    pub fn believes(&mut self, pointer: &str, expected: impl Serialize) -> Outcome {
        let expected = json!(expected);
        self.believes_that(pointer, &format!("to be {expected}"), |it| is_same(it, &expected))
    }

    /// Plays until the list at `pointer` has `item`.
    pub fn believes_among(&mut self, pointer: &str, item: impl Serialize) -> Outcome {
        let item = json!(item);
        let has_it =
            |list: &Value| list.as_array().into_iter().flatten().any(|it| is_same(it, &item));
        self.believes_that(pointer, &format!("to have {item}"), has_it)
    }

    /// Gives the client time to change its mind, and fails if it has.
    pub fn still_believes(&mut self, pointer: &str, expected: impl Serialize) -> Outcome {
        self.pass(TICKS_TO_SLIP)?;
        let patience = std::mem::take(&mut self.patience);
        self.believes(pointer, expected)?;
        self.patience = patience;
        Ok(())
    }

    /// Plays until the client has these blocks.
    pub fn believes_blocks(&mut self, blocks: &[([i32; 3], &str)]) -> Outcome {
        self.cells = blocks.iter().map(|&([x, y, z], _)| BlockPos::new(x, y, z)).collect();
        for (place, (cell, block)) in blocks.iter().enumerate() {
            let expected = format!("to be \"{block}\", for the cell {cell:?}");
            self.believes_that(&format!("/blocks/{place}"), &expected, |it| it == block)?;
        }
        self.cells.clear();
        Ok(())
    }
}

/// Equality as other languages' JSON needs it, where `64` is `64.0` and a null may be left out.
pub(super) fn is_same(seen: &Value, expected: &Value) -> bool {
    match (seen, expected) {
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.keys().chain(b.keys()).all(|key| is_same(&seen[key], &expected[key]))
        }
        _ => seen == expected,
    }
}
