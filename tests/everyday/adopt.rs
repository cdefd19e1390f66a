//! `pan adopt`, on records as the installers write them.

use serde_json::{Value, json};

use crate::fixtures::{colours, kit, marketplace};
use crate::support::terminal::{converse, pan};
use crate::support::{Repo, World, installed};

mod real;
mod uninstall;

fn copy(world: &World, from: &str, to: &str) {
    world.at(to);
    world
        .run(
            "sh",
            [
                "-c",
                r#"cp -R "$1/." "$2" && rm -rf "$2/.git""#,
                "sh",
                world.path(from).as_str(),
                world.path(to).as_str(),
            ],
        )
        .ok();
}

/// Each plugin with its directory, and the project that it is for.
fn install(world: &World, market: &Repo, plugins: &[(&str, &str, Option<&str>)]) {
    let mut records = json!({});
    for (name, dir, project) in plugins {
        let files = format!(".claude/plugins/cache/market/{name}/1");
        copy(world, dir, &files);
        let commit = world.at(dir).run("git", ["rev-parse", "HEAD"]).ok().stdout;
        let scope = if project.is_some() { "local" } else { "user" };
        records[format!("{name}@market")] = json!([{"scope": scope, "projectPath": project.map(|it| world.path(it)), "installPath": world.path(files), "gitCommitSha": commit.trim()}]);
    }
    world.write(
        ".claude/plugins/installed_plugins.json",
        json!({"version": 2, "plugins": records}).to_string(),
    );
    let known = json!({"market": {"source": {"source": "directory", "path": market.dir}, "installLocation": market.dir}});
    world.write(".claude/plugins/known_marketplaces.json", known.to_string());
}

fn install_skill(world: &World, repo: &Repo, name: &str, below: &str) {
    copy(world, &format!("{}/skills/{name}", repo.dir), &format!("{below}.agents/skills/{name}"));
    world.link(world.path(format!("{below}.agents/skills/{name}")), &format!("{below}.claude/skills/{name}"));
    let lock =
        if below.is_empty() { ".agents/.skill-lock.json".into() } else { format!("{below}skills-lock.json") };
    world.write(&lock, json!({"skills": {name: {"source": repo.dir, "sourceType": "local"}}}).to_string());
}

fn theirs(world: &World) -> String {
    world.run("sh", ["-c", "find .claude .agents -type f -exec cksum {} + 2>/dev/null | sort"]).ok().stdout
}

fn hidden(world: &World) -> Value {
    world.plan("claude")["hiddenSkills"].clone()
}

#[test]
fn plugins_keep_their_commit_selection_and_scope() {
    let world = World::new();
    let (repo, shop) = (colours(&world), world.checkout("shop"));
    install(&world, &repo, &[("red", "src/colours/red", Some("shop")), ("green", "src/green", None)]);
    let (installed_at, before) = (repo.head(), theirs(&world));
    repo.file("red/commands/later.md", "Later.").commit();
    world.pan("adopt --dry-run").ok().says("Would offer red@market").says(&installed_at[..7]);
    assert!(!world.exists(".overdeck"));
    world.pan("adopt").fails("not adopted");

    world
        .pan("adopt --yes")
        .ok()
        .says("shop && claude plugin uninstall red@market --scope local --keep-data");
    assert_eq!(shop.gets(), ["red:paint-red", "green:paint-green"]);
    assert_eq!(world.gets(), ["green:paint-green"]);
    assert_eq!(theirs(&world), before);
    world.pan("adopt --yes").ok().says("it is a pack already").never_says("Adopted");
    world.pan("skills pack update colours --yes").ok().says("red:later");
}

#[test]
fn what_is_off_stays_off() {
    let world = World::new();
    let (repo, shop) = (colours(&world), world.checkout("shop"));
    install(&world, &repo, &[("red", "src/colours/red", None), ("blue", "src/colours/blue", None)]);
    world.write(".claude/settings.json", r#"{"enabledPlugins": {"red@market": false}}"#);
    world.write("shop/.claude/settings.json", r#"{"enabledPlugins": {"blue@market": false}}"#);
    shop.pan("adopt --yes").ok().says("left it off");
    assert_eq!((world.gets(), shop.gets()), (vec!["blue:paint-blue".to_owned()], vec![]));
}

#[test]
fn the_old_copy_serves_until_ours_has_its_hooks_data_and_options() {
    let world = World::new();
    install(&world, &kit(&world), &[("kit", "src/kit", None)]);
    world.write(".claude/plugins/data/kit-market/notes", "Mine.");
    world.write(".claude/settings.json", r#"{"pluginConfigs": {"kit@market": {"options": {"a": "1"}}}}"#);
    let old_one_serves = |step: &str| {
        assert_eq!(world.launch("--strict claude").ok().silently().args(), [""; 0]);
        world.pan("status").ok().says(step).stdout
    };
    world.pan("adopt --yes").ok().says("kit@market stays").says("For every harness: pan on kit@kit --global");
    old_one_serves("pan allow kit");
    assert_eq!(world.plan("codex")["packs"][0]["plugins"], json!([]));
    world.pan("skills pack allow-code kit on --yes").ok();
    old_one_serves("lacks its options");
    world.write(".claude/settings.json", r#"{"pluginConfigs": {"kit@market": {"options": {"a": "1"}}, "kit@inline": {"options": {"a": "1"}}}}"#);
    let status = old_one_serves("lacks its data");
    world.run("sh", ["-c", status.split_once("to replace it, run ").unwrap().1.lines().next().unwrap()]).ok();
    assert!(world.has_hooks(&world.launch("claude").ok().silently()));
}

#[test]
fn plain_options_carry_over_and_the_old_copy_serves_until_ours_has_the_rest() {
    let world = World::new();
    let shop = world.project("shop");
    let option =
        |kind, sensitive| json!({"type": kind, "title": "t", "description": "d", "sensitive": sensitive});
    let (text, number) = (option("string", false), option("number", false));
    let options = json!({"url": text, "user": text, "mode": text, "port": number, "depth": number, "token": option("string", true)});
    let repo = kit(&world);
    repo.file(".claude-plugin/plugin.json", json!({"name": "kit", "userConfig": options}).to_string())
        .commit();
    install(&world, &repo, &[("kit", "src/kit", Some("shop"))]);
    let theirs = json!({"url": "a", "user": "old", "port": 80, "depth": "deep", "token": "s3cr3t"});
    let configs = json!({"kit@market": {"options": theirs}, "kit@inline": {"options": {"user": "new"}}});
    world.write(".claude/settings.json", json!({"pluginConfigs": configs}).to_string());
    let of_repository = json!({"pluginConfigs": {"kit@market": {"options": {"mode": "wild", "other": 1}}}});
    world.write("shop/.claude/settings.json", of_repository.to_string());

    shop.pan("adopt --yes --allow-code").ok().says(
        "lacks its options; to replace it, run pan option kit@kit depth VALUE --global \
         and pan option kit@kit token --global, or pan off kit@market",
    );
    let listed = world.pan("option kit --json").ok().json();
    let values: Value = listed["options"].as_array().unwrap().iter().map(|it| it["value"].clone()).collect();
    assert_eq!(values, json!(["a", "new", null, "80", null, null]));

    let without_theirs = shop.launch("--plugin kit@market=off claude").ok();
    assert!(world.has_hooks(&without_theirs));
    for line in ["depth 1 --global", "token --env TOKEN"] {
        for _ in 0..2 {
            assert_eq!(shop.launch("--strict claude").ok().silently().args(), [""; 0]);
        }
        shop.pan(&format!("option kit {line}")).ok();
    }
    let launch = shop.launch("claude").ok().silently();
    assert!(world.has_hooks(&launch) && launch.value_of("--settings").contains(r#""port":80"#));
}

#[test]
fn a_skill_hides_its_copy_only_while_ours_arrives() {
    let world = World::new();
    let (repo, shop) = (world.repo("src/tools"), world.project("shop"));
    repo.skill("lint").skill("test").commit();
    install_skill(&world, &repo, "lint", "");
    world.pan("adopt --yes").ok().says("npx skills remove --global lint");
    assert_eq!((world.gets(), hidden(&world)), (vec!["lint".to_owned()], json!(["lint"])));
    assert_eq!(world.plan("--pack tools=off claude")["hiddenSkills"], json!([]));
    world.write("shop/.claude/skills/lint/SKILL.md", "The project's own.");
    assert_eq!(hidden(&shop), json!([]));
    world.pan("skills pack remove tools").ok();
    assert_eq!(hidden(&world), json!([]));
}

#[test]
fn a_copy_with_code_stays_until_that_is_allowed() {
    let world = World::new();
    let repo = world.repo("src/tools");
    repo.file("skills/now/SKILL.md", "---\nname: now\n---\n!`date`\n").commit();
    install_skill(&world, &repo, "now", "");
    world.pan("adopt --yes").ok();
    assert_eq!(hidden(&world), json!([]));
    world.pan("skills pack allow-code tools on --yes").ok();
    assert_eq!(hidden(&world), json!(["now"]));
}

#[test]
fn yes_skips_and_names_what_takes_a_look() {
    let world = World::new();
    let (moved, listed, shop) = (world.repo("src/moved"), world.repo("src/listed"), world.checkout("shop"));
    install(&world, &kit(&world), &[("kit", "src/kit", None)]);
    world.write(".claude/plugins/cache/market/kit/1/commands/ship.md", "My way.");
    install_skill(&world, moved.skill("lint").commit(), "lint", "");
    moved.file("skills/lint/more.md", "New.").commit();
    install_skill(&world, listed.skill("test").commit(), "test", "shop/");
    shop.pan("adopt --yes --allow-code")
        .ok()
        .says("kit@market (Claude Code): its copy was edited: commands/ship.md")
        .says("lint (the skills CLI): its commit cannot be confirmed: more.md")
        .says("its record is a file in the repository");
    assert!(!world.exists(".overdeck/config.yaml"));

    let trust = "Trust this commit?";
    let (status, shown) = converse(pan(&shop, "adopt"), &[(trust, "n\n"), (trust, "n\n"), (trust, "y\n")]);
    assert!(status == Some(0) && shown.contains("was edited"), "{shown}");
    assert_eq!((shop.gets(), world.gets()), (vec!["test".to_owned()], vec![]));
}

#[test]
fn broken_records_are_named_or_passed_over() {
    let world = World::new();
    world.write(".claude/plugins/installed_plugins.json", "{");
    world.pan("adopt").fails("installed_plugins.json");
    let repo = kit(&world);
    install(&world, &repo, &[("kit", "src/kit", None)]);
    std::fs::remove_dir_all(repo.dir.join(".git")).unwrap();
    world.write(
        ".agents/.skill-lock.json",
        r#"{"skills": {"a": 1, "../b": {"sourceType": "git", "source": "--x"}}}"#,
    );
    let report = world.pan("adopt --yes --json").ok().json();
    assert_eq!((report["skipped"].as_array().unwrap().len(), &report["adopted"]), (3, &json!([])));
}

/// As `skills add --copy` leaves it: the skill at `skills/<dir>` of `repo`, once in each of `agents`.
fn install_copies(world: &World, repo: &Repo, key: &str, dir: &str, below: &str, agents: &[&str]) {
    let name = key.to_lowercase().replace(' ', "-");
    for agent in agents {
        copy(world, &format!("{}/skills/{dir}", repo.dir), &format!("{below}{agent}/skills/{name}"));
    }
    let lock =
        if below.is_empty() { ".agents/.skill-lock.json".into() } else { format!("{below}skills-lock.json") };
    world.write(&lock, json!({"skills": {key: {"source": repo.dir, "sourceType": "local"}}}).to_string());
}

fn hidden_in_each(world: &World) -> [Value; 3] {
    ["claude", "codex", "pi"].map(|harness| world.plan(harness)["hiddenSkills"].clone())
}

#[test]
fn a_pack_that_fails_ends_in_status_1_and_the_others_are_adopted() {
    let world = World::new();
    install(&world, &kit(&world), &[("kit", "src/kit", None)]);
    install_skill(&world, world.repo("src/tools").skill("lint").commit(), "lint", "");
    let full = "echo 'fatal: write error: No space left on device' >&2; exit 128";
    let git =
        format!("case \"$*\" in *kit*fetch*|*fetch*kit*) {full} ;; esac; exec {:?} \"$@\"", installed("git"));
    world.script("full/git", &git);
    let on_full_disk = world.with_path_first("full");

    on_full_disk.pan("adopt --yes").fails("1 pack not adopted").says("No space left").says("Adopted lint");
    let report = on_full_disk.pan("adopt --yes --json").exits(1).json();
    assert!(report["skipped"].to_string().contains("No space left"), "{report}");
    assert_eq!(converse(pan(&on_full_disk, "adopt"), &[]).0, Some(1));
    world.pan("adopt --yes").ok().says("Adopted kit@market");
}

#[test]
fn every_copy_of_a_skill_is_hidden() {
    let lint = json!(["lint"]);
    let world = World::new();
    let (repo, shop) = (world.repo("src/tools"), world.checkout("shop"));
    repo.skill("lint").commit();
    install_copies(&world, &repo, "lint", "lint", "shop/", &[".claude", ".agents", ".pi"]);
    assert_eq!(converse(pan(&shop, "adopt"), &[("Trust this commit?", "y\n")]).0, Some(0));
    assert!(hidden_in_each(&shop).iter().all(|hidden| *hidden == lint));

    // The pack is there already when these are found.
    install_copies(&world, &repo, "lint", "lint", "", &[".claude", ".agents", ".codex", ".pi/agent"]);
    world.pan("adopt --dry-run").ok();
    assert_eq!(hidden(&shop), json!([]));
    world.pan("adopt --yes").ok().says("it is a pack already");
    assert!(hidden_in_each(&shop).iter().all(|hidden| *hidden == lint));
}

#[test]
fn an_edit_to_any_copy_takes_a_look() {
    let world = World::new();
    install_copies(
        &world,
        world.repo("src/tools").skill("lint").commit(),
        "lint",
        "lint",
        "",
        &[".claude", ".agents"],
    );
    world.write(".agents/skills/lint/mine.md", "My way.");
    world.pan("adopt --yes").ok().says(".agents/skills/lint/mine.md differs").never_says("Adopted");
}

#[test]
fn a_skill_whose_name_is_not_its_directory_is_adopted() {
    for (key, dir, copy, ours) in [
        ("Two Words", "two-words", "two-words", "two-words"),
        ("Two Words", "pair", "two-words", "pair"),
        ("snake_case", "snake_case", "snake_case", "snake-case"),
    ] {
        let world = World::new();
        let repo = world.repo("src/tools");
        repo.file(&format!("skills/{dir}/SKILL.md"), crate::support::skill(key)).commit();
        install_copies(&world, &repo, key, dir, "", &[".claude"]);
        world.pan("adopt --yes").ok().says(&format!("as tools/{ours}"));
        assert_eq!((world.gets(), hidden(&world)), (vec![ours.to_owned()], json!([copy])));
        world.pan("adopt --yes").ok().says("it is a pack already");
    }
}

#[test]
fn a_broken_lock_file_is_named() {
    let world = World::new();
    world.write(".agents/.skill-lock.json", "{\n\"skills\": {},\n}");
    world.pan("adopt --yes").fails(".skill-lock.json").warns("line 3");

    let shop = World::new().checkout("shop");
    for broken in ["<<<<<<< HEAD", r#"{"skills": []}"#, "[]", ""] {
        shop.write("shop/skills-lock.json", broken);
        shop.pan("adopt").fails("shop/skills-lock.json").never_says("Found nothing");
    }
}

#[test]
fn a_second_run_finishes_an_adoption_and_a_third_changes_nothing() {
    let world = World::new();
    let (repo, shop) = (colours(&world), world.checkout("shop"));
    let plugins = [("red", "src/colours/red", Some("shop")), ("blue", "src/colours/blue", None)];
    install(&world, &repo, &plugins);
    // This stops it after the pack is trusted, and before the project's value is written.
    world.link("/dev/null/projects.yaml", ".overdeck/projects.yaml");
    world.pan("adopt --yes").fails("projects.yaml");
    assert!(world.read(".overdeck/config.yaml").contains("colours") && shop.gets().is_empty());
    std::fs::remove_file(world.path(".overdeck/projects.yaml")).unwrap();

    world.pan("adopt --dry-run").ok().says("Would finish adopting red@market");
    world.pan("skills set --plugin blue@colours off").ok();
    world.pan("adopt --yes").ok().says("Adopted red@market");
    assert_eq!((shop.gets(), world.gets()), (vec!["red:paint-red".to_owned()], vec![]));

    for undo in ["off red@colours", "skills set --plugin red@colours inherit --project ."] {
        shop.pan(undo).ok();
        world.pan("adopt --yes").ok().says("it is a pack already").never_says("Adopted");
        assert_eq!(shop.gets(), [""; 0]);
    }
}

#[test]
fn a_pack_whose_cache_is_gone_is_not_adopted_twice() {
    let world = World::new();
    install(&world, &kit(&world), &[("kit", "src/kit", None)]);
    world.pan("adopt --yes").ok();
    std::fs::remove_dir_all(world.path(".overdeck/packs/kit")).unwrap();
    world.pan("adopt --yes").exits(1).says("pan doctor --fix").never_says("Adopted");
}

#[test]
fn a_source_that_is_not_git_is_refused_by_its_kind() {
    let url = "file:///nowhere/far.zip";
    for source in [
        json!({"source": "archive", "url": url}),
        json!({"source": "npm", "package": "far"}),
        json!({"source": "pip", "package": "far"}),
        json!({"source": "command", "command": "far path"}),
        json!({"source": "tomorrow", "url": url}),
    ] {
        let world = World::new();
        let (repo, kind) = (world.repo("src/market"), format!("`{}`", source["source"].as_str().unwrap()));
        marketplace(&repo, json!([{"name": "far", "source": source}])).skill("near").commit();
        for (verb, rest) in [("add", "--global"), ("try", "-- claude"), ("skills pack add", "")] {
            let refusal = world.pan(&format!("{verb} ./src/market --plugin far --yes {rest}"));
            refusal.fails(&kind).never_says("fetch from");
        }
        install(&world, &repo, &[("far", "src/market", None)]);
        world.pan("adopt --yes").ok().says(&kind);
    }
}
