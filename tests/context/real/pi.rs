//! Pi's skills and extensions, beside the extension that a launch adds.

use crate::fixture::*;
use crate::support::real::Real;
use crate::support::skill;

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn pi_gets_pack_skills_by_full_name_and_loses_only_the_native_skill_that_is_off() {
    let real = Real::new();
    real.pack("tools", &["lint"]);
    for dir in
        [".pi/agent/skills/lint", ".pi/agent/skills/noisy", ".agents/skills/shared", "work/extra/given"]
    {
        real.write(&format!("{dir}/SKILL.md"), skill(dir.rsplit('/').next().unwrap()));
    }
    let sent =
        real.ask(&real.at("work"), "--pack tools --skill noisy=off pi --skill extra", "/skill:tools:lint");
    for name in ["tools:lint", "lint", "shared", "given"] {
        sent.has_once(&format!("<name>{name}</name>"));
    }
    sent.has_once("BODY-lint").lacks("noisy");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn the_users_extensions_can_still_change_the_prompt() {
    let real = Real::new();
    real.write(GLOBAL, "From-the-layer.");
    let extension =
        |body| format!("export default (pi) => pi.on('before_agent_start', (event) => {{ {body} }});");
    real.write(
        ".pi/agent/extensions/a.js",
        extension("event.systemPromptOptions.sections.mine = 'Own-section.';"),
    );
    real.write(
        ".pi/agent/extensions/b.js",
        extension("return { systemPrompt: event.systemPrompt + 'Own-text.' };"),
    );
    let sent = real.ask(&real.at("work"), "pi", "hello");
    sent.has_once("From-the-layer.").has_once("Own-section.").has_once("Own-text.");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn a_continued_session_gets_the_current_layer_once() {
    let real = Real::new();
    let place = real.at("work");
    real.write(GLOBAL, "First-rule.\n");
    real.ask(&place, "pi", "hello");
    real.ask(&place, "pi -c", "again").has_once("First-rule.");
    real.write(GLOBAL, "Second-rule.\n");
    real.ask(&place, "pi -c", "again").has("hello").has_once("Second-rule.");
}
