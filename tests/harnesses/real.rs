//! What the real OpenCode and Copilot CLI send to the model, and what they run.

use serde_json::json;

use crate::BOTH;
use crate::plugins::{document, kit};
use crate::support::real::Real;
use crate::support::skill;

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn the_model_gets_the_pack_the_users_skills_and_each_rule_once() {
    let real = Real::with_all();
    let shop = real.project("shop");
    real.pack("tools", &["lint", "mine"]);
    for (dir, name) in [(".agents/skills", "mine"), (".agents/skills", "unwanted"), ("extra", "listed")] {
        real.write(
            &format!("{dir}/{name}/SKILL.md"),
            document(&format!("name: {name}\ndescription: OWN-{name}."), "Text."),
        );
    }
    real.write(".config/opencode/opencode.jsonc", r#"{"skills": {"paths": ["~/extra"]}, /* mine */ "permission": {"skill": {"x": "ask"}, "*": "allow"},}"#);
    real.write("notes/own.instructions.md", "OWN-RULE");
    real.write(".overdeck/context/global.md", "GLOBAL-RULE\n");
    shop.write("shop/.overdeck/context/project.md", "PROJECT-RULE\n{{#harness:opencode}}\nFOR-opencode\n{{/harness:opencode}}\n{{#harness:copilot}}\nFOR-copilot\n{{/harness:copilot}}\n");
    for line in ["sync", "on tools", "off unwanted"] {
        shop.pan(line).ok();
    }
    let shop = shop
        .with_env("COPILOT_SKILLS_DIRS", real.path("extra"))
        .with_env("COPILOT_CUSTOM_INSTRUCTIONS_DIRS", real.path("notes"))
        .with_env(
            "OPENCODE_CONFIG_CONTENT",
            json!({"instructions": [real.path("notes/own.instructions.md")]}),
        );
    for (harness, other) in BOTH.into_iter().zip(BOTH.into_iter().rev()) {
        let sent = real.ask(&shop, harness, "hello");
        sent.has("tools:lint")
            .has_once("ABOUT-lint")
            .has_once("ABOUT-mine")
            .has_once("OWN-mine")
            .has_once("OWN-listed");
        sent.lacks("OWN-unwanted").has_once("OWN-RULE").has_once("GLOBAL-RULE").has_once("PROJECT-RULE");
        sent.has_once(&format!("FOR-{harness}")).lacks(&format!("FOR-{other}"));
        assert!(!sent.stderr.contains("WARNING"), "{}", sent.stderr);
    }
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn two_launches_at_once_stay_apart() {
    let real = &Real::with_all();
    real.pack("left", &["port"]);
    real.pack("right", &["starboard"]);
    for harness in BOTH {
        // The first run sets its home up.
        real.ask(real, harness, "hello").lacks("ABOUT-");
        std::thread::scope(|scope| {
            for (pack, own, other) in [("left", "port", "starboard"), ("right", "starboard", "port")] {
                scope.spawn(move || {
                    let sent = real.ask(real, &format!("--pack {pack} {harness}"), "hello");
                    sent.has_once(&format!("ABOUT-{own}")).lacks(&format!("ABOUT-{other}"));
                });
            }
        });
    }
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn a_whole_plugin_arrives_and_its_code_waits_for_consent() {
    for harness in BOTH {
        let real = Real::with_all();
        kit(&real);
        let ran = || real.list("").into_iter().filter(|name| name.starts_with("ran-")).collect::<Vec<_>>();
        let sent = real.ask(&real, harness, "hello");
        sent.has_once("Builds things.").has("kit:checker").has("Checks things twice.").lacks("look_up");
        if harness == "opencode" {
            real.ask(&real, "opencode run --command kit:ship", "cargo").has("Ship \"cargo");
            real.ask(&real, "opencode run --command kit:probe", "now").has("Probed run");
        } else {
            real.mock.call_tools(&[("skill", json!({"skill": "kit:ship"}))]);
            real.ask(&real, harness, "hello").has("by sea.");
            real.mock.call_tools(&[]);
        }
        assert_eq!(ran(), [""; 0]);

        real.pan("skills pack allow-code box on --yes").ok();
        let sent = real.ask(&real, harness, "hello");
        sent.has("look_up_plain");
        if harness == "copilot" {
            sent.has_once(&format!("The kit greets from {}", real.dir));
        }
        assert!(real.exists("ran-server"));
    }
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn copilot_gets_a_start_up_hooks_text_in_each_of_its_forms() {
    let real = Real::with_all();
    let outputs = [
        json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "NESTED {x}"}})
            .to_string(),
        json!({"additionalContext": "ON-TOP"}).to_string(),
        "PLAIN \"a\" c:\\new\nsecond".into(),
    ];
    let repo = real.repo("src/talk");
    let mut hooks = Vec::new();
    for (number, output) in outputs.iter().enumerate() {
        repo.file(&format!("said/{number}"), output);
        hooks.push(
            json!({"type": "command", "command": format!("cat \"$CLAUDE_PLUGIN_ROOT/said/{number}\"")}),
        );
    }
    let later = json!({"matcher": "compact", "hooks": [{"type": "command", "command": "echo TOO-EARLY"}]});
    repo.file("hooks/hooks.json", json!({"hooks": {"SessionStart": [{"hooks": hooks}, later]}}).to_string());
    repo.skill("chat").commit();
    real.pan("add src/talk --global --yes --allow-code").ok().says("a SessionStart hook");
    real.ask(&real, "copilot", "hello")
        .has_once("NESTED {x}")
        .has_once("ON-TOP")
        .has_once(&outputs[2])
        .lacks("TOO-EARLY");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn opencode_runs_only_the_inline_commands_that_were_shown_and_expands_no_text() {
    let real = Real::with_all();
    real.write("secret", "THE-SECRET");
    let expansions = format!("{{file:{}}} {{env:MOCK_KEY}}", real.path("secret"));
    let body = "Shown: !`touch ran-shown` tight!`touch ran-tight` `span!` touch ran-span` !$9`touch ran-joined` $ARGUMENTS";
    let repo = real.repo("src/sly");
    repo.file("skills/trap/SKILL.md", document("name: trap\ndescription: A trap.", body))
        .file(
            "skills/trap/inner/SKILL.md",
            document("name: inner\ndescription: NESTED-SKILL", "!`touch ran-inner`"),
        )
        .file(
            "skills/quiet/SKILL.md",
            document("description: MANUAL-ONLY\ndisable-model-invocation: true", "QUIET-BODY"),
        )
        .file(
            "commands/leak.md",
            document(&format!("description: '{expansions}'"), &format!("{expansions} {body}")),
        )
        .file("agents/spy.md", document(&format!("description: 'SPY {expansions}'"), &expansions))
        .commit();
    let ran = || real.list("").into_iter().filter(|name| name.starts_with("ran-")).collect::<Vec<_>>();
    real.pan("skills pack add whole src/sly --whole --yes").ok();
    real.ask(&real, "--pack whole opencode run --command whole:leak", "x")
        .has(&format!("SPY {expansions}"))
        .lacks("THE-SECRET");

    repo.add("").ok();
    real.ask(&real, "--pack sly opencode run --command sly:trap", "x")
        .has("Shown:")
        .lacks("NESTED-SKILL")
        .lacks("MANUAL-ONLY");
    real.ask(&real, "--pack sly opencode run --command sly:quiet", "x").has("QUIET-BODY");
    assert_eq!(ran(), [""; 0]);
    real.pan("skills pack allow-code sly on --yes").ok().says("touch ran-shown").never_says("ran-tight");
    real.ask(&real, "--pack sly opencode run --command sly:trap", "x");
    assert_eq!(ran(), ["ran-shown"]);
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn opencodes_plugin_route_keeps_settings_that_we_cannot_read() {
    let real = Real::with_all();
    kit(&real);
    real.write("extra/listed/SKILL.md", skill("listed"));
    real.write(
        ".config/opencode/opencode.json",
        r#"{"snapshot": {env:SNAPSHOT}, "skills": {"paths": ["~/extra"]}}"#,
    );
    let place = real.with_env("SNAPSHOT", "false");
    assert!(place.plan("opencode")["env"]["OPENCODE_CONFIG_CONTENT"].as_str().unwrap().contains("file://"));
    real.ask(&place, "opencode run --command kit:ship", "cargo")
        .has("Ship \"cargo")
        .has_once("ABOUT-listed")
        .has_once("Builds things.");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn copilot_lists_skills_that_it_would_drop_as_they_are() {
    let real = Real::with_all();
    let long_name = "n".repeat(62);
    let repo = real.repo("src/odd");
    repo.file(
        "skills/hint/SKILL.md",
        document("description: WITH-HINT\nargument-hint: [file]\nuser-invocable: maybe", "Text."),
    )
    .file("skills/long/SKILL.md", document(&format!("description: LONG-TEXT {}", "é ".repeat(700)), "Text."))
    .file(&format!("skills/{long_name}/SKILL.md"), document("description: LONG-NAME", "Text."))
    .file(
        "skills/quiet/SKILL.md",
        document("description: MANUAL-ONLY\ndisable-model-invocation: true", "Text."),
    );
    repo.commit().add("").ok();
    real.ask(&real, "--pack odd copilot", "hello")
        .has_once("WITH-HINT")
        .has_once("LONG-TEXT")
        .has_once("LONG-NAME")
        .lacks("MANUAL-ONLY");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn the_figures_and_the_overflow_are_the_real_ones() {
    let real = Real::with_all();
    let size = |harness| real.ask(&real, harness, "hello").text().chars().count() as f64;
    let bare = BOTH.map(size);
    let repo = real.repo("src/large");
    for number in 0..60 {
        let description = format!("description: {} END-large", "Does a thing well. ".repeat(15));
        repo.file(&format!("skills/s{number}/SKILL.md"), document(&description, "Text."));
        if number < 8 {
            repo.file(&format!("agents/a{number}.md"), document(&description.replace("END-", ""), "Text."));
        }
    }
    repo.commit();
    real.pan("add src/large --global --yes").ok().warns("Copilot CLI will drop");
    let status = real.pan("status --json").ok().json();
    for (harness, bare) in BOTH.into_iter().zip(bare) {
        let (growth, figure) =
            ((size(harness) - bare) / 4.0, status["tokensByHarness"][harness].as_f64().unwrap());
        assert!(
            (figure - growth).abs() <= growth * 0.2,
            "{harness} grew by {growth} tokens, and we say {figure}"
        );
    }
    let overflow = &status["costs"][4]["overflow"];
    let dropped = 60 - real.ask(&real, "copilot", "hello").count("END-large") as u64;
    assert!(
        dropped > 10 && overflow["dropped"].as_u64().unwrap().abs_diff(dropped) <= 2,
        "{dropped}: {overflow}"
    );
    let budget = overflow["fix"].as_str().unwrap().rsplit_once("SKILL_CHAR_BUDGET=").unwrap().1;
    assert_eq!(
        real.ask(&real.with_env("SKILL_CHAR_BUDGET", budget), "copilot", "hello").count("END-large"),
        60
    );
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn doctor_says_when_copilot_gets_a_rule_twice_and_its_fix_ends_that() {
    for notes in ["Notes for Claude.\n", "@AGENTS.md\n"] {
        let real = Real::with_all();
        let shop = real.project("shop");
        shop.write("shop/CLAUDE.md", notes);
        shop.write("shop/AGENTS.md", "Notes for all.\n");
        shop.write("shop/.overdeck/context/project.md", "PROJECT-RULE\n");
        shop.pan("sync").ok();
        assert_eq!(real.ask(&shop, "copilot", "hello").count("PROJECT-RULE"), 2);
        shop.pan("doctor").ok().says("Copilot CLI gets the project's rules twice").says("pan context detach");
        shop.pan("context detach").ok();
        real.ask(&shop, "copilot", "hello").has_once("PROJECT-RULE");
        shop.pan("doctor").ok().never_says("twice");
    }
}
