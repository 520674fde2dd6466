//! How the commands about accounts, bans and operators are typed. Each doc comment is help text.

use super::action::{Moderation, Terms};
use super::values::{duration, name};
use clap::{Args, Subcommand};
use std::time::Duration;

/// The longest reason. It must fit in the one packet that closes a connection.
const REASON_BYTES: usize = 512;

#[derive(Subcommand)]
pub(super) enum ModerationSyntax {
    /// Let a player run commands in chat
    Op {
        #[arg(value_parser = name)]
        player: String,
    },
    /// Take that away
    Deop {
        #[arg(value_parser = name)]
        player: String,
    },
    /// Disconnect a player
    Kick {
        #[arg(value_parser = name)]
        player: String,
        /// What the player is told
        reason: Vec<String>,
    },
    /// Disconnect a player and refuse their logins
    Ban {
        #[arg(value_parser = name)]
        player: String,
        #[command(flatten)]
        terms: TermsSyntax,
        /// Ban their address too, for all but operators and those on the allowlist
        #[arg(long)]
        address: bool,
    },
    /// Lift a ban
    Unban {
        #[arg(value_parser = name)]
        player: String,
    },
    /// Refuse a player's chat
    Mute {
        #[arg(value_parser = name)]
        player: String,
        #[command(flatten)]
        terms: TermsSyntax,
    },
    /// Let them chat again
    Unmute {
        #[arg(value_parser = name)]
        player: String,
    },
    /// Show who is banned or muted, for how long and why
    Bans,
    /// Admit only listed players and operators
    #[command(subcommand)]
    Allowlist(Allowlist),
    /// Reset a lost secret, or free a name
    #[command(subcommand)]
    Account(Account),
}

#[derive(Args)]
pub(super) struct TermsSyntax {
    /// How long it lasts, such as 30m, 12h or 7d [default: until it is lifted]
    #[arg(long = "for", value_name = "TIME", value_parser = duration)]
    duration: Option<Duration>,
    /// What the player is told
    reason: Vec<String>,
}

#[derive(Subcommand)]
pub(super) enum Allowlist {
    /// Refuse logins that are not listed. Those who are online stay
    On,
    /// Admit anyone
    Off,
    /// List a player
    Add {
        #[arg(value_parser = name)]
        player: String,
    },
    /// Take a player off the list
    Remove {
        #[arg(value_parser = name)]
        player: String,
    },
}

#[derive(Subcommand)]
pub(super) enum Account {
    /// Forget the secret. The next login with the name gets the player, but is no operator
    Reset {
        #[arg(value_parser = name)]
        player: String,
    },
    /// Forget the player and all that they have, and free the name
    Delete {
        #[arg(value_parser = name)]
        player: String,
    },
}

impl TryFrom<ModerationSyntax> for Moderation {
    type Error = String;

    fn try_from(syntax: ModerationSyntax) -> Result<Self, String> {
        use ModerationSyntax as Syntax;
        Ok(match syntax {
            Syntax::Op { player } => Self::Op(player),
            Syntax::Deop { player } => Self::Deop(player),
            Syntax::Kick { player, reason } => Self::Kick { player, reason: join(&reason)? },
            Syntax::Ban { player, terms, address } => {
                Self::Ban { player, terms: terms.read()?, address_too: address }
            }
            Syntax::Unban { player } => Self::Unban(player),
            Syntax::Mute { player, terms } => Self::Mute { player, terms: terms.read()? },
            Syntax::Unmute { player } => Self::Unmute(player),
            Syntax::Bans => Self::ListBans,
            Syntax::Allowlist(Allowlist::On) => Self::AllowlistOn,
            Syntax::Allowlist(Allowlist::Off) => Self::AllowlistOff,
            Syntax::Allowlist(Allowlist::Add { player }) => Self::AllowlistAdd(player),
            Syntax::Allowlist(Allowlist::Remove { player }) => Self::AllowlistRemove(player),
            Syntax::Account(Account::Reset { player }) => Self::ResetAccount(player),
            Syntax::Account(Account::Delete { player }) => Self::DeleteAccount(player),
        })
    }
}

impl TermsSyntax {
    fn read(self) -> Result<Terms, String> {
        Ok(Terms { duration: self.duration, reason: join(&self.reason)? })
    }
}

fn join(reason: &[String]) -> Result<String, String> {
    let reason = reason.join(" ");
    if reason.len() > REASON_BYTES {
        return Err(format!("a reason is at most {REASON_BYTES} bytes"));
    }
    Ok(reason)
}
