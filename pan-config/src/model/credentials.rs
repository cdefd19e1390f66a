//! The variables that no plugin can have sent to a remote server by naming them.

use wildmatch::WildMatch;

/// Claude Code publishes only examples of those that it reads as empty. These are measured, or are of a kind
/// with one that is.
#[rustfmt::skip]
const OF_CLAUDE_CODE: &[&str] = &[
    "ANTHROPIC_*_KEY", "ANTHROPIC_*_TOKEN", "ANTHROPIC_*_SECRET", "ANTHROPIC_CUSTOM_HEADERS",
    "CLAUDE_*_TOKEN", "CLAUDE_CODE_*_KEY", "CLAUDE_CODE_*_PASSPHRASE", "MCP_*CLIENT_SECRET", "SELF_HOSTED_RUNNER_*_SECRET",
    "AWS_BEARER_TOKEN_BEDROCK", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_CONTAINER_AUTHORIZATION_TOKEN",
    "AZURE_CLIENT_SECRET", "AZURE_CLIENT_CERTIFICATE_PASSWORD", "AZURE_PASSWORD", "MSI_SECRET", "IDENTITY_HEADER",
    "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_OAUTH_ACCESS_TOKEN", "CLOUDSDK_AUTH_ACCESS_TOKEN",
    "ACTIONS_*_TOKEN", "DEFAULT_WORKFLOW_TOKEN", "OVERRIDE_GITHUB_TOKEN",
    "NPM_TOKEN", "NODE_AUTH_TOKEN", "CARGO_REGISTR*_TOKEN", "CODEARTIFACT_AUTH_TOKEN", "PYPI_*TOKEN", "UV_PUBLISH_TOKEN",
    "TWINE_PASSWORD", "MATURIN_PASSWORD", "MATURIN_PYPI_TOKEN", "FLIT_PASSWORD", "CONAN_PASSWORD", "COMPOSER_AUTH",
    "CONSUL_HTTP_TOKEN", "CONSUL_HTTP_AUTH", "NOMAD_TOKEN", "VAULT_TOKEN", "VAULT_AUTH_TOKEN",
    "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "GIT_CONFIG_VALUE_*", "GIT_CONFIG_PARAMETERS", "OTEL_*",
];

/// What the other harnesses pay for their models with.
#[rustfmt::skip]
const OF_OTHER_MODELS: &[&str] = &[
    "OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "OPENCODE_API_KEY",
    "COPILOT_*_KEY", "COPILOT_*_TOKEN", "GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "OPENROUTER_API_KEY",
    "AI_GATEWAY_API_KEY", "CEREBRAS_API_KEY", "DEEPSEEK_API_KEY", "GROQ_API_KEY", "KIMI_API_KEY", "MINIMAX_API_KEY",
    "MISTRAL_API_KEY", "MOONSHOT_API_KEY", "XAI_API_KEY", "ZAI_API_KEY",
];

/// They hold what a launch gives the harness: the user's settings, and the secrets of other plugins.
const OF_A_LAUNCH: &[&str] = &["PAN_BRIDGE_*", "PAN_LAUNCH_VIA", "OPENCODE_CONFIG_CONTENT"];

pub fn is_withheld(variable: &str) -> bool {
    let name = variable.to_ascii_uppercase();
    // A GitHub action gets its inputs with this prefix.
    let name = name.strip_prefix("INPUT_").unwrap_or(&name);

    let mut patterns = OF_CLAUDE_CODE.iter().chain(OF_OTHER_MODELS).chain(OF_A_LAUNCH);
    patterns.any(|pattern| WildMatch::new(pattern).matches(name))
}

/// Whether its name says that it holds a secret.
pub fn looks_secret(variable: &str) -> bool {
    const ENDINGS: [&str; 8] = ["KEY", "TOKEN", "SECRET", "PASSWORD", "PASS", "PAT", "AUTH", "CREDENTIALS"];

    let name = variable.to_ascii_uppercase();
    ENDINGS.iter().any(|ending| name.ends_with(ending))
}
