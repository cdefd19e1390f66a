//! What a launch calls each server, and the way back from the name of a tool.

use std::collections::HashSet;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::model::{Bridged, PartKind};
use crate::names::plain_name;
use crate::sys::env;
use crate::text::Digest;

/// Holds a [`Named`] for each server of the launch, as JSON.
pub(super) const VARIABLE: &str = "PAN_BRIDGE_SERVERS";

/// Model providers refuse a longer name for a tool.
const LONGEST_TOOL: usize = 64;
/// What is left of such a name when Pi or Copilot CLI has cut it, and ended it in a mark of its own.
const KEPT_WHEN_CUT: usize = 55;

pub struct Naming {
    /// Whether a server has its plugin's name in front even where it has no namesake.
    pub is_qualified: bool,
    /// The length of the longest name that leaves room for the tools.
    pub longest: usize,
    /// What the names of a server's tools start with.
    pub tool_prefix: fn(&str) -> String,
}

impl Naming {
    /// A name for each of `servers`, which are a plugin's name and a server's. Permission rules hold the
    /// usual names, so a server gets another only if its own is too long, or is `theirs` or an earlier one's.
    pub(super) fn assign(&self, servers: &[(&str, &str)], theirs: &[String]) -> Vec<String> {
        let mut taken: HashSet<_> = theirs.iter().map(|name| folded(name)).collect();
        let mut claim = |name: String| {
            let is_free = (1..=self.longest).contains(&name.len()) && taken.insert(folded(&name));
            is_free.then_some(name)
        };

        // These go first, so that no stand-in takes one.
        let usual: Vec<_> =
            servers.iter().map(|(plugin, server)| claim(self.usual(plugin, server))).collect();

        let mut names = Vec::new();
        for (name, (plugin, server)) in usual.into_iter().zip(servers) {
            let name = name.or_else(|| claim(qualified(plugin, server)));
            names.push(name.unwrap_or_else(|| shortened(plugin, server)));
        }
        names
    }

    pub(super) fn is_too_long(&self, plugin: &str, server: &str) -> bool {
        self.usual(plugin, server).len() > self.longest
    }

    fn usual(&self, plugin: &str, server: &str) -> String {
        if self.is_qualified { qualified(plugin, server) } else { plain_name(server) }
    }
}

/// The names that `servers` get unless those are taken.
pub(super) fn candidates(servers: &[(&str, &str)]) -> Vec<String> {
    servers.iter().flat_map(|(plugin, server)| [plain_name(server), qualified(plugin, server)]).collect()
}

fn qualified(plugin: &str, server: &str) -> String {
    format!("{}_{}", plain_name(plugin), plain_name(server))
}

fn shortened(plugin: &str, server: &str) -> String {
    format!("{:.9}_{:.6}", plain_name(server), Digest::default().add(plugin).add(server).short())
}

/// Codex and Pi tell no two names apart that are the same in this form. It is as long as `name`.
fn folded(name: &str) -> String {
    name.bytes().map(|byte| if byte.is_ascii_alphanumeric() { char::from(byte) } else { '_' }).collect()
}

#[derive(Serialize, Deserialize)]
pub(super) struct Named {
    /// What the harness puts before the name of each of its tools.
    pub prefix: String,
    pub plugin: String,
    pub server: String,
}

/// A tool of a plugin's server, by the names that the plugin uses.
#[derive(Clone, Debug, PartialEq)]
pub struct McpTool {
    pub plugin: String,
    pub server: String,
    pub tool: String,
}

impl McpTool {
    /// The name that hooks match and are sent.
    pub fn in_claude_code(&self) -> String {
        let name = format!("mcp__plugin_{}_{}__{}", self.plugin, self.server, self.tool);
        name.replace(|c| !is_in_name(c), "_")
    }
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

/// In the bridge: what the harness means by `tool`. `None` unless it is of a server of any mounted plugin.
///
/// A harness may respell a tool's name or cut it. If the hooks of `bridged` name that tool, it has their spelling.
pub fn names(bridged: &Bridged, tool: &str) -> Result<Option<McpTool>> {
    let Some(record) = env::variable(VARIABLE) else { return Ok(None) };
    let record: Vec<Named> = serde_json::from_str(&record)
        .with_context(|| format!("{VARIABLE} is damaged; start the agent again"))?;

    let hooks = bridged.plugin.parts.get(&PartKind::Hooks).map(ToString::to_string);
    Ok(find(&record, tool, &hooks.unwrap_or_default()))
}

fn find(record: &[Named], called: &str, hooks: &str) -> Option<McpTool> {
    let matching = record.iter().filter(|named| folded(called).starts_with(&folded(&named.prefix)));
    let Named { prefix, plugin, server } = matching.max_by_key(|named| named.prefix.len())?;
    let tool = called.get(prefix.len()..)?;

    let words = hooks.split(|c| !is_in_name(c));
    let spelled = words.map(|word| word.rsplit("__").next().unwrap_or(word));
    let mut same = spelled.filter(|spelled| is_same_tool(called, &format!("{prefix}{spelled}")));
    let tool = if same.clone().any(|spelled| spelled == tool) { tool } else { same.next().unwrap_or(tool) };
    Some(McpTool { plugin: plugin.clone(), server: server.clone(), tool: tool.to_owned() })
}

fn is_same_tool(called: &str, whole: &str) -> bool {
    let (called, whole) = (folded(called), folded(whole));
    let is_cut = called.len() == LONGEST_TOOL && whole.len() > LONGEST_TOOL;
    if is_cut { called[..KEPT_WHEN_CUT] == whole[..KEPT_WHEN_CUT] } else { called == whole }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: Naming =
        Naming { is_qualified: false, longest: 20, tool_prefix: |name| format!("mcp__{name}__") };

    #[test]
    fn only_a_server_whose_name_would_not_work_gets_another() {
        let servers =
            [("a", "docs"), ("b", "docs"), ("c", "docs"), ("d", "b-docs"), ("e", "my-db"), ("f", "")];
        let names = PLAIN.assign(&servers, &["my_db".into()]);
        assert_eq!(names, ["docs", &shortened("b", "docs"), "c_docs", "b-docs", "e_my-db", "f_"]);

        let long = PLAIN.assign(&[("a", "a-name-that-is-too-long")], &[]);
        assert!(long[0].starts_with("a-name-th_") && long[0].len() == 16, "{long:?}");
    }

    #[test]
    fn a_tool_gets_back_the_name_that_hooks_know() {
        let named = |prefix: &str, plugin: &str, server: &str| Named {
            prefix: prefix.into(),
            plugin: plugin.into(),
            server: server.into(),
        };
        let record = [
            named("mcp__b_my-docs__", "b", "my.docs"),
            named("kit_db_", "kit", "db"),
            named("kit_db_admin_", "kit", "db_admin"),
        ];
        let long = "x".repeat(60);
        let hooks = format!(r#"{{"matcher": "mcp__plugin_b_my_docs__(look-up|{long})|mcp__.*__drop-all"}}"#);
        let name = |called: &str| find(&record, called, &hooks).map(|tool| tool.in_claude_code());

        assert_eq!(name("mcp__b_my_docs__look_up").unwrap(), "mcp__plugin_b_my_docs__look-up");
        assert_eq!(name("mcp__b_my_docs__drop_all").unwrap(), "mcp__plugin_b_my_docs__drop-all");
        assert_eq!(name("kit_db_admin_other_one").unwrap(), "mcp__plugin_kit_db_admin__other_one");
        let cut = format!("{:.55}_0123abcd", format!("mcp__b_my_docs__{long}"));
        assert_eq!(name(&cut).unwrap(), format!("mcp__plugin_b_my_docs__{long}"));
        assert_eq!(name("mcp__my_docs__look_up"), None);
    }
}
