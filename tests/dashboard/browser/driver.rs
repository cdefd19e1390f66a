//! A dashboard in a headless Chromium, driven over WebDriver. Every step waits until it can be done.

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};

use crate::http;
use crate::running::{Dashboard, Running, eventually};
use crate::support::{World, installed};

pub const TAB: &str = "\u{e004}";
pub const ENTER: &str = "\u{e007}";
pub const LEFT: &str = "\u{e012}";
pub const CONTROL: &str = "\u{e009}";
/// Lets go of [`CONTROL`].
pub const RELEASE: &str = "\u{e000}";

const FLAGS: [&str; 8] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1200,900",
];
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

/// A browser for each core would starve a small machine.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

pub struct Page {
    pub dashboard: Dashboard,
    port: u16,
    session: String,
    _driver: Running,
    /// Holds the browser's profile, apart from the home under test.
    _home: World,
    _turn: MutexGuard<'static, ()>,
}

/// A selector for an id with any characters in it.
pub fn id(id: &str) -> String {
    format!("[id='{id}']")
}

impl Page {
    pub fn open(world: &World, fragment: &str) -> Self {
        let turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        let home = World::new();
        let mut command = home.command(installed("chromedriver"));
        let mut driver = Running::start(command.arg("--port=0").env("TMPDIR", &home.home));
        let port = driver.text_after("successfully on port ").trim_end_matches('.').parse().unwrap();

        // Chromium's sandbox refuses to start as root.
        let is_root = home.run("id", ["-u"]).ok().stdout.trim() == "0";
        let args: Vec<_> = FLAGS.into_iter().chain(is_root.then_some("--no-sandbox")).collect();
        let wanted = json!({
            "goog:chromeOptions": {"binary": installed("chromium"), "args": args},
            "goog:loggingPrefs": {"browser": "SEVERE"},
        });
        let session = post(port, "", json!({"capabilities": {"alwaysMatch": wanted}})).unwrap();
        let session = session["sessionId"].as_str().unwrap().to_owned();

        let dashboard = Dashboard::start(world);
        let page = Self { dashboard, port, session, _driver: driver, _home: home, _turn: turn };
        page.post("url", json!({"url": page.dashboard.url() + fragment})).unwrap();
        page
    }

    fn post(&self, path: &str, body: Value) -> Result<Value, String> {
        post(self.port, &format!("/{}/{path}", self.session), body)
    }

    #[track_caller]
    fn act_on(&self, selector: &str, action: &str, body: Value) -> &Self {
        eventually(|| {
            let found = self.post("element", json!({"using": "css selector", "value": selector}))?;
            self.post(&format!("element/{}/{action}", found[ELEMENT].as_str().unwrap()), body.clone())
        });
        self
    }

    #[track_caller]
    pub fn click(&self, selector: &str) -> &Self {
        self.act_on(selector, "click", json!({}))
    }

    #[track_caller]
    pub fn type_into(&self, selector: &str, keys: &str) -> &Self {
        self.act_on(selector, "value", json!({"text": keys}))
    }

    /// Types over what the field holds.
    #[track_caller]
    pub fn replace(&self, selector: &str, keys: &str) -> &Self {
        self.type_into(selector, &format!("{CONTROL}a{RELEASE}{keys}"))
    }

    /// Presses each key, wherever the focus is.
    pub fn press(&self, keys: &str) -> &Self {
        let stroke = |key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key}));
        let strokes: Value = keys.chars().flat_map(stroke).collect();
        self.post("actions", json!({"actions": [{"type": "key", "id": "keys", "actions": strokes}]}))
            .unwrap();
        self
    }

    pub fn resize(&self, width: u32) -> &Self {
        let metrics = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.post(
            "goog/cdp/execute",
            json!({"cmd": "Emulation.setDeviceMetricsOverride", "params": metrics}),
        )
        .unwrap();
        self
    }

    #[track_caller]
    pub fn evaluate(&self, expression: &str) -> Value {
        self.post("execute/sync", json!({"script": format!("return {expression}"), "args": []})).unwrap()
    }

    /// The text of each visible element that matches.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let visible =
            format!("[...document.querySelectorAll({selector:?})].filter(it => it.checkVisibility())");
        let texts =
            self.evaluate(&format!("{visible}.map(it => it.type == 'textarea' ? it.value : it.innerText)"));
        serde_json::from_value(texts).unwrap()
    }

    #[track_caller]
    fn waits(&self, selector: &str, wish: &str, is_met: impl Fn(&[String]) -> bool) -> &Self {
        eventually(|| match self.texts(selector) {
            texts if is_met(&texts) => Ok(()),
            texts => Err(format!(
                "{selector} should {wish}, but has {texts:?}. Errors: {:?}",
                self.texts("#error")
            )),
        });
        self
    }

    /// Waits for `text` in the first match. All white space is alike.
    #[track_caller]
    pub fn shows(&self, selector: &str, text: &str) -> &Self {
        let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let has_it =
            |texts: &[String]| texts.first().is_some_and(|first| words(first).contains(&words(text)));
        self.waits(selector, &format!("show {text:?}"), has_it)
    }

    #[track_caller]
    pub fn lists(&self, selector: &str, expected: &[&str]) -> &Self {
        self.waits(selector, &format!("be {expected:?}"), |texts| texts == expected)
    }

    #[track_caller]
    pub fn hides(&self, selector: &str) -> &Self {
        self.lists(selector, &[])
    }

    /// No exception, failed request or breach of the content security policy so far.
    #[track_caller]
    pub fn logged_no_error(&self) {
        assert_eq!(self.post("se/log", json!({"type": "browser"})).unwrap(), json!([]));
    }
}

fn post(port: u16, path: &str, body: Value) -> Result<Value, String> {
    let host = format!("Host: 127.0.0.1:{port}");
    let reply = http::send(port, &format!("POST /session{path}"), &[&host], &body.to_string());
    if reply.status == 200 { Ok(reply.json()["value"].take()) } else { Err(reply.body) }
}
