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
