//! A plugin with options, and ways to see where their values go.

use serde_json::{Value, json};

use crate::support::{PAN, Repo, Run, World};

pub const SECRET: &str = "s3cr3t 'one' $(touch ran)";

/// `fields` are those besides the title and the description.
pub fn option(mut fields: Value) -> Value {
    fields["title"] = "A title".into();
    fields["description"] = "What it is for.".into();
    fields
}

pub fn manifest() -> Value {
    json!({"name": "kit", "userConfig": {
        "token": option(json!({"type": "string", "sensitive": true, "required": true})),
        "url": option(json!({"type": "string", "required": true})),
        "depth": option(json!({"type": "number", "min": -1, "max": 9, "default": 2})),
        "strict": option(json!({"type": "boolean"})),
        "tags": option(json!({"type": "string", "multiple": true})),
        "mode": option(json!({"type": "string", "options": ["quick", "slow"], "default": "quick"})),
    }})
}

/// A plugin at `~/src/<dir>`, whose start-up hook runs `~/look <dir>`.
pub fn plugin(world: &World, dir: &str, manifest: &Value) -> Repo {
    let repo = world.repo(&format!("src/{dir}"));
    let hook = json!({"type": "command", "command": format!("sh ~/look {dir}")});
    repo.file(".claude-plugin/plugin.json", manifest.to_string())
        .file("hooks/hooks.json", json!({"hooks": {"SessionStart": [{"hooks": [hook]}]}}).to_string())
        .skill("build")
        .commit();
    repo
}

/// Inside the project `shop`, with `kit@kit` on everywhere, and a `claude` that prints its settings.
pub fn shop() -> World {
    let world = World::new();
    world.script(
        "bin/claude",
        r#"[ "$1" = --help ] && exit
        while [ $# -gt 0 ]; do
            [ "$1" = --settings ] && case $2 in /*) cat "$2" ;; *) printf %s "$2" ;; esac
            shift
        done"#,
    );
    plugin(&world, "kit", &manifest());
    world.pan("add src/kit --global --yes --allow-code").ok();
    world.project("shop")
}

impl World {
    /// `pan` with `input` on stdin.
    pub fn pipe(&self, input: &str, line: &str) -> Run {
        let script = ["-c", r#"input=$1; shift; printf %s "$input" | "$@""#, "sh", input, PAN];
        self.run("sh", script.into_iter().chain(line.split_whitespace()))
    }

    /// What a silent launch of the `claude` of [`shop`] gives `kit`.
    pub fn options(&self) -> Value {
        self.launch("claude").ok().silently().json()["pluginConfigs"]["kit@inline"]["options"].clone()
    }

    /// Below the home directory and beside it.
    pub fn files_with(&self, text: &str) -> Vec<String> {
        let top = self.home.parent().unwrap();
        let found = self.run("grep", ["-rlF", "-D", "skip", "--", text, top.as_str()]).stdout;
        found.lines().map(|file| file.trim_start_matches(self.home.as_str()).to_owned()).collect()
    }
}
