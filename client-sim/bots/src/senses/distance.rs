//! Comparing distances.

use secondwind_protocol::DVec3;

/// Whichever of `things` is at the place nearest to `to`. The first wins a tie.
pub fn nearest<T>(
    to: DVec3,
    things: impl IntoIterator<Item = T>,
    place: impl Fn(&T) -> DVec3,
) -> Option<T> {
    let distance = |thing: &T| place(thing).distance_squared(to);
    things.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))
}
