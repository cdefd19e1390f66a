//! OpenCode's events, as `relay.js` passes them on.

use crate::harness::hooks::{Dialect, McpNames, Tool, Tools, patch, script};
use crate::model::hooks::Event;

const PATH: (&str, &str) = ("filePath", "file_path");

pub static DIALECT: Dialect = Dialect {
    harness: "opencode",
    events: &[
        Event::SessionStart,
        Event::UserPromptSubmit,
        Event::PreToolUse,
        Event::PostToolUse,
        Event::Stop,
    ],
    unreported: &["clear"],
    // That command exits as soon as the model has answered.
    limits: &[(Event::Stop, "going on under `opencode run` after")],
    read: |_| {},
    tools: Tools {
        renamed: &[
            Tool { own: "bash", claude: "Bash", keys: &[] },
            Tool { own: "read", claude: "Read", keys: &[PATH] },
            Tool { own: "write", claude: "Write", keys: &[PATH] },
            Tool {
                own: "edit",
                claude: "Edit",
                keys: &[
                    PATH,
                    ("oldString", "old_string"),
                    ("newString", "new_string"),
                    ("replaceAll", "replace_all"),
                ],
            },
            Tool { own: "grep", claude: "Grep", keys: &[("include", "glob")] },
            Tool { own: "glob", claude: "Glob", keys: &[] },
            Tool { own: "task", claude: "Agent", keys: &[] },
            Tool { own: "skill", claude: "Skill", keys: &[("name", "skill")] },
            Tool { own: "webfetch", claude: "WebFetch", keys: &[] },
            Tool { own: "websearch", claude: "WebSearch", keys: &[] },
            Tool { own: "todowrite", claude: "TodoWrite", keys: &[] },
            Tool { own: "question", claude: "AskUserQuestion", keys: &[] },
            Tool { own: "plan_exit", claude: "ExitPlanMode", keys: &[] },
        ],
        split: |name, input| {
            (name == "apply_patch").then(|| patch::calls(input["patchText"].as_str().unwrap_or_default()))
        },
        mcp: McpNames { prefix: "", separator: "_" },
    },
    answer: script::answer,
    can_ask: false,
    takes_variables: true,
    gets_flat_answers: false,
    starts_in_session: false,
};
