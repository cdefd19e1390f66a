//! What a sync writes, what it keeps, and how it is undone.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use crate::fixture::*;
use crate::support::{PAN, World};

const CLAUDE_GLOBAL: &str = ".claude/CLAUDE.md";
const DEV_RULE: &str = "Add a dev rule";

#[test]
fn the_global_layer_is_rendered_for_each_harness_above_the_rules() {
    let world = World::new();
    world.write(GLOBAL, layer("global"));
    world.pan("sync").ok().silently();
    for harness in HARNESSES {
        let render = world.read(format!(".overdeck/context/{harness}-global.md"));
        assert_eq!(parts(&render, "global"), parts_for(harness));
        assert!(render.starts_with("global-for-all.\n"), "{render}");
        assert!(render.contains(".\n\n---\n\n## Overdeck Engineering Rules\n\n### "), "{render}");
        assert!(
            render.contains(RULE)
                && render.contains("Add a project rule")
                && !render.contains("scope: dev\n")
        );
    }
    assert_eq!(
        world.read(CLAUDE_GLOBAL),
        region(world.read(".overdeck/context/claude-global.md").trim_end())
    );
    assert!(!world.exists(".codex") && !world.exists(".pi") && !world.exists(".overdeck/backups"));
}

#[test]
fn a_missing_global_layer_is_seeded_with_words_that_no_agent_gets() {
    let world = World::new();
    world.pan("sync").ok();
    assert!(world.read(GLOBAL).contains("pan sync"));
    assert!(world.read(".overdeck/context/pi-global.md").starts_with("## Overdeck Engineering Rules\n"));
}

#[test]
fn dev_rules_apply_only_where_pan_was_built() {
    let world = World::new();
    world.pan("sync").ok();
    assert!(
        world.read(CLAUDE_GLOBAL).contains(DEV_RULE)
            && world.read(CLAUDE_GLOBAL).contains("Add a universal rule")
    );
    world.run("cp", [PAN, "bin/pan"]).ok();
    world.run(world.path("bin/pan").as_str(), ["sync"]).ok();
    assert!(world.read(CLAUDE_GLOBAL).contains(RULE) && !world.read(CLAUDE_GLOBAL).contains(DEV_RULE));
}

#[test]
fn a_rule_can_be_turned_off() {
    let world = World::new();
    world.write(CONFIG, "context:\n  rules:\n    context-sources: false\n");
    world.pan("sync").ok();
    for text in [world.read(CLAUDE_GLOBAL), launched(&world, "codex")] {
        assert!(!text.contains(RULE) && text.contains("Trusting a pack"), "{text}");
    }
}

#[test]
fn a_second_sync_changes_no_file_wherever_it_runs() {
    let shop = shop(&World::new());
    shop.write("shop/CLAUDE.md", "Notes\n");
    shop.pan("sync").ok();
    let before = files_below(&shop.home);
    for place in [&shop, &shop.at("elsewhere")] {
        place.pan("sync").ok().says("up to date");
        place.pan("sync --check").ok();
    }
    assert_eq!(files_below(&shop.home), before);
}

#[test]
fn check_names_what_is_stale_and_writes_nothing() {
    let shop = shop(&World::new());
    shop.pan("sync").ok();
    shop.write(PROJECT, "Newer.\n");
    let before = files_below(&shop.home);
    for line in ["sync --check", "context sync --check"] {
        shop.pan(line).fails("2 stale files").says("shop/CLAUDE.md").says("shop/AGENTS.md");
    }
    assert_eq!(files_below(&shop.home), before);
}

#[test]
fn ci_checks_a_clone_without_registering_it() {
    let shop = shop(&World::new());
    shop.pan("sync").ok();
    let ci = shop.with_env("OVERDECK_HOME", shop.path("empty"));
    ci.pan("context sync --check --layer project").ok();
    shop.write(PROJECT, "Newer.\n");
    ci.pan("context sync --check --layer project").fails("stale");
}

#[test]
fn pan_sync_restores_a_missing_pack_cache() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    world.pan("sync").ok();
    fs::remove_dir_all(world.path(".overdeck/packs")).unwrap();
    world.pan("sync --check").fails("tools");
    world.pan("sync").ok().says("tools: cached");
    assert_eq!(world.mounted("--pack tools"), ["tools/lint"]);
}

#[test]
fn a_project_without_a_layer_or_with_an_empty_one_is_left_alone() {
    let shop = shop(&World::new());
    shop.write("shop/CLAUDE.md", format!("{BEADS}{}", region("Old.")));
    let before = shop.read("shop/CLAUDE.md");
    shop.write(PROJECT, "\n");
    shop.pan("sync").ok().says("is empty");
    fs::remove_file(shop.path(PROJECT)).unwrap();
    shop.pan("sync").ok();
    assert_eq!((shop.read("shop/CLAUDE.md"), shop.exists("shop/AGENTS.md")), (before, false));
}

#[test]
fn a_layer_at_its_former_place_is_read() {
    let shop = shop(&World::new());
    fs::rename(shop.path("shop/.overdeck"), shop.path("shop/.pan")).unwrap();
    shop.pan("sync").ok();
    assert_eq!(parts(&shop.read("shop/CLAUDE.md"), "project"), "all claude");
}

#[test]
fn a_file_is_backed_up_unless_only_our_own_region_is_replaced() {
    let shop = shop(&World::new());
    let overdecks = region("Overdeck wrote this.");
    shop.write("shop/CLAUDE.md", "Notes\n");
    shop.write("shop/AGENTS.md", &overdecks);
    shop.pan("sync").ok().says("backup: ");
    shop.write(PROJECT, "Second.\n");
    shop.pan("sync").ok().never_says("backup");
    assert_eq!(backups(&shop, "shop/AGENTS.md"), [overdecks]);
    let stamp = shop.list(".overdeck/backups").concat().replace(|c: char| c.is_ascii_digit(), "0");
    assert_eq!(stamp, "0000-00-00T00-00-00-000Z");

    let edited = shop.read("shop/CLAUDE.md").replace("Second.", "Typed into the region.");
    shop.write("shop/CLAUDE.md", &edited);
    shop.pan("sync").ok();
    assert_eq!(backups(&shop, "shop/CLAUDE.md"), ["Notes\n", &edited]);
}

#[test]
fn beads_blocks_go_with_a_backup_unless_the_user_keeps_them() {
    let shop = shop(&World::new());
    shop.write(PROJECT, "Rule.\n");
    shop.write("shop/AGENTS.md", format!("Above\n{BEADS}\nBetween\n{BEADS}"));
    shop.write(CONFIG, "context:\n  keep_beads: true\n");
    shop.pan("sync").ok().never_says("Beads");
    let kept = shop.read("shop/AGENTS.md");
    assert_eq!(kept.matches(BEADS).count(), 2);

    shop.write(CONFIG, "");
    shop.pan("sync").ok().says("removed 2 Beads integration blocks").says("shop__AGENTS.md");
    assert_eq!(shop.read("shop/AGENTS.md"), format!("Above\nBetween\n{}", region("Rule.")));
    assert_eq!(backups(&shop, "shop/AGENTS.md").last(), Some(&kept));
}

#[test]
fn a_region_under_overdecks_former_name_is_replaced() {
    let shop = shop(&World::new());
    shop.write(PROJECT, "Rule.\n");
    shop.write("shop/CLAUDE.md", format!("Notes\n{}", region("Old.").replace("OVERDECK", "PANOPTICON")));
    shop.pan("sync").ok().says("backup: ");
    assert_eq!(shop.read("shop/CLAUDE.md"), format!("Notes\n\n{}", region("Rule.")));
}

#[test]
fn a_dotfile_that_every_harness_links_to_keeps_its_links_and_mode() {
    let world = World::new();
    world.write(GLOBAL, layer("global"));
    world.write("dotfiles/agents.md", "Notes\n");
    fs::set_permissions(world.path("dotfiles/agents.md"), Permissions::from_mode(0o640)).unwrap();
    for link in [CLAUDE_GLOBAL, ".codex/AGENTS.md"] {
        world.link(world.path("dotfiles/agents.md"), link);
    }
    world.pan("sync").ok();
    assert!(world.path(CLAUDE_GLOBAL).is_symlink());
    assert_eq!(world.path(CLAUDE_GLOBAL).metadata().unwrap().mode() & 0o777, 0o640);
    assert_eq!(parts(&world.read(CLAUDE_GLOBAL), "global"), "all");
    let added = HARNESSES.map(|harness| parts(&launched(&world, harness), "global"));
    assert_eq!(added, ["claude", "codex two", "all pi two"]);
}

#[test]
fn claude_config_dir_moves_the_global_region() {
    let world = World::new().with_env("CLAUDE_CONFIG_DIR", "~/work-claude");
    world.pan("sync").ok();
    assert!(world.read("work-claude/CLAUDE.md").contains(RULE) && !world.exists(".claude"));
    assert_eq!(launched(&world, "claude"), "");
}

#[test]
fn detach_restores_the_users_files_and_deletes_ours() {
    let shop = shop(&World::new());
    shop.write(CLAUDE_GLOBAL, "Mine, with no line end");
    shop.pan("sync").ok();
    shop.launch("--codex-home ~/agent codex").ok();
    assert!(shop.exists("agent/AGENTS.md"));
    let before = files_below(&shop.home);
    shop.pan("context detach --dry-run").ok().says("-project-for-all.").says("pi-global.md");
    assert_eq!(files_below(&shop.home), before);

    shop.at("elsewhere").pan("context detach").ok().says("delivery: launch");
    assert_eq!(shop.read(CLAUDE_GLOBAL), "Mine, with no line end");
    assert_eq!(git(&shop, "status --porcelain"), "?? .overdeck/\n");
    assert!(!shop.exists("agent/AGENTS.md"));
    shop.pan("context detach").ok().says("No file has a region");
}

#[test]
fn detach_leaves_no_link_dangling() {
    let shop = shop(&World::new());
    shop.write("shop/docs/agents.md", "");
    shop.link("docs/agents.md", "shop/AGENTS.md");
    shop.pan("sync").ok();
    assert!(shop.read("shop/docs/agents.md").contains(BEGIN));
    shop.pan("context detach").ok();
    assert_eq!(shop.read("shop/AGENTS.md"), "");
}

#[test]
fn delivery_by_launch_writes_no_harness_file() {
    let shop = shop(&World::new());
    shop.write(CONFIG, BY_LAUNCH);
    let untouched = format!("{BEADS}{}", region("Old."));
    shop.write("shop/CLAUDE.md", &untouched);
    shop.pan("sync").ok().says("run pan context detach");
    shop.pan("sync --check").ok();
    assert!(launched(&shop, "--codex-home ~/agent codex").contains(RULE));
    assert_eq!(shop.read("shop/CLAUDE.md"), untouched);
    assert!([".claude", "shop/AGENTS.md", "agent/AGENTS.md"].iter().all(|path| !shop.exists(path)));
}
