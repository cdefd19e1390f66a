//! The Skills page.

use std::fs;

use serde_json::json;

use super::NAMES;
use super::page::{ENTER, LEFT, Page, TAB, id, result};
use crate::support::{World, skill};

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn a_pack_turned_on_for_a_project_is_mounted_by_its_next_launch() {
    let world = World::new();
    world.pack("tools", &["lint", "test"]);
    let (shop, blog) = (world.project("shop"), world.project("blog"));
    let page = Page::open(&world, "");
    page.shows("h1", "Global skills").shows(&result("pack:tools"), "Off default");

    page.choose("shop").shows("h1", "project shop");
    page.click(&id("pack:tools:on")).shows(&result("pack:tools"), "On project");
    page.shows(&result("skill:tools/lint"), "On project pack");
    assert_eq!(shop.mounted(""), ["tools/lint", "tools/test"]);
    assert!(blog.mounted("").is_empty());

    page.type_into("#issue", &format!("shop-7{ENTER}")).shows("h1", "issue SHOP-7");
    page.click(&id("skill:tools/lint:off")).shows(&result("skill:tools/lint"), "Off issue");
    assert_eq!(shop.mounted("--issue SHOP-7"), ["tools/test"]);
    assert_eq!(shop.mounted(""), ["tools/lint", "tools/test"]);

    page.click(&id("skill:tools/lint:inherit")).shows(&result("skill:tools/lint"), "On project pack");
    assert_eq!(shop.mounted("--issue SHOP-7"), ["tools/lint", "tools/test"]);
    page.logged_no_error();
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn a_description_full_of_html_is_shown_as_text() {
    let html = "<img src=x onerror=window.ran=1><script>window.ran=1</script><b>bold</b> &amp;";
    let world = World::new();
    let text = format!("---\nname: markup\ndescription: '{html}'\n---\n\n</pre>{html}\nhid\u{200b}den\n");
    world.repo("repos/tools").file("skills/markup/SKILL.md", &text).commit().add("tools").ok();
    world.write(".claude/skills/<b>native/SKILL.md", &text);

    let page = Page::open(&world, "");
    page.lists(NAMES, &["tools/markup", "<b>native"]).lists(".skill .description", &[html, html]);
    page.click(&id("skill:tools/markup:read"))
        .shows(".skill pre", &format!("</pre>{html} hid\\u{{200b}}den"));
    assert_eq!(
        page.evaluate("document.querySelector('main :is(img, script, b)') ?? window.ran ?? 'inert'"),
        "inert"
    );
    page.logged_no_error();
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn a_pack_shows_its_facts_its_warnings_and_the_commands_for_the_terminal() {
    let world = World::new();
    let repo = world.repo("repos/tools");
    repo.file(".claude-plugin/plugin.json", r#"{"name": "toolbox", "license": "MIT"}"#);
    repo.file("hooks/hooks.json", r#"{"hooks": {"Stop": []}}"#);
    repo.file("skills/lint/SKILL.md", "---\nname: lint\ndescription: Lints.\nallowed-tools: Bash\n---\n");
    repo.commit().add("tools").ok();
    world.write(".claude/plugins/installed_plugins.json", r#"{"plugins": {"toolbox@market": []}}"#);
    // Opt-in skills and disclosures come with the id, whatever the repository.
    world
        .repo("repos/ox")
        .file("extensions/skills/ox-cli-init/SKILL.md", skill("ox-cli-init"))
        .commit()
        .add("sageox")
        .ok();
    world.pack("gone", &["lost"]);
    fs::remove_dir_all(world.path(".overdeck/packs/gone")).unwrap();
    world.write(".claude/skills/pan/SKILL.md", skill("pan"));
    world.pan("skills set --pack tools on").ok();

    let page = Page::open(&world, "");
    for fact in [
        &format!("Source {}", repo.dir),
        &format!("Commit {}", &repo.head()[..7]),
        "Licence MIT",
        "tokens of descriptions on",
        "Not applied hooks",
        "pan update tools",
        "pan allow tools",
        "also installed as a Claude plugin",
    ] {
        page.shows(&id("pack:tools"), fact);
    }
    page.shows(&id("pack:sageox"), "Disclosure. SageOx records")
        .shows(&id("skill:sageox/ox-cli-init"), "opt-in");
    page.shows(&id("pack:sageox"), "pan skills pack sageox upload on");
    page.shows(&id("pack:gone"), "not cached").shows(&id("pack:gone"), "pan doctor --fix");
    page.shows("#native .badge", "core");
    assert_eq!(page.evaluate("document.querySelectorAll('#native input:disabled').length"), 3);

    page.click(&format!("{} .command button", id("pack:tools"))).shows("#toast", "Copied");
    page.fits_in(340);
    page.logged_no_error();
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn one_of_3000_skills_is_found_read_and_switched_by_keyboard() {
    let world = World::new();
    for number in 0..3000 {
        world.write(&format!(".claude/skills/s{number:04}/SKILL.md"), skill(&format!("s{number:04}")));
    }
    let page = Page::open(&world, "");
    page.shows("#skills-summary", "3,000 of 3,000 skills on");
    assert_eq!(page.texts(NAMES).len(), 150);
    page.click(".more").holds("document.activeElement.innerText == 's0150'");
    assert_eq!(page.texts(NAMES).len(), 350);

    page.press("/about-S2999").lists(NAMES, &["s2999"]);
    page.press(&[TAB, TAB, TAB, ENTER].concat()).shows(".skill pre", "BODY-s2999");
    page.press(&[TAB, LEFT].concat()).shows(&result("skill:s2999"), "Off global");
    assert_eq!(page.evaluate("document.activeElement.id"), "skill:s2999:off");
    assert!(world.read(".overdeck/config.yaml").contains("s2999: false"));

    page.press("/x").shows("#listing", "No skill has");
    page.logged_no_error();
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn the_page_explains_an_empty_home_a_broken_file_and_a_stopped_server() {
    let world = World::new();
    let page = Page::open(&world, "");
    page.shows("#listing", "No packs yet").shows("#listing", "pan add obra/superpowers");

    page.away(|| drop(world.pack("tools", &["lint"]))).lists(NAMES, &["tools/lint"]);

    let (config, broken) = (world.read(".overdeck/config.yaml"), "skills:\n  packs: {}\n bad: [\n");
    world.write(".overdeck/config.yaml", broken);
    page.click(&id("pack:tools:on")).shows("#error", "config.yaml:3").hides(NAMES);
    assert_eq!(world.read(".overdeck/config.yaml"), broken);

    world.write(".overdeck/config.yaml", config);
    page.click("#retry").hides("#error").lists(".choice label:has(:checked)", &["Inherit", "Inherit"]);

    page.stop_the_server().click("#context-link").shows("#error", "Run pan dashboard again");
}

/// Claude Code has `review@acme`, whose skill `audit` is about dependencies.
fn install_review(world: &World) {
    world.write("review/skills/audit/SKILL.md", "---\nname: audit\ndescription: Checks dependencies.\n---\n");
    let plugins =
        json!({"plugins": {"review@acme": [{"scope": "user", "installPath": world.path("review")}]}});
    world.write(".claude/plugins/installed_plugins.json", plugins.to_string());
    world.write(".claude/settings.json", r#"{"enabledPlugins": {"review@acme": true}}"#);
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn a_search_says_that_code_is_withheld() {
    let world = World::new();
    let repo = world.repo("repos/tools");
    repo.file("skills/lint/SKILL.md", "---\nname: lint\ndescription: Lints.\nallowed-tools: Bash\n---\n");
    repo.skill("test").commit().add("tools").ok();
    let page = Page::open(&world, "");
    page.type_into("#search", "lint").lists(NAMES, &["tools/lint"]);
    page.shows(&id("pack:tools"), "Withheld until you allow it").shows(&id("pack:tools"), "pan allow tools");
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn a_search_finds_the_skills_of_installed_plugins() {
    let world = World::new();
    install_review(&world);
    let page = Page::open(&world, "");
    page.type_into("#search", "dependencies").shows("#skills-summary", "1 found");
    page.shows("#installed .skill", "audit").shows("#installed .skill", "Checks dependencies.");
    page.fits_in(340).logged_no_error();
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn the_page_moves_to_the_project_that_its_directory_becomes() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    world.repo("shop").commit();
    let shop = world.at("shop");
    let page = Page::open(&shop, "");
    page.shows("h1", "Global skills").lists(NAMES, &["tools/lint"]);

    page.away(|| drop(shop.pan("on tools").ok()));
    page.shows("h1", "project shop").shows(&result("pack:tools"), "On project");

    // A level that the user chose stays.
    page.choose("Global").shows("h1", "Global skills").away(|| drop(world.pack("more", &["test"])));
    page.lists(NAMES, &["more/test", "tools/lint"]).shows("h1", "Global skills");
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn labels_use_the_words_of_the_command_line() {
    let world = World::new();
    install_review(&world);
    let repo = world.repo("repos/kit");
    repo.file(".claude-plugin/plugin.json", r#"{"name": "kit"}"#).skill("lint");
    for agent in ["a", "b", "c"] {
        repo.file(&format!("agents/{agent}.md"), skill(agent));
    }
    repo.commit().add("kit --whole").ok();
    let shop = world.project("shop");
    shop.pan("on kit").ok();
    shop.pan("off kit/lint").ok();

    let page = Page::open(&shop, "");
    page.shows(&id("plugin:kit@kit"), "3 of 4 on").shows(&id("pack:kit"), "1 of 1 plugin on");
    page.shows("#bypasses", "no switch on this page reaches them");
    page.choose("This worktree").shows("h1", "for this worktree").click("#installed [value=off]");
    page.shows("#toast", "review, installed in Claude Code: off for this worktree");
    page.shows("#installed .result", "Off worktree");
    page.holds("!/@installed|checkout/.test(document.body.innerText)");
    page.holds(
        "document.querySelector('#installed .toggle').ariaLabel == 'review, installed in Claude Code'",
    );
}
