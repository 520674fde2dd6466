//! Who gets in: accounts, logins, tickets and certificates.

mod accounts;
mod certificates;
mod logins;
mod tickets;
