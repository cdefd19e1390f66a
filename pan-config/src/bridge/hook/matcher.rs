//! A hook's `matcher`: a list of names, or else a regular expression of JavaScript's.

/// Whether a hook with `matcher` is for the tool, or the kind of event, with this name.
pub fn matches(matcher: Option<&str>, name: &str) -> bool {
    let Some(matcher) = matcher.filter(|matcher| !matches!(*matcher, "" | "*")) else { return true };

    let names = [Some(name), (name == "Agent").then_some(FORMER_AGENT)];
    if matcher.chars().all(|c| c.is_ascii_alphanumeric() || "_-, |".contains(c)) {
        return matcher.split(['|', ',']).any(|listed| names.contains(&Some(listed.trim())));
    }
    // In Claude Code too, one that is malformed matches nothing.
    let Ok(expression) = regress::Regex::new(matcher) else { return false };
    names.into_iter().flatten().any(|name| expression.find(name).is_some())
}

const FORMER_AGENT: &str = "Task";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_whole_and_expressions_anywhere() {
        for (matcher, name, expected) in [
            ("*", "Bash", true),
            ("Edit|Write", "Write", true),
            ("Edit, Write", "Write", true),
            ("Edit", "NotebookEdit", false),
            ("bash", "Bash", false),
            ("Task", "Agent", true),
            ("mcp__db", "mcp__db__drop", false),
            ("mcp__db__.*", "mcp__db__drop", true),
            ("Edit.*", "NotebookEdit", true),
            ("^(?!Read)", "Read", false),
            ("^(?!Read)", "Bash", true),
            ("(", "(", false),
        ] {
            assert_eq!(matches(Some(matcher), name), expected, "{matcher} on {name}");
        }
    }
}
