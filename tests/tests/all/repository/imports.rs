//! Finds the paths in Rust source, such as `crate::life::Player`, without compiling it.

/// Every path in `source` of two names or more, with braces expanded. Comments and the unit tests
/// at the end of a file are left out.
pub fn paths(source: &str) -> Vec<Vec<&str>> {
    let code = source.split("\nmod tests {").next().unwrap();
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let tokens: Vec<&str> = lines.flat_map(tokens).collect();
    let (mut rest, mut paths) = (&tokens[..], Vec::new());
    while let [first, after @ ..] = rest {
        let starts_path = is_name(first) && after.first() == Some(&"::");
        rest = if starts_path { read_tree(rest, Vec::new(), &mut paths) } else { after };
    }
    paths
}

fn is_name(token: &str) -> bool {
    token.starts_with(is_in_name)
}

fn is_in_name(char: char) -> bool {
    char.is_alphanumeric() || char == '_'
}

/// Cuts a line into names, `::` and single characters.
fn tokens(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        line = line.trim_start();
        let length = match line.chars().next()? {
            first if is_in_name(first) => line.find(|it| !is_in_name(it)).unwrap_or(line.len()),
            _ if line.starts_with("::") => 2,
            first => first.len_utf8(),
        };
        let token;
        (token, line) = line.split_at(length);
        Some(token)
    })
}

/// Adds the paths of one tree, such as `a::{b, c::d}`, and returns the tokens that follow it.
fn read_tree<'a, 'b>(
    tokens: &'b [&'a str],
    mut path: Vec<&'a str>,
    paths: &mut Vec<Vec<&'a str>>,
) -> &'b [&'a str] {
    match tokens {
        ["{", inside @ ..] => {
            let mut rest = inside;
            loop {
                rest = match rest {
                    [] => return rest,
                    ["}", after @ ..] => return after,
                    [",", after @ ..] | ["as", _, after @ ..] => after,
                    _ => read_tree(rest, path.clone(), paths),
                };
            }
        }
        [name, "::", rest @ ..] => {
            path.push(name);
            read_tree(rest, path, paths)
        }
        [last, rest @ ..] => {
            path.push(last);
            paths.push(path);
            rest
        }
        [] => tokens,
    }
}

#[test]
fn braces_are_expanded_and_comments_and_unit_tests_are_left_out() {
    let source = "use crate::{a::{B, C as D}, e::*,};\n// crate::f\nfn g() { super::h(); }\n\
                  mod tests {\n    use crate::i;\n}";
    let paths: Vec<String> = paths(source).iter().map(|path| path.join("::")).collect();
    assert_eq!(paths, ["crate::a::B", "crate::a::C", "crate::e::*", "super::h"]);
}
