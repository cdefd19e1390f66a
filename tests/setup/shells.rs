//! Aliases, completions and man pages, in the real programs.

use camino::Utf8Path;

use crate::support::terminal::converse;
use crate::support::{PAN, Run, World, installed};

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
        ("pan of\ttoolbox/l\t", "pan off toolbox/lint"),
        ("pan show toolbox/l\t", "pan show toolbox/lint"),
        ("pan try toolb\t", "pan try toolbox"),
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

/// Runs `definition`, then our aliases twice, as when a start-up file is read again, then `claude hi`.
fn run_after(world: &World, shell: &str, definition: &str) -> Run {
    let init = match shell {
        "fish" => "pan shell-init fish | source".to_owned(),
        _ => format!("eval \"$(pan shell-init {shell})\""),
    };
    let options = if shell == "bash" { "shopt -s expand_aliases" } else { "" };
    world.write("script", format!("{options}\n{definition}\n{init}\n{init}\nclaude hi\n"));
    world.run(installed(shell).to_str().unwrap(), ["script"])
}

#[test]
#[ignore = "needs bash, zsh, fish and man: run contrib/test"]
fn an_alias_of_the_users_keeps_its_program_and_arguments() {
    let world = world();
    let fake = r#"[ "$1" = --help ] || printf '%s\0' "$@" "$0" "mode=$MODE""#;
    for program in ["bin/claude", ".claude/local/claude", "my tools/claude-next"] {
        world.script(program, fake);
    }
    let cases = [
        ("~/.claude/local/claude", "\0hi\0~/.claude/local/claude\0"),
        (r#""~/.claude/local/claude --model 'a b'""#, "\0--model\0a b\0hi\0~/.claude/local/claude\0"),
        ("'claude --verbose'", "\0--verbose\0hi\0~/bin/claude\0"),
        ("'MODE=fast claude'", "\0hi\0~/bin/claude\0mode=fast"),
        (r#"'"$HOME/my tools/claude-next" -c'"#, "\0-c\0hi\0~/my tools/claude-next\0"),
    ];
    for shell in SHELLS {
        for (command, expected) in cases {
            let launched = run_after(&world, shell, &format!("alias claude={command}")).ok().silently();
            launched.says(&expected.replace('~', world.home.as_str())).value_of("--plugin-dir");
        }
    }
}

#[test]
#[ignore = "needs bash, zsh, fish and man: run contrib/test"]
fn a_definition_that_cannot_take_the_launcher_is_kept_and_named() {
    let world = world();
    for shell in SHELLS {
        let function = match shell {
            "fish" => "function claude\n true\n echo mine $argv\nend",
            _ => "claude() { echo mine \"$@\"; }",
        };
        for definition in [function, "alias claude='echo mine'"] {
            run_after(&world, shell, definition).ok().says("mine hi").warns("gets no packs");
        }
    }
}
