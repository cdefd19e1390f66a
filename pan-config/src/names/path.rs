//! Paths inside a repository: `/`-separated, from its root, which is the empty path.

pub fn join(dir: &str, name: &str) -> String {
    if dir.is_empty() || name.is_empty() { [dir, name].concat() } else { [dir, "/", name].concat() }
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(dir, _)| dir)
}

pub fn leaf(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// What is left of `path` below `dir`, if it is at or below it.
pub(crate) fn below<'a>(path: &'a str, dir: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(dir)?;
    if dir.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// `relative` as seen from `dir`, without `.` or `..`. `None` if it leaves the tree.
pub fn normalize(dir: &str, relative: &str) -> Option<String> {
    if relative.starts_with('/') {
        return None;
    }
    let mut parts: Vec<_> = dir.split_terminator('/').collect();
    for part in relative.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

/// The path that leads from the directory `from` to `to`.
pub(crate) fn relative(from: &str, to: &str) -> String {
    let (from, to): (Vec<_>, Vec<_>) =
        (from.split_terminator('/').collect(), to.split_terminator('/').collect());
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let parts: Vec<_> =
        std::iter::repeat_n("..", from.len() - shared).chain(to[shared..].iter().copied()).collect();
    if parts.is_empty() { ".".into() } else { parts.join("/") }
}

pub(crate) fn is_markdown(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("md"))
}

/// `path` from `root`, if it stays at or below it.
pub(crate) fn inside(root: &str, path: &str) -> Option<String> {
    normalize(root, path).filter(|dir| below(dir, root).is_some())
}
