//! What the next tick will be given. A frozen game may not tick for long, so the queues are
//! bounded.

use secondwind_game::{Command, Move, Order, Orders};
use secondwind_protocol::{EntityId, Farewell, Goodbye, Name, Request};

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

/// The orders that have been gathered since the last tick.
#[derive(Debug, Default)]
pub(super) struct PendingOrders(Orders);

impl PendingOrders {
    pub fn has_room_for_login(&self) -> bool {
        self.0.admin.len() < MOST_ADMIN_ORDERS
    }

    pub fn join(&mut self, name: Name) {
        self.0.admin.push(Order::Join(name));
    }

    /// Also drops the player's requests, whose numbers would mean nothing to their next connection.
    pub fn leave(&mut self, name: Name, player: Option<EntityId>) {
        self.0.requests.retain(|&(sender, ..)| Some(sender) != player);
        self.0.admin.push(Order::Leave(name));
    }

    /// Removes from the game a player who has left.
    pub fn forget(&mut self, name: Name) {
        self.0.admin.push(Order::Forget(name));
    }

    pub fn command(&mut self, command: Command) {
        self.0.admin.push(Order::Command(command));
    }

    pub fn request(
        &mut self,
        player: EntityId,
        number: u32,
        request: Request,
    ) -> Result<(), Goodbye> {
        if self.0.requests.len() >= MOST_REQUESTS {
            let why = "too many requests wait for a frozen game";
            return Err(Goodbye::new(Farewell::Flooding, why));
        }
        self.0.requests.push((player, number, request));
        Ok(())
    }

    /// Whether the commands are more than one tick of a `tick step` is given.
    pub fn has_backlog(&self) -> bool {
        let mut budget = Budget::new(true);
        self.0.admin.iter().any(|order| !budget.admits(order))
    }

    /// Hands over the orders for one tick, with that tick's `moves`. Commands that it has no time
    /// for stay, in their order, for the ticks that follow.
    pub fn take(&mut self, moves: Vec<Move>, frozen: bool) -> Orders {
        let mut orders = std::mem::take(&mut self.0);
        let mut budget = Budget::new(frozen);
        self.0.admin = orders.admin.extract_if(.., |order| !budget.admits(order)).collect();
        orders.moves = moves;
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
