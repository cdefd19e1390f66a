//! The real harnesses, talking to a mock model. `contrib/test` installs them and isolates the network.

mod mock;

use std::ops::Deref;

use camino::Utf8PathBuf;
pub use mock::{Mock, Sent};
use serde_json::{Value, json};

use super::{LAUNCHER, Run, World};

/// The `node_modules` that holds the pinned releases.
const MODULES: &str = "PAN_TEST_HARNESSES";

/// A [`World`] whose `claude`, `codex` and `pi` are real.
pub struct Real {
    pub world: World,
    pub mock: Mock,
}

impl Deref for Real {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl Real {
    pub fn new() -> Self {
        Self::of(World::new())
    }

    pub fn of(world: World) -> Self {
        assert_only_loopback();
        let package = |scope, prefix| package(&world, scope, prefix);
        world.link(package("@anthropic-ai", "claude-code-linux").join("claude"), "bin/claude");
        let vendor = package("@openai", "codex-linux").join("vendor");
        world.link(vendor.join(&world.list(&vendor)[0]).join("bin/codex"), "bin/codex");
        world.link(modules().join(".bin/pi"), "bin/pi");
        world.link(package("", "node-linux").join("bin/node"), "tools/node");

        let mock = Mock::start();
        world.write(".codex/config.toml", mock.codex_config());
        world.write(
            ".pi/agent/models.json",
            json!({"providers": {"anthropic": {"baseUrl": mock.url}}}).to_string(),
        );
        let offline = [
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
            "DISABLE_TELEMETRY",
            "DISABLE_AUTOUPDATER",
            "PI_OFFLINE",
        ];
        let env = [("ANTHROPIC_API_KEY", "dummy"), ("MOCK_KEY", "dummy"), ("ANTHROPIC_BASE_URL", &mock.url)];
        // Claude Code's directory in /tmp is per user id, and in the namespace everyone's is 0.
        let scratch = world.at("../tmp").dir;
        let scratch = ["TMPDIR", "CLAUDE_CODE_TMPDIR"].map(|name| (name, scratch.as_str()));
        let env = env.into_iter().chain(offline.map(|name| (name, "1"))).chain(scratch);
        Self { world: env.fold(world, |world, (name, value)| world.with_env(name, value)), mock }
    }

    /// With OpenCode and Copilot CLI too.
    pub fn with_all() -> Self {
        let Self { world, mock } = Self::new();
        world.link(package(&world, "", "opencode-linux").join("bin/opencode"), "bin/opencode");
        world.link(package(&world, "@github", "copilot-linux").join("copilot"), "bin/copilot");
        let base_url = format!("{}/v1", mock.url);
        let provider = json!({
            "npm": "@ai-sdk/openai-compatible", "models": {"m": {}}, "options": {"baseURL": base_url, "apiKey": "dummy"},
        });
        world.write(
            ".config/opencode/config.json",
            json!({"model": "mock/m", "provider": {"mock": provider}}).to_string(),
        );
        // Copilot unpacks 235 MB into each new cache.
        let cache = modules().with_file_name("cache");
        let env = [
            ("XDG_CACHE_HOME", cache.as_str()),
            ("npm_config_offline", "true"),
            ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
            ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
            ("COPILOT_OFFLINE", "true"),
            ("COPILOT_AUTO_UPDATE", "false"),
            ("COPILOT_PROVIDER_BASE_URL", &base_url),
            ("COPILOT_PROVIDER_API_KEY", "dummy"),
            ("COPILOT_MODEL", "gpt-4.1"),
        ];
        Self { world: env.into_iter().fold(world, |world, (name, value)| world.with_env(name, value)), mock }
    }

    /// With Gemini CLI too, which the launcher does not know.
    pub fn with_gemini() -> Self {
        let Self { world, mock } = Self::with_all();
        world.link(modules().join(".bin/gemini"), "bin/gemini");
        let settings = json!({
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "model": {"name": "gemini-2.5-pro"},
        "privacy": {"usageStatisticsEnabled": false},
        "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
        });
        world.write(".gemini/settings.json", settings.to_string());

        let env = [
            ("GEMINI_API_KEY", "dummy"),
            ("GOOGLE_GEMINI_BASE_URL", &mock.url),
            ("GEMINI_CLI_TRUST_WORKSPACE", "true"),
        ];
        Self { world: env.into_iter().fold(world, |world, (name, value)| world.with_env(name, value)), mock }
    }

    /// Runs one prompt through the launcher in `place`, and returns what the model was sent.
    /// `line` is our options, the harness, and any arguments of its own.
    pub fn ask(&self, place: &World, line: &str, prompt: &str) -> Sent {
        self.ask_with(place, LAUNCHER, &line.split_whitespace().collect::<Vec<_>>(), prompt)
    }

    /// Like [`Self::ask`], without the launcher.
    pub fn ask_plain(&self, place: &World, harness: &str, prompt: &str) -> Sent {
        self.ask_with(place, "env", &[harness], prompt)
    }

    pub fn ask_with(&self, place: &World, program: &str, words: &[&str], prompt: &str) -> Sent {
        // Tells this run's requests from those of runs beside it.
        let tag = self.mock.new_tag();
        let prompt = format!("{prompt} {tag}");
        let headless: &[&str] = match words {
            _ if words.contains(&"codex") => &["exec", "--skip-git-repo-check"],
            _ if words.contains(&"run") => &["--title", "test"],
            _ if words.contains(&"opencode") => &["run", "--title", "test"],
            _ => &["-p"],
        };
        let output = place.run(program, words.iter().chain(headless).chain([&prompt.as_str()])).ok();
        let sent = self.mock.sent(&tag, output.stderr);
        assert!(!sent.requests.is_empty(), "the model got no request:\n{}{}", output.stdout, sent.stderr);
        sent
    }
}

fn modules() -> Utf8PathBuf {
    std::env::var(MODULES).expect("run these tests through contrib/test").into()
}

fn package(world: &World, scope: &str, prefix: &str) -> Utf8PathBuf {
    let dir = modules().join(scope);
    let name = world.list(&dir).into_iter().find(|name| name.starts_with(prefix));
    dir.join(name.unwrap_or_else(|| panic!("no {prefix} package in {dir}")))
}

/// What a user types to invoke a skill.
pub fn invoke(harness: &str, skill: &str) -> String {
    match harness {
        "claude" => format!("/{skill}"),
        "codex" => format!("${skill}"),
        _ => format!("/skill:{skill}"),
    }
}

fn assert_only_loopback() {
    let devices = std::fs::read_to_string("/proc/net/dev").unwrap();
    let routes = std::fs::read_to_string("/proc/net/route").unwrap();
    // A kernel with tunnel modules gives every namespace their devices, but no route.
    let is_isolated = routes.lines().count() <= 1 && !devices.contains("eth");
    assert!(is_isolated, "a real harness runs only in a network namespace of its own; use contrib/test");
}
