//! The everyday verbs keep a special pack's adapter, and take its `setup` for code.

use crate::fakes;
use crate::support::{Repo, World};

/// Makes `repo` answer at the usual source of its pack.
fn serve(world: &World, repo: &Repo, source: &'static str) -> &'static str {
    world.write(".gitconfig", format!("[url \"{}\"]\ninsteadOf = https://github.com/{source}\n", repo.dir));
    source
}

#[test]
fn a_runtime_packs_setup_waits_for_the_answer_about_code() {
    let world = World::new();
    let gstack = serve(&world, &fakes::gstack(&world), "eltmon/gstack");
    world.pan(&format!("add {gstack} --global --yes")).fails("--allow-code");
    world.pan(&format!("try {gstack} --yes -- claude")).fails("--allow-code");
    assert!(!world.exists("setup.log"));

    world.pan(&format!("add {gstack} --global --yes --allow-code")).ok();
    assert!(world.exists("setup.log"));
    assert!(world.mounted("").contains(&"gstack/review".to_owned()));
}

#[test]
fn a_pack_with_an_adapter_is_not_added_whole() {
    let world = World::new();
    let deft = serve(&world, &fakes::deft(&world), "eltmon/directive");
    world.pan(&format!("add {deft} --global --yes --full")).ok().says("deft-readonly");
    assert_eq!(world.mounted("").len(), 7);
    assert!(!world.read(".overdeck/config.yaml").contains("whole"));
}
