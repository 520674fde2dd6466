//! The numbers of words and variants, and how a list of them grows.
//!
//! A number is usually a position in its list, and a reader skips a message that has an unknown
//! number. A new word inside a message that must not be skipped is numbered 100, 200 or more above
//! an existing word, its *stand-in*. A reader that does not know the new word reads the stand-in.

use super::{block, words};

/// Every word that has a stand-in: its list, its name and its number.
const LATER_WORDS: &[(&str, &str, u32)] = &[
    ("Refusal", "unknown_request", 113),
    ("Refusal", "round_underway", 118),
    ("Refusal", "team_full", 218),
    ("Refusal", "helpless", 313),
    ("Cause", "ring", 105),
    ("Cause", "effect", 107),
    ("Method", "script", 104),
    ("WorkKind", "pin", 104),
    ("WorkKind", "free", 101),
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

/// The number of the variant `name`, which has this position in its list.
#[doc(hidden)]
pub fn number_of(list: &str, position: u32, name: &str) -> u32 {
    let later = LATER_WORDS.iter().find(|word| (word.0, word.1) == (list, name));
    later.map_or(position, |word| word.2)
}

/// The position among `names` of the variant with this number, or else of its stand-in.
pub(crate) fn position_of(list: &str, names: &[&str], number: u32) -> Option<u32> {
    if let Some(word) = LATER_WORDS.iter().find(|word| (word.2, word.0) == (number, list)) {
        return names.iter().position(|&name| name == word.1).map(|position| position as u32);
    }
    let position = stand_in(number);
    let name = names.get(position as usize)?;
    (number_of(list, position, name) == position).then_some(position)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Refusal;
    use strum::VariantNames;

    #[test]
    fn a_number_is_its_own_word_or_else_its_stand_in() {
        let word = |number| {
            position_of("Refusal", Refusal::VARIANTS, number)
                .map(|at| Refusal::VARIANTS[at as usize])
        };
        assert_eq!(word(13), Some("not_allowed"));
        assert_eq!(word(113), Some("unknown_request"));
        assert_eq!(word(213), Some("not_allowed"));
        assert_eq!(word(19), None, "a later word's position is not a number");
        assert_eq!(word(199), None);
    }
}
