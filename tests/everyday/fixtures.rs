//! Repositories that are not added yet.

use serde_json::{Value, json};

use crate::support::{Repo, World, skill};

/// The plugin `kit` at `~/src/kit`, with a skill, a command and a start-up hook. It lists itself in `market`.
pub fn kit(world: &World) -> Repo {
    let repo = world.repo("src/kit");
    let hook = json!({"type": "command", "command": ": > \"$HOME/ran-hook\"; echo The kit greets"});
    marketplace(&repo, json!([{"name": "kit", "source": "./"}]))
        .file(".claude-plugin/plugin.json", r#"{"name": "kit", "version": "1.0.0"}"#)
        .file("hooks/hooks.json", json!({"hooks": {"SessionStart": [{"hooks": [hook]}]}}).to_string())
        .file("commands/ship.md", "---\ndescription: Ships things.\n---\nShip it.\n")
        .skill("build")
        .commit();
    repo
}

/// `~/src/colours`: `red` and `blue` with a skill `paint-<colour>` each, and `green` in `~/src/green`.
pub fn colours(world: &World) -> Repo {
    let (repo, green) = (world.repo("src/colours"), world.repo("src/green"));
    green.skill("paint-green").commit();
    let mut entries = vec![
        json!({"name": "green", "description": "Like grass.", "source": {"source": "url", "url": green.dir, "sha": green.head()}}),
    ];
    for (name, description) in [("red", "Like blood."), ("blue", "Like the sky.")] {
        repo.file(&format!("{name}/skills/paint-{name}/SKILL.md"), skill(&format!("paint-{name}")));
        entries.push(json!({"name": name, "description": description, "source": format!("./{name}")}));
    }
    marketplace(&repo, json!(entries)).commit();
    repo
}

pub fn marketplace(repo: &Repo, entries: Value) -> &Repo {
    let marketplace = json!({"name": "market", "owner": {"name": "test"}, "plugins": entries});
    repo.file(".claude-plugin/marketplace.json", marketplace.to_string())
}

pub fn names_in(plan: &Value) -> Vec<String> {
    let all = plan["packs"].as_array().unwrap().iter().flat_map(|pack| pack["skills"].as_array().unwrap());
    all.map(|name| name.as_str().unwrap().to_owned()).collect()
}

impl World {
    /// What Claude Code would get from packs here.
    pub fn gets(&self) -> Vec<String> {
        names_in(&self.plan("claude"))
    }

    /// A git checkout that is not registered.
    pub fn checkout(&self, name: &str) -> Self {
        self.repo(name).file("README.md", "A project.\n").commit();
        self.at(name)
    }

    /// Whether the one plugin of this run has its hooks.
    pub fn has_hooks(&self, run: &crate::support::Output) -> bool {
        let manifest = self.read(format!("{}/.claude-plugin/plugin.json", run.value_of("--plugin-dir")));
        manifest.contains("SessionStart")
            || self.exists(format!("{}/hooks/hooks.json", run.value_of("--plugin-dir")))
    }
}

/// In `dir`, a plugin whose start-up hook runs `sh hooks/start`, which prints `word`. That has no executable bit.
pub fn hooked<'a>(repo: &'a Repo, dir: &str, name: &str, word: &str) -> &'a Repo {
    let hook = json!({"type": "command", "command": r#"sh "${CLAUDE_PLUGIN_ROOT}/hooks/start""#});
    repo.file(&format!("{dir}/.claude-plugin/plugin.json"), json!({"name": name}).to_string())
        .file(
            &format!("{dir}/hooks/hooks.json"),
            json!({"hooks": {"SessionStart": [{"hooks": [hook]}]}}).to_string(),
        )
        .file(&format!("{dir}/hooks/start"), format!("echo {word}\n"))
        .file(&format!("{dir}/skills/use-{name}/SKILL.md"), skill(&format!("use-{name}")))
}

/// `~/src/guards`, a marketplace of the [`hooked`] plugins `a`, `b` and `c`, which print `a1`, `b1` and `c1`.
pub fn guards(world: &World) -> Repo {
    let repo = world.repo("src/guards");
    for name in ["a", "b", "c"] {
        hooked(&repo, name, name, &format!("{name}1"));
    }
    marketplace(
        &repo,
        json!(["a", "b", "c"].map(|name| json!({"name": name, "source": format!("./{name}")}))),
    )
    .commit();
    repo
}

impl World {
    /// What the [`hooked`] plugins of a launch here would print.
    pub fn hooks_print(&self) -> Vec<String> {
        let plugins = self.launch("claude").ok().values_of("--plugin-dir");
        let with_hooks = plugins.iter().filter(|dir| self.exists(format!("{dir}/hooks/hooks.json")));
        with_hooks
            .map(|dir| self.run("sh", [format!("{dir}/hooks/start")]).ok().stdout.trim().to_owned())
            .collect()
    }
}

/// A skill `name` with these lines for its body.
pub fn long_skill(name: &str, lines: &[&str]) -> String {
    format!("---\nname: {name}\ndescription: ABOUT-{name}.\n---\n\n{}\n", lines.join("\n\n\n\n"))
}

/// The [`hooked`] plugin `kit` at `~/src/kit`, whose script names the text of its skill `plan`.
pub fn planner(world: &World) -> Repo {
    let repo = world.repo("src/kit");
    hooked(&repo, ".", "kit", "one # SKILL.md")
        .file(PLAN, long_skill("plan", &["First.", "Second.", "Third."]))
        .commit();
    repo
}

pub const PLAN: &str = "skills/plan/SKILL.md";

impl World {
    /// With an editor that runs this `sed` script.
    pub fn typing(&self, script: &str) -> Self {
        self.with_env("EDITOR", format!("sed -i.swp -e '{script}'"))
    }

    /// The body of the skill `plan` in a launch here, on one line.
    pub fn plan_says(&self) -> String {
        let text = self.read(format!("{}/{PLAN}", self.launch("claude").ok().value_of("--plugin-dir")));
        text.rsplit("---").next().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    }
}
