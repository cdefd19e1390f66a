//! `pan install` and `pan uninstall`.

use crate::support::World;

#[test]
fn the_printed_line_puts_the_shims_in_front_and_no_start_up_file_is_edited() {
    let world = World::with_home("Zoë's home").with_env("SHELL", "/bin/zsh");
    world.pack("tools", &["lint"]);
    world.pan("skills set --pack tools on").ok();
    world.write(".overdeck/context/global.md", "");
    world.pan("install").ok().says("~/.zshrc");
    let installed = world.pan("install --json").ok().json();
    assert_eq!(world.list(""), [".overdeck", "bin", "repos", "tools"]);
    assert_eq!(world.list(".overdeck/bin"), ["claude", "codex", "pi"]);
    assert_eq!(world.read(".overdeck/context/global.md"), "", "an existing layer is kept");
    let script = format!("{}; claude", installed["pathLine"].as_str().unwrap());
    world.run("sh", ["-c", &script]).ok().silently().value_of("--plugin-dir");
}

#[test]
fn a_file_of_the_users_is_not_replaced_by_a_shim() {
    let world = World::new();
    world.write(".overdeck/bin/codex", "mine");
    world.pan("install").fails("is not one of our shims");
    world.pan("uninstall").ok();
    assert_eq!(world.list(".overdeck/bin"), ["codex"]);
}

#[test]
fn uninstall_takes_out_all_that_is_ours_and_keeps_the_settings() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    world.write(".claude/CLAUDE.md", "My notes.\n");
    for line in ["install", "skills set --pack tools on", "sync"] {
        world.pan(line).ok();
    }
    world.launch("codex").ok();
    assert!(
        world.read(".claude/CLAUDE.md").contains("BEGIN OVERDECK")
            && world.list(".codex/plugins/cache").len() == 1
    );
    let config = world.read(".overdeck/config.yaml");

    world.pan("uninstall").ok();
    for dir in [".overdeck/bin", ".codex/plugins/cache", ".overdeck/share/man/man1"] {
        assert_eq!(world.list(dir), [""; 0], "{dir}");
    }
    assert_eq!(
        [world.read(".claude/CLAUDE.md"), world.read(".overdeck/config.yaml")],
        ["My notes.\n", &config]
    );
    assert!(world.exists(".overdeck/context/global.md"));
}

#[test]
fn a_closed_pipe_ends_nothing_loudly() {
    let world = World::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    crate::support::Run::of(crate::terminal::pan(&world, "install").stdout(writer)).ok().silently();
    assert!(world.exists(".overdeck/bin/pi"));
}

#[test]
fn the_printed_line_carries_a_home_that_is_not_the_default() {
    let world = World::new();
    let installed = world.with_env("OVERDECK_HOME", "~/other").pan("install --json").ok().json();
    let script = format!("{}; echo $OVERDECK_HOME", installed["pathLine"].as_str().unwrap());
    world.run("sh", ["-c", &script]).ok().says(world.path("other").as_str());
}
