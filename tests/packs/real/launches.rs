//! A pack reaches the launch that has it on, and no other.

use std::thread;

use serde_json::json;

use super::HARNESSES;
use crate::support::real::{Real, invoke};
use crate::support::{LAUNCHER, World, skill};

const OPT_IN: &str = "setup-matt-pocock-skills";

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn a_pack_reaches_its_project_and_nothing_beside_it() {
    let real = Real::new();
    // Opt-in skills come with the id, whatever the repository.
    real.pack("mattpocock", &["grilling", OPT_IN]);
    let (shop, blog) = (real.project("shop"), real.project("blog"));
    shop.pan("skills set --pack mattpocock on --project shop").ok();
    let config = real.read(".codex/config.toml");

    for harness in HARNESSES {
        let prompt = invoke(harness, "mattpocock:grilling");
        let [launched, plain, elsewhere] = thread::scope(|scope| {
            [
                scope.spawn(|| real.ask(&shop, harness, &prompt)),
                scope.spawn(|| real.ask_plain(&shop, harness, &prompt)),
                scope.spawn(|| real.ask(&blog, harness, &prompt)),
            ]
            .map(|run| run.join().unwrap())
        });
        launched.has("BODY-grilling").lacks(OPT_IN);
        assert!(!launched.stderr.contains("[launcher]"), "{}", launched.stderr);
        for other in [plain, elsewhere, real.ask_plain(&shop, harness, &prompt)] {
            other.lacks("BODY-grilling").lacks("ABOUT-grilling").lacks(".overdeck/packs");
        }
    }
    assert_eq!(real.read(".codex/config.toml"), config);
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn a_private_codex_home_gets_the_packs_and_loses_them_again() {
    let real = Real::new();
    real.pack("tools", &["lint"]);
    real.write("agent/config.toml", real.mock.codex_config());
    real.ask(&real, "--codex-home agent --pack tools codex", "$tools:lint").has("BODY-lint");
    real.ask_plain(&real, "codex", "$tools:lint").lacks("BODY-lint");
    real.ask(&real, "--codex-home agent codex", "$tools:lint").lacks("BODY-lint");
    assert_eq!(real.read("agent/config.toml"), real.mock.codex_config());
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn a_native_skill_that_is_off_is_hidden_and_the_others_stay() {
    let real = Real::new();
    for root in [".claude/skills", ".agents/skills"] {
        real.write(&format!("{root}/noisy/SKILL.md"), skill("loud"));
        real.write(&format!("{root}/quiet/SKILL.md"), skill("quiet"));
    }
    let place = real.at("work");
    for harness in HARNESSES {
        real.ask(&place, harness, "hello").has("noisy").has("quiet");
        real.ask(&place, &format!("--skill noisy=off {harness}"), "hello")
            .lacks("noisy")
            .lacks("ABOUT-loud")
            .has("quiet");
    }
    place.launch("--skill noisy=off pi -p /skill:loud").ok().never_says("Done.");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn an_update_with_the_same_manifest_version_brings_the_new_text() {
    let real = Real::new();
    let repo = real.repo("repos/tools");
    repo.file(".claude-plugin/plugin.json", r#"{"name": "tools", "version": "1.0.0"}"#)
        .skill("lint")
        .commit();
    repo.add("tools").ok();
    let ask = |harness| real.ask(&real, &format!("--pack tools {harness}"), &invoke(harness, "tools:lint"));
    for harness in HARNESSES {
        ask(harness).has("BODY-lint");
    }
    repo.file("skills/lint/SKILL.md", skill("lint").replace("BODY", "NEWER")).commit();
    real.pan("skills pack update tools --yes").ok();
    for harness in HARNESSES {
        ask(harness).has("NEWER-lint").lacks("BODY-lint");
    }
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn claude_reads_a_skills_other_files_without_asking() {
    let real = Real::of(World::with_home("Mes données [1]"));
    real.repo("repos/tools")
        .skill("lint")
        .file("skills/lint/notes.md", "THE-NOTES")
        .commit()
        .add("tools")
        .ok();
    let place = real.at("work");
    for line in ["--pack tools claude", "--pack tools --agent a1 claude"] {
        let plan = place.plan(line);
        let notes = format!("{}/skills/lint/notes.md", plan["args"][1].as_str().unwrap());
        real.mock.call_tools(&[("Read", json!({"file_path": notes}))]);
        real.ask(&place, line, "/tools:lint").has("BODY-lint").has("THE-NOTES");
    }
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn the_users_own_flags_apply_beside_ours() {
    let real = Real::new();
    real.pack("tools", &["lint"]);
    real.write("own/.claude-plugin/plugin.json", r#"{"name": "own"}"#);
    real.write("own/skills/mine/SKILL.md", skill("mine"));
    for name in ["first", "second", "third"] {
        real.write(&format!(".claude/skills/{name}/SKILL.md"), skill(name));
        real.write(&format!(".agents/skills/{name}/SKILL.md"), skill(name));
    }
    real.write("settings.json", r#"{"skillOverrides": {"first": "off"}}"#);
    let line = "--pack tools --skill second=off claude --settings settings.json --plugin-dir own";
    let sent = real.ask(&real, line, "hello");
    sent.has("tools:lint").has("own:mine").has("ABOUT-third").lacks("ABOUT-first").lacks("ABOUT-second");

    let theirs = r#"skills.config=[{name="first",enabled=false}]"#;
    let sent = real.ask_with(
        &real,
        LAUNCHER,
        &["--pack=tools", "--skill=second=off", "codex", "-c", theirs, "-c", "plugins={}"],
        "hello",
    );
    sent.has("tools:lint").has("third/SKILL.md").lacks("first/SKILL.md").lacks("second/SKILL.md");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn a_native_skill_is_hidden_at_any_depth_that_the_harness_searches() {
    let real = Real::new();
    real.write("moved/models.json", real.read(".pi/agent/models.json"));
    let cases = [
        ("codex", ".codex/skills", ["group/one", "a/b/c/d/e/two", "kept/three"]),
        ("pi", ".pi/agent/skills", ["group/one", "a/b/c/d/e/f/g/two", "three"]),
        ("pi --agent-dir ../../moved", "moved/skills", ["group/one", "a/b/c/d/two", "three"]),
        ("pi --approve", "work/.agents/skills", ["group/one", "two", "three"]),
    ];
    let place = real.at("work/inner");
    for (index, (harness, root, dirs)) in cases.into_iter().enumerate() {
        let names = ["first", "second", "third"].map(|name| format!("declared-{name}-{index}"));
        real.write(&format!("{root}/kept/SKILL.md"), skill("stays-listed"));
        for (dir, name) in dirs.iter().zip(&names) {
            real.write(&format!("{root}/{dir}/SKILL.md"), skill(name));
        }
        let all = real.ask(&place, harness, "hello");
        let fewer = real.ask(
            &place,
            &format!("--skill one=off --skill two=off --skill three=off {harness}"),
            "hello",
        );
        for name in &names {
            all.has(name);
            fewer.lacks(name).has("stays-listed");
        }
    }
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn pi_gets_the_global_layer_when_its_option_moves_it_away_from_the_synced_file() {
    let real = Real::new();
    real.write("moved/models.json", real.read(".pi/agent/models.json"));
    real.write(".overdeck/context/global.md", "GLOBAL-RULE\n");
    real.pan("sync").ok();
    real.link(real.path(".claude/CLAUDE.md"), ".pi/agent/AGENTS.md");
    real.ask(&real.at("work"), "pi --agent-dir ~/moved", "hello").has("GLOBAL-RULE");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn codex_keeps_the_instructions_of_a_project_that_this_run_trusts() {
    let real = Real::new();
    real.write(".overdeck/context/global.md", "GLOBAL-RULE\n");
    let flags = [
        "--trust",
        "--trust -C sub",
        "--sandbox=workspace-write",
        "--dangerously-bypass-approvals-and-sandbox",
        "--json",
    ];
    for (index, flag) in flags.into_iter().enumerate() {
        let [plain, launched] = [("plain", "env"), ("launched", LAUNCHER)].map(|(name, program)| {
            let place = real.project(&format!("{name}{index}"));
            place.write(
                place.dir.join(".codex/config.toml").as_str(),
                "developer_instructions = \"OWN-RULE\"\n",
            );
            place.at(place.dir.join("sub").as_str());
            // The flag has to follow the subcommand, which is added to these words.
            let script = format!(r#"{program} "$0" "$@" {flag}"#);
            real.ask_with(&place, "sh", &["-c", &script, "codex"], "hello")
        });
        let has_own = format!("{:?}", plain.requests).contains("OWN-RULE");
        assert!(has_own || flag != "--trust");
        if has_own { launched.has("OWN-RULE") } else { launched.lacks("OWN-RULE") }.has("GLOBAL-RULE");
    }
}
