//! Commands in a terminal, where they can ask.

use crate::support::World;
use crate::support::terminal::{converse, pan};

#[test]
fn only_a_yes_trusts_a_commit() {
    let world = World::new();
    world.repo("tools").skill("lint").commit();
    let add = || pan(&world, "skills pack add ./tools");
    for answer in ["\n", "n\n", "maybe\n", "\x04"] {
        let (status, shown) = converse(add(), &[("[y/N]", answer)]);
        assert!(
            status == Some(1) && shown.contains("Trust this commit?") && shown.contains("Not written"),
            "{shown}"
        );
        assert!(!world.exists(".overdeck/config.yaml"));
    }
    assert_eq!(converse(add(), &[("[y/N]", "\x03")]).0, Some(130));
    assert!(!world.exists(".overdeck/config.yaml"));
    let (status, shown) = converse(add(), &[("[y/N]", " Yes\n")]);
    assert!(status == Some(0) && shown.contains("\x1b[1mPack tools"), "{shown}");
    assert_eq!(world.mounted("--pack tools"), ["tools/lint"]);
}

#[test]
fn git_can_ask_for_a_password() {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let add = format!("skills pack add p http://{}/r", server.server_addr());
    std::thread::spawn(move || {
        let challenge = tiny_http::Header::from_bytes("WWW-Authenticate", "Basic realm=\"git\"").unwrap();
        for request in server.incoming_requests() {
            let _ = request.respond(tiny_http::Response::empty(401).with_header(challenge.clone()));
        }
    });
    let world = World::new();
    let (status, shown) = converse(pan(&world, &add), &[("Username", "me\n"), ("Password", "s3cret\n")]);
    assert!(
        status == Some(1) && shown.contains("Authentication failed") && !shown.contains("s3cret"),
        "{shown}"
    );
    assert_eq!(converse(pan(&world, &add), &[("Username", "\x03")]).0, Some(130));
}

#[test]
fn time_at_a_prompt_is_not_silence_but_time_after_it_is() {
    let world = World::new().with_env("PAN_GIT_SILENCE_SECONDS", "1").with_env("GIT_SSH_VARIANT", "ssh");
    // The prompt stays open for longer than the limit. Then the remote stalls.
    world
        .script("bin/ssh", "{ sleep 2; echo Passphrase: >&3; read answer <&3; } 3<>/dev/tty; exec sleep 600");
    let (status, shown) =
        converse(pan(&world, "skills pack add p ssh://127.0.0.1/r"), &[("Passphrase", "x\n")]);
    assert!(status == Some(1) && shown.contains("sent nothing for 1 second"), "{shown}");
}

#[test]
fn wide_and_combining_characters_line_up_and_are_cut_whole() {
    let world = World::new();
    let accented = "e\u{301}";
    let skills = [("abcd", "x"), ("日本", "語"), ("🎉ab", "🇯🇵"), (&format!("caf{accented}"), accented)];
    for (name, letter) in skills {
        let text = format!("---\ndescription: {}\n---\n", letter.repeat(70));
        world.write(&format!(".claude/skills/{name}/SKILL.md"), text);
    }
    let table = world.pan("skills list").ok().stdout;
    for ((name, letter), fitting) in skills.into_iter().zip([60, 30, 30, 60]) {
        let row = format!("\n{name}  on     default  {}…\n", letter.repeat(fitting));
        assert!(table.contains(&row), "no {row:?} in:\n{table}");
    }
}
