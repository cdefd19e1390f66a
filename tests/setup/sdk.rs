//! The recipes for programs that start Claude Code by its path: the Agent SDK, and an editor.

use crate::support::World;
use crate::support::real::{Real, Sent};

const SHIM: &str = ".overdeck/bin/claude";

/// Takes the SDK's module, more options as JSON, and at the end the prompt.
const AGENT: &str = r#"
const [sdk, more] = process.argv.slice(2);
const { query } = await import(sdk);
const options = { pathToClaudeCodeExecutable: `${process.env.HOME}/.overdeck/bin/claude`, ...JSON.parse(more) };
for await (const message of query({ prompt: process.argv.at(-1), options })) console.log(message.type);
"#;

/// A project with a pack and a layer that only a launch brings. The shims are not on PATH.
fn shop(real: &Real) -> World {
    real.write(".overdeck/config.yaml", "context:\n  delivery: launch\n");
    real.pan("install").ok();
    real.pack("tools", &["lint"]);
    let shop = real.project("shop");
    shop.pan("skills set --pack tools on --project .").ok();
    real.write("shop/.overdeck/context/project.md", "PROJECT-RULE\n");
    shop
}

fn ask_sdk(real: &Real, place: &World, options: &str) -> Sent {
    let modules = std::env::var("PAN_TEST_HARNESSES").unwrap();
    let sdk = format!("{modules}/@anthropic-ai/claude-agent-sdk/sdk.mjs");
    real.write("agent.mjs", AGENT);
    real.ask_with(place, "node", &[real.path("agent.mjs").as_str(), &sdk, options], "hello")
}

mod real {
    use super::*;

    #[test]
    #[ignore = "needs the real harnesses: run contrib/test"]
    fn the_agent_sdk_gets_the_packs_and_layers_of_its_directory() {
        let real = Real::new();
        let shop = shop(&real);
        ask_sdk(&real, &shop, "{}").has("tools:lint: ABOUT-lint").has_once("PROJECT-RULE");
        let elsewhere = shop.at("elsewhere");
        ask_sdk(&real, &elsewhere, "{}").lacks("tools:lint").lacks("PROJECT-RULE");
        ask_sdk(&real, &elsewhere, &format!(r#"{{"cwd": "{}"}}"#, shop.dir)).has("tools:lint: ABOUT-lint");
    }

    #[test]
    #[ignore = "needs the real harnesses: run contrib/test"]
    fn the_agent_sdks_options_keep_the_packs_and_cost_the_context_that_the_recipe_says() {
        let real = Real::new();
        let shop = shop(&real);
        real.write(
            ".overdeck/config.yaml",
            real.read(".overdeck/config.yaml").replace("delivery: launch", "delivery: files"),
        );
        shop.pan("sync").ok();
        real.write("shop/.overdeck/context/project.md", "PROJECT-RULE\n\nUNSYNCED-RULE\n");
        let preset =
            r#"{"systemPrompt": {"type": "preset", "preset": "claude_code", "append": "OWN-PROMPT"}}"#;
        for (options, expected) in [
            (r#"{"systemPrompt": "OWN-PROMPT"}"#, [1, 1, 1]),
            (preset, [1, 1, 0]),
            (r#"{"extraArgs": {"append-system-prompt": "OWN-PROMPT"}}"#, [1, 1, 1]),
            (r#"{"settingSources": []}"#, [0, 0, 1]),
        ] {
            let sent = ask_sdk(&real, &shop, options);
            sent.has("tools:lint: ABOUT-lint");
            let counts = ["OWN-PROMPT", "PROJECT-RULE", "UNSYNCED-RULE"].map(|text| sent.count(text));
            assert_eq!(counts, expected, "{options}");
        }
    }

    #[test]
    #[ignore = "needs the real harnesses: run contrib/test"]
    fn a_shim_wraps_the_claude_code_that_an_editor_bundles() {
        let real = Real::new();
        let shop = shop(&real);
        let bundled = "extension/resources/native-binary/claude";
        real.link(std::fs::read_link(real.path("bin/claude")).unwrap(), bundled);
        std::fs::remove_file(real.path("bin/claude")).unwrap();
        let sent = real.ask_with(&shop, real.path(SHIM).as_str(), &[real.path(bundled).as_str()], "hello");
        sent.has("tools:lint: ABOUT-lint").has_once("PROJECT-RULE");
    }
}
