//! Files as released versions wrote them. Add to these; a change to one breaks what users stored.

use crate::support::World;

const COMMIT: &str = "1111111111111111111111111111111111111111";

const CONFIG: &str = "\
skills:
  packs:
    tools:
      url: https://example.invalid/tools
      ref: v1
      commit: '1111111111111111111111111111111111111111'
      adapter: plain
      path: libs
      plugins: [one]
      fix_names: true
      allow_code: 2687430b951c4234552d9379d8ef954552171d3cc18346869e340f4eb954ba9a
  overrides:
    tools/fmt: true
";

const PROJECTS: &str = "\
projects:
  shop:
    name: shop
    path: ~/shop
    issue_prefix: SH
    skill_pack_overrides: {tools: true}
    team_digest: c0d0b6d32cbacd077809
    team_toggles:
      packs: {tools: true}
";

const TEAM_FILE: &str = "\
version: 1
packs:
  tools:
    url: https://example.invalid/tools
    ref: v0
    commit: '0000000000000000000000000000000000000000'
toggles:
  packs: {tools: true}
";

#[test]
fn the_files_of_0_1_keep_their_meaning_and_their_consents() {
    let world = World::new();
    world.write(".overdeck/config.yaml", CONFIG);
    world.write(".overdeck/projects.yaml", PROJECTS);
    world.write("shop/.overdeck/packs.yaml", TEAM_FILE);
    world.write("shop/.pan/skill-overrides/SH-1.yaml", "issue: SH-1\nskills:\n  tools/fmt: false\n");
    let cached =
        |path: &str, text: &str| world.write(&format!(".overdeck/packs/tools/{COMMIT}/libs/{path}"), text);
    cached(".claude-plugin/marketplace.json", r#"{"plugins": [{"name": "one", "source": "./one"}]}"#);
    cached("one/skills/fmt/SKILL.md", "Formats.\n");
    cached("one/skills/ship/SKILL.md", "---\nname: Ship It\nallowed-tools: Bash\n---\n!`sh run.sh`\n");
    cached("one/skills/ship/run.sh", "true\n");

    let shop = world.at("shop");
    assert_eq!(world.mounted(""), ["tools/fmt"]);
    assert_eq!(shop.mounted("--issue SH-1"), ["tools/ship"]);
    assert_eq!(shop.pan("skills pack list --offline --json").ok().json()[0]["code"], "allowed");
    shop.pan("status").ok().says("your packs have changed since");
}
