//! A launch reuses an earlier decision only while every input is as it was.

use std::fs;
use std::os::unix::fs::MetadataExt;

use crate::support::{World, skill};

const MEMOS: &str = ".overdeck/cache/decisions-v1";

/// In an issue's worktree, with a toggle at each level, a team file, layers and a native skill.
fn busy_checkout() -> World {
    let world = World::new();
    let tools = world.pack("tools", &["aaa", "bbb", "ccc", "ddd"]);
    let shop = world.project("shop");
    shop.pan("project add --issue-prefix SH").ok();
    shop.pan("skills set --pack tools on --project .").ok();
    world.write("first-commit", tools.head());
    tools.skill("eee").commit();
    shop.pan("skills pack update tools --yes").ok();
    world.write("second-commit", tools.head());
    shop.pan("skills export").ok();
    world.write("shop/.overdeck/context/project.md", "Prices are in cents.\n");
    world.write(".overdeck/context/global.md", "Be brief.\n");
    world.write(".claude/skills/own/SKILL.md", skill("own"));
    shop.run("git", ["checkout", "-qb", "sh-1"]).ok();
    for line in ["own off", "tools/bbb off --issue SH-1", "tools/ccc off --worktree"] {
        shop.pan(&format!("skills set {line}")).ok();
    }
    shop
}

/// Writing a memo replaces it by rename.
fn memos(world: &World) -> Vec<(u64, i64)> {
    let of = |name: &String| {
        world.path(MEMOS).join(name).metadata().map(|it| (it.ino(), it.mtime_nsec())).unwrap()
    };
    world.list(MEMOS).iter().map(of).collect()
}

/// The arguments of a launch that is shown to have reused a decision.
fn settled(world: &World) -> String {
    world.launch("claude").ok();
    let (decided, before) = (world.launch("claude").ok().silently(), memos(world));
    assert_eq!(world.launch("claude").ok().stdout, decided.stdout);
    assert!(!before.is_empty() && memos(world) == before, "the decision was made again");
    decided.stdout.clone()
}

fn assert_next_launch_differs(world: &World, before: &str, edit: &str) {
    let next = world.launch("claude").ok().stdout.clone();
    assert_ne!(next, before, "{edit} did not show");
    fs::remove_dir_all(world.path(MEMOS)).unwrap();
    assert_eq!(next, world.launch("claude").ok().stdout, "{edit}");
}

#[test]
fn an_edit_to_any_file_shows_at_the_next_launch_at_the_same_size_inode_and_time() {
    let shop = busy_checkout();
    let worktree = format!(".overdeck/worktrees/{}", shop.list(".overdeck/worktrees")[0]);
    let (first, second) = (shop.read("first-commit"), shop.read("second-commit"));
    for (file, old, new) in [
        (".overdeck/config.yaml", "own:", "won:"),
        (".overdeck/projects.yaml", "issue_prefix: SH", "issue_prefix: XY"),
        ("shop/.pan/skill-overrides/SH-1.yaml", "tools/bbb", "tools/ddd"),
        (&worktree, "tools/ccc", "tools/ddd"),
        ("shop/.git/HEAD", "sh-1", "sh-2"),
        ("shop/.overdeck/packs.yaml", &second, &first),
        ("shop/.overdeck/context/project.md", "cents", "euros"),
        (".overdeck/context/global.md", "brief", "exact"),
    ] {
        let (before, text) = (settled(&shop), shop.read(file));
        let modified = shop.path(file).metadata().unwrap().modified().unwrap();
        let overwrite = |text: &str| {
            fs::write(shop.path(file), text).unwrap();
            fs::File::open(shop.path(file)).unwrap().set_modified(modified).unwrap();
        };
        overwrite(&text.replace(old, new));
        assert_next_launch_differs(&shop, &before, file);
        overwrite(&text);
    }
}

#[test]
fn so_do_variables_new_files_and_links_that_lead_elsewhere() {
    let shop = busy_checkout();
    shop.write("shop/.git/HEAD", "ref: refs/heads/main\n");
    let before = settled(&shop);
    assert_next_launch_differs(&shop.with_env("OVERDECK_ISSUE_ID", "SH-1"), &before, "a variable");

    shop.write("shop/.git/HEAD", "ref: refs/heads/2-login\n");
    let before = settled(&shop);
    shop.write("shop/.pan/skill-overrides/SH-2.yaml", "skills:\n  tools/aaa: false\n");
    assert_next_launch_differs(&shop, &before, "a new issue file");

    let inner = shop.at("shop/inner");
    shop.at("elsewhere");
    // Enough of them side by side that their parent is listed.
    let crowd: String =
        (0..20).map(|n| format!("  p{n}:\n    path: {}\n", shop.at(&format!("p{n}")).dir)).collect();
    shop.link("elsewhere", "link");
    shop.write(
        ".overdeck/projects.yaml",
        shop.read(".overdeck/projects.yaml") + &crowd + "  linked:\n    path: ~/link\n",
    );
    let before = settled(&inner);
    shop.link("shop/inner", "link");
    assert_next_launch_differs(&inner, &before, "a project's link");
}

#[test]
fn a_mount_that_is_gone_is_built_again() {
    let shop = busy_checkout();
    let before = settled(&shop);
    for dir in [".overdeck/packs/mounts", ".overdeck/cache/units-v1"] {
        fs::remove_dir_all(shop.path(dir)).unwrap();
        let plugin = shop.launch("claude").ok().silently().value_of("--plugin-dir");
        assert!(shop.exists(format!("{plugin}/skills/ddd/SKILL.md")));
        assert_eq!(settled(&shop), before);
    }
}

#[test]
fn a_damaged_memo_is_not_believed() {
    let shop = busy_checkout();
    let before = settled(&shop);
    let file = format!("{MEMOS}/{}", shop.list(MEMOS)[0]);
    let whole = shop.read(&file);
    for damaged in [whole.replace("cents", "euros"), whole[..whole.len() / 2].to_owned(), String::new()] {
        assert_ne!(damaged, whole);
        shop.write(&file, damaged);
        assert_eq!(shop.launch("claude").ok().silently().stdout, before);
    }
}
