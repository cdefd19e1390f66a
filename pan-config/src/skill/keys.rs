//! Which keys of a pack's YAML reach a harness. One that is not listed here never does.

/// What a harness does with a top-level key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// Describes or restricts, and runs nothing.
    Inert,
    /// Runs or approves something, and so waits for consent. Holds its name in previews.
    Code(&'static str),
    /// Some release of some harness may act on it.
    Unknown,
}

/// The keys of one kind of file, in lower case and without separators.
pub struct Keys {
    inert: &'static [&'static str],
    code: &'static [(&'static str, &'static str)],
    /// Whether inline commands in the text below the keys are run.
    pub runs_commands: bool,
    /// Whether an `@file` there, from outside the plugin and the project, counts as code.
    pub guards_inclusions: bool,
}

const TEXT: Keys = Keys { inert: &[], code: &[], runs_commands: false, guards_inclusions: false };

#[rustfmt::skip]
pub const SKILL: Keys = Keys {
    inert: &[
        // The Agent Skills specification.
        "name", "description", "license", "compatibility", "metadata",
        // Claude Code.
        "agent", "argumenthint", "arguments", "background", "context", "disablemodelinvocation",
        "disallowedtools", "effort", "model", "paths", "shell", "userinvocable", "whentouse",
        // Notes that authors add for people.
        "author", "category", "displayname", "homepage", "keywords", "repository", "tags", "title", "version",
    ],
    code: &[("hooks", "hooks"), ("allowedtools", "allowed-tools"), ("mcpservers", "MCP servers")],
    runs_commands: true,
    ..TEXT
};

/// A skill or command of a whole plugin.
pub const PLUGIN_SKILL: Keys = Keys { guards_inclusions: true, ..SKILL };

/// Claude Code ignores `hooks`, `mcpServers` and `permissionMode` in a plugin's agent.
#[rustfmt::skip]
pub const AGENT: Keys = Keys {
    inert: &[
        "name", "description", "background", "color", "disallowedtools", "effort", "isolation", "maxturns", "model",
        "omitclaudemd", "tools", "whentouse",
        "author", "category", "displayname", "license", "tags", "version",
    ],
    code: &[("memory", "memory"), ("skills", "preloads skills"), ("initialprompt", "first prompt")],
    ..TEXT
};

pub const STYLE: Keys = Keys {
    inert: &["name", "description", "keepcodinginstructions"],
    code: &[("forceforplugin", "applied to every session")],
    ..TEXT
};

/// `agents/openai.yaml`.
pub(crate) const CODEX: Keys =
    Keys { inert: &["interface", "policy"], code: &[("dependencies", "MCP dependencies")], ..TEXT };

impl Keys {
    /// Claude Code takes `allowed-tools`, `allowedTools` and `Allowed_Tools` for one key.
    pub(crate) fn role(&self, key: &str) -> Role {
        if !key.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_')) {
            return Role::Unknown;
        }
        let folded = key.replace(['-', '_'], "").to_ascii_lowercase();
        if let Some((_, label)) = self.code.iter().find(|(code, _)| *code == folded) {
            return Role::Code(label);
        }
        // Another spelling could override the name and description that we write.
        let is_second_spelling = matches!(folded.as_str(), "name" | "description") && key != folded;
        if !is_second_spelling && self.inert.contains(&folded.as_str()) { Role::Inert } else { Role::Unknown }
    }
}
