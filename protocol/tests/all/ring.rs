//! Where the closing ring is, which every client works out for itself.

use secondwind_protocol::hud::{Circle, ClosingRing};
use secondwind_protocol::{DVec3, Tick};

const FROM: Circle = Circle { x: 0.0, z: 0.0, radius: 40.0 };
const TO: Circle = Circle { x: 8.0, z: -4.0, radius: 20.0 };

fn ring(closes: u64, closed: u64) -> ClosingRing {
    let mut ring = ClosingRing::default();
    ring.from = FROM;
    ring.to = TO;
    ring.closes = Tick(closes);
    ring.closed = Tick(closed);
    ring
}

#[test]
fn the_ring_waits_and_then_moves_evenly() {
    let ring = ring(100, 140);
    assert_eq!(ring.at(Tick(0)), FROM);
    assert_eq!(ring.at(Tick(100)), FROM);
    assert_eq!(ring.at(Tick(110)), Circle { x: 2.0, z: -1.0, radius: 35.0 });
    assert_eq!(ring.at(Tick(140)), TO);
    assert_eq!(ring.at(Tick(500)), TO);
}

#[test]
fn a_ring_that_takes_no_time_to_close_jumps() {
    let ring = ring(100, 100);
    assert_eq!((ring.at(Tick(99)), ring.at(Tick(100))), (FROM, TO));
}

#[test]
fn depth_is_measured_from_the_edge_at_any_height() {
    assert_eq!(TO.depth(DVec3::new(11.0, 300.0, 0.0)), 15.0);
    assert_eq!(TO.depth(DVec3::new(30.0, 64.0, -4.0)), -2.0);
}
