//! The class of each gstack skill, as reviewed at commit 1b778f78 of the fork.
//! A skill that is not here is not mounted.

#[derive(Clone, Copy)]
pub enum Class {
    Mounted { opt_in: bool, needs_browser: bool },
    Excluded(&'static str),
}

const CLASSES: &[(Class, &str)] = &[
    (
        Class::Mounted { opt_in: false, needs_browser: false },
        "context-restore context-save deslop-shared-libs design-motion diagram health investigate ios-clean \
         ios-design-review ios-fix ios-qa ios-sync landing-report learn plan-ceo-review plan-devex-review \
         plan-eng-review retro review test-audit verify write-skill",
    ),
    (
        Class::Mounted { opt_in: true, needs_browser: false },
        "autoplan benchmark-models captain careful codex cso document-generate document-release eval-plan freeze \
         guard modernize ubicloud unfreeze",
    ),
    (
        Class::Mounted { opt_in: false, needs_browser: true },
        "benchmark browse devex-review make-pdf qa qa-only scrape skillify spec",
    ),
    (
        Class::Mounted { opt_in: true, needs_browser: true },
        "canary design-consultation design-html design-review design-shotgun land-and-deploy office-hours \
         plan-design-review ship",
    ),
    (Class::Excluded("excluded: it would upgrade the pinned install in place"), "gstack-upgrade"),
    (Class::Excluded("excluded: it depends on hooks that pack mode does not install"), "plan-tune"),
    (Class::Excluded("excluded: it edits CLAUDE.md"), "setup-deploy setup-gbrain sync-gbrain"),
    (
        Class::Excluded("excluded: its visible browser writes ~/.gstack/.auth.json"),
        "connect-chrome open-gstack-browser",
    ),
    (Class::Excluded("excluded: it opens a tunnel to the browser and writes in ~/.codex"), "pair-agent"),
    (
        Class::Excluded("excluded: it reads your own browser's cookies and your keychain"),
        "setup-browser-cookies",
    ),
];

pub fn class_of(name: &str) -> Option<Class> {
    CLASSES.iter().find(|(_, names)| names.split(' ').any(|known| known == name)).map(|(class, _)| *class)
}
