//! The commands about accounts, bans and operators. Doc comments on variants and fields are the
//! commands' help text.

use super::values::{checked, duration};
use crate::names::check_subject;
use clap::{Args, Subcommand};
use secondwind_protocol::limits::check_name;
use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Subcommand)]
pub(crate) enum Moderation {
    /// Let a player run commands in chat
    Op(Player),
    /// Take that away
    Deop(Player),
    /// Disconnect a player
    Kick {
        #[arg(value_parser = checked(check_name))]
        player: String,
        /// What the player is told
        reason: Vec<String>,
    },
    /// Disconnect a player and refuse their logins
    Ban {
        #[command(flatten)]
        terms: Terms,
        /// Ban their address too, for all but operators and those on the allowlist
        #[arg(long)]
        address: bool,
    },
    /// Lift a ban
    Unban(Player),
    /// Refuse a player's chat
    Mute(Terms),
    /// Let them chat again
    Unmute(Player),
    /// Show who is banned or muted, for how long and why
    Bans,
    /// Admit only listed players and operators
    #[command(subcommand)]
    Allowlist(AllowlistCommand),
    /// Reset a lost secret, free a name, or link accounts to tickets
    #[command(subcommand)]
    Account(AccountCommand),
}

#[derive(Clone, Debug, PartialEq, Subcommand)]
pub(crate) enum AllowlistCommand {
    /// Disconnect and refuse everyone who is not listed
    On,
    /// Admit anyone
    Off,
    /// List a player
    Add(Player),
    /// Take a player off the list
    Remove(Player),
}

#[derive(Clone, Debug, PartialEq, Subcommand)]
pub(crate) enum AccountCommand {
    /// Forget the secret. The next login with the name gets the player, but is no operator
    Reset(Player),
    /// Forget the player and all that they have, and free the name
    Delete(Player),
    /// Give the account, with its rights, to the holder of tickets with this `sub`
    Link {
        #[arg(value_parser = checked(check_name))]
        player: String,
        #[arg(value_parser = checked(check_subject), allow_hyphen_values = true)]
        subject: String,
    },
    /// Link each account that has a secret and no subject to its own name
    LinkAll,
}

#[derive(Clone, Debug, PartialEq, Args)]
pub(crate) struct Player {
    #[arg(value_name = "PLAYER", value_parser = checked(check_name))]
    pub name: String,
}

/// Who is banned or muted, for how long and why.
#[derive(Clone, Debug, PartialEq, Args)]
pub(crate) struct Terms {
    #[arg(value_parser = checked(check_name))]
    pub player: String,
    /// How long it lasts, such as 30m, 12h or 7d [default: until it is lifted]
    #[arg(long = "for", value_name = "TIME", value_parser = duration)]
    pub duration: Option<Duration>,
    /// What the player is told
    pub reason: Vec<String>,
}
