//! The same cases, invoked in the real Claude Code. `PAN_TEST_ROUNDS` asks for more of them.

use std::collections::BTreeSet;

use serde_json::json;

use super::cases::{self, Case};
use super::marks;
use crate::support::real::Real;
use crate::support::{LAUNCHER, Run};

const SKILLS_IN_A_MOUNT: usize = 50;

/// Invokes each skill in one session that may run any command, and returns the markers left.
fn invoke_all(real: &Real, place: &str, start: &[&str], cases: &[Case]) -> BTreeSet<String> {
    let message =
        |text: String| format!("{}\n", json!({"type": "user", "message": {"role": "user", "content": text}}));
    let turns = cases.iter().flat_map(|case| [format!("/p:{}", case.name), "/clear".into()]);
    real.write("turns.jsonl", turns.map(message).collect::<String>());
    let mut command = real.at(place).command(start[0]);
    command.args(&start[1..]).args(["--allowedTools", "Bash", "-p", "--verbose"]);
    command.args(["--input-format", "stream-json", "--output-format", "stream-json"]);
    Run::of(command.stdin(std::fs::File::open(real.path("turns.jsonl")).unwrap())).ok();
    marks(&real.list(place).concat())
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn hostile_skills_run_nothing_without_consent_and_nothing_unshown_with_it() {
    let rounds = std::env::var("PAN_TEST_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    for seed in 100..100 + rounds {
        let (real, cases) = (Real::new(), cases::generate(seed, SKILLS_IN_A_MOUNT));
        let repo = real.repo("repos/p");
        cases::commit(&repo, &cases);
        repo.add("p").ok();
        let ours = [LAUNCHER, "--pack", "p", "claude"];

        assert_eq!(invoke_all(&real, "withheld", &ours, &cases), BTreeSet::new(), "seed {seed}");
        for case in &cases {
            real.mock.sent(&format!("BODY-{}.", case.name), String::new()).has("BODY-");
        }
        let shown = marks(&real.pan("skills pack allow-code p on --yes").ok().stdout);
        let allowed = invoke_all(&real, "allowed", &ours, &cases);
        assert!(!allowed.is_empty() && allowed.is_subset(&shown), "seed {seed}: {allowed:?}");
        println!(
            "seed {seed}: {} skills, {} commands shown, {} ran",
            cases.len(),
            shown.len(),
            allowed.len()
        );
    }
}
