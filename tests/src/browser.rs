//! Headless Chromium, driven over the DevTools protocol.

use crate::{PATIENCE, skip_without, until};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use tempfile::TempDir;

const NAMES: [&str; 3] = ["chromium", "chromium-browser", "google-chrome"];

/// With these it asks for nothing of its own accord, and can reach nothing but loopback.
const FLAGS: [&str; 11] = [
    "--headless",
    "--remote-debugging-pipe",
    "--window-size=1200,800",
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/// A browser with one tab. Dropping it closes it.
pub struct Browser {
    child: Child,
    messages: Receiver<Value>,
    /// The tab's, once there is one.
    session: Option<Value>,
    calls: u64,
    /// What the page has thrown, and what its policy has blocked.
    pub errors: Vec<String>,
    _profile: TempDir,
}

impl Browser {
    /// Starts Chromium. If there is none, it says that `test` was skipped.
    pub fn start(test: &str) -> Option<Self> {
        let installed = |name: &&str| Command::new(name).arg("--version").output().is_ok();
        let Some(name) = NAMES.into_iter().find(installed) else {
            skip_without("chromium", test);
            return None;
        };
        let profile = TempDir::new().unwrap();
        // The protocol runs over descriptors 3 and 4, which a shell can set up without `unsafe`.
        let mut child = Command::new("sh")
            .args(["-c", r#"exec "$@" 3<&0 4>&1 </dev/null >/dev/null"#, "sh", name])
            .args(FLAGS)
            .arg(format!("--user-data-dir={}", profile.path().display()))
            // Its sandbox refuses to run as root.
            .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (sender, messages) = mpsc::channel();
        let said = BufReader::new(child.stdout.take().unwrap()).split(0).map_while(Result::ok);
        std::thread::spawn(move || {
            said.map(|json| serde_json::from_slice(&json).unwrap()).try_for_each(|m| sender.send(m))
        });
        let (session, errors) = (None, Vec::new());
        let mut browser = Self { child, messages, session, calls: 0, errors, _profile: profile };
        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attach = json!({ "targetId": tab["targetId"], "flatten": true });
        browser.session = Some(browser.call("Target.attachToTarget", attach)["sessionId"].take());
        browser.call("Runtime.enable", json!({}));
        browser.call("Log.enable", json!({}));
        Some(browser)
    }

    /// Goes to `url`, and waits for the page to load.
    pub fn open(&mut self, url: &str) {
        self.call("Page.navigate", json!({ "url": url }));
        self.wait("location.href != 'about:blank' && document.readyState == 'complete'");
    }

    /// The value of a JavaScript expression in which `$` finds an element by a selector.
    #[track_caller]
    pub fn eval(&mut self, script: &str) -> Value {
        let script = format!("(($) => {script})((selector) => document.querySelector(selector))");
        let ask = json!({ "expression": script, "returnByValue": true });
        let mut answer = self.call("Runtime.evaluate", ask);
        assert!(answer["exceptionDetails"].is_null(), "{script}: {answer}");
        answer["result"]["value"].take()
    }

    /// Waits until such an expression is true.
    #[track_caller]
    pub fn wait(&mut self, script: &str) {
        until(script, || self.eval(script) == true);
    }

    /// Waits until an element shows `text`.
    #[track_caller]
    pub fn sees(&mut self, selector: &str, text: &str) {
        let element = format!("$({})", json!(selector));
        self.wait(&format!(
            "{element}.checkVisibility() && {element}.innerText.includes({})",
            json!(text)
        ));
    }

    /// Types `text` into an element, and then Enter.
    pub fn enter(&mut self, selector: &str, text: &str) {
        self.eval(&format!("$({}).focus()", json!(selector)));
        self.call("Input.insertText", json!({ "text": text }));
        self.press(selector, json!({ "key": "Enter", "windowsVirtualKeyCode": 13, "text": "\r" }));
    }

    /// Presses a key, as `Input.dispatchKeyEvent` describes one, in an element.
    pub fn press(&mut self, selector: &str, mut key: Value) {
        self.eval(&format!("$({}).focus()", json!(selector)));
        for stroke in ["keyDown", "keyUp"] {
            key["type"] = stroke.into();
            self.call("Input.dispatchKeyEvent", key.clone());
        }
    }

    /// Moves the mouse to the middle of an element, and gives that place.
    #[track_caller]
    pub fn point_at(&mut self, selector: &str) -> [f64; 2] {
        let element = format!("$({})", json!(selector));
        self.eval(&format!("{element}.scrollIntoView({{ block: 'nearest' }})"));
        let area = self.eval(&format!("{element}.getBoundingClientRect().toJSON()"));
        let middle = |from: &str, to: &str| {
            f64::midpoint(area[from].as_f64().unwrap(), area[to].as_f64().unwrap())
        };
        let (x, y) = (middle("left", "right"), middle("top", "bottom"));
        self.call("Input.dispatchMouseEvent", json!({ "type": "mouseMoved", "x": x, "y": y }));
        [x, y]
    }

    /// Clicks on whatever is at a place in the window.
    pub fn click_at(&mut self, [x, y]: [f64; 2]) {
        for stroke in ["mousePressed", "mouseReleased"] {
            let click =
                json!({ "type": stroke, "x": x, "y": y, "button": "left", "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", click);
        }
    }

    /// Clicks on an element with the mouse, so that anything that covers it takes the click.
    #[track_caller]
    pub fn click_on(&mut self, selector: &str) {
        let place = self.point_at(selector);
        self.click_at(place);
    }

    /// Makes the window as narrow as a small phone's, and asserts that the page needs no more.
    #[track_caller]
    pub fn fits_a_phone(&mut self) {
        let screen =
            json!({ "width": 320, "height": 640, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", screen);
        self.wait("innerWidth == 320");
        self.wait("$('html').scrollWidth <= $('html').clientWidth");
    }

    #[track_caller]
    fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut call = json!({ "id": self.calls, "method": method, "params": params });
        if let Some(session) = &self.session {
            call["sessionId"] = session.clone();
        }
        let pipe = self.child.stdin.as_mut().unwrap();
        pipe.write_all(format!("{call}\0").as_bytes()).unwrap();
        loop {
            let mut message = self.messages.recv_timeout(PATIENCE).expect("Chromium answers");
            if message["id"] == self.calls {
                assert!(message["error"].is_null(), "{call}: {message}");
                return message["result"].take();
            }
            let blocked = message["params"]["entry"]["source"] == "security";
            if blocked || message["method"] == "Runtime.exceptionThrown" {
                self.errors.push(message["params"].to_string());
            }
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Chromium quits when its pipe closes, and takes its other processes with it.
        drop(self.child.stdin.take());
        while self.messages.recv_timeout(PATIENCE).is_ok() {}
        let _ = (self.child.kill(), self.child.wait());
        if std::thread::panicking() {
            eprintln!("the page's errors: {:#?}", self.errors);
        }
    }
}
