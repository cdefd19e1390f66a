//! Which requests are refused.

use std::io::Write;
use std::net::Shutdown;

use serde_json::json;

use crate::http::{self, Reply};
use crate::running::Dashboard;
use crate::support::World;

const TURN_ON: &str = r#"{"call": "set", "level": {}, "subject": {"pack": "tools"}, "state": "on"}"#;
const LIMIT: usize = 4 << 20;

#[test]
fn every_request_needs_the_token_of_this_run() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    let (dashboard, other) = (Dashboard::start(&world), Dashboard::start(&world));
    let token = &dashboard.token;
    assert_eq!(token.len(), 32);

    for prefix in
        ["", "/", &format!("/{}", other.token), &format!("/{}", &token[..31]), &format!("/{token}0")]
    {
        for (method, route) in [("GET", ""), ("GET", "main.js"), ("GET", "style.css"), ("POST", "api")] {
            let line = format!("{method} {prefix}/{route}");
            let reply = http::send(dashboard.port, &line, &[&dashboard.host()], TURN_ON);
            reply.is_refused(403, "token");
            assert!(!reply.body.contains(token));
        }
    }
    assert!(world.mounted("").is_empty());
    dashboard.post(&[&dashboard.host()], TURN_ON).json();
    assert_eq!(world.mounted(""), ["tools/lint"]);
}

#[test]
fn a_foreign_host_or_origin_is_refused_even_with_the_token() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    let dashboard = Dashboard::start(&world);
    let port = dashboard.port;

    for host in
        [&format!("example.com:{port}"), &format!("localhost.example.com:{port}"), "127.0.0.1:1", "localhost"]
    {
        dashboard.post(&[&format!("Host: {host}")], TURN_ON).is_refused(403, "another host");
    }
    dashboard.post(&[], TURN_ON).is_refused(400, "host");
    for origin in ["https://example.com", "null", "http://127.0.0.1:1", &format!("https://127.0.0.1:{port}")]
    {
        dashboard
            .post(&[&dashboard.host(), &format!("Origin: {origin}")], TURN_ON)
            .is_refused(403, "another site");
    }
    assert!(world.mounted("").is_empty());

    dashboard
        .post(&[&format!("Host: localhost:{port}"), &format!("Origin: http://localhost:{port}")], TURN_ON)
        .json();
    assert_eq!(world.mounted(""), ["tools/lint"]);
}

#[test]
#[cfg(target_os = "linux")]
fn it_listens_on_loopback_only() {
    let dashboard = Dashboard::start(&World::new());
    let tables =
        ["tcp", "tcp6"].map(|name| std::fs::read_to_string(format!("/proc/net/{name}")).unwrap_or_default());
    let rows =
        tables.iter().flat_map(|table| table.lines()).map(|row| row.split_whitespace().collect::<Vec<_>>());
    let port = format!(":{:04X}", dashboard.port);
    let listening: Vec<_> =
        rows.filter(|row| row[3] == "0A").filter_map(|row| row[1].strip_suffix(&port)).collect();
    assert_eq!(listening, [format!("{:08X}", u32::from_ne_bytes([127, 0, 0, 1]))]);
}

#[test]
fn a_body_is_taken_up_to_the_limit_and_no_further() {
    let world = World::new();
    let dashboard = Dashboard::start(&world);
    let save = |text: &str| json!({"call": "save", "level": {}, "text": text});
    let fitting = "x".repeat(LIMIT - save("").to_string().len());

    dashboard.call(save(&format!("{fitting}x"))).is_refused(413, "4 MiB");
    assert!(!world.exists(".overdeck/context/global.md"));
    assert_eq!(dashboard.call(save(&fitting)).json()["saved"], true);
    assert!(dashboard.call(json!({"call": "layer", "level": {}})).json()["text"] == fitting);
}

#[test]
fn a_chunked_body_has_the_same_limit() {
    let dashboard = Dashboard::start(&World::new());
    let mut stream = http::connect(dashboard.port);
    let head = format!(
        "POST /{}/api HTTP/1.1\r\n{}\r\nTransfer-Encoding: chunked",
        dashboard.token,
        dashboard.host()
    );
    let chunks = format!("400\r\n{}\r\n", " ".repeat(0x400)).repeat(LIMIT / 0x400 + 1);
    write!(stream, "{head}\r\n\r\n{chunks}0\r\n\r\n").unwrap();
    Reply::read(&stream).is_refused(413, "4 MiB");
}

#[test]
fn a_body_that_is_announced_and_never_sent_stops_nobody_else() {
    let dashboard = Dashboard::start(&World::new());
    for path in ["/api".to_owned(), format!("/{}/api", dashboard.token)] {
        for length in [1 << 46, u64::MAX] {
            let mut stream = http::connect(dashboard.port);
            write!(
                stream,
                "POST {path} HTTP/1.1\r\n{}\r\nContent-Length: {length}\r\n\r\n{{",
                dashboard.host()
            )
            .unwrap();
            assert_eq!(dashboard.get("").status, 200);
            stream.shutdown(Shutdown::Write).unwrap();
            assert!(Reply::read(&stream).status >= 400);
            assert_eq!(dashboard.get("").status, 200);
        }
    }
}

#[test]
fn pages_and_refusals_forbid_inline_and_foreign_content() {
    let dashboard = Dashboard::start(&World::new());
    for reply in [dashboard.get(""), dashboard.get("missing"), dashboard.call(json!({"call": "projects"}))] {
        let policy = reply.header("content-security-policy");
        assert!(
            policy.contains("default-src 'none'") && policy.contains("frame-ancestors 'none'"),
            "{policy}"
        );
        let mut sources = policy.split(';').flat_map(|directive| directive.split_whitespace().skip(1));
        assert!(sources.all(|source| ["'none'", "'self'", "'script'"].contains(&source)), "{policy}");
        assert_eq!(reply.header("x-content-type-options"), "nosniff");
        assert_eq!(reply.header("cache-control"), "no-store");
    }
}

#[test]
fn only_its_own_files_and_calls_exist() {
    let dashboard = Dashboard::start(&World::new());
    for route in ["api", "../.overdeck/config.yaml", "assets/main.js"] {
        dashboard.get(route).is_refused(404, "no such page");
    }
    for body in ["", "{", "[]", r#"{"call": "add"}"#, r#"{"call": "set", "level": {}}"#] {
        dashboard.post(&[&dashboard.host()], body).is_refused(400, "malformed request");
    }
}
