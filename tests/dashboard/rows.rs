//! The dashboard serves the rows of `pan list`, switches as `pan on` does, and can do no more.

use serde_json::{Value, json};

use crate::fixtures::{SECRET, busy_shop};
use crate::running::Dashboard;

fn listed(dashboard: &Dashboard, harness: Option<&str>) -> Value {
    dashboard.call(json!({"call": "skills", "level": {"project": "shop"}, "harness": harness})).json()
}

fn set(subject: Value, state: &str, harness: Option<&str>) -> Value {
    json!({"call": "set", "level": {"project": "shop"}, "subject": subject, "state": state, "harness": harness})
}

#[test]
fn the_rows_and_what_is_left_to_do_are_those_of_pan_list() {
    let shop = busy_shop();
    let page = listed(&Dashboard::start(&shop), None);
    let packs = page["listing"]["packs"].as_array().unwrap();
    assert_eq!(json!(packs), shop.pan("list --json").ok().json());

    let mut lines = Vec::new();
    for id in packs.iter().map(|pack| pack["id"].as_str().unwrap()) {
        for it in page["notes"][id]["toDo"].as_array().unwrap() {
            lines.push(format!(
                "{id}: {} {}",
                it["message"].as_str().unwrap(),
                it["command"].as_str().unwrap()
            ));
        }
    }
    let printed = shop.pan("list").ok().stdout;
    assert_eq!(lines, printed.lines().filter(|line| line.contains("; run ")).collect::<Vec<_>>());
    for command in ["pan option kit@kit url VALUE", "pan allow guard", "pan update guard"] {
        assert!(lines.iter().any(|line| line.ends_with(command)), "no {command} in {lines:?}");
    }

    let pack = |id: &str| packs.iter().find(|pack| pack["id"] == id).unwrap();
    assert_eq!(pack("mine")["link"], shop.path("mine").as_str());
    assert_eq!(pack("guard")["lapsed"], json!(["guard"]));
    assert_eq!(pack("kit")["parts"].as_array().unwrap().len(), 2);
    assert_eq!(page["notes"]["kit"]["edits"], json!(["skills/plan/SKILL.md (project)"]));
    assert_eq!(page["controls"]["skill:kit/deploy"]["stored"], "manual");
    assert_eq!(page["controls"]["skill:kit/plan"]["remark"], "off in pi");
}

#[test]
fn a_control_holds_the_value_for_the_chosen_harness_under_any_spelling() {
    let shop = busy_shop();
    shop.pan("skills set kit/kit:build off --project shop").ok();
    let dashboard = Dashboard::start(&shop);
    let stored = |harness, id: &str| listed(&dashboard, harness)["controls"][id]["stored"].clone();

    assert_eq!(
        [None, Some("pi"), Some("codex")].map(|it| stored(it, "skill:kit/plan")),
        ["inherit", "off", "inherit"]
    );
    assert_eq!(stored(None, "skill:kit/build"), "off");
}

#[test]
fn what_pan_on_refuses_is_refused() {
    let shop = busy_shop();
    let dashboard = Dashboard::start(&shop);
    dashboard
        .call(set(json!({"part": "kit/servers/db"}), "manual", None))
        .is_refused(422, "cannot be manual");
    dashboard.call(set(json!({"part": "kit/servers/web"}), "off", None)).is_refused(422, "servers/web");
    dashboard.call(set(json!({"pack": "kit"}), "off", Some("emacs"))).is_refused(422, "unknown harness");
}

#[test]
fn no_call_trusts_consents_sets_an_option_or_shows_a_secret() {
    let shop = busy_shop();
    let guarded =
        || ["skills pack log guard --json", "option kit@kit --json"].map(|line| shop.pan(line).ok().json());
    let (before, dashboard) = (guarded(), Dashboard::start(&shop));
    shop.run("grep", ["-rqF", SECRET, shop.home.as_str()]).ok();

    // A new call has to be added here, where it is tried.
    let calls =
        ["projects", "skills", "status", "skillText", "set", "layer", "preview", "save", "stale", "sync"];
    let known = format!("expected one of {} at", calls.map(|call| format!("`{call}`")).join(", "));
    for verb in ["allow", "trust", "update", "option"] {
        dashboard.call(json!({"call": verb})).is_refused(400, &known);
    }

    for call in calls {
        let mut body = set(json!({"plugin": "guard@guard"}), "on", None);
        body["call"] = call.into();
        body["name"] = "kit/build".into();
        body["reading"] = json!(["kit/build"]);
        body["text"] = "${user_config.token}".into();
        assert!(!dashboard.call(body).json().to_string().contains(SECRET), "{call}");
    }
    assert_eq!(guarded(), before);
    assert_eq!(shop.pan("list guard --json").ok().json()["lapsed"], json!(["guard"]));
}
