//! Headless browsers that take WebDriver's commands: Chromium over HTTP, Firefox over Marionette.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::http;
use crate::running::{Running, eventually};
use crate::support::{World, installed};

const CHROMIUM_FLAGS: [&str; 9] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-smooth-scrolling",
    "--window-size=1200,900",
];

#[derive(Clone, Copy)]
pub enum Engine {
    Chromium,
    Firefox,
}

/// A command's path below a session, and its name in Marionette.
pub type Command = (&'static str, &'static str);

pub struct Browser {
    channel: Channel,
    _process: Running,
    /// Holds the profile, apart from the home under test.
    _home: World,
}

enum Channel {
    Http { port: u16, session: String },
    Marionette(TcpStream),
}

impl Browser {
    pub fn start(engine: Engine) -> Self {
        let home = World::new();
        let (process, channel) = match engine {
            Engine::Chromium => chromium(&home),
            Engine::Firefox => firefox(&home),
        };
        Self { channel, _process: process, _home: home }
    }

    /// Of the current tab.
    pub fn handle(&self) -> Value {
        match &self.channel {
            Channel::Http { port, session } => http::send(
                *port,
                &format!("GET /session/{session}/window"),
                &[&format!("Host: 127.0.0.1:{port}")],
                "",
            )
            .json()["value"]
                .take(),
            Channel::Marionette(_) => self.send(("", "GetWindowHandle"), json!({})).unwrap(),
        }
    }

    pub fn send(&self, (path, name): Command, body: Value) -> Result<Value, String> {
        match &self.channel {
            Channel::Http { port, session } => {
                let path = path.replace("{id}", body["id"].as_str().unwrap_or_default());
                post(*port, &format!("/{session}/{path}"), body)
            }
            Channel::Marionette(stream) => {
                let mut result = exchange(stream, name, body)?;
                Ok(result.get_mut("value").map(Value::take).unwrap_or(result))
            }
        }
    }
}

fn chromium(home: &World) -> (Running, Channel) {
    let mut command = home.command(installed("chromedriver"));
    let mut driver = Running::start(command.arg("--port=0").env("TMPDIR", &home.home));
    let port = driver.text_after("successfully on port ").trim_end_matches('.').parse().unwrap();

    // Chromium's sandbox refuses to start as root.
    let is_root = home.run("id", ["-u"]).ok().stdout.trim() == "0";
    let args: Vec<_> = CHROMIUM_FLAGS.into_iter().chain(is_root.then_some("--no-sandbox")).collect();
    let wanted = json!({
        "goog:chromeOptions": {"binary": installed("chromium"), "args": args},
        "goog:loggingPrefs": {"browser": "SEVERE"},
    });
    let session = post(port, "", json!({"capabilities": {"alwaysMatch": wanted}})).unwrap();
    (driver, Channel::Http { port, session: session["sessionId"].as_str().unwrap().to_owned() })
}

fn post(port: u16, path: &str, body: Value) -> Result<Value, String> {
    let host = format!("Host: 127.0.0.1:{port}");
    let reply = http::send(port, &format!("POST /session{path}"), &[&host], &body.to_string());
    if reply.status == 200 { Ok(reply.json()["value"].take()) } else { Err(reply.body) }
}

fn firefox(home: &World) -> (Running, Channel) {
    home.write(
        "profile/user.js",
        r#"user_pref("marionette.port", 0); user_pref("general.smoothScroll", false);"#,
    );
    let mut command = home.command(installed("firefox-esr"));
    command.args(["--headless", "--marionette", "--profile", home.path("profile").as_str()]);
    let browser = Running::start(command.env("TMPDIR", &home.home).stderr(std::process::Stdio::null()));
    let stream = eventually(|| {
        let port = std::fs::read_to_string(home.path("profile/MarionetteActivePort")).unwrap_or_default();
        TcpStream::connect(format!("127.0.0.1:{}", port.trim())).map_err(|error| format!("Firefox: {error}"))
    });
    stream.set_read_timeout(Some(http::PATIENCE)).unwrap();
    let _greeting = receive(&stream);
    exchange(&stream, "NewSession", json!({})).unwrap();
    (browser, Channel::Marionette(stream))
}

fn exchange(mut stream: &TcpStream, name: &str, body: Value) -> Result<Value, String> {
    let message = json!([0, 0, format!("WebDriver:{name}"), body]).to_string();
    stream.write_all(format!("{}:{message}", message.len()).as_bytes()).unwrap();
    let mut reply = receive(stream);
    if reply[2].is_null() { Ok(reply[3].take()) } else { Err(reply[2].to_string()) }
}

/// One message, as `length:JSON`. No second one is ever under way.
fn receive(stream: &TcpStream) -> Value {
    let (mut reader, mut length) = (BufReader::new(stream), Vec::new());
    reader.read_until(b':', &mut length).unwrap();
    let length = String::from_utf8(length).unwrap().trim_end_matches(':').parse().unwrap();
    serde_json::from_reader(reader.take(length)).unwrap()
}
