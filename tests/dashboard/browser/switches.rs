//! A click is stored at the level that is shown, and what is shown is true.

use std::fs;

use super::engines::Engine;
use super::page::{DOWN, Page, id, result};
use super::{NAMES, in_both_browsers};
use crate::support::{World, skill};

const PROJECTS: &str = ".overdeck/projects.yaml";

in_both_browsers!(
    a_click_right_after_typing_an_issue_goes_to_that_issue,
    an_open_text_follows_its_pack_to_a_new_commit,
    a_switch_leaves_the_arrow_keys_and_an_open_text_alone,
);

fn a_click_right_after_typing_an_issue_goes_to_that_issue(engine: Engine) {
    let world = World::new();
    world.pack("tools", &["lint", "test"]);
    let shop = world.project("shop");
    let (projects, page) = (world.read(PROJECTS), Page::open_in(engine, &shop, ""));
    page.shows(&result("pack:tools"), "Off default");

    page.type_into("#issue", "shop-7").click_at_once(&id("pack:tools:on"));
    page.shows("h1", "issue SHOP-7").shows(&result("pack:tools"), "On issue");
    page.type_into("#issue", "1").click(&id("skill:tools/lint:on"));
    page.shows("h1", "issue SHOP-71").shows(&result("skill:tools/lint"), "On issue");

    // Half an id is no level, and neither is one that no project owns.
    page.replace("#issue", "shop-").shows("#skills-summary", "Finish the id").hides(".toggle input:enabled");
    page.replace("#issue", "other-1").shows("#error", "no registered project owns").hides(NAMES);

    assert_eq!(shop.mounted("--issue SHOP-7"), ["tools/lint", "tools/test"]);
    assert_eq!(shop.mounted("--issue SHOP-71"), ["tools/lint"]);
    assert_eq!((world.read(PROJECTS), world.mounted("").len()), (projects, 0));
}

fn an_open_text_follows_its_pack_to_a_new_commit(engine: Engine) {
    let world = World::new();
    let repo = world.pack("tools", &["lint"]);
    let page = Page::open_in(engine, &world, "");
    page.click(&id("skill:tools/lint:read")).shows(".skill pre", "BODY-lint");
    page.away(|| {
        repo.file("skills/lint/SKILL.md", skill("lint") + "A new step.\n").commit();
        world.pan("skills pack update tools --yes").ok();
    });
    page.shows(&id("pack:tools"), &format!("Commit {}", &repo.head()[..7]))
        .shows(".skill pre", "A new step.");
}

fn a_switch_leaves_the_arrow_keys_and_an_open_text_alone(engine: Engine) {
    let world = World::new();
    for number in 0..40 {
        let name = format!("s{number:02}");
        world.write(&format!(".claude/skills/{name}/SKILL.md"), skill(&name) + &"A line.\n".repeat(200));
    }
    let page = Page::open_in(engine, &world, "");
    page.click(&id("skill:s00:read")).shows(".skill pre", "A line.");
    page.evaluate("document.querySelector('.skill pre').scrollTop = 500");
    page.click(&id("skill:s00:off")).shows(&result("skill:s00"), "Off global");
    page.holds("document.querySelector('.skill pre').scrollTop == 500");

    let before = page.evaluate("scrollY");
    page.press(DOWN).holds(&format!("scrollY > {before}"));
    page.click(&id("skill:s01:off")).shows(&result("skill:s01"), "Off global");
    assert_eq!(world.plan("claude")["hiddenSkills"], serde_json::json!(["s00", "s01"]));
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn without_shims_the_page_says_what_status_says() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    let route = format!("{}, not through pan-launch", world.path("bin/claude"));
    world.pan("status").ok().says(&route);
    let page = Page::open(&world, "");
    page.click(&id("pack:tools:on"))
        .shows("#toast", "only to launches through pan-launch")
        .shows("main", &route);

    world.pan("install").ok();
    drop(page);
    let page = Page::open(&world.with_path_first(".overdeck/bin"), "");
    page.click(&id("pack:tools:inherit")).shows("#toast", "from the next launch").hides("#bypasses");
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn a_misspelt_value_and_a_lost_project_are_named() {
    let world = World::new();
    world.project("shop");
    world.write(".overdeck/config.yaml", "skills:\n  overrides:\n    lint: ture\n");
    fs::remove_dir_all(world.path("shop")).unwrap();
    let page = Page::open(&world, "");
    for complaint in
        ["config.yaml:3: `lint` is neither on nor off", &format!("no directory {}", world.path("shop"))]
    {
        world.pan("doctor").ok().says(complaint);
        page.shows("main", complaint);
    }
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn a_broken_file_leaves_its_error_and_nothing_stale() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    let (shop, _blog) = (world.project("shop"), world.project("blog"));
    let page = Page::open(&shop, "");
    page.lists(NAMES, &["tools/lint"]);
    let whole = world.read(PROJECTS);
    world.write(PROJECTS, format!("{whole} bad: [\n"));
    page.choose("blog").shows("#error", "projects.yaml:").hides(NAMES).hides(".command");
    page.click("#context-link").shows("#error", "projects.yaml:").hides("#text");

    world.write(PROJECTS, whole);
    page.click("#skills-link").hides("#error").shows("h1", "project blog");
    // Nor does something else that goes well clear an error.
    fs::remove_file(world.path(".overdeck/config.yaml.lock")).unwrap();
    world.at(".overdeck/config.yaml.lock");
    page.choose("Global")
        .shows("h1", "Global")
        .click(&id("pack:tools:on"))
        .shows("#error", "config.yaml.lock");
    page.click(".command button").shows("#toast", "Copied").shows("#error", "config.yaml.lock");
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn a_worktree_is_seen_with_its_own_skills_layer_and_level() {
    let world = World::new();
    let tree = world.project("shop").worktree("tree", "topic");
    world.write("tree/.claude/skills/local/SKILL.md", skill("local"));
    world.write("shop/.overdeck/context/project.md", "Of the main checkout.");
    tree.pan("skills list").ok().says("local");
    let page = Page::open(&tree, "");
    page.lists(NAMES, &["local"]).choose("This worktree").shows("h1", "for this worktree");
    page.click(&id("skill:local:off")).shows(&result("skill:local"), "Off worktree");
    assert_eq!(tree.plan("claude")["hiddenSkills"][0], "local");

    page.click("#context-link")
        .shows("#layer-file", "shop/.overdeck/context/project.md (the main worktree's");
    page.away(|| world.write("tree/.overdeck/context/project.md", "Its own."));
    page.lists("#text", &["Its own."]).shows("#layer-file", "tree/.overdeck/context/project.md");
    page.type_into("#text", " More.").click("#save").lists("#layer-state", &["Saved"]);
    assert_eq!(world.read("tree/.overdeck/context/project.md"), "Its own. More.");
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn what_is_on_can_be_listed_alone_with_the_figures_of_status() {
    let world = World::new();
    let names: Vec<_> = (0..30).map(|number| format!("s{number:02}")).collect();
    world.pack("tools", &names.iter().map(String::as_str).collect::<Vec<_>>());
    world.write(".overdeck/context/global.md", "Be brief.\n");
    world.pan("on tools/s03 tools/s17 tools/s29 --global").ok();
    let tokens = world.pan("status --json").ok().json()["tokensByHarness"]["claude"].clone();
    let page = Page::open(&world, "");
    page.type_into("#search", "s1").shows("#skills-summary", "3 of 30 skills on, 10 found");
    page.holds(&format!(
        "document.querySelector('.cost').innerText.replace(',', '').includes('about {tokens} tokens')"
    ));

    page.replace("#search", " ").click("#only-on").lists(NAMES, &["tools/s03", "tools/s17", "tools/s29"]);
    // A row that left under the pointer would put the next click on another skill.
    page.click(&id("skill:tools/s17:off")).shows(&result("skill:tools/s17"), "Off global");
    page.shows("#skills-summary", "2 of 30").logged_no_error();
}
