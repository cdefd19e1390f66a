//! The checks, the preview and the first render.

use super::{PACK, STATE, added, interrupted, registry, render, steps};
use crate::fakes::{self, skills_of, with_bare_path};
use crate::support::{World, skill};

const DEFAULT: &str = "context-restore context-save deslop-shared-libs design-motion diagram health investigate \
    ios-clean ios-design-review ios-fix ios-qa ios-sync landing-report learn plan-ceo-review plan-devex-review \
    plan-eng-review retro review test-audit verify write-skill";
const OPT_IN: &str = "autoplan benchmark-models captain careful codex cso document-generate document-release \
    eval-plan freeze guard modernize ubicloud unfreeze";
const BROWSER: &str = "benchmark browse devex-review make-pdf qa qa-only scrape skillify spec";
const BROWSER_OPT_IN: &str = "canary design-consultation design-html design-review design-shotgun \
    land-and-deploy office-hours plan-design-review ship";
const EXCLUDED: &str = "connect-chrome gstack-upgrade plan-tune setup-deploy setup-gbrain sync-gbrain \
    open-gstack-browser pair-agent setup-browser-cookies";

#[test]
fn each_of_the_five_classes_mounts_when_it_should() {
    let world = World::new();
    let repo = fakes::gstack(&world);
    let all = [DEFAULT, OPT_IN, BROWSER, BROWSER_OPT_IN, EXCLUDED].join(" ");
    for name in all.split(' ') {
        repo.file(&format!("{name}/SKILL.md"), skill("named-otherwise"));
    }
    let preview = repo.commit().add("gstack").ok();
    preview
        .says(&format!("Skills       36 (14 opt-in: {})\n", OPT_IN.replace(' ', ", ")))
        .says("Not mounted  27 in all:\n");

    let each: String = all.split(' ').map(|name| format!("--skill gstack/{name} ")).collect();
    let expect = |options: &str, classes: &[&str]| {
        assert_eq!(world.mounted(options), skills_of("gstack", &classes.join(" ")));
    };
    expect("", &[]);
    expect("--pack gstack", &[DEFAULT]);
    expect(&each, &[DEFAULT, OPT_IN]);
    world.pan("skills pack browser gstack --yes").ok();
    expect("--pack gstack", &[DEFAULT, BROWSER]);
    expect(&each, &[DEFAULT, OPT_IN, BROWSER, BROWSER_OPT_IN]);
}

#[test]
fn the_preview_names_all_that_can_run_and_nothing_runs_without_consent() {
    let world = World::new();
    let repo = fakes::gstack(&world);
    for unrendered in ["test/run.sh", ".github/ci.sh", "node_modules/x/install.sh"] {
        repo.script(unrendered, "");
    }
    repo.file("lib/env.sh", "")
        .script("review/test/helper", "")
        .file("novel/SKILL.md", skill("novel"))
        .link("../review/SKILL.md", "learn/SKILL.md")
        .link("review", "connect-chrome")
        .link("review", "second-name")
        .link("../../review", "docs/deep/link")
        .commit();
    let preview =
        world.pan(&format!("skills pack add gstack {}", repo.dir)).fails("re-run with --yes").stdout;
    let preview = preview.replace(&repo.head(), "<commit>").replace(&repo.head()[..7], "<short>");
    insta::assert_snapshot!(preview.replace(world.home.as_str(), "~"));
    assert_eq!((steps(&world).len(), registry(&world).as_str()), (0, ""));
}

#[test]
fn trusting_renders_once_and_launches_mount_the_render() {
    let (world, repo) = added("");
    let (render, state) = (world.path(render(&repo)), world.path(STATE));
    let extraction = world.path(PACK).join(repo.head());
    assert_eq!(
        world.read("setup.log"),
        format!("{extraction} --pack-root {render} --pack-state-root {state}\n")
    );

    let launch = world.launch("--skill gstack/careful claude").ok().silently();
    let mounted = |path: &str| world.read(format!("{}/skills/{path}", launch.value_of("--plugin-dir")));
    assert!(mounted("review/SKILL.md").contains(&format!("Run {render}/bin/gstack-config in {state}.")));
    assert!(mounted("careful/SKILL.md").contains(&format!("{render}/careful/bin/check.sh")));
    assert_eq!(world.plan("codex")["mount"], world.plan("claude")["mount"]);
    assert_eq!(steps(&world).len(), 1);
    world.pan("skills pack verify gstack").ok();
    world.pan("skills pack allow-code gstack off").fails("its code is trusted with its commit");
}

#[test]
fn a_commit_without_pack_mode_is_refused_before_the_question() {
    let world = World::new();
    let repo = fakes::gstack(&world);
    for modes in ["", "{}", r#"{"packMode": 2}"#, r#"{"packMode": "1"}"#, r#"{"packMode": true}"#, "[1]"] {
        repo.file("pack-mode.json", modes).commit();
        repo.add("gstack").fails("has no pack-mode.json with packMode: 1").never_says("Pack gstack");
    }
    assert_eq!((steps(&world).len(), registry(&world).as_str()), (0, ""));
}

#[test]
fn a_missing_or_broken_bun_is_refused_before_the_question() {
    let world = World::new();
    let add = format!("skills pack add gstack {} --yes", fakes::gstack(&world).dir);
    let message = "pack gstack needs bun on PATH (https://bun.sh)";
    world.script("bin/bun", "exit 1");
    world.pan(&add).fails(message).never_says("Pack gstack");
    std::fs::remove_file(world.path("bin/bun")).unwrap();
    with_bare_path(&world).pan(&add).fails(message);
    assert!(steps(&world).is_empty());
}

#[test]
fn a_home_that_setup_would_refuse_is_named_before_the_question() {
    let world = World::with_home("my home");
    let repo = fakes::gstack(&world);
    repo.add("gstack").fails("its setup refuses ' ' in a path").warns("set OVERDECK_HOME");
    assert!(steps(&world).is_empty());
}

#[test]
fn a_failed_render_registers_nothing_and_quotes_its_last_twenty_lines() {
    let world = World::new();
    let repo = fakes::gstack(&world);
    let add = format!("skills pack add gstack {} --yes", repo.dir);
    let failed = world.with_env("SETUP_FAULT", "--pack-root:fail").pan(&add);
    failed.fails("the render of pack gstack failed\n  | complaint 11.\n").warns("  | complaint 30.\n");
    world.with_env("SETUP_FAULT", "--pack-root:no-marker").pan(&add).fails("did not write .gstack-pack.json");
    assert_eq!((world.list(format!("{PACK}/render")).len(), registry(&world).as_str()), (0, ""));
    world.pan(&add).ok();
}

#[test]
fn ctrl_c_ends_all_that_setup_started_and_registers_nothing() {
    let world = World::new();
    let add = format!("skills pack add gstack {} --yes", fakes::gstack(&world).dir);
    interrupted(&world, &add, "--pack-root").exits(130).warns("render of pack gstack did not finish");
    assert_eq!((world.list(format!("{PACK}/render")).len(), registry(&world).as_str()), (0, ""));
    world.pan(&add).ok();
}
