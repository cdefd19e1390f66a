//! One file that a mount of the whole pack would hold, and what is in it.

use std::io::Read;

use anyhow::{Context, Result};

use crate::model::{PartKind, Skill, Tree};
use crate::names::path::{below, is_markdown, join};
use crate::skill::audit;
use crate::sys::disk;
use crate::text::Digest;

pub struct Mounted<'a> {
    pub place: &'a str,
    pub source: &'a str,
    pub content: Inspected,
}

pub struct Inspected {
    /// Of its content and its executable bit.
    pub digest: String,
    pub executable: bool,
    /// Markdown that does not look like a script.
    pub is_prose: bool,
    pub lfs_pointer: bool,
    pub hidden: Option<String>,
    /// Whether it is code that knows the field by which a hook finds the conversation.
    pub names_transcript: bool,
    /// If it is not prose, the words in it that end in `.md`. Only the digest of format 2 goes by these.
    pub plain_names: Vec<String>,
}

impl Inspected {
    pub fn read(tree: &Tree, path: &str) -> Result<Self> {
        let (file, executable) = tree.open(path)?;
        let mut digest = Digest::default();
        digest.add([u8::from(executable)]);
        let mut is_prose = is_markdown(path) && !executable;
        let (mut lfs_pointer, mut hidden, mut plain_names) = (false, None, Vec::new());
        let mut names_transcript = false;
        let mut chunk = Vec::with_capacity(64 * 1024);
        let unreadable = || format!("cannot read {path}");
        while (&file).take(disk::MAX_TEXT_BYTES).read_to_end(&mut chunk).with_context(unreadable)? > 0 {
            digest.add(&chunk);
            is_prose &= !chunk.starts_with(b"#!");
            lfs_pointer |= audit::is_lfs_pointer(&chunk);
            // Random bytes hold anything, so only what may be shown as text is searched.
            if is_markdown(path) || !chunk.contains(&0) {
                let text = disk::decode(&chunk);
                hidden = hidden.or_else(|| audit::hidden_characters(&text));
                if !is_prose {
                    names_transcript |= text.contains("transcript_path");
                    plain_names.extend(markdown_names(&text).map(str::to_owned));
                }
            }
            chunk.clear();
        }
        Ok(Self {
            digest: digest.full(),
            executable,
            is_prose,
            lfs_pointer,
            hidden,
            names_transcript,
            plain_names,
        })
    }
}

fn markdown_names(text: &str) -> impl Iterator<Item = &str> {
    let is_name = |c: char| c.is_alphanumeric() || "._-".contains(c);
    text.split(move |c| !is_name(c)).filter(|word| is_markdown(word))
}

/// Where a mount of everything has a skill's directory, or another document.
pub fn place_of(skill: &Skill) -> String {
    if skill.is_gathered() {
        return join("skills", &skill.name);
    }
    let own = if skill.kind == PartKind::Skill { &skill.dir } else { &skill.file };
    join(skill.owner(), below(own, &skill.plugin_root).unwrap_or_default())
}
