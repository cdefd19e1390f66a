//! No sequence of commands runs code that no consent covers, or stops allowed code in silence.

use std::collections::BTreeSet;

use proptest::prelude::*;
use serde_json::json;

use super::super::for_all::for_all;
use crate::support::{Repo, World};

const PLUGINS: [&str; 3] = ["a", "b", "c"];

#[derive(Clone, Debug)]
enum Step {
    /// The author changes a plugin's code, or puts an earlier text back.
    Publish(&'static str, u8),
    Add(&'static str, bool),
    Update(bool),
    /// Overdeck's, which renews nothing.
    PackUpdate,
    Rollback,
    /// A colleague pins the latest commit, and runs the code of one plugin. This person imports that.
    Import(&'static str, bool),
    Allow(&'static str),
    Withdraw(&'static str),
}

fn step() -> impl Strategy<Value = Step> {
    let (plugin, allows) = (|| prop::sample::select(&PLUGINS[..]), any::<bool>);
    prop_oneof![
        4 => (plugin(), 0..3_u8).prop_map(|(plugin, version)| Step::Publish(plugin, version)),
        2 => (plugin(), allows()).prop_map(|(plugin, allows)| Step::Add(plugin, allows)),
        3 => allows().prop_map(Step::Update),
        1 => Just(Step::PackUpdate),
        2 => Just(Step::Rollback),
        2 => (plugin(), allows()).prop_map(|(plugin, allows)| Step::Import(plugin, allows)),
        2 => plugin().prop_map(Step::Allow),
        1 => plugin().prop_map(Step::Withdraw),
    ]
}

struct Machine {
    shop: World,
    repo: Repo,
    /// Each text of a script that the user has agreed to, such as `a 2`.
    agreed: BTreeSet<String>,
}

impl Machine {
    fn new() -> Self {
        let world = World::new();
        let repo = world.repo("src/guards");
        let hooks = json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/run"}]}]}});
        for name in PLUGINS {
            repo.file(&format!("{name}/hooks/hooks.json"), hooks.to_string())
                .file(&format!("{name}/run"), format!("{name} 0"));
        }
        let entries = PLUGINS.map(|name| json!({"name": name, "source": format!("./{name}")}));
        repo.file(".claude-plugin/marketplace.json", json!({"name": "m", "plugins": entries}).to_string())
            .commit();

        let shop = world.project("shop");
        shop.pan("add ~/src/guards --plugin a --yes --allow-code").ok();
        Self { shop, repo, agreed: ["a 0".to_owned()].into() }
    }

    /// The script of each plugin that a launch has with its hooks, and of each without; and what it said.
    fn launch(&self) -> (Vec<String>, Vec<String>, String) {
        let launch = self.shop.launch("claude").ok();
        let dirs = launch.values_of("--plugin-dir").into_iter();
        let (with, without) = dirs.partition(|dir| self.shop.exists(format!("{dir}/hooks/hooks.json")));
        let scripts =
            |dirs: Vec<String>| dirs.iter().map(|dir| self.shop.read(format!("{dir}/run"))).collect();
        (scripts(with), scripts(without), launch.stderr)
    }

    /// Returns the plugins for whose code, as it is afterwards, the step is a consent.
    fn take(&mut self, step: &Step) -> Vec<String> {
        let pan = |line: &str, allows: bool| {
            let run = self.shop.pan(&format!("{line} --yes{}", if allows { " --allow-code" } else { "" }));
            assert!(matches!(run.status, Some(0 | 1)), "{run:?}");
            run.status == Some(0) && allows
        };
        let only_if =
            |has_allowed: bool, plugin: &str| Vec::from_iter(has_allowed.then(|| plugin.to_owned()));

        match *step {
            Step::Publish(plugin, version) => {
                self.repo.file(&format!("{plugin}/run"), format!("{plugin} {version}")).commit();
            }
            Step::Add(plugin, allows) => {
                return only_if(pan(&format!("add ~/src/guards --plugin {plugin}"), allows), plugin);
            }
            Step::Update(allows) => {
                let allowed = self.shop.pan("status --json").ok().json()["packs"][0]["allowed"].take();
                if pan("update", allows) {
                    return serde_json::from_value(allowed).unwrap();
                }
            }
            Step::PackUpdate => drop(pan("skills pack update guards", false)),
            Step::Rollback => drop(pan("skills pack rollback guards", false)),
            Step::Import(plugin, allows) => {
                let pin = json!({"url": self.repo.dir, "ref": "main", "commit": self.repo.head(), "whole": true, "code": [plugin]});
                let file =
                    json!({"version": 3, "packs": {"guards": pin}, "toggles": {"packs": {"guards": true}}});
                self.shop.write("shop/.overdeck/packs.yaml", file.to_string());
                return only_if(pan("skills import", allows), plugin);
            }
            Step::Allow(plugin) => {
                return only_if(self.shop.pan(&format!("allow {plugin} --yes")).status == Some(0), plugin);
            }
            Step::Withdraw(plugin) => {
                if self.shop.pan(&format!("allow {plugin}@guards --off")).status == Some(0) {
                    self.agreed.retain(|script| !script.starts_with(plugin));
                }
            }
        }
        Vec::new()
    }
}

#[test]
fn no_sequence_of_commands_runs_code_without_consent_or_stops_it_in_silence() {
    for_all(12, prop::collection::vec(step(), 20), |steps| {
        let mut machine = Machine::new();
        for step in &steps {
            for plugin in machine.take(step) {
                let commit = machine.shop.pan("status --json").ok().json()["packs"][0]["commit"].take();
                machine
                    .agreed
                    .insert(machine.repo.git(&format!("show {}:{plugin}/run", commit.as_str().unwrap())));
            }

            let (running, withheld, said) = machine.launch();
            assert!(
                running.iter().all(|script| machine.agreed.contains(script)),
                "{running:?} after {step:?}"
            );
            let had_consent =
                |script: &String| machine.agreed.iter().any(|agreed| agreed[..1] == script[..1]);
            assert_eq!(
                said.contains("pan allow"),
                withheld.iter().any(had_consent),
                "{withheld:?} after {step:?}: {said}"
            );
        }
    });
}
