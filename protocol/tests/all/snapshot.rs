//! A packed snapshot comes back whole, and is no longer than version 1's.

use crate::arbitrary::Arbitrary;
use crate::samples::{self, HERE};
use secondwind_protocol::*;

fn bytes_of(version: Version, head: &Snapshot, entities: &[EntityState]) -> Vec<u8> {
    let mut bytes = Vec::new();
    head.append_for(version, &mut bytes);
    for entity in entities {
        entity.append_for(version, &mut bytes);
    }
    bytes
}

/// How many bytes more version 2 takes than version 1, for the head.
fn excess_of_head(head: &Snapshot) -> isize {
    let length = |version| bytes_of(version, head, &[]).len() as isize;
    length(Version::V2) - length(Version::V1)
}

/// Likewise for an entity.
fn excess(entity: &EntityState) -> isize {
    let length = |version| {
        let mut bytes = Vec::new();
        entity.append_for(version, &mut bytes);
        bytes.len() as isize
    };
    length(Version::V2) - length(Version::V1)
}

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
        EntityState::new(EntityId(1), Look::Player, HERE + offset)
            .append_for(Version::V2, &mut bytes);
        EntityState::take(&mut &bytes[..], HERE).unwrap().unwrap().pos - HERE
    };
    assert_eq!(read(0.3), DVec3::splat(77.0 / 256.0));
    assert_eq!(read(127.75), DVec3::splat(127.75));
    assert_eq!(read(-128.0), DVec3::splat(-128.0));
    assert_eq!(read(128.0), DVec3::splat(-128.0));
}

#[test]
fn version_1_is_sent_the_same_scene_in_its_own_terms() {
    let bytes = bytes_of(Version::V1, &samples::head(), &[samples::player()]);
    let (id, pos) = (samples::player().id, samples::player().pos.as_vec3());
    let player = Entity { id, look: Look::Player, pos, facing: 156, amount: 62.5 };
    assert_eq!(Snapshot::decode(&bytes), Ok((samples::head(), vec![player])));
}

#[test]
fn no_part_of_a_snapshot_is_longer_than_in_version_1() {
    let mut arbitrary = Arbitrary::new(2);
    for _ in 0..10_000 {
        let (head, entities) = samples::any_snapshot(&mut arbitrary);
        assert!(excess_of_head(&head) <= 0, "{head:?}");
        for entity in entities {
            assert!(excess(&entity) <= 0, "{entity:?}");
        }
    }
}

#[test]
fn a_snapshot_is_one_byte_longer_until_the_player_is_in_the_game() {
    assert_eq!(excess_of_head(&Snapshot { own: None, ..samples::head() }), 1);
}

#[test]
fn a_player_is_two_bytes_longer_with_an_item_from_beyond_the_first_250() {
    let holding = |place| {
        let mut player = samples::player();
        player.held = Some(place);
        excess(&player)
    };
    assert_eq!([holding(249), holding(250)], [0, 2]);
}

#[test]
fn a_projectile_is_two_bytes_longer_only_with_both_a_late_weapon_and_a_large_owner() {
    let fired = |weapon, owner| {
        let mut shot = EntityState::new(EntityId(1), Look::Projectile, HERE);
        shot.flight = Some(Flight::new(weapon, EntityId(owner), DVec3::new(10.0, 20.0, 30.0)));
        excess(&shot)
    };
    assert_eq!([fired(Look::Item(125), u32::MAX), fired(Look::Npc(124), u32::MAX)], [0, 0]);
    assert_eq!([fired(Look::Item(126), 65_535), fired(Look::Npc(125), 65_535)], [0, 0]);
    assert_eq!([fired(Look::Item(126), 65_536), fired(Look::Npc(125), 65_536)], [2, 2]);
}
