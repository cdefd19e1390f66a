//! What the real Claude Code, Codex and Pi send to a model.

mod launches;
mod skills;

const HARNESSES: [&str; 3] = ["claude", "codex", "pi"];
