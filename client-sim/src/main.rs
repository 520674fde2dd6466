//! Secondwind.
fn main() {}
