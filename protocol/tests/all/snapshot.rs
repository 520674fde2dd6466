//! A packed snapshot comes back whole.

use crate::arbitrary::Arbitrary;
use crate::samples::{self, HERE};
use secondwind_protocol::*;

#[test]
fn a_snapshot_comes_back_with_its_entities() {
    let mut arbitrary = Arbitrary::new(1);
    for _ in 0..2000 {
        let (head, entities) = samples::any_snapshot(&mut arbitrary);
        let datagram = Datagram::Snapshot(head, entities);
        assert_eq!(Datagram::decode(&datagram.encode()), Ok(Some(datagram)));
    }
}

#[test]
fn a_position_is_kept_to_a_256th_of_a_block_up_to_128_blocks_away() {
    let read = |offset: f64| {
        let mut bytes = Vec::new();
        EntityState::new(EntityId(1), Look::Player, HERE + offset).append(&mut bytes);
        EntityState::take(&mut &bytes[..], HERE).unwrap().unwrap().pos - HERE
    };
    assert_eq!(read(0.3), DVec3::splat(77.0 / 256.0));
    assert_eq!(read(127.75), DVec3::splat(127.75));
    assert_eq!(read(-128.0), DVec3::splat(-128.0));
    assert_eq!(read(128.0), DVec3::splat(-128.0));
}
