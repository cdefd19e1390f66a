//! What the bridge is told, for the harnesses that know no options.

use pan_config::settings::options::{Owner, values, variables};
use serde_json::json;

use crate::fixtures::{SECRET, manifest, plugin, shop};
use crate::support::World;

#[test]
fn values_are_text_and_only_the_variables_in_force_are_named() {
    let shop = shop();
    shop.pipe(SECRET, "option kit token").ok();
    for line in ["tags a,b --global", "strict --env OVERRULED --global", "strict on", "url --env PATH"] {
        shop.pan(&format!("option kit {line}")).ok();
    }
    let report = shop.pan("option kit --json").ok().json();
    let home = shop.path(".overdeck");
    let source = report["source"].as_str().unwrap();
    let owner = Owner { home: &home, source, plugin: "kit", project: Some("shop") };
    let described = |owner: &Owner<'_>| {
        let values = values(owner, manifest().as_object().unwrap()).unwrap().into_iter();
        values
            .map(|(key, it)| (key, json!([it.text, it.is_sensitive, it.is_set])))
            .collect::<serde_json::Value>()
    };

    let expected = json!({
        "token": [SECRET, true, true],
        "url": [std::env::var("PATH").unwrap(), true, true],
        "strict": ["true", false, true],
        "tags": ["a,b", false, true],
        "depth": ["2", false, false],
        "mode": ["quick", false, false],
    });
    assert_eq!(described(&owner), expected);
    assert_eq!(variables(&owner).unwrap(), ["PATH"]);

    let outside = Owner { project: None, ..owner };
    let values = described(&outside);
    assert!(values["token"].is_null() && values["url"].is_null(), "{values}");
    assert_eq!(values["strict"], json!(["", false, false]));
    assert_eq!(variables(&outside).unwrap(), ["OVERRULED"]);
}

#[test]
fn a_skill_outside_claude_code_has_plain_options_and_directories_filled_in() {
    let world = World::new();
    let body = "${user_config.url} ${user_config.mode} ${user_config.token} ${CLAUDE_PROJECT_DIR}/a ${CLAUDE_PLUGIN_DATA}";
    let repo = plugin(&world, "kit", &manifest());
    repo.file("skills/build/SKILL.md", format!("---\nname: build\ndescription: Builds.\n---\n{body}\n"))
        .commit();
    world.pan("add src/kit --global --yes").ok();
    world.pipe(SECRET, "option kit token --global").ok();

    for url in ["first", "second"] {
        world.pan(&format!("option kit url {url} --global")).ok();
        let text =
            world.read(format!("{}/build/SKILL.md", world.launch("pi").ok().silently().value_of("--skill")));
        let data = world.path(".overdeck/plugin-data/kit@");
        assert!(text.contains(&format!("{url} quick ${{user_config.token}} ./a {data}")), "{text}");
    }
}
