//! What a client is sent, and what it predicts, shows and does.

mod bots;
mod hud;
mod lag;
mod offers;
mod senses;
mod spectators;
mod walls;
