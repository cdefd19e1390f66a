//! A project with every state that a row can be in.

use serde_json::json;

use crate::support::{Repo, World, skill};

pub const SECRET: &str = "s3cr3t-value";

fn with_hook(repo: &Repo, command: &str) {
    let group = json!([{"hooks": [{"type": "command", "command": command}]}]);
    repo.file("hooks/hooks.json", json!({"hooks": {"SessionStart": group}}).to_string()).commit();
}

/// The project `shop`, with these packs on:
///
/// - `kit` has a hook, a server, a style, an edit, a manual skill, a skill that is off in Pi, a secret,
///   and a missing option.
/// - `guard` has code that changed since it was allowed, and an update.
/// - `mine` is a linked folder.
pub fn busy_shop() -> World {
    let world = World::new();
    let shop = world.project("shop");

    let option = |is_secret| json!({"type": "string", "title": "A", "description": "B.", "required": true, "sensitive": is_secret});
    let manifest = json!({"name": "kit", "userConfig": {"token": option(true), "url": option(false)}});
    let kit = world.repo("repos/kit");
    kit.file(".claude-plugin/plugin.json", manifest.to_string()).skill("build").skill("deploy").skill("plan");
    kit.file(".mcp.json", json!({"mcpServers": {"db": {"command": "true"}}}).to_string());
    kit.file("output-styles/terse.md", skill("terse"));
    with_hook(&kit, "true");
    shop.pan("add ~/repos/kit --yes --allow-code").ok();
    shop.pan("on kit/deploy --manual").ok();
    shop.pan("off kit/plan --harness pi").ok();
    shop.with_env("EDITOR", "sed -i.swp -e s/BODY/MINE/").pan("edit kit/plan --yes").ok();
    let script = format!(r#"printf %s {SECRET} | "$0" option kit@kit token"#);
    shop.run("sh", ["-c", &script, crate::support::PAN]).ok();

    let guard = world.repo("repos/guard");
    guard.file(".claude-plugin/plugin.json", r#"{"name": "guard"}"#).skill("watch");
    with_hook(&guard, "true");
    shop.pan("add ~/repos/guard --yes --allow-code").ok();
    with_hook(&guard, "date");
    shop.pan("skills pack update guard --project . --yes").ok();
    guard.skill("later").commit();
    shop.pan("update guard --check").exits(1);

    world.write("mine/skills/jot/SKILL.md", skill("jot"));
    shop.pan("add ~/mine --link --yes").ok();
    shop
}
