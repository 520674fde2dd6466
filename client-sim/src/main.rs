//! `secondwind-sim`: bots and a test bed for Secondwind.

fn main() {}
