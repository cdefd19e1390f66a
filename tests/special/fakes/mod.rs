//! Stand-ins for the three packs, and for the programs that they need.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{Repo, Run, World, skill};

pub const DEFT_MOUNTED: &str = "cost debug design-critique gh-arch glossary probe write-skill";
pub const DEFT_LEFT_OUT: &str = "xbrief swarm pre-pr review-cycle refinement decompose gh-slice build setup sync \
    interview issue-eval portfolio-priority product-signal feedback article-review release triage";

pub const OX_OPT_IN: &str = "ox-cli-attest ox-cli-cart ox-cli-cart-done ox-cli-cart-drop ox-cli-cart-start \
    ox-cli-init ox-cli-plan ox-cli-pr-header ox-cli-skill-manager";

/// One skill of each of gstack's five classes, and one with a hook.
pub const GSTACK_SKILLS: &str = "review codex browse ship gstack-upgrade careful";

pub fn deft(world: &World) -> Repo {
    let repo = world.repo("repos/directive");
    for name in DEFT_MOUNTED.split(' ').chain(DEFT_LEFT_OUT.split(' ')) {
        let name = format!("deft-directive-{name}");
        repo.file(&format!("content/skills/{name}/SKILL.md"), skill(&name));
    }
    repo.commit();
    repo
}

/// A registered project, with what `directive init` leaves in it.
pub fn directive_project(world: &World, key: &str) -> World {
    world
        .repo(key)
        .file("package.json", r#"{"devDependencies": {"@deftai/directive": "^0.119.10"}}"#)
        .file(".claude/skills/deft-directive-build/SKILL.md", skill("deft-directive-build"))
        .file(".agents/skills/deft-directive-swarm/SKILL.md", skill("deft-directive-swarm"))
        .file(".claude/skills/house-style/SKILL.md", skill("house-style"));
    world.project(key)
}

/// The pack, and an `ox` that was built from it.
pub fn sageox(world: &World) -> Repo {
    let repo = world.repo("repos/ox");
    for name in OX_OPT_IN.split(' ').chain(["ox-cli-status", "ox-cli-recap"]) {
        repo.file(&format!("extensions/skills/{name}/SKILL.md"), skill(name));
    }
    repo.commit();
    ox_answering(world, &contract(&repo.head()));
    repo
}

/// The command that prints the host contract of an `ox` built from `commit`.
pub fn contract(commit: &str) -> String {
    let contract =
        json!({"contract": "overdeck-host/1", "hostManaged": true, "version": "0.19.0", "commit": commit});
    format!("echo '{contract}'")
}

/// An `ox` that runs `answer` for `host-contract`. Each call leaves its environment in `~/ox/<last word>`.
pub fn ox_answering(world: &World, answer: &str) {
    let body = format!(
        r#"mkdir -p "$HOME/ox"
case "$*" in
  "host-contract --json") env >"$HOME/ox/probe"; {answer} ;;
  "agent hook "*) env >"$HOME/ox/$3"; echo "OX-SAW-$3" >&2; exit 2 ;;
  *) exit 64 ;;
esac"#
    );
    world.script("bin/ox", &body);
}

/// The pack, with `bun` and `bash`.
pub fn gstack(world: &World) -> Repo {
    world.script("bin/bun", "echo 1.3.4");
    world.script("bin/bash", r#"exec sh "$@""#);
    let package =
        json!({"dependencies": {"playwright": "^1.62.1", "diff": "^7.0.0"}, "devDependencies": {"x": "1"}});
    let repo = world.repo("repos/gstack");
    repo.file("setup", include_str!("setup.sh"))
        .file("pack-mode.json", r#"{"packMode": 1, "packBrowser": 1}"#)
        .file("package.json", package.to_string())
        .script("bin/gstack-config", r#"echo "CONFIG-OF-$(cat "${0%/bin/*}/.gstack-pack-state-root")""#)
        .script("careful/bin/check.sh", r#"echo checked >"$HOME/careful-hook""#);
    for name in GSTACK_SKILLS.split(' ') {
        repo.file(&format!("{name}/SKILL.md"), skill(name) + "Run @RENDER@/bin/gstack-config in @STATE@.\n");
    }
    let hook = "hooks:\n  PreToolUse:\n    - matcher: Bash\n      hooks:\n        - type: command\n          \
                command: \"@RENDER@/careful/bin/check.sh\"\n";
    repo.file("careful/SKILL.md", skill("careful").replace("description:", &format!("{hook}description:")));
    repo.commit();
    repo
}

/// `names`, as the skills of `pack`, in name order.
pub fn skills_of(pack: &str, names: &str) -> Vec<String> {
    let mut skills: Vec<_> = names.split_whitespace().map(|name| format!("{pack}/{name}")).collect();
    skills.sort();
    skills
}

/// The same machine with only `~/bin` and git on PATH, whatever else is installed here.
pub fn with_bare_path(world: &World) -> World {
    world.with_env("PATH", format!("{0}/bin:{0}/tools", world.home))
}

/// The variables in the output of `env` whose names start with one of `prefixes`.
pub fn variables(env: &str, prefixes: &[&str]) -> BTreeMap<String, String> {
    let all = env.lines().filter_map(|line| line.split_once('='));
    let wanted = all.filter(|(name, _)| prefixes.iter().any(|prefix| name.starts_with(prefix)));
    wanted.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

/// The `--settings` that a fake Claude Code got inline, or null.
#[track_caller]
pub fn settings(launch: Run) -> Value {
    let given = launch.ok().values_of("--settings");
    given.first().map_or(Value::Null, |text| serde_json::from_str(text).unwrap())
}
