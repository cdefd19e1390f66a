//! The files of the page, which are part of the binary.

const SCRIPT: &str = "text/javascript; charset=utf-8";

/// The content type and the text of the file at `route`.
pub fn find(route: &str) -> Option<(&'static str, &'static str)> {
    Some(match route {
        "" => ("text/html; charset=utf-8", include_str!("assets/index.html")),
        "style.css" => ("text/css; charset=utf-8", include_str!("assets/style.css")),
        "icon.svg" => ("image/svg+xml", include_str!("assets/icon.svg")),
        "api.js" => (SCRIPT, include_str!("assets/api.js")),
        "cards.js" => (SCRIPT, include_str!("assets/cards.js")),
        "context.js" => (SCRIPT, include_str!("assets/context.js")),
        "costs.js" => (SCRIPT, include_str!("assets/costs.js")),
        "dom.js" => (SCRIPT, include_str!("assets/dom.js")),
        "drafts.js" => (SCRIPT, include_str!("assets/drafts.js")),
        "editor.js" => (SCRIPT, include_str!("assets/editor.js")),
        "frame.js" => (SCRIPT, include_str!("assets/frame.js")),
        "keys.js" => (SCRIPT, include_str!("assets/keys.js")),
        "main.js" => (SCRIPT, include_str!("assets/main.js")),
        "place.js" => (SCRIPT, include_str!("assets/place.js")),
        "rows.js" => (SCRIPT, include_str!("assets/rows.js")),
        "skills.js" => (SCRIPT, include_str!("assets/skills.js")),
        "state.js" => (SCRIPT, include_str!("assets/state.js")),
        "switches.js" => (SCRIPT, include_str!("assets/switches.js")),
        "sync.js" => (SCRIPT, include_str!("assets/sync.js")),
        "undo.js" => (SCRIPT, include_str!("assets/undo.js")),
        _ => return None,
    })
}
