//! One player's end of a connection, with no socket and no clock.

use crate::action::{Action, ActionError, ActionId};
use crate::brain::Brain;
use crate::briefing::Briefing;
use crate::identity::Identity;
use crate::task::{Autopilot, Requests, Task, is_repeatable};
use crate::view::View;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use secondwind_protocol::codec::{DecodeError, Frames};
use secondwind_protocol::limits::SERVER_FRAME_BYTES;
use secondwind_protocol::movement::{Aim, Input};
use secondwind_protocol::{
    Controls, Cue, Datagram, Farewell, Goodbye, Interruption, Message, Outcome, Packet, Request,
    Snapshot, Stamped, TICK, Tick, codec,
};
use serde::de::DeserializeOwned;
use std::collections::VecDeque;
use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

/// How many events, cues, notices and results are each kept for an owner that does not take them.
const INBOX_SIZE: usize = 1024;

/// A client as a pure state machine. Once a tick, its owner passes each new packet to
/// [`receive`](Self::receive), calls [`tick`](Self::tick), and sends the packets that
/// [`transmit`](Self::transmit) returns. The same seed and packets give the same bytes.
///
/// `A` plays the behaviours.
#[derive(Debug)]
pub struct Client<A> {
    view: View,
    state: ConnectionState,
    control: Lane,
    terrain: Lane,
    latest: Option<Snapshot>,
    snapshots_received: u32,
    requests: Requests,
    rng: Pcg32,
    actions_started: u64,
    task: Option<(ActionId, Task<A>)>,
    /// The action that was started last.
    action: Option<Action>,
    brain: Option<Box<dyn Brain>>,
    /// Whether the brain chose `action`.
    is_brains_choice: bool,
    steering: Option<Input>,
    /// The aim that the owner has set, which overrides the direction of movement.
    look: Option<Aim>,
    facing: u8,
    /// Whether the owner has moved the view's clock on since the last tick.
    time_passed: bool,
    finished: VecDeque<(ActionId, Result<(), ActionError>)>,
    /// The owner's own requests that have not ended: the number that the owner was given for each,
    /// and its number on this connection.
    asked: Vec<(u32, u32)>,
    /// How many requests earlier connections carried.
    earlier_requests: u32,
    outcomes: VecDeque<(u32, Outcome)>,
    events: VecDeque<Stamped>,
    notices: VecDeque<String>,
    cues: VecDeque<(Tick, Cue)>,
    /// The tick of the newest cues, since a datagram may come twice.
    cues_heard: Tick,
}

#[derive(Clone, Debug)]
enum ConnectionState {
    Greeting,
    Welcomed,
    /// This end is closing, and has yet to say so.
    Closing(Goodbye),
    Closed(Goodbye),
}

impl<A: Clone> Client<A> {
    /// A client that goes on just as this one would. `None` if [its brain](Brain::try_clone) has no
    /// clone.
    pub fn try_clone(&self) -> Option<Self> {
        Some(Self {
            brain: match &self.brain {
                Some(brain) => Some(brain.try_clone()?),
                None => None,
            },
            view: self.view.clone(),
            state: self.state.clone(),
            control: self.control.clone(),
            terrain: self.terrain.clone(),
            latest: self.latest.clone(),
            requests: self.requests.clone(),
            rng: self.rng.clone(),
            task: self.task.clone(),
            action: self.action.clone(),
            finished: self.finished.clone(),
            asked: self.asked.clone(),
            outcomes: self.outcomes.clone(),
            events: self.events.clone(),
            notices: self.notices.clone(),
            cues: self.cues.clone(),
            ..*self
        })
    }
}

impl<A: Autopilot> Client<A> {
    /// A client with its hello queued. `seed` decides whatever its behaviours leave to chance.
    pub fn new(identity: &Identity, seed: u64) -> Self {
        Self {
            view: View::default(),
            state: ConnectionState::Greeting,
            control: Lane::new(),
            terrain: Lane::new(),
            latest: None,
            snapshots_received: 0,
            requests: Requests::new(identity.hello_frame()),
            rng: Pcg32::seed_from_u64(seed),
            actions_started: 0,
            task: None,
            action: None,
            brain: None,
            is_brains_choice: false,
            steering: None,
            look: None,
            facing: 0,
            time_passed: false,
            finished: VecDeque::new(),
            asked: Vec::new(),
            earlier_requests: 0,
            outcomes: VecDeque::new(),
            events: VecDeque::new(),
            notices: VecDeque::new(),
            cues: VecDeque::new(),
            cues_heard: Tick(0),
        }
    }

    /// Takes a packet from the server. Bytes that are not a message end the connection.
    pub fn receive(&mut self, packet: Packet) {
        if self.goodbye().is_none()
            && let Err(error) = self.read(packet)
        {
            self.state = ConnectionState::Closing(Goodbye::new(Farewell::Malformed, error));
        }
        self.finish_if_closed();
    }

    /// Lets the running action decide, and makes and predicts one input. It does nothing while
    /// the client cannot play, or is too far ahead of the server.
    pub fn tick(&mut self) {
        if !std::mem::take(&mut self.time_passed) {
            self.view.clock.advance(TICK);
        }
        if self.view.prediction.begin_tick() && self.is_playing() {
            self.stamp_requests(None);
            self.think();
            let wanted = self.advance();
            let still = Input { facing: self.facing, ..Input::default() };
            let input = self.steering.or(wanted).unwrap_or(still);
            self.facing = input.facing;
            let aim = self.look.unwrap_or(Aim::level(input.facing));
            self.view.prediction.push(&self.view.terrain, Controls::new(input, aim));
        }
    }

    /// Returns how long after this [`tick`](Self::tick) was due the next one is. An owner who calls
    /// it must wait that long, and its inputs then reach the server just before the server's ticks.
    pub fn end_tick(&mut self) -> Duration {
        self.view.prediction.end_tick()
    }

    /// Has `brain` choose the client's actions from now on, or with `None` leaves them to the owner.
    pub fn set_brain(&mut self, brain: Option<Box<dyn Brain>>) {
        self.brain = brain;
    }

    /// The autopilot of the behaviour that is running, if one is.
    pub fn autopilot(&mut self) -> Option<&mut A> {
        if let Some((_, Task::Behave(autopilot))) = &mut self.task { Some(autopilot) } else { None }
    }

    fn think(&mut self) {
        let Some(brain) = &mut self.brain else { return };
        let action = brain.think(&self.view);
        if self.task.is_none() || !self.is_brains_choice || self.action.as_ref() != Some(&action) {
            self.start(action);
            self.is_brains_choice = true;
        }
    }

    /// Moves [`View::moment`] on by the real time since the last call. An owner who draws calls it
    /// before each frame. Without it, each [`tick`](Self::tick) counts as one tick's time.
    pub fn pass_time(&mut self, elapsed: Duration) {
        self.view.clock.advance(elapsed);
        self.time_passed = true;
    }

    /// The packets to send: new requests, and one datagram that repeats the inputs not yet applied.
    pub fn transmit(&mut self) -> Vec<Packet> {
        let requests = std::mem::take(&mut self.requests.unsent);
        let control = (!requests.is_empty()).then(|| Packet::Control(requests.into()));
        let last = match &self.state {
            ConnectionState::Greeting => None,
            ConnectionState::Welcomed => {
                let inputs = self.view.prediction.datagram(self.terrain.count);
                Some(Packet::Datagram(codec::encode(&inputs).into()))
            }
            ConnectionState::Closing(goodbye) => {
                let close = Packet::Close(goodbye.clone());
                self.state = ConnectionState::Closed(goodbye.clone());
                Some(close)
            }
            ConnectionState::Closed(_) => return Vec::new(),
        };
        control.into_iter().chain(last).collect()
    }

    /// Replaces the running action, and lets go of any timed request, except that a drag lasts
    /// through a walk. The new action's first request is queued at once.
    ///
    /// The server judges the request against the latest snapshot, which [`View::entity`] shows.
    pub fn act(&mut self, action: Action) -> ActionId {
        self.stamp_requests(None);
        self.start(action)
    }

    /// [`Self::act`], for a player who aimed at bodies where they were drawn at `moment`.
    pub fn act_at(&mut self, moment: f64, action: Action) -> ActionId {
        self.stamp_requests(Some(moment));
        self.start(action)
    }

    /// Sends a request beside the running action, which it does not replace. Returns its number, by
    /// which [`Self::take_outcomes`] gives its end.
    pub fn request(&mut self, request: Request) -> u32 {
        self.stamp_requests(None);
        let number = self.requests.send(request);
        self.asked.push((self.earlier_requests + number, number));
        self.earlier_requests + number
    }

    fn stamp_requests(&mut self, moment: Option<f64>) {
        let latest = self.latest.as_ref().map(|latest| latest.tick.0 as f64);
        self.requests.stamp(moment.or(latest), self.view.prediction.last_move());
    }

    fn start(&mut self, action: Action) -> ActionId {
        self.finish(Err(ActionError::Replaced));
        self.is_brains_choice = false;
        self.actions_started += 1;
        let id = ActionId(self.actions_started);
        let release = match (self.requests.held(), &action) {
            (None, _) | (_, Action::Request(Request::Release)) => false,
            (Some(held), Action::Walk(_) | Action::Goto(_)) => !matches!(held, Request::Drag(_)),
            _ => true,
        };
        if release {
            self.requests.send(Request::Release);
        }
        self.requests.forget_refusal();
        self.begin_task(id, action);
        self.finish_if_closed();
        // A rescuer who is already there asks at once, as any other action does.
        if matches!(self.task, Some((_, Task::Rescue(_)))) {
            self.advance();
        }
        id
    }

    fn begin_task(&mut self, id: ActionId, action: Action) {
        self.action = Some(action.clone());
        match Task::start(action, &self.view, &mut self.requests, self.rng.random()) {
            Ok(task) => self.task = Some((id, task)),
            Err(error) => push_bounded(&mut self.finished, (id, Err(error))),
        }
    }

    /// Goes on over the connection of `fresh`, which has logged in as the same player. A server
    /// that has restarted knows nothing of what was under way, so that is begun again. But it
    /// may have carried out a request whose outcome was lost, so most of those end instead.
    pub(crate) fn carry_on_as(&mut self, fresh: Self) {
        let old_requests = std::mem::replace(&mut self.requests, fresh.requests);
        self.earlier_requests += old_requests.count;
        (self.view, self.state, self.latest) = (fresh.view, fresh.state, fresh.latest);
        (self.control, self.terrain) = (fresh.control, fresh.terrain);
        (self.snapshots_received, self.cues_heard) = (fresh.snapshots_received, fresh.cues_heard);
        fresh.events.into_iter().for_each(|event| push_bounded(&mut self.events, event));
        fresh.notices.into_iter().for_each(|notice| push_bounded(&mut self.notices, notice));
        self.stamp_requests(None);
        let repeatable = |number| old_requests.open(number).filter(|it| is_repeatable(it));
        for (given, number) in std::mem::take(&mut self.asked) {
            match repeatable(number) {
                Some(request) => self.asked.push((given, self.requests.send(request.clone()))),
                None => {
                    let outcome = Outcome::Interrupted(Interruption::Moot);
                    push_bounded(&mut self.outcomes, (given, outcome));
                }
            }
        }
        if matches!(self.task, Some((_, Task::Request(number))) if repeatable(number).is_none()) {
            self.finish(Err(ActionError::Interrupted(Interruption::Moot)));
        }
        if let Some(((id, _), action)) = self.task.take().zip(self.action.take()) {
            self.begin_task(id, action);
        }
    }

    /// Holds the controls as given on every tick, whatever the running action wants, until `None`
    /// hands them back. The action's requests go on.
    pub fn steer(&mut self, input: Option<Input>) {
        self.steering = input;
    }

    /// Turns the player's head. With `None` the head follows the controls again.
    pub fn look(&mut self, aim: Option<Aim>) {
        self.look = aim;
    }

    /// Ends the connection, without letting go of anything first.
    pub fn quit(&mut self) {
        if self.goodbye().is_none() {
            self.state = ConnectionState::Closing(Goodbye::new(Farewell::Quit, "the player left"));
            self.finish_if_closed();
        }
    }

    /// The actions that have ended since the last call, oldest first.
    pub fn take_finished(&mut self) -> Vec<(ActionId, Result<(), ActionError>)> {
        self.finished.drain(..).collect()
    }

    /// The outcomes of [`Self::request`]s since the last call, each after its request's number.
    pub fn take_outcomes(&mut self) -> Vec<(u32, Outcome)> {
        self.outcomes.drain(..).collect()
    }

    /// The events since the last call, oldest first. Only the latest 1,024 are kept.
    pub fn take_events(&mut self) -> Vec<Stamped> {
        self.events.drain(..).collect()
    }

    /// The sounds since the last call, each with its tick. Only the latest 1,024 are kept.
    pub fn take_cues(&mut self) -> Vec<(Tick, Cue)> {
        self.cues.drain(..).collect()
    }

    /// The texts for this player alone since the last call, such as replies to commands.
    pub fn take_notices(&mut self) -> Vec<String> {
        self.notices.drain(..).collect()
    }

    /// All that the client has been told.
    pub fn view(&self) -> &View {
        &self.view
    }

    /// Why the connection ended, once it has.
    pub fn goodbye(&self) -> Option<&Goodbye> {
        match &self.state {
            ConnectionState::Closing(goodbye) | ConnectionState::Closed(goodbye) => Some(goodbye),
            ConnectionState::Greeting | ConnectionState::Welcomed => None,
        }
    }

    /// Whether the login worked, and the connection is still open.
    pub fn is_welcomed(&self) -> bool {
        matches!(self.state, ConnectionState::Welcomed)
    }

    /// Whether the client has the player's status and body, and the terrain around the player.
    pub fn is_playing(&self) -> bool {
        let has_body = self.latest.as_ref().is_some_and(|latest| latest.own.is_some());
        self.is_welcomed() && has_body && self.view.me().is_some() && self.has_ground()
    }

    /// Whether the client has all that was sent up to `tick`, and the terrain around the player.
    pub fn is_current(&self, tick: Tick) -> bool {
        self.latest.as_ref().is_some_and(|latest| {
            latest.tick >= tick
                && latest.control_frames <= self.control.count
                && latest.terrain_frames <= self.terrain.count
                && (latest.own.is_none() || self.has_ground())
        })
    }

    /// Whether a snapshot has shown that the server has every request sent so far.
    pub fn is_heard(&self) -> bool {
        self.latest.as_ref().map_or(0, |latest| latest.requests) >= self.requests.count
    }

    /// Whether a snapshot has shown that the server has every input made so far.
    pub fn are_inputs_heard(&self) -> bool {
        self.view.prediction.is_heard()
    }

    /// How many snapshots have arrived in time to be used, and how many were sent up to the latest.
    pub fn snapshots(&self) -> (u32, u32) {
        (self.snapshots_received, self.latest.as_ref().map_or(0, |latest| latest.number))
    }

    /// The number of the latest input that has been made.
    pub fn inputs_made(&self) -> u32 {
        self.view.prediction.newest
    }

    /// How often the server has put the body somewhere other than where it was predicted to be.
    pub fn corrections(&self) -> u32 {
        self.view.prediction.corrections
    }

    fn has_ground(&self) -> bool {
        self.view.terrain.surrounds(self.view.position())
    }

    /// Runs the action for one tick, and returns the input that it wants.
    fn advance(&mut self) -> Option<Input> {
        match self.task.as_mut()?.1.tick(&self.view, &mut self.requests) {
            Continue(input) => return input,
            Break(result) => self.finish(result),
        }
        None
    }

    fn finish(&mut self, result: Result<(), ActionError>) {
        if let Some((id, _)) = self.task.take() {
            push_bounded(&mut self.finished, (id, result));
        }
    }

    /// Fails the running action if the connection has ended.
    fn finish_if_closed(&mut self) {
        if let Some(goodbye) = self.goodbye() {
            self.finish(Err(goodbye.clone().into()));
        }
    }

    fn read(&mut self, packet: Packet) -> Result<(), DecodeError> {
        match packet {
            Packet::Control(bytes) => {
                self.control.frames.push(&bytes);
                while let Some(message) = self.control.pop()? {
                    self.handle(message)?;
                }
            }
            Packet::Terrain(bytes) => {
                self.terrain.frames.push(&bytes);
                while let Some(update) = self.terrain.pop()? {
                    self.view.terrain.apply(update)?;
                }
            }
            Packet::Datagram(bytes) => {
                if let Some(datagram) = Datagram::decode(&bytes)? {
                    self.handle_datagram(datagram);
                }
            }
            Packet::Close(goodbye) => self.state = ConnectionState::Closed(goodbye),
        }
        Ok(())
    }

    fn handle_datagram(&mut self, datagram: Datagram) {
        match datagram {
            Datagram::Snapshot(snapshot, entities) if snapshot.number > self.snapshots().1 => {
                self.view.apply(&snapshot, &entities);
                self.snapshots_received += 1;
                self.latest = Some(snapshot);
            }
            Datagram::Cues(heard) if heard.tick > self.cues_heard => {
                self.cues_heard = heard.tick;
                for cue in heard.cues {
                    push_bounded(&mut self.cues, (heard.tick, cue));
                }
            }
            Datagram::Teammates(teammates) => self.view.note_teammates(&teammates),
            _ => {}
        }
    }

    fn handle(&mut self, message: Message) -> Result<(), DecodeError> {
        let view = &mut self.view;
        match message {
            Message::Welcome { .. } => self.state = ConnectionState::Welcomed,
            Message::Briefing(json) => {
                let briefing = Briefing::parse(&json)
                    .map_err(|error| DecodeError::in_field("Message.Briefing.1", 2, error))?;
                view.set_briefing(briefing);
            }
            Message::Teleport { number, to } => view.prediction.teleport(number, to),
            Message::Status(status) => view.set_status(*status),
            Message::Player(card) => {
                view.players.insert(card.id, *card);
            }
            Message::Npc(card) => {
                view.tagged.insert(card.id, card);
            }
            Message::Forget(id) => view.forget(id),
            Message::Offers(offers) => view.offers = offers,
            Message::DisplayName(id, Some(name)) => {
                view.display_names.insert(id, name);
            }
            Message::DisplayName(id, None) => {
                view.display_names.remove(&id);
            }
            Message::Line(line) => view.line = line,
            Message::Breath(ends) => view.breath = ends,
            Message::Following(teammate) => view.following = teammate,
            Message::Hurt(hurt) => view.show_hurt(hurt),
            Message::Round(round) => view.round = Some(*round),
            Message::Lobby(lobby) => view.lobby = lobby.map(|lobby| *lobby),
            Message::Ring(ring) => view.ring = ring.map(|ring| *ring),
            Message::Match(code) => view.match_code = Some(code),
            Message::Leaders(leaders) => view.leaders = leaders,
            Message::Event(event) => {
                view.now = view.now.max(event.tick);
                view.show(&event);
                if self.task.as_ref().is_some_and(|(_, task)| task.is_completed_by(&event.event)) {
                    self.finish(Ok(()));
                }
                push_bounded(&mut self.events, event);
            }
            Message::Outcome(number, outcome) => {
                self.requests.close(number, outcome, view.now);
                for (given, _) in self.asked.extract_if(.., |(_, sent)| *sent == number) {
                    push_bounded(&mut self.outcomes, (given, outcome));
                }
                if let Some(result) =
                    self.task.as_ref().and_then(|(_, task)| task.result(number, outcome))
                {
                    self.finish(result);
                }
            }
            Message::Playback(playback) => {
                let last = view.playback.replace(playback);
                if last.unwrap_or_default().cuts != playback.cuts {
                    view.forget_time();
                    self.cues_heard = Tick(0);
                }
            }
            Message::Timeline(timeline) => view.timeline = Some(*timeline),
            Message::Notice(text) => push_bounded(&mut self.notices, text),
            _ => {}
        }
        Ok(())
    }
}

/// Adds `item` to an inbox, dropping the oldest if it is full.
fn push_bounded<T>(inbox: &mut VecDeque<T>, item: T) {
    if inbox.len() == INBOX_SIZE {
        inbox.pop_front();
    }
    inbox.push_back(item);
}

/// A stream from the server, and how many frames of it have been read.
#[derive(Clone, Debug)]
struct Lane {
    frames: Frames,
    count: u32,
}

impl Lane {
    fn new() -> Self {
        Self { frames: Frames::new(SERVER_FRAME_BYTES), count: 0 }
    }

    /// The next frame that this build knows. Unknown frames are skipped, and still counted.
    fn pop<T: DeserializeOwned>(&mut self) -> Result<Option<T>, DecodeError> {
        while let Some(frame) = self.frames.pop()? {
            self.count += 1;
            if let Some(known) = codec::decode(&frame)? {
                return Ok(Some(known));
            }
        }
        Ok(None)
    }
}
