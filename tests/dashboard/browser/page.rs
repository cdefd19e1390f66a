//! A dashboard in a browser, used as a person does. Every step waits until it can be done.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use super::engines::{Browser, Engine};
use crate::running::{Dashboard, eventually};
use crate::support::World;

pub const BACKSPACE: &str = "\u{e003}";
pub const TAB: &str = "\u{e004}";
pub const ENTER: &str = "\u{e007}";
pub const LEFT: &str = "\u{e012}";
pub const DOWN: &str = "\u{e015}";
pub const END: &str = "\u{e010}";
pub const HOME: &str = "\u{e011}";
/// Held until the next key has been pressed.
pub const CONTROL: &str = "\u{e009}";

/// Long enough for the page to get an answer, and to redraw, between the press and the release.
const CLICK_MILLISECONDS: u32 = 120;
const AIMING: Duration = Duration::from_millis(250);
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

/// A browser for each core would starve a small machine.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

pub struct Page {
    dashboard: Dashboard,
    browser: Browser,
    _turn: MutexGuard<'static, ()>,
}

/// A selector for an id with any characters in it.
pub fn id(id: &str) -> String {
    format!("[id='{id}']")
}

/// A selector for the outcome in the row with this id.
pub fn result(row: &str) -> String {
    format!("{} .result", id(row))
}

impl Page {
    pub fn open(world: &World, fragment: &str) -> Self {
        Self::open_in(Engine::Chromium, world, fragment)
    }

    pub fn open_in(engine: Engine, world: &World, fragment: &str) -> Self {
        let turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        let (browser, dashboard) = (Browser::start(engine), Dashboard::start(world));
        browser.send(("url", "Navigate"), json!({"url": dashboard.url() + fragment})).unwrap();
        Self { dashboard, browser, _turn: turn }
    }

    /// The first match, once it is in view and nothing lies over it.
    #[track_caller]
    fn reach(&self, selector: &str) -> Value {
        let script = format!(
            "(it => {{
                const isOnTop = () => {{
                    const {{ x, y, width, height }} = it.getBoundingClientRect();
                    return it.contains(document.elementFromPoint(x + width / 2, y + height / 2));
                }};
                return it && (isOnTop() || (it.scrollIntoView({{ block: 'center' }}), isOnTop())) ? it : null;
            }})(document.querySelector({selector:?}))"
        );
        eventually(|| {
            let found = Some(self.evaluate(&script)).filter(|found| !found.is_null());
            found.ok_or_else(|| format!("{selector} cannot be reached. Errors: {:?}", self.texts("#error")))
        })
    }

    fn perform(&self, device: &str, actions: Vec<Value>) -> &Self {
        let body = json!({"actions": [{"type": device, "id": device, "actions": actions}]});
        self.browser.send(("actions", "PerformActions"), body).unwrap();
        self
    }

    #[track_caller]
    fn click_times(&self, selector: &str, times: usize) -> &Self {
        let aim =
            json!({"type": "pointerMove", "origin": self.reach(selector), "x": 0, "y": 0, "duration": 0});
        let click = [
            json!({"type": "pointerDown", "button": 0}),
            json!({"type": "pause", "duration": CLICK_MILLISECONDS}),
            json!({"type": "pointerUp", "button": 0}),
        ];
        self.perform("pointer", [aim].into_iter().chain(vec![click; times].concat()).collect())
    }

    /// As a person aims: at something that has stopped moving.
    #[track_caller]
    fn settle(&self, selector: &str) -> &Self {
        let place =
            || self.evaluate(&format!("document.querySelector({selector:?})?.getBoundingClientRect().top"));
        eventually(|| {
            self.reach(selector);
            let before = place();
            std::thread::sleep(AIMING);
            (place() == before).then_some(()).ok_or(format!("{selector} keeps moving"))
        });
        self
    }

    #[track_caller]
    pub fn click(&self, selector: &str) -> &Self {
        self.settle(selector).click_at_once(selector)
    }

    /// While the page may still be waiting for an answer.
    #[track_caller]
    pub fn click_at_once(&self, selector: &str) -> &Self {
        self.click_times(selector, 1)
    }

    #[track_caller]
    pub fn double_click(&self, selector: &str) -> &Self {
        self.settle(selector).click_times(selector, 2)
    }

    /// From the level's menu, which is no part of the page, and so has no place to point at.
    #[track_caller]
    pub fn choose(&self, option: &str) -> &Self {
        let script = format!("[...document.querySelectorAll('option')].find(it => it.text == {option:?})");
        eventually(|| {
            let body = json!({"id": self.evaluate(&script)[ELEMENT]});
            self.browser.send(("element/{id}/click", "ElementClick"), body)
        });
        self
    }

    /// Types at the end of a field.
    #[track_caller]
    pub fn type_into(&self, selector: &str, keys: &str) -> &Self {
        self.click(selector).press(&[CONTROL, END, keys].concat())
    }

    /// Types over what the field holds.
    #[track_caller]
    pub fn replace(&self, selector: &str, keys: &str) -> &Self {
        self.click(selector).press(&[CONTROL, "a", keys].concat())
    }

    /// Presses each key, wherever the focus is.
    pub fn press(&self, keys: &str) -> &Self {
        let (mut strokes, mut held) = (Vec::new(), Vec::new());
        for key in keys.replace('\n', ENTER).chars() {
            strokes.push(json!({"type": "keyDown", "value": key}));
            held.push(json!({"type": "keyUp", "value": key}));
            if !CONTROL.contains(key) {
                strokes.extend(held.drain(..).rev());
            }
        }
        self.perform("key", strokes)
    }

    /// Does `errand` in another tab, and comes back.
    pub fn away(&self, errand: impl FnOnce()) -> &Self {
        let switch =
            |handle: &Value| self.browser.send(("window", "SwitchToWindow"), json!({"handle": handle}));
        let own = self.browser.handle();
        let other = self.browser.send(("window/new", "NewWindow"), json!({"type": "tab"})).unwrap();
        switch(&other["handle"]).unwrap();
        errand();
        switch(&own).unwrap();
        self
    }

    pub fn stop_the_server(&self) -> &Self {
        self.dashboard.process.signal(Signal::SIGKILL);
        self
    }

    /// What only Chromium can be told.
    fn devtools(&self, command: &str, params: Value) -> &Self {
        self.browser.send(("goog/cdp/execute", ""), json!({"cmd": command, "params": params})).unwrap();
        self
    }

    /// In Chromium: Ctrl with the key at `code`, on a keyboard where that key types `letter`.
    pub fn press_control_and(&self, code: &str, letter: &str) -> &Self {
        let key = json!({"type": "rawKeyDown", "modifiers": 2, "code": code, "key": letter});
        self.devtools("Input.dispatchKeyEvent", key)
    }

    /// In Chromium.
    pub fn resize(&self, width: u32, height: u32) -> &Self {
        let metrics = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.devtools("Emulation.setDeviceMetricsOverride", metrics)
    }

    /// Waits until the middle of the first match can be seen, and does not scroll for that.
    #[track_caller]
    pub fn has_in_view(&self, selector: &str) -> &Self {
        self.holds(&format!(
            "(it => {{
                const {{ x, y, width, height }} = it?.getBoundingClientRect() ?? new DOMRect();
                const [top, ...below] = document.elementsFromPoint(x + width / 2, y + height / 2);
                return [top, ...below].includes(it) && !top.closest('.top');
            }})(document.querySelector({selector:?}))"
        ))
    }

    /// In Chromium. Nothing may reach past the right edge.
    #[track_caller]
    pub fn fits_in(&self, width: u32) -> &Self {
        self.resize(width, 800);
        let wide = "[...document.querySelectorAll('body *')].filter(it => it.getBoundingClientRect().right > innerWidth)";
        assert_eq!(self.evaluate(&format!("{wide}.map(it => it.outerHTML.slice(0, 80))")), json!([]));
        self
    }

    #[track_caller]
    pub fn evaluate(&self, expression: &str) -> Value {
        let body = json!({"script": format!("return {expression}"), "args": []});
        self.browser.send(("execute/sync", "ExecuteScript"), body).unwrap()
    }

    #[track_caller]
    pub fn holds(&self, condition: &str) -> &Self {
        eventually(|| (self.evaluate(condition) == true).then_some(()).ok_or(format!("not so: {condition}")));
        self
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

    /// In Chromium: no exception, failed request or breach of the content security policy so far.
    #[track_caller]
    pub fn logged_no_error(&self) {
        assert_eq!(self.browser.send(("se/log", ""), json!({"type": "browser"})).unwrap(), json!([]));
    }
}
