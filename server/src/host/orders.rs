//! What the next tick will be given. A frozen game may not tick for long, so the queues are
//! bounded.

use secondwind_game::{Command, Move, Order, Orders};
use secondwind_protocol::{EntityId, Farewell, Goodbye, Name, RequestFrame};
use std::collections::BTreeMap;

/// The most requests that wait for a frozen game, from all clients.
const MOST_REQUESTS: usize = 100_000;
/// Logins are refused while this many joins, leaves and commands wait for a frozen game.
const MOST_ADMIN_ORDERS: usize = 20_000;
/// The most commands that one tick is given while time runs. A `tick step` has no such limit, since
/// its driver counts on what it queued having run.
const MOST_COMMANDS_PER_TICK: usize = 200;
/// The game bounds the work of one `fill`. Those that share a tick reach at most this many sections
/// between them, so that a batch costs no more than that.
const MOST_SECTIONS_PER_TICK: u64 = 512;

/// The longest that a request waits for the input that it was made after.
const MOST_TICKS_HELD: u32 = 6;

/// The numbers of a player's latest input to have been applied or dropped, and to have arrived.
#[derive(Clone, Copy)]
pub struct InputProgress {
    pub taken: u32,
    pub arrived: u32,
}

/// The orders that have been gathered since the last tick.
#[derive(Clone, Debug, Default)]
pub struct PendingOrders {
    admin: Vec<Order>,
    /// How many of `admin` only give the reason for a leave. They count with that leave.
    reasons: usize,
    requests: Vec<PendingRequest>,
}

#[derive(Clone, Debug)]
struct PendingRequest {
    player: EntityId,
    number: u32,
    frame: RequestFrame,
    ticks_held: u32,
}

impl PendingOrders {
    pub fn has_room_for_login(&self) -> bool {
        self.admin.len() - self.reasons < MOST_ADMIN_ORDERS
    }

    pub fn join(&mut self, name: Name, team: Option<Name>) {
        self.admin.push(match team {
            Some(team) => Order::JoinTeam(name, team),
            None => Order::Join(name),
        });
    }

    pub fn hold_lobby(&mut self, maker: Name) {
        self.admin.push(Order::HoldLobby(maker));
    }

    /// Takes a player offline, and tells operators why unless the player chose to go.
    pub fn leave(&mut self, name: Name, goodbye: &Goodbye) {
        if !matches!(goodbye.why, Farewell::Quit | Farewell::Stopping | Farewell::MatchClosed) {
            let (reason, text) = (goodbye.why.to_string(), goodbye.text.clone());
            self.admin.push(Order::Disconnected { player: name.clone(), reason, text });
            self.reasons += 1;
        }
        self.admin.push(Order::Leave(name));
    }

    /// Drops a player's requests, whose numbers would mean nothing to their next connection.
    pub fn drop_requests(&mut self, player: Option<EntityId>) {
        self.requests.retain(|request| Some(request.player) != player);
    }

    /// Removes from the game a player who has left.
    pub fn forget(&mut self, name: Name) {
        self.admin.push(Order::Forget(name));
    }

    pub fn expel(&mut self, name: Name) {
        self.admin.push(Order::Expel(name));
    }

    pub fn command(&mut self, command: Command) {
        self.admin.push(Order::Command(command));
    }

    pub fn request(
        &mut self,
        player: EntityId,
        number: u32,
        frame: RequestFrame,
    ) -> Result<(), Goodbye> {
        if self.requests.len() >= MOST_REQUESTS {
            let why = "too many requests wait for a frozen game";
            return Err(Goodbye::new(Farewell::Flooding, why));
        }
        self.requests.push(PendingRequest { player, number, frame, ticks_held: 0 });
        Ok(())
    }

    pub fn has_requests(&self) -> bool {
        !self.requests.is_empty()
    }

    /// Whether the commands are more than one tick of a `tick step` is given.
    pub fn has_backlog(&self) -> bool {
        let mut budget = Budget::new(true);
        self.admin.iter().any(|order| !budget.admits(order))
    }

    /// Hands over the orders for one tick, with that tick's `moves`. Commands that it has no time
    /// for stay, in their order, for the ticks that follow. So do the requests of a player whose
    /// body has yet to get to where they asked from.
    pub fn take(
        &mut self,
        moves: Vec<Move>,
        inputs: &[(EntityId, InputProgress)],
        frozen: bool,
    ) -> Orders {
        let mut orders = Orders::default();
        orders.moves = moves;
        let mut budget = Budget::new(frozen);
        orders.admin = self.admin.extract_if(.., |order| budget.admits(order)).collect();
        self.reasons = 0;

        // Each player who is held up, and whether that is for an input which has not arrived.
        let mut held_up = BTreeMap::new();
        let is_due = |request: &mut PendingRequest| {
            let found = inputs.binary_search_by_key(&request.player, |&(player, _)| player);
            if let Ok(InputProgress { taken, arrived }) = found.map(|at| inputs[at].1)
                && taken < request.frame.after_input
                && request.ticks_held < MOST_TICKS_HELD
            {
                held_up.entry(request.player).or_insert(arrived < request.frame.after_input);
            }
            request.ticks_held += 1;
            // Waiting for an input that is never sent must not buy a longer rewind.
            if held_up.get(&request.player) == Some(&true) {
                request.frame.saw = request.frame.saw.map(|moment| moment + 1.0);
            }
            !held_up.contains_key(&request.player)
        };
        for PendingRequest { player, number, frame, .. } in self.requests.extract_if(.., is_due) {
            orders.moments.extend(frame.saw.map(|moment| (player, number, moment)));
            orders.requests.push((player, number, frame.request));
        }
        orders
    }
}

/// The commands that have been offered to one tick. It counts work and not time, so that every run
/// splits a batch alike.
struct Budget {
    most_commands: usize,
    commands: usize,
    fills: usize,
    sections: u64,
}

impl Budget {
    fn new(frozen: bool) -> Self {
        let most_commands = if frozen { usize::MAX } else { MOST_COMMANDS_PER_TICK };
        Self { most_commands, commands: 0, fills: 0, sections: 0 }
    }

    /// Joins and leaves never wait. Once one command must, so must all that come after it.
    fn admits(&mut self, order: &Order) -> bool {
        let Order::Command(command) = order else { return true };
        self.commands += 1;
        if let Command::Fill { x, y, z, x2, y2, z2, .. } = *command {
            let across =
                |a: i32, b: i32| u64::from(a.div_euclid(16).abs_diff(b.div_euclid(16))) + 1;
            let sections = (across(x, x2) * across(z, z2)).saturating_mul(across(y, y2));
            self.fills += 1;
            self.sections = self.sections.saturating_add(sections);
        }
        self.commands <= self.most_commands
            && (self.fills <= 1 || self.sections <= MOST_SECTIONS_PER_TICK)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use secondwind_protocol::Request;

    /// The moment that a request is judged at, if it saw moment 100 and waits for input 9.
    fn judged_at(arrived: u32) -> f64 {
        let player = EntityId(1);
        let mut frame = RequestFrame::from(Request::Strike(EntityId(2)));
        (frame.saw, frame.after_input) = (Some(100.0), 9);
        let mut orders = PendingOrders::default();
        orders.request(player, 1, frame).unwrap();
        let mut ticks = (6..).map(|taken| {
            let inputs = InputProgress { taken: arrived.min(taken), arrived };
            orders.take(Vec::new(), &[(player, inputs)], false)
        });
        ticks.find_map(|mut tick| tick.moments.pop()).unwrap().2
    }

    #[test]
    fn waiting_for_an_input_that_is_never_sent_buys_no_rewind() {
        assert_eq!(judged_at(9), 100.0);
        assert_eq!(judged_at(6), 100.0 + f64::from(MOST_TICKS_HELD));
    }
}
