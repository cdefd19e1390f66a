//! The commits between two pins. A pack's own repository has none of them.

use anyhow::Result;
use serde::Serialize;

use super::{Repository, run};
use crate::home::Home;
use crate::names::{Commit, SourceUrl};
use crate::sys::files::Staging;

/// How far back the earlier pin is looked for.
pub const DEPTH: usize = 500;

#[derive(Default, Serialize)]
pub struct History {
    /// The tags that were passed, oldest first.
    pub releases: Vec<String>,
    /// The subject of each commit, newest first.
    pub commits: Vec<String>,
}

/// `None` if `from` is not among the last [`DEPTH`] commits before `to`.
pub fn between(home: &Home, url: &SourceUrl, from: &Commit, to: &Commit) -> Result<Option<History>> {
    let scratch = Staging::inside(&home.packs())?;
    let repository = Repository::open_or_create(&scratch.path().join("repo.git"), url)?.ready_for(url, to)?;

    // A filter needs a remote with a name. A server that knows no filters sends the files too.
    let mut fetch = repository.git();
    fetch.args([
        "-c",
        &format!("remote.history.url={}", url.expose()),
        "fetch",
        "--progress",
        "--no-auto-gc",
    ]);
    if url.is_local() {
        fetch.arg("--upload-pack=git -C / -c uploadpack.allowFilter=true upload-pack");
    }
    fetch.args([
        "--filter=tree:0",
        &format!("--depth={DEPTH}"),
        "history",
        &format!("{to}:refs/heads/latest"),
    ]);
    run::with_remote(&mut fetch, Some(&repository.dir.join("objects")))?;

    // Asked about a commit that it lacks, git would go and fetch it.
    if !repository.answer(&["rev-list", to])?.is_some_and(|all| all.contains(&**from)) {
        return Ok(None);
    }
    let range = format!("{from}..{to}");
    let log = ["log", "--topo-order", "--no-show-signature", "--decorate=short", "--format=%D%x00%s", &range];

    let mut history = History::default();
    for (refs, subject) in
        repository.answer(&log)?.unwrap_or_default().lines().filter_map(|it| it.split_once('\0'))
    {
        history
            .releases
            .extend(refs.split(", ").filter_map(|name| name.strip_prefix("tag: ")).map(str::to_owned));
        history.commits.push(subject.to_owned());
    }
    history.releases.reverse();
    Ok(Some(history))
}
