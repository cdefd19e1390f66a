//! Aliases, completions and man pages, in the real programs.

use camino::Utf8Path;

use crate::support::{PAN, World, installed};
use crate::terminal::converse;

const SHELLS: [&str; 3] = ["bash", "zsh", "fish"];

fn world() -> World {
    let world = World::new().with_path_first(Utf8Path::new(PAN).parent().unwrap());
    world.pack("toolbox", &["lint"]);
    world.project("shopfront");
    world.pan("skills set --pack toolbox on").ok();
    world
}

/// Types `keys` into an interactive shell that has the documented lines in its start-up file.
fn type_into(world: &World, shell: &str, keys: &str) -> String {
    let posix = |name| {
        format!("eval \"$(pan shell-init {name})\"\neval \"$(pan completions {name})\"\nPS1='ready> '\n")
    };
    world.write(".bashrc", posix("bash"));
    world.write(".zshrc", format!("autoload -Uz compinit && compinit -u\nbindkey -e\n{}", posix("zsh")));
    let fish = "pan shell-init fish | source\npan completions fish | source\nfunction fish_prompt; echo 'ready> '; end\n";
    world.write(".config/fish/config.fish", fish);
    // Without this directory, fish starts parsing every man page in the background.
    world.at(".local/share/fish/generated_completions");
    let mut command = world.command(installed(shell));
    command.arg("-i");
    converse(command, &[("ready> ", &format!("{keys}\rexit\r"))]).1
}

#[test]
#[ignore = "needs bash, zsh, fish and man: run contrib/test"]
fn the_aliases_go_through_the_launcher() {
    let world = world();
    for shell in SHELLS {
        let shown = type_into(&world, shell, &format!("claude hi >{shell}.args"));
        let args = world.read(format!("{shell}.args"));
        assert!(args.starts_with("--plugin-dir\0") && args.ends_with("\0hi\0"), "{shell}: {args:?}\n{shown}");
    }
}

#[test]
#[ignore = "needs bash, zsh, fish and man: run contrib/test"]
fn commands_flags_packs_skills_and_projects_complete() {
    let world = world();
    let cases = [
        ("pan sk\tpack ver\ttoolb\t", "pan skills pack verify toolbox"),
        (
            "pan skills set toolbox/l\tinh\t--proj\tshopf\t",
            "pan skills set toolbox/lint inherit --project shopfront",
        ),
        ("pan skills set --pack toolb\tinh\t", "pan skills set --pack toolbox inherit"),
        ("pan-launch --pa\ttoolb\t", "pan-launch --pack toolbox"),
    ];
    for shell in SHELLS {
        for (keys, expected) in cases {
            // Ctrl-A goes to the start of the line, which is then printed and not run.
            let shown = type_into(&world, shell, &format!("{keys}\x01echo >line "));
            assert_eq!(world.read("line").trim(), expected, "{shell}:\n{shown}");
        }
    }
}

#[test]
#[ignore = "needs bash, zsh, fish and man: run contrib/test"]
fn man_finds_the_pages_through_the_shim_directory() {
    let world = world();
    world.pan("install").ok();
    let user = world.with_path_first(".overdeck/bin");
    let man = installed("man");
    for (page, text) in [("pan-skills-pack-add", "owner/repo"), ("pan-launch", "private codex home")] {
        let shown = user.with_env("MANWIDTH", 200).run(man.to_str().unwrap(), [page]).ok().stdout;
        assert!(shown.to_lowercase().contains(text), "{shown}");
    }
}
