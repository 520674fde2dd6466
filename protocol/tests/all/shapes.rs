//! The shape of every type on the wire, as serde sees it.

use secondwind_protocol::hud::{Comeback, Countdown, Goal, Revives};
use secondwind_protocol::*;
use serde_reflection::{Registry, Samples, Tracer, TracerConfig};

/// Tracing fails, naming the enum, if one is not listed.
macro_rules! traced {
    ($($type:ty)*) => {{
        let mut tracer = Tracer::new(TracerConfig::default().default_borrowed_bytes_value(&[0; 16]));
        $(tracer.trace_simple_type::<$type>().unwrap();)*
        tracer
    }};
}

/// Every type, but for a snapshot's, which are packed by hand.
pub fn all() -> &'static Registry {
    // Serde takes names that live for ever, and threads cannot share a registry.
    thread_local!(static ALL: &'static Registry = Box::leak(trace_all().into()));
    ALL.with(|registry| *registry)
}

fn trace_all() -> Registry {
    let mut tracer = traced!(
        Block BodyZone Cause CueKind DeathReason EndReason Interruption LifeState Method PingKind
        PlayerOption Refusal RoundOutcome RoundStatus Stance TargetLoss WorkKind
        Comeback Countdown Goal Outcome Ping Revives Event Request
        Hello Profile RequestFrame InputBatch Message TerrainUpdate Cues Teammates
    );
    // A made-up section would not be a valid one, so this type is traced from a value.
    tracer.trace_value(&mut Samples::new(), &crate::samples::column()).unwrap();
    tracer.registry().unwrap()
}
