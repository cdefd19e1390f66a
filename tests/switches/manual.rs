//! `pan on --manual`.

use crate::fixtures::{ALL_PARTS, HARNESSES, kit, shop, shop_with};
use crate::support::{World, skill};

#[test]
fn it_costs_what_it_would_if_it_were_off() {
    let shop = shop();
    let tokens = || shop.pan("status --json").ok().json()["tokensByHarness"].clone();
    let listed = tokens();
    shop.pan("off kit/deploy").ok();
    let off = tokens();

    shop.pan("on kit/deploy --manual").ok().says("kit/deploy: manual at project shop");
    assert_eq!(tokens(), off);
    assert!(HARNESSES.iter().all(|harness| off[harness].as_u64() < listed[harness].as_u64()));
    shop.pan("status").ok().says("kit/deploy: manual (project)");
    shop.pan("list kit").ok().says("manual");
    shop.launch("--dry-run claude").ok().says("kit/deploy: manual (project)");
}

#[test]
fn a_plain_toggle_at_that_level_or_a_narrower_one_undoes_it() {
    let shop = shop();
    shop.pan("on kit --manual").ok();
    assert_eq!(shop.manual("claude"), ["kit/build", "kit/deploy", "kit/ship"]);
    assert_eq!(shop.parts("claude"), ALL_PARTS);

    shop.pan("on kit/build --worktree").ok();
    shop.pan("on kit/ship --issue SHOP-1").ok();
    assert_eq!(shop.manual("--issue SHOP-1 claude"), ["kit/deploy"]);
    assert_eq!(shop.manual("--pack kit --skill kit/ship=manual claude"), ["kit/ship"]);

    shop.pan("on kit").ok();
    assert_eq!(shop.manual("claude"), [""; 0]);
    assert!(!shop.read(".overdeck/projects.yaml").contains("manual"));
}

#[test]
fn what_cannot_be_manual_is_refused_or_named() {
    let world = World::new();
    let repo = kit(&world);
    repo.file("agents/checker.md", skill("checker"));
    let shop = shop_with(&world, &repo);
    shop.write(".claude/skills/mine/SKILL.md", skill("mine"));

    shop.pan("on mine --manual").fails("only a pack's skills and commands can");
    shop.pan("on kit/servers/db --manual").fails("cannot be manual");
    shop.launch("--skill mine=manual claude").exits(2).warns("can be manual");
    shop.pan("on kit/* --manual").ok().says("the model is still told of kit/checker");
    assert_eq!(shop.manual("claude"), ["kit/build", "kit/deploy", "kit/ship"]);
}

#[test]
fn the_advice_on_overflow_offers_it_and_it_helps() {
    let world = World::new();
    let repo = world.repo("src/large");
    for number in 0..80 {
        let text = format!("---\ndescription: {}\n---\nText.\n", "Does a thing well. ".repeat(30));
        repo.file(&format!("skills/s{number}/SKILL.md"), text);
    }
    let shop = shop_with(&world, &repo);

    shop.pan("on large").ok().warns("pan on large/SKILL --manual");
    shop.pan("on large/s* --manual").ok().silently();
}
