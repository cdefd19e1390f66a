//! `pan install` and `pan uninstall`.

use crate::support::terminal::{converse, pan};
use crate::support::{LAUNCHER, PAN, World};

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
    crate::support::Run::of(pan(&world, "install").stdout(writer)).ok().silently();
    assert!(world.exists(".overdeck/bin/pi"));
}

#[test]
fn the_printed_line_carries_a_home_that_is_not_the_default() {
    let world = World::new();
    let installed = world.with_env("OVERDECK_HOME", "~/other").pan("install --json").ok().json();
    let script = format!("{}; echo $OVERDECK_HOME", installed["pathLine"].as_str().unwrap());
    world.run("sh", ["-c", &script]).ok().says(world.path("other").as_str());
}

#[test]
fn uninstall_shows_what_it_would_do_and_asks_on_a_terminal() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    world.write(".claude/CLAUDE.md", "My notes.\n");
    world.pan("install").ok();
    world.pan("sync").ok();
    world.launch("--codex-home agent --pack tools codex").ok();
    let state =
        || (world.list(".overdeck/bin"), world.read(".claude/CLAUDE.md"), world.read("agent/config.toml"));
    let before = state();

    let shown = world.pan("uninstall --dry-run").ok();
    shown.says("bin/claude").says("Would take our region out of").says("Would take the packs out of");
    let planned = world.pan("uninstall --dry-run --json").ok().json();
    assert_eq!(planned["links"].as_array().unwrap().len(), 3);
    assert!(planned["context"]["changes"].to_string().contains(".claude/CLAUDE.md"));
    let (status, shown) = converse(pan(&world, "uninstall"), &[("[y/N]", "n\n")]);
    assert!(status == Some(1) && shown.contains(".claude/CLAUDE.md"), "{shown}");
    assert_eq!(state(), before);

    assert_eq!(converse(pan(&world, "uninstall"), &[("[y/N]", "y\n")]).0, Some(0));
    assert_eq!(state(), (Vec::new(), "My notes.\n".into(), String::new()));
    world.pan("install").ok();
    assert_eq!(converse(pan(&world, "uninstall --yes"), &[]).0, Some(0));
    assert!(!world.exists(".overdeck/bin/claude"));
}

#[test]
fn the_start_up_file_is_one_that_the_shell_reads() {
    let world = World::new();
    let zsh = world.with_env("SHELL", "/bin/zsh").with_env("ZDOTDIR", world.path("zsh"));
    zsh.pan("install").ok().says(world.path("zsh/.zshrc").as_str());
    let fish = world.with_env("SHELL", "/bin/fish").with_env("XDG_CONFIG_HOME", world.path("xdg"));
    fish.pan("install").ok().says(world.path("xdg/fish/config.fish").as_str());
    world.write(".profile", "export EDITOR=vi\n");
    world.with_env("SHELL", "/bin/bash").pan("install").ok().says("end of ~/.profile,");
}

/// Puts both programs in `releases/<version>`, and points `links` at them, as a package manager would.
fn release(world: &World, version: &str, links: &[(&str, &str)]) {
    let dir = world.at(&format!("releases/{version}")).dir;
    world.run("cp", [PAN, LAUNCHER, dir.as_str()]).ok();
    for (target, link) in links {
        world.link(dir.join(target), link);
    }
}

#[test]
fn shims_aliases_and_completions_outlive_the_release_that_made_them() {
    let layouts: [(&str, &[(&str, &str)]); 3] = [
        ("links/pan", &[("pan", "links/pan"), ("pan-launch", "links/pan-launch")]),
        ("links/pan", &[("pan", "links/pan")]),
        ("releases/1.0/pan", &[("", "releases/latest")]),
    ];
    for (started_as, links) in layouts {
        let world = World::new();
        world.pack("tools", &["lint"]);
        world.pan("skills set --pack tools on").ok();
        release(&world, "1.0", links);
        let program = world.path(started_as);
        let is_copied = world.run(program.as_str(), ["install"]).ok().stdout.contains("a copy of pan-launch");
        assert_eq!(is_copied, links == [("pan", "links/pan")]);
        for command in ["shell-init", "completions"] {
            world.run(program.as_str(), [command, "bash"]).ok().never_says("releases/1.0");
        }
        release(&world, "1.1", links);
        std::fs::remove_dir_all(world.path("releases/1.0")).unwrap();
        world.with_path_first(".overdeck/bin").run("claude", ["hi"]).ok().silently().value_of("--plugin-dir");
        world.pan("uninstall").ok();
        assert_eq!([world.list(".overdeck/bin"), world.list(".overdeck/libexec")].concat(), [""; 0]);
    }
}
