//! Type definitions, from which the Lua language server completes and checks scripts.

use secondwind_protocol::Event;
use secondwind_protocol::event::FieldKind;

/// The text of a definitions file. The events in it are this build's own list of them.
pub fn definitions() -> String {
    let mut lines = vec![include_str!("definitions.lua").to_owned()];
    for (event, fields) in Event::schema() {
        lines.push(format!("---@class event.{event}\n---@field tick integer"));
        lines.extend(
            fields
                .iter()
                .map(|&(field, kind)| format!("---@field {field} {}", type_of(field, kind))),
        );
        lines.push(String::new());
    }
    for (event, _) in Event::schema() {
        lines.push(format!(
            "---@param name \"{event}\"\n---@param handler fun(event: event.{event})"
        ));
        lines.push("function game.on(name, handler) end\n".into());
    }
    lines.join("\n")
}

fn type_of(field: &str, kind: FieldKind) -> String {
    match kind {
        FieldKind::Number => "number".into(),
        FieldKind::Word(words) => {
            Vec::from_iter(words.iter().map(|word| format!("\"{word}\""))).join("|")
        }
        _ if field == "left_behind" => "string[]".into(),
        _ => "string".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api;
    use crate::handlers::DECLARATIONS;
    use secondwind_game::Topic;
    use strum::VariantNames;

    #[test]
    fn they_are_lua_and_have_every_function_and_decision() {
        let text = definitions();
        mlua::Lua::new().load(&text).exec().unwrap();
        for name in api::functions().chain(DECLARATIONS) {
            assert!(text.contains(&format!("function game.{name}(")), "{name}");
        }
        for topic in Topic::VARIANTS {
            assert!(text.contains(&format!("---@param name \"{topic}\"\n")), "{topic}");
        }
    }
}
