//! What the log and the metrics say of a connection that is refused or ends, on any transport.

use super::admission::Refused;
use crate::metrics::Metrics;
use secondwind_protocol::{Farewell, Goodbye, Name};
use std::fmt::Display;

pub(super) fn report_refusal(from: impl Display, why: Refused, metrics: &Metrics) {
    let reason: &str = why.into();
    tracing::debug!(%from, reason, "a connection was refused");
    metrics.refused_connection(reason);
}

pub(super) fn report_end(
    player: Option<&Name>,
    from: impl Display,
    Goodbye { why, text }: &Goodbye,
    metrics: &Metrics,
) {
    metrics.disconnected(*why);
    let player = player.map(|name| &**name);
    if matches!(why, Farewell::Quit | Farewell::Stopping) {
        tracing::debug!(player, %from, reason = %why, text, "a connection ended");
    } else {
        tracing::info!(player, %from, reason = %why, text, "a connection was dropped");
    }
}
