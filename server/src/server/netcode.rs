//! The commands for whoever tests a client: a bad link, a stall and a trace.

use super::ServerCore;
use super::routes::Seat;
use crate::handle::ConnId;
use crate::link::LinkChange;
use crate::trace;
use secondwind_protocol::{Goodbye, Hello, Name, Profile};

impl ServerCore {
    /// Has the driver change the link of a player's connection.
    pub(super) fn change_link(&mut self, player: &str, change: LinkChange) -> Result<(), String> {
        let conns = self.routes.find(|seat: &Seat| seat.name.as_deref() == Some(player));
        if conns.is_empty() {
            return Err(format!("{player} is not online"));
        }
        self.output.link_changes.extend(conns.into_iter().map(|conn| (conn, change)));
        Ok(())
    }

    /// Starts or stops putting a player's packets in [`Output::traces`](super::Output::traces). It
    /// holds for their later logins too.
    pub fn set_traced(&mut self, player: Name, is_traced: bool) {
        if is_traced {
            self.traced.insert(player);
        } else {
            self.traced.remove(&player);
        }
        self.update_rights();
    }

    /// Traces a hello, and the refusal if no match has been given it.
    pub(super) fn trace_login(
        &mut self,
        conn: ConnId,
        hello: &Hello,
        profile: &Profile,
        refusal: Option<&Goodbye>,
    ) {
        // A ticket may overrule the hello's name.
        let name = self.name_on(conn).unwrap_or_else(|| hello.name.as_str().into());
        if self.traced.contains(&name) && !profile.spectate {
            let lines =
                [Some(trace::hello(hello, profile)), refusal.map(|it| trace::close(false, it))];
            self.output.traces.extend(lines.into_iter().flatten().map(|line| (name.clone(), line)));
        }
    }
}
