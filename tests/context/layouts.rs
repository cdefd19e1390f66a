//! The files that a project may have, and where a sync puts the layer. The real harnesses are
//! held to the same table.

use crate::fixture::*;
use crate::support::World;

pub struct Layout {
    pub name: &'static str,
    /// Paths in the project, with their text. `-> x` is a symlink, and `REGION` an outdated region.
    files: &'static [(&'static str, &'static str)],
    /// The parts of the layer in `CLAUDE.md` and in `AGENTS.md` after a sync; `-` if there is no file.
    synced: [&'static str; 2],
    /// The user's notes that Claude Code, Codex and Pi get.
    pub notes: [&'static str; 3],
}

pub const NOTES: [&str; 2] = ["C-notes", "A-notes"];

#[rustfmt::skip]
pub const LAYOUTS: &[Layout] = &[
    Layout { name: "neither", files: &[], synced: ["all claude", "all two"], notes: ["", "", ""] },
    Layout { name: "CLAUDE.md", files: &[("CLAUDE.md", "C-notes\n")], synced: ["all", "-"], notes: ["C-notes", "", "C-notes"] },
    Layout { name: "AGENTS.md", files: &[("AGENTS.md", "A-notes\n")], synced: ["-", "all"], notes: ["A-notes"; 3] },
    Layout {
        name: "both", files: &[("CLAUDE.md", "C-notes\n"), ("AGENTS.md", "A-notes\n")],
        synced: ["all claude", "all two"], notes: ["C-notes", "A-notes", "A-notes"],
    },
    Layout {
        name: "CLAUDE.md links to AGENTS.md", files: &[("CLAUDE.md", "-> AGENTS.md"), ("AGENTS.md", "A-notes\n")],
        synced: ["all", "all"], notes: ["A-notes"; 3],
    },
    Layout {
        name: "AGENTS.md links to CLAUDE.md", files: &[("CLAUDE.md", "C-notes\n"), ("AGENTS.md", "-> CLAUDE.md")],
        synced: ["all", "all"], notes: ["C-notes"; 3],
    },
    Layout {
        name: "CLAUDE.md imports AGENTS.md", files: &[("CLAUDE.md", "C-notes\n\nSee @./AGENTS.md.\n"), ("AGENTS.md", "A-notes\n")],
        synced: ["claude", "all"], notes: ["C-notes A-notes", "A-notes", "A-notes"],
    },
    Layout {
        name: "AGENTS.md imports CLAUDE.md", files: &[("CLAUDE.md", "C-notes\n"), ("AGENTS.md", "@CLAUDE.md\n")],
        synced: ["all claude", "all two"], notes: ["C-notes", "", ""],
    },
    Layout {
        name: "a teammate's regions", files: &[("CLAUDE.md", "C-notes\n\nREGION"), ("AGENTS.md", "A-notes\n\nREGION")],
        synced: ["all claude", "all two"], notes: ["C-notes", "A-notes", "A-notes"],
    },
    Layout {
        name: "only a region in CLAUDE.md", files: &[("CLAUDE.md", "REGION"), ("AGENTS.md", "A-notes\n")],
        synced: ["claude", "all"], notes: ["A-notes"; 3],
    },
    Layout {
        name: "only a region in AGENTS.md", files: &[("CLAUDE.md", "C-notes\n"), ("AGENTS.md", "REGION")],
        synced: ["all claude", "all two"], notes: ["C-notes", "", "C-notes"],
    },
];

impl Layout {
    pub fn lay_out(&self, world: &World) -> World {
        let shop = shop(world);
        self.files.iter().for_each(|(name, text)| put(world, name, text));
        shop
    }
}

pub fn put(world: &World, name: &str, text: &str) {
    let path = format!("shop/{name}");
    match text.strip_prefix("-> ") {
        Some(target) => world.link(target, &path),
        None => world.write(&path, text.replace("REGION", &region("project-for-all.\n\nOutdated."))),
    }
}

#[test]
fn a_file_holds_what_all_of_its_readers_should_get() {
    for layout in LAYOUTS {
        let shop = layout.lay_out(&World::new());
        shop.pan("context sync").ok();
        let held = ["shop/CLAUDE.md", "shop/AGENTS.md"]
            .map(|path| if shop.exists(path) { parts(&shop.read(path), "project") } else { "-".into() });
        assert_eq!(held, layout.synced, "{}", layout.name);
        for (name, text) in layout.files {
            assert_eq!(shop.dir.join(name).is_symlink(), text.starts_with("->"), "{}", layout.name);
        }
    }
}

#[test]
fn one_sync_settles_any_pair_of_files_with_any_layer() {
    let shop = shop(&World::new());
    let states = [None, Some(""), Some("Notes\n"), Some("REGION"), Some(BEADS), Some("@AGENTS.md\n")];
    let for_claude = "{{#harness:claude}}\nMine.\n{{/harness:claude}}\n";
    for layer in [&layer("project"), for_claude, "See @AGENTS.md too.\n"] {
        shop.write(PROJECT, layer);
        for pair in states.iter().flat_map(|claude| states.map(|agents| [*claude, agents])) {
            for (name, text) in ["CLAUDE.md", "AGENTS.md"].into_iter().zip(pair) {
                let _ = std::fs::remove_file(shop.dir.join(name));
                text.into_iter().for_each(|text| put(&shop, name, text));
            }
            shop.pan("context sync --layer project").ok();
            let check = shop.pan("context sync --layer project --check");
            assert_eq!(check.status, Some(0), "{pair:?} with {layer:?}\n{}", check.stdout);
        }
    }
}

#[test]
fn no_claude_md_is_created_above_a_subdirectorys_agents_md() {
    let shop = shop(&World::new());
    shop.write("shop/api/AGENTS.md", "A-notes\n");
    shop.pan("sync").ok();
    assert!(!shop.exists("shop/CLAUDE.md"));
    assert_eq!(parts(&shop.read("shop/AGENTS.md"), "project"), "all");
}

#[test]
fn a_personal_claude_file_does_not_change_what_the_team_gets() {
    let shop = shop(&World::new());
    shop.write("shop/AGENTS.md", "A-notes\n");
    shop.write("shop/CLAUDE.local.md", "Mine.\n");
    shop.pan("sync").ok();
    assert!(!shop.exists("shop/CLAUDE.md"));
    assert_eq!(parts(&launched(&shop, "claude"), "project"), "all claude");
}

#[test]
fn sync_says_when_our_agents_md_has_come_to_hide_notes_from_pi() {
    let shop = shop(&World::new());
    shop.pan("sync").ok().never_says("only our region");
    shop.write("shop/CLAUDE.md", format!("C-notes\n\n{}", shop.read("shop/CLAUDE.md")));
    shop.pan("sync").ok().says("AGENTS.md holds only our region");
    std::fs::remove_file(shop.path("shop/AGENTS.md")).unwrap();
    shop.pan("sync").ok().never_says("only our region");
    assert!(!shop.exists("shop/AGENTS.md"));
}
