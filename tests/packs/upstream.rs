//! What becomes of the ref that a pack follows.

use serde_json::json;

use crate::support::World;

#[test]
fn a_ref_that_was_renamed_is_said_to_be_gone() {
    let world = World::new();
    let repo = world.pack("tools", &["lint"]);
    let listed = || {
        let pack = &world.pan("skills pack list --json").ok().json()[0];
        json!([pack["refGone"], pack["defaultBranch"], pack["updateAvailable"]])
    };
    assert_eq!(listed(), json!([false, null, null]));

    repo.git("branch -m main trunk");
    world.pan("skills pack list").ok().says("the ref is gone").says("update tools --ref trunk");
    assert_eq!(listed(), json!([true, "trunk", null]));
    for line in ["update tools", "update --all", "diff tools"] {
        world
            .pan(&format!("skills pack {line}"))
            .fails("the ref is gone")
            .warns("default branch with --ref trunk");
    }

    world.pan("skills pack update tools --ref trunk --yes").ok();
    assert_eq!(listed(), json!([false, null, null]));
    repo.git("branch -m trunk trunk2");
    world.pan("skills pack update tools").fails("the ref is gone").warns("did you mean trunk2?");
}

#[test]
fn a_ref_that_no_listing_shows_is_not_gone() {
    let world = World::new();
    let repo = world.pack("tools", &["lint"]);
    repo.commit().git("update-ref refs/pull/1/head HEAD");
    for reference in ["HEAD", "main~1", "refs/pull/1/head", "refs/heads/main", &repo.head()[..8]] {
        world.pan(&format!("skills pack update tools --ref {reference} --yes")).ok();
        assert_eq!(world.pan("skills pack list --json").ok().json()[0]["refGone"], false, "{reference}");
    }
}

#[test]
fn a_remote_that_does_not_answer_does_not_look_current() {
    let world = World::new();
    let repo = world.pack("tools", &["lint"]);
    std::fs::remove_dir_all(&repo.dir).unwrap();
    world.pan("skills pack list").ok().says("the remote did not answer").never_says("gone");
    world.pan("skills pack list --offline").ok().never_says("did not answer");
}
