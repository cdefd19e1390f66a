//! The class of each Deft skill, as reviewed at one commit. A skill that is not here is not mounted.

use std::collections::BTreeMap;

use Class::{Compatible, Conflicting, Excluded, RuntimeDependent, Translated};
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub verified_at: Revision,
    /// By class.
    pub counts: BTreeMap<&'static str, usize>,
    pub mounted: Vec<&'static str>,
}

#[derive(Serialize)]
pub struct Revision {
    pub repo: &'static str,
    pub commit: &'static str,
    pub describe: &'static str,
}

impl Summary {
    pub fn of_skill_map() -> Self {
        let mut counts = BTreeMap::new();
        for skill in SKILLS {
            *counts.entry(skill.class.name()).or_default() += 1;
        }
        Self {
            verified_at: Revision { repo: "eltmon/directive", commit: "48e8cbf", describe: "v0.119.10-16" },
            counts,
            mounted: SKILLS.iter().filter(|skill| skill.class.is_mounted()).map(|skill| skill.name).collect(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Compatible,
    Translated,
    /// Overdeck has a skill for the same job, which the note names.
    Conflicting,
    RuntimeDependent,
    Excluded,
}

impl Class {
    pub fn name(self) -> &'static str {
        match self {
            Compatible => "compatible",
            Translated => "translated",
            Conflicting => "conflicting",
            RuntimeDependent => "runtime-dependent",
            Excluded => "excluded",
        }
    }

    pub fn is_mounted(self) -> bool {
        matches!(self, Compatible | Translated)
    }
}

pub struct Mapped {
    pub name: &'static str,
    pub class: Class,
    pub note: &'static str,
}

impl Mapped {
    pub fn why_not_mounted(&self) -> String {
        match self.class {
            Conflicting => format!("conflicting: Overdeck has {}", self.note),
            class => format!("{}: {}", class.name(), self.note),
        }
    }
}

const fn skill(name: &'static str, class: Class, note: &'static str) -> Mapped {
    Mapped { name, class, note }
}

pub const SKILLS: &[Mapped] = &[
    skill("glossary", Compatible, "stays in the conversation unless asked for a file"),
    skill("debug", Translated, "keep the ledger in chat, without `task verify:investigation`"),
    skill(
        "design-critique",
        Translated,
        "hand over to `pan issues` or the operator, not `task issue:ingest`",
    ),
    skill("gh-arch", Translated, "follow-ups go to Overdeck's tracker, not `task slice:record`"),
    skill("write-skill", Translated, "save a new skill as `<project>/.pan/skills/<name>/SKILL.md`"),
    skill("probe", Translated, "report in chat, and put nothing in `xbrief/proposed/`"),
    skill("cost", Translated, "`xbrief/PROJECT-DEFINITION.xbrief.json` may be absent"),
    skill("xbrief", Conflicting, "write-xbrief"),
    skill("swarm", Conflicting, "pan-swarm"),
    skill("pre-pr", Conflicting, "work-complete"),
    skill("review-cycle", Conflicting, "pan-code-review"),
    skill("refinement", Conflicting, "pan-plan"),
    skill("decompose", Conflicting, "write-xbrief"),
    skill("gh-slice", Conflicting, "pan-plan"),
    skill("build", Conflicting, "pan-start"),
    skill("setup", Conflicting, "pan-new-project"),
    skill("sync", Conflicting, "pan-sync"),
    skill("interview", RuntimeDependent, "relies on the engine's interview state"),
    skill("issue-eval", RuntimeDependent, "relies on the engine's Stage A tools"),
    skill("portfolio-priority", RuntimeDependent, "relies on the engine's triage and RFC state"),
    skill("product-signal", RuntimeDependent, "uploads through Deft's own consent flow"),
    skill("feedback", RuntimeDependent, "reports through Deft's tools"),
    skill("article-review", RuntimeDependent, "writes to Deft's own backlog"),
    skill("release", Excluded, "publishes Deft itself"),
    skill("triage", Excluded, "no longer offered upstream"),
];
