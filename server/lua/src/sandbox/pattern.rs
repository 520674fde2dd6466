//! Lua's patterns, matched in counted steps. Lua's own matcher cannot be stopped, and a pattern
//! can backtrack for years.

use std::ops::Range;

/// These are Lua's own limits.
const MOST_CAPTURES: usize = 32;
const MOST_DEPTH: usize = 200;

/// Why there is no answer.
pub(super) enum Stop {
    OutOfSteps,
    BadPattern(&'static str),
}

#[derive(Clone)]
pub(super) enum Capture {
    Text(Range<usize>),
    /// `()`, at this offset.
    Position(usize),
    /// It started at this offset, and its `)` has not been reached.
    Open(usize),
}

/// The offset at which a match ends, if there is a match.
type End = Result<Option<usize>, Stop>;

pub(super) struct Matcher<'a> {
    text: &'a [u8],
    pub captures: Vec<Capture>,
    pub steps_left: u64,
    depth: usize,
}

impl<'a> Matcher<'a> {
    pub fn new(text: &'a [u8], steps_left: u64) -> Self {
        Self { text, captures: Vec::new(), steps_left, depth: 0 }
    }

    /// Matches a pattern against the text from `at`. Without a match, the captures are unchanged.
    pub fn match_at(&mut self, at: usize, pattern: &[u8]) -> End {
        if self.depth == MOST_DEPTH {
            return Err(Stop::BadPattern("pattern too complex"));
        }
        self.depth += 1;
        let end = self.match_items(at, pattern);
        self.depth -= 1;
        end
    }

    /// Matches `wanted` byte for byte.
    pub fn match_plain(&mut self, at: usize, wanted: &[u8]) -> End {
        let same = self.text[at..].iter().zip(wanted).take_while(|(a, b)| a == b).count();
        self.spend(1 + same / 4)?;
        Ok((same == wanted.len()).then_some(at + same))
    }

    fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        self.steps_left = self.steps_left.checked_sub(steps as u64).ok_or(Stop::OutOfSteps)?;
        Ok(())
    }

    fn match_items(&mut self, mut at: usize, mut pattern: &[u8]) -> End {
        loop {
            self.spend(1)?;
            let (end, rest) = match pattern {
                [] => return Ok(Some(at)),
                [b'$'] => return Ok((at == self.text.len()).then_some(at)),
                [b'(', b')', rest @ ..] => return self.open(Capture::Position(at), at, rest),
                [b'(', rest @ ..] => return self.open(Capture::Open(at), at, rest),
                [b')', rest @ ..] => return self.close(at, rest),
                [b'%', b'b', open, close, rest @ ..] => (self.balanced(at, *open, *close)?, rest),
                [b'%', b'b', ..] => {
                    return Err(Stop::BadPattern("malformed pattern (missing arguments to '%b')"));
                }
                [b'%', b'f', rest @ ..] => {
                    let (set, rest) = split_class(rest)?;
                    (self.frontier(at, set)?, rest)
                }
                [b'%', digit @ b'0'..=b'9', rest @ ..] => (self.repeat_capture(at, *digit)?, rest),
                _ => {
                    let (class, rest) = split_class(pattern)?;
                    let is_match = self.accepts(class, at)?;
                    match rest {
                        [b'*' | b'-' | b'?', rest @ ..] if !is_match => (Some(at), rest),
                        _ if !is_match => return Ok(None),
                        [b'*', rest @ ..] => return self.longest(at, class, rest),
                        [b'+', rest @ ..] => return self.longest(at + 1, class, rest),
                        [b'-', rest @ ..] => return self.shortest(at, class, rest),
                        [b'?', rest @ ..] => match self.match_at(at + 1, rest)? {
                            None => (Some(at), rest),
                            end => return Ok(end),
                        },
                        _ => (Some(at + 1), rest),
                    }
                }
            };
            let Some(end) = end else { return Ok(None) };
            (at, pattern) = (end, rest);
        }
    }

    /// Whether there is a byte at `at`, and it is in the class.
    fn accepts(&mut self, class: &[u8], at: usize) -> Result<bool, Stop> {
        self.spend(1 + class.len() / 4)?;
        Ok(self.text.get(at).is_some_and(|&byte| is_in_class(byte, class)))
    }

    fn longest(&mut self, from: usize, class: &[u8], rest: &[u8]) -> End {
        let mut last = from;
        while self.accepts(class, last)? {
            last += 1;
        }
        (from..=last).rev().find_map(|at| self.match_at(at, rest).transpose()).transpose()
    }

    fn shortest(&mut self, mut at: usize, class: &[u8], rest: &[u8]) -> End {
        loop {
            let end = self.match_at(at, rest)?;
            if end.is_some() || !self.accepts(class, at)? {
                return Ok(end);
            }
            at += 1;
        }
    }

    fn open(&mut self, capture: Capture, at: usize, rest: &[u8]) -> End {
        if self.captures.len() == MOST_CAPTURES {
            return Err(Stop::BadPattern("too many captures"));
        }
        self.captures.push(capture);
        let end = self.match_at(at, rest)?;
        if end.is_none() {
            self.captures.pop();
        }
        Ok(end)
    }

    fn close(&mut self, at: usize, rest: &[u8]) -> End {
        let innermost = self.captures.iter().enumerate().rev().find_map(|(index, it)| match it {
            Capture::Open(start) => Some((index, *start)),
            _ => None,
        });
        let (index, start) = innermost.ok_or(Stop::BadPattern("invalid pattern capture"))?;
        self.captures[index] = Capture::Text(start..at);
        let end = self.match_at(at, rest)?;
        if end.is_none() {
            self.captures[index] = Capture::Open(start);
        }
        Ok(end)
    }

    /// `%1` to `%9`.
    fn repeat_capture(&mut self, at: usize, digit: u8) -> End {
        let index = usize::from(digit - b'0').checked_sub(1);
        match index.and_then(|index| self.captures.get(index)).cloned() {
            Some(Capture::Text(range)) => self.match_plain(at, &self.text[range]),
            Some(Capture::Position(_)) => Ok(None),
            _ => Err(Stop::BadPattern("invalid capture index in pattern")),
        }
    }

    /// `%b()`.
    fn balanced(&mut self, at: usize, open: u8, close: u8) -> End {
        if self.text.get(at) != Some(&open) {
            return Ok(None);
        }
        let mut depth = 1;
        for next in at + 1..self.text.len() {
            self.spend(1)?;
            match self.text[next] {
                byte if byte == close && depth == 1 => return Ok(Some(next + 1)),
                byte if byte == close => depth -= 1,
                byte if byte == open => depth += 1,
                _ => {}
            }
        }
        Ok(None)
    }

    /// `%f[set]`. Beyond each end of the text is a zero.
    fn frontier(&mut self, at: usize, set: &[u8]) -> End {
        if !set.starts_with(b"[") {
            return Err(Stop::BadPattern("missing '[' after '%f' in pattern"));
        }
        self.spend(set.len())?;
        let byte = |at: Option<usize>| at.and_then(|at| self.text.get(at)).copied().unwrap_or(0);
        let enters = !is_in_class(byte(at.checked_sub(1)), set) && is_in_class(byte(Some(at)), set);
        Ok(enters.then_some(at))
    }
}

/// Splits off what matches one byte: a byte, `.`, `%a` or `[set]`.
fn split_class(pattern: &[u8]) -> Result<(&[u8], &[u8]), Stop> {
    let length = match pattern {
        [] => 0,
        [b'%'] => return Err(Stop::BadPattern("malformed pattern (ends with '%')")),
        [b'%', ..] => 2,
        [b'[', rest @ ..] => {
            // The first member may be a `]`.
            let first = if rest.starts_with(b"^") { 2 } else { 1 };
            let mut at = first;
            loop {
                match pattern.get(at) {
                    None => return Err(Stop::BadPattern("malformed pattern (missing ']')")),
                    Some(b']') if at > first => break at + 1,
                    Some(b'%') => at += 2,
                    Some(_) => at += 1,
                }
            }
        }
        _ => 1,
    };
    Ok(pattern.split_at(length))
}

fn is_in_class(byte: u8, class: &[u8]) -> bool {
    match class {
        [b'.'] => true,
        [b'%', letter] => is_of_kind(byte, *letter),
        [b'[', b'^', members @ .., b']'] => !is_member(byte, members),
        [b'[', members @ .., b']'] => is_member(byte, members),
        _ => class == [byte],
    }
}

fn is_member(byte: u8, mut members: &[u8]) -> bool {
    loop {
        let (is_match, rest) = match members {
            [] => return false,
            [b'%', letter, rest @ ..] => (is_of_kind(byte, *letter), rest),
            // A range that ends in `%` has taken an escape, so this one escapes the set's `]`.
            [b'%'] => return byte == b']',
            [low, b'-', high, rest @ ..] => ((*low..=*high).contains(&byte), rest),
            [only, rest @ ..] => (*only == byte, rest),
        };
        if is_match {
            return true;
        }
        members = rest;
    }
}

/// `%a` and its like, in the C locale whatever the machine's.
fn is_of_kind(byte: u8, letter: u8) -> bool {
    let is_match = match letter.to_ascii_lowercase() {
        b'a' => byte.is_ascii_alphabetic(),
        b'c' => byte.is_ascii_control(),
        b'd' => byte.is_ascii_digit(),
        b'g' => byte.is_ascii_graphic(),
        b'l' => byte.is_ascii_lowercase(),
        b'p' => byte.is_ascii_punctuation(),
        b's' => matches!(byte, b' ' | b'\t'..=b'\r'),
        b'u' => byte.is_ascii_uppercase(),
        b'w' => byte.is_ascii_alphanumeric(),
        b'x' => byte.is_ascii_hexdigit(),
        b'z' => byte == 0,
        _ => return byte == letter,
    };
    is_match != letter.is_ascii_uppercase()
}
