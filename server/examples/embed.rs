//! A program that embeds the server and adds a rule of its own: whoever revives a teammate is
//! thanked, and given a bandage.
//!
//! Run `cargo run -p secondwind --example embed [WORLD]`, and join it as you would any server.

use secondwind::protocol::{Event, Stamped};
use secondwind::{Admin, AdminError, Server, ServerOptions, WorldSource};

fn main() -> anyhow::Result<()> {
    let world = WorldSource::new(&std::env::args().nth(1).unwrap_or("graveyard".into()));
    let options = ServerOptions::new(world, "secondwind-data".into());
    let data = options.data.clone();
    let server = Server::start(options)?;
    println!("players join at {}; stop with `secondwind ctl stop`", server.quic_addr());

    // The rule runs beside the game, so it cannot slow a tick, and its commands are recorded and
    // replayed like any others. The events end when the server stops.
    let admin = Admin::open(&data)?;
    for event in admin.events(0)? {
        let (_id, record) = event?;
        if let Event::Revived { player, by: Some(rescuer), .. } = Stamped::try_from(record)?.event
            && rescuer != player
        {
            admin.command(&format!("say Thank you, {rescuer}!"))?;
            match admin.command(&format!("give {rescuer} bandage")) {
                Ok(_) => println!("{rescuer} earned a bandage for reviving {player}"),
                // The game has moved on since the event, and their inventory may be full.
                Err(AdminError::Refused(why)) => println!("no bandage for {rescuer}: {why}"),
                Err(error) => return Err(error.into()),
            }
        }
    }
    Ok(server.wait()?)
}
