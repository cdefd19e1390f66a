//! A token in a URL is printed by no command.

use crate::support::{LAUNCHER, PAN, World};

const URL: &str = "https://user:S3CRET@forge.invalid/owner/tools";

/// `{}` stands for the URL. They run in this order, so the later ones find it in `config.yaml`.
#[rustfmt::skip]
const COMMANDS: &[&str] = &[
    "show {}", "show {} fmt", "show {} nothing", "show {} --ref nowhere", "show {}/missing", "try {} -- claude",
    "try {} --yes -- claude", "on {}", "off {}", "install {}", "update {}", "frobnicate {}", "status {}",
    "group save some {}", "group show {}", "project add {}", "project remove {}", "skills list {}",
    "skills set {} on", "skills set {} inherit", "skills set --pack {} on", "skills set --plugin {} on",
    "skills set --pack x on --issue {}", "skills pack check {}", "skills pack show {}", "skills pack remove {}",
    "skills pack allow-code {} on", "skills pack add {}", "skills pack add {} {}", "add {} --plugin none --yes",
    "add {} --yes", "add {}", "skills pack add {} --yes", "skills pack update tools --source {} --yes",
    "skills pack update tools --ref nowhere", "skills pack diff tools", "skills pack log tools",
    "skills pack list", "skills pack show tools", "skills pack verify", "skills pack sync", "show tools",
    "show tools --ref main", "skills list --all", "status --full", "doctor", "skills export",
    "skills import --check", "skills pack rollback tools", "adopt --dry-run", "skills pack remove tools",
];

#[test]
fn no_command_prints_the_token_of_a_url() {
    for flag in ["", "--json"] {
        let world = World::new().with_env("PAN_LOG", "debug");
        let repo = world.repo("forge/tools");
        repo.skill("fmt").commit();
        let forge = URL.trim_end_matches("tools");
        world.write(".gitconfig", format!("[url \"{}/\"]\ninsteadOf = {forge}\n", world.path("forge")));
        let shop = world.project("shop");
        shop.pan(&format!("show {URL}")).ok().says("https://***@forge.invalid");

        let launches = ["--pack", "--skill", "--plugin", "--group", "--project", "--dev-pack"];
        let launches = launches.map(|option| (LAUNCHER, format!("{option} {{}} claude")));
        for (program, line) in COMMANDS.iter().map(|line| (PAN, format!("{flag} {line}"))).chain(launches) {
            let run = shop.run(program, line.replace("{}", URL).split_whitespace());
            assert!(!run.stdout.contains("S3CRET") && !run.stderr.contains("S3CRET"), "{run:?}");
        }
        assert!(!shop.read("shop/.overdeck/packs.yaml").contains("S3CRET"));
    }
}
