//! What Deft's pack, skills and files are called.

pub const PACK: &str = "deft";
pub const SKILL_PREFIX: &str = "deft-directive-";

pub const AGENT_ENV_FILE: &str = "deft.env";
pub const PRIVATE_HOME_ENV_FILE: &str = "overdeck-deft.env";
