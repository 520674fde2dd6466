//! A whole bot: it joins, waits for a teammate to fall, walks there and rescues her.
//!
//! Start a server, then run `cargo run -p secondwind-sim --example rescue [ADDR]`.

use secondwind_sim::protocol::{Event, Request};
use secondwind_sim::{Action, Bot};

#[tokio::main]
async fn main() {
    if let Err(why) = play(std::env::args().nth(1).unwrap_or("127.0.0.1:5520".into())).await {
        eprintln!("error: {why}");
        std::process::exit(1);
    }
}

async fn play(server: String) -> Result<(), Box<dyn std::error::Error>> {
    let mut bot = Bot::join(server, "samaritan").await?;
    println!("joined, and waiting for someone to fall");
    loop {
        let Event::Downed { player, x, y, z, .. } = bot.next_event().await?.event else { continue };
        if !bot.view().teammates().any(|teammate| teammate.name == player) {
            continue;
        }
        println!("{player} fell at {x:.0} {y:.0} {z:.0}");
        bot.act(Request::Say(format!("hold on, {player}"))).await?;

        // This finds a path, then breaks the stone, holds the channel or treats, as the rules need.
        match bot.act(Action::Rescue(player.clone())).await {
            Ok(()) => println!("{player} is up"),
            Err(why) => println!("could not rescue {player}: {why}"),
        }
    }
}
