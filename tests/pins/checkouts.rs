//! Toggles for one checkout, and issues that are numbers.

use crate::support::World;

fn shop() -> (World, World) {
    let world = World::new();
    world.pack("tools", &["lint"]);
    let shop = world.project("shop");
    (world, shop)
}

#[test]
fn a_worktree_value_ranks_between_launch_and_issue_and_stays_out_of_the_checkout() {
    let (world, shop) = shop();
    let work = shop.worktree("work", "shop-7");
    world.pan("skills set --pack tools off --issue SHOP-7").ok();
    work.pan("skills set --pack tools on --worktree").ok().says("on at worktree");
    assert_eq!((work.mounted(""), shop.mounted("")), (vec!["tools/lint".into()], vec![]));
    assert_eq!(work.mounted("--pack tools=off"), [""; 0]);
    work.pan("status").ok().says("on (worktree)");
    assert_eq!(work.run("git", ["status", "--porcelain"]).ok().stdout, "");

    work.pan("skills set --pack tools inherit --worktree").ok();
    assert_eq!(work.mounted(""), [""; 0]);
    shop.git(&format!("worktree remove {}", work.dir));
    world.pan("skills pack gc").ok().says("deleted checkout");
    world.pan("skills set --pack tools on --worktree").fails("is not in a git checkout");
}

#[test]
fn a_number_is_an_issue_of_the_project() {
    let (world, shop) = shop();
    shop.pan("skills set --pack tools on --issue 123").ok().says("issue SHOP-123");
    for issue in ["123", "#123", "shop-123"] {
        assert_eq!(shop.mounted(&format!("--issue {issue}")), ["tools/lint"], "{issue}");
    }
    world.pan("skills set --pack tools on --issue 123").fails("a number needs a project");
    world.launch("--issue 123 claude").ok().warns("a number needs a project");

    shop.pan("skills set --pack tools on --issue 12").ok();
    for (branch, issue) in [
        ("123-fix-login", Some("SHOP-123")),
        ("fix/123-login", Some("SHOP-123")),
        ("2026-12-release", None),
        ("124-other", None),
    ] {
        shop.git(&format!("checkout -q -b {branch}"));
        assert_eq!(shop.plan("claude")["issue"].as_str(), issue, "{branch}");
    }
}

#[test]
fn a_project_without_a_prefix_has_numbered_issues_too() {
    let (world, _) = shop();
    let site = world.project("web3");
    site.pan("skills set --pack tools on --issue #5").ok();
    site.git("checkout -q -b 5-fix");
    assert_eq!(site.mounted(""), ["tools/lint"]);
}

#[test]
fn a_new_worktree_at_an_old_path_starts_afresh() {
    let (world, shop) = shop();
    let work = shop.worktree("work", "one");
    world.run("touch", ["-t", "202001010000", "work/.git"]).ok();
    work.pan("skills set --pack tools on --worktree").ok();
    assert_eq!(work.mounted(""), ["tools/lint"]);
    shop.git(&format!("worktree remove {}", work.dir));
    assert_eq!(shop.worktree("work", "two").mounted(""), [""; 0]);
}
