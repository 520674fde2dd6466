//! Splits a script that Lua has already compiled into its tokens.

/// A name, keyword, numeral, string with its quotes, `..`, `...`, or any other single symbol.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    /// The offset of its first byte in the script.
    pub at: usize,
    pub text: &'a str,
}

/// The tokens of a script, without its comments.
pub(super) fn tokens(script: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(first) = script[at..].chars().next() {
        let rest = &script[at..];
        let text = rest.get(..length(rest, first)).unwrap_or(rest);
        if !first.is_whitespace() && !text.starts_with("--") {
            tokens.push(Token { at, text });
        }
        at += text.len();
    }
    tokens
}

/// The length of the token, comment or space with which `rest` starts.
fn length(rest: &str, first: char) -> usize {
    let until = |ends: fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
    if let Some(comment) = rest.strip_prefix("--") {
        return long_brackets(comment)
            .map_or_else(|| until(|it| it == '\n' || it == '\r'), |it| it + 2);
    }
    match first {
        '"' | '\'' => quoted(rest, first),
        '[' => long_brackets(rest).unwrap_or(1),
        '.' => rest.bytes().take(3).take_while(|&byte| byte == b'.').count(),
        '0'..='9' => until(|it| !it.is_ascii_alphanumeric() && it != '.'),
        'a'..='z' | 'A'..='Z' | '_' => until(|it| !it.is_ascii_alphanumeric() && it != '_'),
        _ => first.len_utf8(),
    }
}

fn quoted(rest: &str, quote: char) -> usize {
    let mut chars = rest.char_indices().skip(1);
    while let Some((at, char)) = chars.next() {
        if char == quote {
            return at + 1;
        } else if char == '\\' {
            chars.next();
        }
    }
    rest.len()
}

/// The length of `[==[ … ]==]`, if `rest` starts with one.
fn long_brackets(rest: &str) -> Option<usize> {
    let (level, inside) = rest
        .strip_prefix('[')?
        .split_at(rest.bytes().skip(1).take_while(|&byte| byte == b'=').count());
    let close = format!("]{level}]");
    Some(inside.strip_prefix('[')?.find(&close)? + 2 * close.len())
}
