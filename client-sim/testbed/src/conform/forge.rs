//! Bytes that this server never sends: those of a newer one, and snapshots that have been changed.

use super::tap::{Lane, Piece};
use secondwind_protocol::{Datagram, EntityState, Snapshot, codec};

/// Stands for the fields that a newer server has added.
pub(super) const NEW_FIELDS: [u8; 5] = [0xfb, 0xff, 0xff, 7, 1];

/// Fields, after their length.
pub(super) fn record(fields: &[u8]) -> Vec<u8> {
    codec::encode(&fields)
}

/// The fields of a record.
pub(super) fn fields_of(record: &[u8]) -> Vec<u8> {
    codec::decode(record).ok().flatten().unwrap_or_default()
}

/// A record with more fields at its end.
pub(super) fn grown(old: &[u8]) -> Vec<u8> {
    record(&[&fields_of(old)[..], &NEW_FIELDS].concat())
}

/// A variant with this number and these fields.
pub(super) fn variant(number: u32, fields: &[u8]) -> Vec<u8> {
    [codec::encode(&number), record(fields)].concat()
}

/// A rewrite that changes each snapshot, and leaves all else.
pub(super) fn each_snapshot(
    write: impl Fn(Snapshot, Vec<EntityState>) -> Vec<u8> + 'static,
) -> Box<dyn Fn(Piece) -> Piece> {
    Box::new(move |(lane, bytes)| match (lane, Datagram::decode(&bytes)) {
        (Lane::Datagrams, Ok(Some(Datagram::Snapshot(head, entities)))) => {
            (lane, write(head, entities))
        }
        _ => (lane, bytes),
    })
}
