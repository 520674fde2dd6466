//! A program that embeds the server and adds rules of its own: the downed take half damage, nobody
//! may revive the same player twice running, and each rescue earns a bandage.
//!
//! Run `cargo run -p secondwind --example embed [WORLD]`, and join it as you would any server.

use secondwind::hooks::{Command, Decision, Hooks, Scope};
use secondwind::protocol::{Event, LifeState, Name};
use secondwind::{Server, ServerOptions, WorldSource};
use std::sync::{Arc, mpsc};

struct HouseRules {
    /// Tells the rest of the program who has rescued whom, without making the tick wait for it.
    rescues: mpsc::Sender<(Name, Name)>,
}

impl Hooks for HouseRules {
    fn decide(&self, scope: &mut Scope, decision: &mut Decision) -> Result<(), String> {
        match decision {
            Decision::Damage { target, amount, .. }
                if scope.player(target).is_some_and(|it| it.state == LifeState::Downed) =>
            {
                *amount /= 2.0;
            }
            Decision::Revive { player, by, .. }
                if scope.recall(by).is_some_and(|last| *last == **player) =>
            {
                return Err(format!("it is someone else's turn to revive {player}"));
            }
            _ => {}
        }
        Ok(())
    }

    fn hear(&self, scope: &mut Scope, event: &Event) {
        if let Event::Revived { player, by: Some(rescuer), .. } = event
            && rescuer != player
        {
            scope.remember(rescuer, &**player);
            scope.command(Command::Say { text: vec![format!("Thank you, {rescuer}!")] });
            scope.command(Command::Give {
                player: rescuer.to_string(),
                item: "bandage".into(),
                count: 1,
            });
            let _ = self.rescues.send((rescuer.clone(), player.clone()));
        }
    }
}

fn main() -> anyhow::Result<()> {
    let world = WorldSource::new(&std::env::args().nth(1).unwrap_or("graveyard".into()));
    let mut options = ServerOptions::new(world, "secondwind-data".into());
    let (rescues, heard) = mpsc::channel();
    options.hooks.push(Arc::new(HouseRules { rescues }));
    let server = Server::start(options)?;
    println!("players join at {}; stop with `secondwind ctl stop`", server.quic_addr());

    // This ends when the server stops, and lets go of its hooks.
    for (rescuer, player) in heard {
        println!("{rescuer} earned a bandage for reviving {player}");
    }
    Ok(server.wait()?)
}
