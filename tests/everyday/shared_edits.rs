//! Edits in a team file.

use crate::fixtures::{PLAN, long_skill, planner};
use crate::support::{Repo, World};

const PATCH: &str = "shop/.overdeck/edits/kit/skills/plan/SKILL.md.patch";

/// The exporter, and a colleague in the same checkout who has imported the pack without the edit.
fn exported() -> (World, World, Repo) {
    let world = World::new();
    let (repo, shop) = (planner(&world), world.checkout("shop"));
    let colleague = shop.with_env("OVERDECK_HOME", world.path("colleague"));
    shop.pan("add ~/src/kit --yes --allow-code").ok();
    shop.pan("export").ok();
    colleague.pan("import --yes --allow-code").ok();

    shop.typing("s/First/Ours/").pan("edit kit/plan --yes").ok();
    shop.typing("s/ABOUT/Personal/").pan("edit kit/use-kit --global --yes").ok();
    shop.pan("export").ok().says("+ edits/kit/skills/plan/SKILL.md.patch").never_says("use-kit");
    (shop, colleague, repo)
}

#[test]
fn a_patch_applies_once_it_is_imported_and_renews_no_consent() {
    let (shop, colleague, repo) = exported();
    repo.git(&format!("apply --check {}", shop.path(PATCH)));
    shop.launch("claude").ok().silently();
    shop.pan("import --check").ok();

    colleague.launch("claude").ok().warns("run pan import");
    assert_eq!(colleague.plan_says(), "First. Second. Third.");
    colleague.pan("import --check").fails("run pan import").says("not trusted as it is");
    colleague.pan("export").fails("run pan import first");
    colleague.pan("import").fails("re-run with --yes").says("+Ours.");

    colleague.pan("import --yes").ok().warns("pan allow kit");
    assert_eq!((colleague.plan_says(), colleague.hooks_print()), ("Ours. Second. Third.".into(), vec![]));
    colleague.typing("s/Second/Too/").pan("edit kit/plan --yes").ok();
    assert_eq!(colleague.hooks_print(), [""; 0], "an edit on top of it renews nothing either");
    colleague.pan("edit kit --reset --yes").ok();

    colleague.pan("import --yes --allow-code").ok();
    assert_eq!(colleague.hooks_print(), ["one"]);
    repo.file(PLAN, long_skill("plan", &["First.", "Second.", "Last."])).commit();
    colleague.pan("update --yes --allow-code").ok().says("carries over");
    assert_eq!(
        (colleague.plan_says(), colleague.hooks_print()),
        ("Ours. Second. Last.".into(), vec!["one".into()])
    );
}

#[test]
fn a_patch_that_has_changed_is_not_trusted_unless_only_its_line_breaks_have() {
    let (shop, colleague, _repo) = exported();
    colleague.pan("import --yes --allow-code").ok();
    shop.write(PATCH, format!("\u{feff}{}", shop.read(PATCH).replace('\n', "\r\n")));
    colleague.launch("claude").ok().silently();

    shop.write(PATCH, shop.read(PATCH).replace("Ours", "Planted"));
    colleague.launch("claude").ok().warns("not trusted it as it is");
    assert_eq!([colleague.plan_says(), shop.plan_says()], ["First. Second. Third.", "Ours. Second. Third."]);
}

#[test]
fn a_colleagues_later_version_reaches_the_first_author_and_a_reset_reaches_the_team() {
    let (shop, colleague, _repo) = exported();
    colleague.pan("import --yes --allow-code").ok();
    colleague.typing("s/Third/Better/").pan("edit kit/plan --yes").ok();
    assert_eq!(colleague.hooks_print(), ["one"]);
    colleague.pan("export").ok();
    shop.pan("import --yes --allow-code").ok();
    assert_eq!(shop.plan_says(), "Ours. Second. Better.");

    shop.pan("edit kit/plan --reset --yes").ok().says("pan export");
    assert_eq!(shop.plan_says(), "First. Second. Third.");
    shop.pan("export").ok();
    assert!(!shop.exists("shop/.overdeck/edits"));
}

#[test]
fn a_team_file_names_no_patch_outside_its_own_directory() {
    let (shop, colleague, _repo) = exported();
    shop.write("elsewhere.patch", shop.read(PATCH));
    shop.link(shop.path("elsewhere.patch"), PATCH);
    colleague.pan("import --yes").exits(1);
    assert_eq!(colleague.plan_says(), "First. Second. Third.");

    let file = shop.read("shop/.overdeck/packs.yaml");
    shop.write(
        "shop/.overdeck/packs.yaml",
        file.replace("edits/kit/skills/plan/SKILL.md", "edits/../../../elsewhere"),
    );
    colleague.pan("import --yes").fails("is not a .patch file under edits/");
}
