//! What the next tick will be given. A frozen game may not tick for long, so the queues are
//! bounded.

use secondwind_game::{Command, Move, Order, Orders};
use secondwind_protocol::{EntityId, Farewell, Goodbye, Name, Request};

/// The most requests that wait for a frozen game, from all clients.
const MOST_REQUESTS: usize = 100_000;
/// Logins are refused while this many joins, leaves and commands wait for a frozen game.
const MOST_ADMIN_ORDERS: usize = 20_000;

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

    /// Hands everything over for one tick, with that tick's `moves`.
    pub fn take(&mut self, moves: Vec<Move>) -> Orders {
        let mut orders = std::mem::take(&mut self.0);
        orders.moves = moves;
        orders
    }
}
