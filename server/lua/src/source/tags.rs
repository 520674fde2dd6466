//! Finds the tags that a script gives to NPCs, so that no player can have been given a tag's rule
//! before the first `summon`.

use super::tokens::{Token, tokens};

/// Where the tag comes among the arguments of `game.summon`, from 0.
const TAG_ARGUMENT: usize = 4;

/// Each tag that is written in a `summon`, or assigned anywhere to the name that is written there.
pub(crate) fn find(script: &str) -> Vec<String> {
    let tokens = tokens(script);
    let mut tags = Vec::new();
    for (at, pair) in tokens.windows(2).enumerate() {
        if (pair[0].text, pair[1].text) != ("summon", "(") {
            continue;
        }
        match argument(&tokens[at + 2..], TAG_ARGUMENT)[..] {
            [only] if literal(only).is_some() => tags.extend(literal(only)),
            [name] | [.., ".", name] => tags.extend(assigned_to(name, &tokens)),
            _ => {}
        }
    }
    tags
}

/// The tokens of one argument, given all that follows the call's opening bracket.
fn argument<'a>(tokens: &[Token<'a>], wanted: usize) -> Vec<&'a str> {
    let (mut found, mut index, mut depth) = (Vec::new(), 0, 0);
    for token in tokens {
        match token.text {
            "(" | "[" | "{" => depth += 1,
            ")" if depth == 0 => break,
            ")" | "]" | "}" => depth -= 1,
            "," if depth == 0 => index += 1,
            text if index == wanted => found.push(text),
            _ => {}
        }
    }
    found
}

fn assigned_to(name: &str, tokens: &[Token]) -> Vec<String> {
    let words = Vec::from_iter(tokens.iter().map(|token| token.text));
    let value = |at: usize| match words[at + 1..] {
        ["=", _, "..", ..] => None,
        ["=", value, ..] | ["<", "const", ">", "=", value, ..] => literal(value),
        _ => None,
    };
    (0..words.len()).filter(|&at| words[at] == name).filter_map(value).collect()
}

fn literal(token: &str) -> Option<String> {
    Some(token.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?.to_owned())
}
