//! The user's own instructions apply beside ours, exactly as they would without us.

use crate::fixture::*;
use crate::support::real::Real;
use crate::support::{LAUNCHER, World};

const OURS: &str = "From-the-layer.";

fn with_a_layer() -> Real {
    let real = Real::new();
    real.write(GLOBAL, OURS);
    real
}

/// Asserts that Codex picks the instructions of `winner`, with the launcher and without it.
#[track_caller]
fn assert_codex_picks(real: &Real, place: &World, args: &[&str], winner: &str) {
    for (program, ours) in [("env", 0), (LAUNCHER, 1)] {
        let sent = real.ask_with(place, program, &[&["codex"], args].concat(), "hello");
        let counts = [format!("Own-{winner}.").as_str(), "Own-", OURS].map(|text| sent.count(text));
        assert_eq!(counts, [1, 1, ours], "{program} codex {args:?} should pick {winner}");
    }
}

fn own(place: &str) -> String {
    format!("developer_instructions = \"Own-{place}.\"\n")
}

fn trust(dir: &World, level: &str) -> String {
    format!("[projects.\"{}\"]\ntrust_level = \"{level}\"\n", dir.dir)
}

fn configure(real: &Real, tables: &str) {
    real.write(".codex/config.toml", own("config") + &real.mock.codex_config() + tables);
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn codex_prefers_an_override_to_a_profile_to_its_config() {
    let real = with_a_layer();
    configure(&real, "");
    real.write(".codex/fast.config.toml", own("profile"));
    real.write(".codex/plain.config.toml", "");
    let place = real.at("work");
    for (args, winner) in [
        (&["-p", "plain"][..], "config"),
        (&["--profile=fast"], "profile"),
        (&["-p", "fast", "-c", "developer_instructions=Own-bare."], "bare"),
        (&["-c", &own("first"), "--config", "developer_instructions='Own-last.'"], "last"),
    ] {
        assert_codex_picks(&real, &place, args, winner);
    }
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn a_projects_codex_instructions_count_only_if_it_is_trusted() {
    let real = with_a_layer();
    real.write("blog/.codex/config.toml", own("project"));
    real.write("blog/api/.codex/config.toml", own("api"));
    real.write(".codex/fast.config.toml", own("profile"));
    let (blog, api) = (real.project("blog"), real.at("blog/api"));
    let worktree = blog.worktree("work", "other");
    real.write("work/.codex/config.toml", own("worktree"));
    real.write(".codex/trusting.config.toml", trust(&blog, "trusted"));
    let trusting = format!("projects={{\"{}\"={{trust_level=\"trusted\"}}}}", blog.dir);

    configure(&real, &trust(&real, "trusted"));
    assert_codex_picks(&real, &blog, &[], "config");
    assert_codex_picks(&real, &blog, &["-p", "trusting"], "project");
    assert_codex_picks(&real, &blog, &["-c", &trusting], "project");
    configure(&real, &trust(&blog, "untrusted"));
    assert_codex_picks(&real, &blog, &[], "config");
    configure(&real, &trust(&blog, "trusted"));
    assert_codex_picks(&real, &blog, &["-p", "fast"], "project");
    assert_codex_picks(&real, &blog, &["-c", &own("override")], "override");
    assert_codex_picks(&real, &blog, &["-C", "api"], "api");
    assert_codex_picks(&real, &worktree, &[], "worktree");
    configure(&real, &(trust(&blog, "trusted") + &trust(&api, "untrusted")));
    assert_codex_picks(&real, &api, &[], "project");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn a_codex_config_that_is_ignored_stays_ignored() {
    let real = with_a_layer();
    configure(&real, "");
    let provider =
        format!(r#"model_providers.m={{name="m",base_url="{}/v1",env_key="MOCK_KEY"}}"#, real.mock.url);
    // The flag belongs to `exec`, so it has to follow the prompt that the helper appends.
    real.script("bin/ignoring", &format!(r#"exec '{LAUNCHER}' "$@" --ignore-user-config"#));
    let words = ["codex", "-c", "model_provider=m", "-c", &provider];
    real.ask_with(&real.at("work"), real.path("bin/ignoring").as_str(), &words, "hello")
        .has_once(OURS)
        .lacks("Own-");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn claudes_append_flags_still_apply() {
    let real = with_a_layer();
    real.write("work/own.md", "Own-file.");
    let (text, file) = ("--append-system-prompt Own-text.", "--append-system-prompt-file=own.md");
    for flags in [text, file, &format!("{text} {file}")] {
        let sent = real.ask(&real.at("work"), &format!("claude {flags}"), "hello");
        let expected = [true, flags.contains(text), flags.contains(file)].map(usize::from);
        assert_eq!([OURS, "Own-text.", "Own-file."].map(|text| sent.count(text)), expected, "{flags}");
    }
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn pis_append_files_and_flag_still_apply() {
    let real = with_a_layer();
    real.write(".pi/agent/APPEND_SYSTEM.md", "Own-home.");
    real.write(".pi/agent/AGENTS.md", "Global-notes.");
    real.write("work/.pi/APPEND_SYSTEM.md", "Own-project.");
    for (line, own) in [
        ("pi --no-extensions", "Own-home."),
        ("pi --approve", "Own-project."),
        ("pi --system-prompt Terse. --append-system-prompt Own-flag.", "Own-flag."),
    ] {
        real.ask(&real.at("work"), line, "hello")
            .has_once(OURS)
            .has_once(own)
            .has_once("Own-")
            .has_once("Global-notes.");
    }
}
