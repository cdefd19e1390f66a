//! The resolver agrees with the documented precedence, written out plainly.

use pan_config::settings::Overrides;
use pan_config::state::{Decision, Levels};
use proptest::collection::btree_map;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::for_all;
use crate::support::World;

const LEVELS: [&str; 4] = ["launch", "issue", "project", "global"];
/// One id starts with the other.
const PACKS: &[&str] = &["matt", "mattpocock"];
const OPT_IN: &str = "mattpocock/setup-matt-pocock-skills";
const PACK_SKILLS: &[&str] = &["matt/tdd", "mattpocock/grilling", OPT_IN, "mattpocock/tdd"];
const CORE: &str = "pan";
const NATIVE_SKILLS: &[&str] = &["matt", CORE, "tdd"];

/// Narrowest first.
type Values = [Overrides; 4];

fn values() -> impl Strategy<Value = Values> {
    let flags = |names: Vec<&'static str>| {
        btree_map(select(names.clone()).prop_map(String::from), any::<bool>(), 0..=names.len() / 2 + 1)
    };
    let level = (flags(PACKS.to_vec()), flags([PACK_SKILLS, NATIVE_SKILLS].concat()));
    proptest::array::uniform4(level.prop_map(|(packs, skills)| Overrides { packs, skills }))
}

/// Whether a skill is on, and why. Paints from the widest level in, so the last word wins.
fn model(values: &Values, skill: &str) -> (bool, String) {
    if skill == CORE {
        return (true, "core".into());
    }
    let pack = skill.split_once('/').map(|(pack, _)| pack);
    let mut answer = (pack.is_none(), "default".into());
    for (level, values) in LEVELS.iter().zip(values).rev() {
        match pack.and_then(|pack| values.packs.get(pack)) {
            Some(true) if skill == OPT_IN => {}
            Some(on) => answer = (*on, format!("{level}-pack")),
            None => {}
        }
        if let Some(on) = values.skills.get(skill) {
            answer = (*on, level.to_string());
        }
    }
    answer
}

fn those(state: bool, skills: &[&'static str], values: &Values) -> Vec<&'static str> {
    skills.iter().copied().filter(|skill| model(values, skill).0 == state).collect()
}

#[test]
fn every_decision_and_its_source_match_the_model() {
    for_all(3000, values(), |values| {
        let [launch, issue, project, global] = values.clone();
        let levels = Levels { launch, issue, project, global, ..Levels::default() };
        let plain = |decision: Decision| (decision.enabled, decision.source.to_string());
        for id in PACK_SKILLS {
            let (pack, skill) = id.split_once('/').unwrap();
            let decision = levels.pack_skill(pack, skill, *id == OPT_IN);
            assert_eq!(plain(decision), model(&values, id), "{id}");
            assert!(levels.wants(pack) || !decision.enabled, "{id} is on, and its pack would not be read");
        }
        for name in NATIVE_SKILLS {
            assert_eq!(plain(levels.native_skill(name)), model(&values, name), "{name}");
        }
    });
}

#[test]
fn a_launch_mounts_and_hides_what_the_model_says() {
    let world = World::new();
    world.pack("matt", &["tdd"]);
    world.pack("mattpocock", &["grilling", "setup-matt-pocock-skills", "tdd"]);
    let registry = world.read(".overdeck/config.yaml");
    for_all(60, values(), |values| {
        let [launch, issue, project, global] = &values;
        let toggles =
            format!("  pack_overrides: {}\n  overrides: {}\n", json!(global.packs), json!(global.skills));
        world.write(".overdeck/config.yaml", registry.clone() + &toggles);
        let entry =
            json!({"path": "~/sh", "skill_pack_overrides": project.packs, "skill_overrides": project.skills});
        world.write(".overdeck/projects.yaml", json!({"projects": {"sh": entry}}).to_string());
        world.write("sh/.pan/skill-overrides/SH-1.yaml", json!(issue).to_string());
        let mut options = "--issue SH-1".to_owned();
        for (flag, values) in [("--pack", &launch.packs), ("--skill", &launch.skills)] {
            options.extend(
                values.iter().map(|(name, on)| format!(" {flag} {name}={}", if *on { "on" } else { "off" })),
            );
        }

        assert_eq!(world.mounted(&options), those(true, PACK_SKILLS, &values));
        let hidden = &world.plan(&format!("{options} claude"))["hiddenSkills"];
        assert_eq!(*hidden, json!(those(false, NATIVE_SKILLS, &values)));
    });
}
