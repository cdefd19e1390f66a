//! Settings files as people write them.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::World;

const CONFIG: &str = ".overdeck/config.yaml";
const PROJECTS: &str = ".overdeck/projects.yaml";

#[test]
fn any_way_of_saving_reads_alike_and_an_edit_keeps_the_style() {
    let world = World::new();
    world.pack("tools", &["fmt", "lint"]);
    let shop = world.at("shop");
    let clean =
        "# mine\nprojects:\n  shop:\n    path: ~/shop # here\n    skill_pack_overrides:\n      tools: true\n";
    let variants = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace("  ", "    "),
        format!("---\n{}", clean.trim_end()),
        clean.replace("tools", "\"tools\"").replace("shop:", "'shop':"),
        clean.replace("true", "on"),
        clean.replace("true", "Yes"),
        "# mine\nprojects: {shop: {path: ~/shop, skill_pack_overrides: {tools: true}}} # here\n".into(),
    ];
    for text in variants {
        world.write(PROJECTS, &text);
        assert_eq!(shop.mounted(""), ["tools/fmt", "tools/lint"], "{text:?}");
        shop.pan("skills set tools/fmt off --project shop").ok();
        assert_eq!(shop.mounted(""), ["tools/lint"], "{text:?}");
        shop.pan("skills set tools/fmt inherit --project shop").ok();
        assert_eq!(world.read(PROJECTS).trim_end(), text.trim_end());
    }
}

#[test]
fn empty_files_and_maps_take_their_first_entry() {
    let world = World::new();
    let repo = world.repo("repos/tools");
    repo.skill("lint").commit();
    for text in [
        "",
        "# only a note",
        "---\n",
        "skills:\n",
        "skills: ~\n",
        "skills: {}\n",
        "skills:\n  packs:\n  overrides: ~\n",
    ] {
        world.write(CONFIG, text);
        world.launch("claude").ok().silently();
        repo.add("tools").ok();
        assert_eq!(world.mounted("--pack tools"), ["tools/lint"], "{text:?}");
        assert_eq!(world.read(CONFIG).contains("# only a note"), text.starts_with('#'));
    }
}

#[test]
fn text_that_looks_like_a_number_stays_as_typed() {
    let world = World::new();
    let repo = world.repo("repos/numbers");
    repo.skill("lint").commit().git("tag 1.10");
    repo.add("123 --ref 1.10").ok();
    let digits = "0123456789".repeat(4);
    let entry = |id, commit| format!("    {id}: {{url: {}, ref: 1.10, commit: {commit}}}\n", repo.dir);
    world.write(
        CONFIG,
        format!("skills:\n  packs:\n{}{}", entry("123", repo.head()), entry("456", digits.clone())),
    );
    world.pan("skills set --pack 123 on").ok();
    assert_eq!(world.mounted(""), ["123/lint"]);
    let packs = world.pan("skills pack list --offline --json").ok().json();
    assert_eq!([&packs[0]["id"], &packs[0]["ref"], &packs[1]["commit"]], ["123", "1.10", &digits]);
}

#[test]
fn merges_are_read_and_an_edit_through_one_is_refused() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    let text = "projects:\n  a: &base\n    path: ~/a\n    skill_pack_overrides: {tools: true}\n  b:\n    <<: *base\n    path: ~/b\n";
    world.write(PROJECTS, text);
    assert_eq!(world.at("b").mounted(""), ["tools/lint"]);
    world.pan("skills set --pack tools off --project a").fails("YAML anchor");
    assert_eq!(world.read(PROJECTS), text);
}

#[test]
fn an_edit_keeps_a_dotfiles_link_the_mode_and_other_keys() {
    let world = World::new();
    let repo = world.pack("tools", &["lint"]);
    let text =
        format!("theme: dark\n{}      mcp: true\n  pack_groups:\n    mine: [tools]\n", world.read(CONFIG));
    world.write("dotfiles/config.yaml", text);
    fs::set_permissions(world.path("dotfiles/config.yaml"), fs::Permissions::from_mode(0o640)).unwrap();
    world.link("../dotfiles/config.yaml", CONFIG);
    let expected = world.read(CONFIG).replace(&repo.head(), &repo.commit().head());
    world.pan("skills pack update tools --yes").ok();
    assert_eq!(world.read("dotfiles/config.yaml"), expected);
    assert!(world.path(CONFIG).is_symlink());
    assert_eq!(world.path(CONFIG).metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_broken_file_is_named_by_line_never_overwritten_and_mounts_nothing() {
    for file in [CONFIG, PROJECTS, "shop/.pan/skill-overrides/SHOP-1.yaml"] {
        let world = World::new();
        world.pack("tools", &["lint"]);
        let shop = world.project("shop");
        shop.pan("skills set --pack tools on").ok();
        let broken = "fine: true\nlist: [a, b]]\n";
        world.write(file, broken);
        let place = format!("{file}:2");
        shop.pan("skills set --pack tools off --issue SHOP-1").fails(&place);
        shop.pan("skills list --issue SHOP-1").fails(&place);
        let launched = shop
            .launch("--issue SHOP-1 claude hello")
            .ok()
            .warns("[launcher] WARNING: skill packs not applied")
            .warns(&place);
        assert_eq!((launched.args(), launched.stderr.lines().count()), (vec!["hello"], 1));
        assert_eq!(world.read(file), broken);
    }
}

#[test]
fn one_unusable_registry_entry_costs_only_that_pack() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    world.write(
        CONFIG,
        world.read(CONFIG)
            + "    odd: {url: x, ref: main, commit: abc}\n  pack_overrides: {tools: true, odd: true}\n",
    );
    assert_eq!(world.mounted(""), ["tools/lint"]);
    world.launch("claude").ok().warns("pack odd has an unusable entry in config.yaml, line 7");
    world.pan("skills pack remove odd").ok();
    world.launch("claude").ok().silently();
}

#[test]
fn issue_files_follow_overdecks_records_repository_and_keep_its_keys() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    let project = "{path: ~/shop, issue_prefixes: [US], pan_records: {repo: infra}, workspace: {repos: [{name: infra, path: ops}]}}";
    world.write(PROJECTS, format!("projects:\n  shop: {project}\n"));
    let file = "shop/ops/.pan/skill-overrides/US12.yaml";
    world.write(file, "# Overrides\nissue: US12\npipeline: deft\n");
    world.pan("skills set --pack tools on --issue us12").ok();
    assert_eq!(world.mounted("--issue US12"), ["tools/lint"]);
    world.pan("skills set --pack tools inherit --issue us12").ok();
    assert_eq!(world.read(file), "# Overrides\nissue: US12\npipeline: deft\n");
}
