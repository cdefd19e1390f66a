//! What Claude Code is called, and where it keeps the user's things.

pub const TITLE: &str = "Claude Code";
pub const DEFAULT_DIR: &str = ".claude";
pub const CONFIG_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
