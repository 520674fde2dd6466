//! Lets the budget see the strings that `..` makes.
//!
//! Lua joins strings in one instruction, and has no hook for it. So each `a .. b` is rewritten as
//! `meter .. a .. b`. Since `..` works from the right, Lua joins the strings as usual, and then
//! gives the result to the meter's `__concat`, which weighs it and passes it on.

use super::tokens::{Token, tokens};

/// The tokens after which an operand of `..` may start: all that bind less tightly than it does.
const BEFORE_OPERAND: [&str; 19] = [
    "=", "<", ">", "|", "&", ",", ";", "and", "or", "return", "if", "elseif", "while", "until",
    "in", "end", "(", "[", "{",
];

/// The script, with the same lines. Its chunk must be called with the meter.
pub(crate) fn with_meter(script: &str) -> String {
    let tokens = tokens(script);
    let is_free = |name: &String| tokens.iter().all(|token| token.text != name);
    let meter = (0..).map(|number| format!("meter{number}")).find(is_free).unwrap_or_default();

    let mut metered = format!("local {meter} = ...;");
    let mut copied = 0;
    for start in chain_starts(&tokens) {
        metered.extend([&script[copied..start], " ", &meter, " .. "]);
        copied = start;
    }
    metered + &script[copied..]
}

/// Where each chain of `..` starts, in order.
fn chain_starts(tokens: &[Token]) -> Vec<usize> {
    let mut starts = Vec::new();
    // The start of the current operand, until a chain has been found to start there.
    let mut operand = None;
    let mut outside_brackets = Vec::new();
    let mut follows_value = false;
    for (&token, next) in tokens.iter().zip(tokens.iter().skip(1)) {
        match token.text {
            "(" | "[" | "{" => outside_brackets.push(operand),
            ")" | "]" | "}" => operand = outside_brackets.pop().flatten(),
            ".." => starts.extend(operand.take().filter(|&start| start != token.at)),
            _ => {}
        }
        if BEFORE_OPERAND.contains(&token.text) || (token.text == "~" && follows_value) {
            operand = Some(next.at);
        }
        follows_value = ends_value(token);
    }
    starts.sort_unstable();
    starts
}

/// Whether a `~` after this token is between two values, rather than before one.
fn ends_value(token: Token) -> bool {
    let is_operator = BEFORE_OPERAND.contains(&token.text) || ["not", ".."].contains(&token.text);
    !is_operator && !token.text.starts_with(['+', '-', '*', '/', '%', '^', '#', '~'])
}
