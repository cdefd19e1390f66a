//! The arguments that Codex gets, and what is written in its homes.

use crate::support::{LAUNCHER, World, skill};

#[test]
fn the_users_home_gets_one_inert_link() {
    let world = World::new().with_env("CODEX_HOME", "~/moved");
    world.pack("tools", &["lint"]);
    let launched = world.launch("--pack tools codex exec hi").ok().silently();
    assert_eq!(world.list("moved"), ["plugins"]);
    let [link] = &world.list("moved/plugins/cache")[..] else { panic!("not one link") };
    assert_eq!(launched.args(), ["-c", &format!("plugins.tools@{link}.enabled=true"), "exec", "hi"]);
    let version = &world.list(format!("moved/plugins/cache/{link}/tools"))[0];
    assert!(world.exists(format!("moved/plugins/cache/{link}/tools/{version}/skills/lint/SKILL.md")));
}

#[test]
fn only_the_terminal_gets_no_daemon_and_only_once() {
    let world = World::new();
    for (line, count) in [("", 1), ("resume --last", 1), ("--no-daemon", 1), ("exec hi", 0), ("review", 0)] {
        let launched = world.launch(&format!("--skill noisy=off codex {line}")).ok();
        assert_eq!(launched.args().iter().filter(|arg| **arg == "--no-daemon").count(), count, "{line}");
    }
}

#[test]
fn our_overrides_follow_and_repeat_those_of_the_user_that_they_replace() {
    let world = World::new();
    let theirs = r#"skills.config=[ {name="a", enabled=false} ]"#;
    let launched =
        world.run(LAUNCHER, ["--skill=b=off", "codex", "exec", "-c", theirs, "-c", "model=x", "hi"]).ok();
    let ours = r#"skills.config=[{name="a", enabled=false},{name="b",enabled=false}]"#;
    assert_eq!(launched.args(), ["exec", "-c", theirs, "-c", ours, "-c", "model=x", "hi"]);
}

#[test]
fn a_private_home_holds_the_documented_block_and_a_copy() {
    let world = World::new();
    world.pack("a", &["one"]);
    world.pack("b", &["two"]);
    world.script("bin/codex", r#"[ "$1" = --help ] || echo "$CODEX_HOME" "$@""#);
    world.write("agent/config.toml", "# Mine\nmodel = \"x\"\n");
    let launched = world.launch("--codex-home agent --pack a --pack b codex exec").ok();
    assert_eq!(launched.stdout, format!("{} exec\n", world.path("agent")));
    world.launch("--codex-home agent --pack a codex").ok();

    let mount = world.plan("--pack a codex")["mount"].as_str().unwrap().to_owned();
    let block = format!(
        "[marketplaces.overdeck-packs]\nsource_type = \"local\"\nsource = \"{mount}\"\n\n[plugins.\"a@overdeck-packs\"]\nenabled = true\n"
    );
    let expected =
        format!("# Mine\nmodel = \"x\"\n# overdeck:skill-packs:begin\n{block}# overdeck:skill-packs:end\n");
    assert_eq!(world.read("agent/config.toml"), expected);
    assert_eq!(world.list("agent/plugins/cache/overdeck-packs"), ["a"]);
    assert_eq!(world.list("agent/plugins/cache/overdeck-packs/a"), [mount.rsplit('/').next().unwrap()]);
    world.launch("--codex-home agent codex login").ok().says("/agent login");
    assert!(!world.exists(".codex"));
}

#[test]
fn the_users_own_home_is_refused_as_a_private_one() {
    let world = World::new();
    world.at(".codex");
    world.link(".codex", "alias");
    for dir in ["~/.codex", ".codex/", "alias"] {
        world.launch(&format!("--codex-home {dir} codex")).exits(2).warns("would reach every Codex");
    }
}

#[test]
fn a_nested_launch_does_not_inherit_the_private_home() {
    let world = World::new();
    let agent = format!(
        r#"case $1 in --help) ;; outer) {LAUNCHER} codex inner ;; *) echo "home=$CODEX_HOME" ;; esac"#
    );
    world.script("bin/codex", &agent);
    assert_eq!(world.launch("--codex-home agent codex outer").ok().stdout, "home=\n");
}

#[test]
fn a_private_home_that_stays_locked_costs_a_warning() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    let holder = std::fs::File::open(world.at("agent").dir).unwrap();
    holder.lock().unwrap();
    let launched = world.launch("--codex-home agent --pack tools codex exec").ok();
    assert_eq!(launched.warns("skill packs not applied").warns("for 5 seconds").args(), ["exec"]);
    assert!(!world.exists("agent/config.toml"));
}

#[test]
fn the_value_of_an_option_is_no_subcommand() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    let added = |line: &str| {
        let launched = world.launch(&format!("--pack tools codex {line}")).ok();
        launched.args().len() - line.split(' ').count()
    };
    for line in [
        "app-server --code-mode-host X",
        "app-server --ws-issuer daemon --startup-client-info {}",
        "app-server --of-a-later-release X",
        "--of-a-later-release X exec hi",
        "--oss exec hi",
    ] {
        assert_eq!(added(line), 2, "{line}");
    }
    for line in [
        "--of-a-later-release X login",
        "--of-a-later-release X app-server --listen unix://",
        "app-server --strict-config daemon start",
        "app-server --code-mode-host X proxy",
        "app-server later-subcommand",
    ] {
        assert_eq!(added(line), 0, "{line}");
    }
}

#[test]
fn the_trust_flag_keeps_the_instructions_of_a_project_that_is_not_distrusted() {
    let world = World::new();
    let shop = world.project("shop");
    world.write(".overdeck/context/global.md", "Our rule.\n");
    world.write("shop/.codex/config.toml", "developer_instructions = \"Their rule.\"\n");
    shop.launch("codex exec --trust hi").ok().says("Their rule.").says("Our rule.");
    shop.launch("codex exec hi").ok().never_says("Their rule.");
    world.write(".codex/config.toml", format!("[projects.\"{}\"]\ntrust_level = \"untrusted\"\n", shop.dir));
    shop.launch("codex exec --trust hi").ok().never_says("Their rule.");
}

#[test]
fn a_skill_in_a_group_is_hidden_by_the_name_that_it_declares() {
    let world = World::new();
    world.write(".codex/skills/group/dir/SKILL.md", skill("other"));
    world.write("agent/skills/a/b/dir/SKILL.md", skill("private"));
    world.write(".claude/skills/dir/SKILL.md", skill("only-for-claude"));
    world.link("..", ".codex/skills/group/loop");
    let place = world.at("work");
    place.launch("--skill dir=off codex exec").ok().says(r#"name="other""#).never_says("only-for-claude");
    place.launch("--skill dir=off --codex-home ~/agent codex exec").ok().says(r#"name="private""#);
}
