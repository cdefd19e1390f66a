//! Commands are killed, or find the disk full, at each of their file-system writes in turn.
//!
//! Every file is then old or new, and running the command again ends where a clean run does.

mod reads;
mod settings;
mod strace;
mod trial;

use trial::Trial;

use crate::support::{LAUNCHER, PAN, Repo, World, skill};

const ADD: &str = "skills pack add tools repos/tools --yes";
const UPDATE: &str = "skills pack update tools --yes";

/// A home with settings of the user's own, and a pack that is not added yet.
fn before_add() -> (World, Repo) {
    let world = World::new();
    world.write(".overdeck/config.yaml", "# Mine.\ntheme: dark\n");
    let repo = world.repo("repos/tools");
    repo.skill("lint").script("skills/lint/run.sh", "true").commit();
    (world, repo)
}

fn after_add() -> (World, Repo) {
    let (world, repo) = before_add();
    world.pan(ADD).ok();
    (world, repo)
}

fn before_update() -> World {
    let (world, repo) = after_add();
    repo.file("skills/lint/SKILL.md", skill("lint") + "More.\n").commit();
    world
}

/// A project without git's files, which would only slow each trial down.
fn shop(world: &World) {
    world.at("shop").pan("project add --issue-prefix SH").ok();
}

#[test]
#[ignore = "needs strace: run contrib/test"]
fn add_survives() {
    Trial::of(&before_add().0, PAN, ADD).survives_every_fault();
}

#[test]
#[ignore = "needs strace: run contrib/test"]
fn update_survives() {
    Trial::of(&before_update(), PAN, UPDATE).survives_every_fault();
}

#[test]
#[ignore = "needs strace: run contrib/test"]
fn update_survives_faults_in_git() {
    Trial::of(&before_update(), PAN, UPDATE).in_git("fetch").survives_every_fault();

    // The fetch of a branch writes our ref too, and that of a tag does not.
    let world = before_update();
    world.at("repos/tools").run("git", ["tag", "v2"]).ok();
    Trial::of(&world, PAN, &format!("{UPDATE} --ref v2")).in_git("update-ref").survives_every_fault();
}

#[test]
#[ignore = "needs strace: run contrib/test"]
fn moving_the_pins_of_a_checkout_survives() {
    let world = before_update();
    shop(&world);
    let shop = world.at("shop");
    shop.pan("skills set --pack tools on --project .").ok();
    shop.pan("skills export").ok();
    for line in ["update tools --project . --yes", "rollback tools --project . --yes"] {
        Trial::of(&shop, PAN, &format!("skills pack {line}")).survives_every_fault();
    }
}

#[test]
#[ignore = "needs strace: run contrib/test"]
fn remove_survives() {
    let (world, _) = after_add();
    world.pan("skills set --pack tools on").ok();
    for line in ["codex", "--codex-home agent codex", "--agent a1 claude"] {
        world.launch(line).ok().silently();
    }
    Trial::of(&world, PAN, "skills pack remove tools").survives_every_fault();
}

#[test]
#[ignore = "needs strace: run contrib/test"]
fn set_survives_at_every_level() {
    let (world, _) = after_add();
    shop(&world);
    world.write("dotfiles/config.yaml", world.read(".overdeck/config.yaml"));
    world.link("../dotfiles/config.yaml", ".overdeck/config.yaml");
    for level in ["", "--project shop", "--issue SH-1"] {
        Trial::of(&world, PAN, &format!("skills set --pack tools on {level}")).survives_every_fault();
    }
}

#[test]
#[ignore = "needs strace: run contrib/test"]
fn context_sync_survives() {
    let (world, _) = before_add();
    shop(&world);
    world.write(".overdeck/context/global.md", "Be brief.\n");
    world.write(".claude/CLAUDE.md", "My notes.\n");
    world.write("shop/.overdeck/context/project.md", "Prices are in cents.\n");
    world.write("shop/AGENTS.md", "Our notes.\n");
    Trial::of(&world, PAN, "sync").survives_every_fault();
}

#[test]
#[ignore = "needs strace: run contrib/test"]
fn pack_sync_survives_while_it_repairs_the_cache_and_a_mount() {
    let (world, repo) = after_add();
    world.write(world.plugin("tools").join("skills/lint/run.sh").as_str(), "changed");
    world.write(&format!(".overdeck/packs/tools/{}/skills/lint/run.sh", repo.head()), "changed");
    Trial::of(&world, PAN, "skills pack sync").survives_every_fault();
}

#[test]
#[ignore = "needs strace: run contrib/test"]
fn a_cold_launch_of_claude_survives() {
    let (world, _) = after_add();
    world.write(".overdeck/context/global.md", "Be brief.\n");
    Trial::of(&world, LAUNCHER, "--pack tools --agent a1 claude hello").survives_every_fault();
}

#[test]
#[ignore = "needs strace: run contrib/test"]
fn a_cold_launch_of_codex_survives_in_either_home() {
    let (world, _) = after_add();
    Trial::of(&world, LAUNCHER, "--pack tools codex hello").survives_every_fault();
    world.write("agent/config.toml", "model = \"mine\"\n");
    Trial::of(&world, LAUNCHER, "--pack tools --codex-home agent codex hello").survives_every_fault();
}

/// A repository that is one plugin, with a skill, a command and a hook.
fn plugin(world: &World) -> Repo {
    let hooks = r#"{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "true"}]}]}}"#;
    let repo = world.repo("repos/kit");
    repo.file(".claude-plugin/plugin.json", r#"{"name": "kit"}"#).file("hooks/hooks.json", hooks);
    repo.skill("plan").file("commands/ship.md", "Ship it.\n").commit();
    repo
}

#[test]
#[ignore = "needs strace: run contrib/test"]
fn keeping_and_trying_a_whole_plugin_survive() {
    let (world, _) = before_add();
    plugin(&world);
    Trial::of(&world, PAN, "add repos/kit --global --yes --allow-code")
        .in_steps(|world| drop(world.pan("status").ok()))
        .survives_every_fault();
    world.repo("repos/other").skill("other").commit();
    Trial::of(&world, PAN, "try repos/other --yes -- claude hello").survives_every_fault();
}

#[test]
#[ignore = "needs strace: run contrib/test"]
fn a_cold_launch_of_a_whole_plugin_survives_in_each_form() {
    let (world, _) = before_add();
    plugin(&world);
    world.pan("add repos/kit --global --yes --allow-code").ok();
    for harness in ["claude", "opencode"] {
        world.link("pi", &format!("bin/{harness}-like"));
        Trial::of(&world, LAUNCHER, &format!("--harness {harness} {harness}-like hello"))
            .survives_every_fault();
    }
}

#[test]
#[ignore = "needs strace: run contrib/test"]
fn groups_worktree_toggles_imports_and_withdrawn_trust_survive() {
    let (world, repo) = after_add();
    let (shop, first) = (world.project("shop"), repo.head());
    repo.skill("test").commit();
    world.pan(UPDATE).ok();
    shop.pan("on tools").ok();
    shop.pan("skills export").ok();
    world.write(
        "shop/.overdeck/packs.yaml",
        world.read("shop/.overdeck/packs.yaml").replace("tools: true", "tools: false"),
    );
    let distrust = format!("skills pack distrust tools {first}");
    for line in ["group save review", "off tools/lint --worktree", "skills import --yes", &distrust] {
        Trial::of(&shop, PAN, line).survives_every_fault();
    }
}

#[test]
#[ignore = "needs strace: run contrib/test"]
fn adopting_survives() {
    let (world, repo) = before_add();
    world.write(".agents/skills/lint/SKILL.md", skill("lint"));
    world.script(".agents/skills/lint/run.sh", "true");
    let lock = serde_json::json!({"skills": {"lint": {"source": repo.dir, "sourceType": "local"}}});
    world.write(".agents/.skill-lock.json", lock.to_string());
    let has_the_skill = |world: &World| {
        let plan = world.plan("--strict codex");
        assert!(plan["hiddenSkills"][0].is_null() || plan["packs"][0]["skills"][0] == "lint", "{plan}");
    };
    Trial::of(&world, PAN, "adopt --yes").in_steps(has_the_skill).survives_every_fault();
}

#[test]
#[ignore = "needs strace: run contrib/test"]
fn an_edit_and_its_merge_survive() {
    let (world, _) = before_add();
    let repo = plugin(&world);
    world.pan("add repos/kit --global --yes --allow-code").ok();
    let typing = |script: &str| world.with_env("EDITOR", format!("sed -i -e {script}"));
    typing("s/BODY/FIRST/").pan("edit kit/plan --global --yes").ok();

    let has_an_edit_and_its_hook = |world: &World| {
        let plugin = world.launch("claude").ok().silently().value_of("--plugin-dir");
        let text = world.read(format!("{plugin}/skills/plan/SKILL.md"));
        assert!(!text.contains("BODY") && world.exists(format!("{plugin}/hooks/hooks.json")), "{text}");
    };
    Trial::of(&typing("s/FIRST/SECOND/"), PAN, "edit kit/plan --global --yes")
        .in_steps(has_an_edit_and_its_hook)
        .survives_every_fault();

    repo.file("skills/plan/SKILL.md", skill("plan").replace("name: plan", "license: MIT\nname: plan"))
        .commit();
    Trial::of(&world, PAN, "update --yes --allow-code")
        .in_steps(has_an_edit_and_its_hook)
        .survives_every_fault();
}
