//! The numbers of words and variants, and how a list of them grows.
//!
//! A number is usually a place in its list. A reader that meets a new one skips the message. That
//! will not do for a word inside a message that matters, so such a word is numbered 100, 200 or more
//! above an old word that can stand in for it. A reader that does not know it takes that one.

use super::{block, words};

/// Every word that has a stand-in: its list, its name and its number.
const LATER_WORDS: &[(&str, &str, u32)] = &[
    ("Refusal", "unknown_request", 113),
    ("Refusal", "round_underway", 118),
    ("Refusal", "team_full", 218),
    ("Cause", "ring", 105),
    ("EndReason", "time_limit", 106),
];

const STAND_IN_STEP: u32 = 100;

/// The number that is read in place of one that is not known.
pub(crate) fn stand_in(number: u32) -> u32 {
    number % STAND_IN_STEP
}

/// Whether the enum of this name is a list of words, which have no fields and never will.
pub(crate) fn is_word(list: &str) -> bool {
    block::LISTS.contains(&list) || words::LISTS.contains(&list)
}

/// The number of the variant `name`, which has this place in its list.
pub(crate) fn number_of(list: &str, place: u32, name: &str) -> u32 {
    let later = LATER_WORDS.iter().find(|word| (word.0, word.1) == (list, name));
    later.map_or(place, |word| word.2)
}

/// The place among `names` of the variant with this number, or else of its stand-in.
pub(crate) fn place_of(list: &str, names: &[&str], number: u32) -> Option<u32> {
    if let Some(word) = LATER_WORDS.iter().find(|word| (word.2, word.0) == (number, list)) {
        return names.iter().position(|&name| name == word.1).map(|place| place as u32);
    }
    let place = stand_in(number);
    let name = names.get(place as usize)?;
    (number_of(list, place, name) == place).then_some(place)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Refusal;
    use strum::VariantNames;

    #[test]
    fn a_number_is_its_own_word_or_else_its_stand_in() {
        let word = |number| {
            place_of("Refusal", Refusal::VARIANTS, number).map(|at| Refusal::VARIANTS[at as usize])
        };
        assert_eq!(word(13), Some("not_allowed"));
        assert_eq!(word(113), Some("unknown_request"));
        assert_eq!(word(213), Some("not_allowed"));
        assert_eq!(word(19), None, "a later word's place is not a number");
        assert_eq!(word(199), None);
    }
}
