//! One skill is the same in every harness, and its code waits for consent.

use super::HARNESSES;
use crate::support::real::{Real, invoke};
use crate::support::skill;

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn awkward_skills_load_in_every_harness() {
    let real = Real::new();
    let repo = real.repo("repos/p");
    let skills = [
        (
            "colon",
            "colon",
            "---\nname: colon\ndescription: Do a: b\nargument-hint: [x] or y\n---\nBODY-colon\n".to_owned(),
        ),
        ("windows", "windows", format!("\u{feff}{}", skill("windows").replace('\n', "\r\n"))),
        ("bare", "bare", "# Title\n\nBODY-bare\n".into()),
        ("silent", "silent", "---\nname: silent\nmetadata: text\n---\nFirst line\n\nBODY-silent\n".into()),
        ("dashes", "dashes", "---\nname: dashes\ndescription: a --- b\n---\nBODY-dashes\n".into()),
        ("dirname", "fmname", skill("fmname")),
    ];
    for (dir, _, text) in &skills {
        repo.file(&format!("skills/{dir}/SKILL.md"), text);
    }
    repo.commit().add("p").ok();
    for harness in HARNESSES {
        for (_, name, _) in &skills {
            let sent =
                real.ask(&real, &format!("--pack p {harness}"), &invoke(harness, &format!("p:{name}")));
            sent.has(&format!("BODY-{name}")).lacks("dirname");
        }
    }
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn a_harness_lists_only_the_skills_that_are_on_and_may_be_picked() {
    let real = Real::new();
    let repo = real.repo("repos/p");
    repo.file("skills/listed/SKILL.md", skill("listed") + "[Next](../sibling/SKILL.md)\n").skill("sibling");
    repo.file("skills/listed/examples/nested/SKILL.md", skill("nested"))
        .file("tests/fixture/SKILL.md", skill("fixture"));
    repo.file(
        "skills/manual/SKILL.md",
        skill("manual").replacen("---\n", "---\ndisable-model-invocation: true\n", 1),
    );
    repo.commit().add("p").ok();
    for harness in HARNESSES {
        let line = format!("--pack p --skill p/sibling=off {harness}");
        real.ask(&real, &line, "hello")
            .has("p:listed")
            .lacks("p:sibling")
            .lacks("p:manual")
            .lacks("p:nested")
            .lacks("ABOUT-nested")
            .lacks("p:fixture");
        real.ask(&real, &line, &invoke(harness, "p:manual")).has("BODY-manual");
        real.ask(&real, &line, &invoke(harness, "p:sibling")).lacks("BODY-sibling");
    }
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn hooks_and_inline_commands_run_only_after_allow_code() {
    let real = Real::new();
    let (hooked, inlined) = (real.path("work/hooked"), real.path("work/inlined"));
    let hooks = format!(
        "hooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: touch {hooked}\n"
    );
    let text = format!(
        "---\nname: ship\ndescription: Ship\nallowed-tools: Bash\n{hooks}---\nBODY-ship !`touch {inlined}`\n"
    );
    real.repo("repos/p").file("skills/ship/SKILL.md", text).commit().add("p").ok();
    let place = real.at("work");

    real.ask(&place, "--pack p claude", "/p:ship").has("BODY-ship run `touch");
    assert_eq!((hooked.exists(), inlined.exists()), (false, false));
    real.pan("skills pack allow-code p on --yes").ok();
    real.ask(&place, "--pack p claude", "/p:ship").has("BODY-ship");
    assert_eq!((hooked.exists(), inlined.exists()), (true, true));
}
