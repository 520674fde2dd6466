//! Makes text that others wrote safe to print on a terminal.

/// Writes each control character as its JSON escape, such as `\u001b`, so that nothing in `text`
/// can steer a terminal and JSON stays JSON. Line feeds and tabs are kept.
pub fn escape_controls(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() && c != '\n' && c != '\t' {
            escaped.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// Escapes control characters in text that must stay on one line: line feeds and tabs become `\n`
/// and `\t`.
pub fn escape_to_one_line(text: &str) -> String {
    escape_controls(text).replace('\n', "\\n").replace('\t', "\\t")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printable_text_line_feeds_and_tabs_are_kept() {
        let text = "ana says \"café\"\n\t7 × arrow \\";
        assert_eq!(escape_controls(text), text);
    }

    #[test]
    fn every_other_control_character_is_written_out() {
        assert_eq!(escape_controls("\u{1b}[2J"), r"\u001b[2J");
        assert_eq!(escape_controls("\0\r\u{7f}\u{9b}"), r"\u0000\u000d\u007f\u009b");
    }

    #[test]
    fn escaped_json_has_the_same_value() {
        let text = "a\u{7f}\u{9b}b";
        let json = escape_controls(&serde_json::to_string(text).unwrap());
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
    }

    #[test]
    fn one_line_has_no_control_character_at_all() {
        assert_eq!(escape_to_one_line("a\r\n\tb"), r"a\u000d\n\tb");
    }
}
