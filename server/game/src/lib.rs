//! Secondwind.
