//! A loopback server that answers as the Anthropic and OpenAI APIs do, and keeps the requests.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

pub struct Mock {
    pub url: String,
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
    tags: AtomicUsize,
}

#[derive(Default)]
struct State {
    requests: Vec<Value>,
    tool_calls: Vec<(String, Value)>,
}

impl Mock {
    pub fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let state = Arc::<Mutex<State>>::default();
        let (listener, shared) = (server.clone(), state.clone());
        std::thread::spawn(move || listener.incoming_requests().for_each(|request| answer(request, &shared)));
        Self { url: format!("http://{}", server.server_addr()), server, state, tags: AtomicUsize::new(0) }
    }

    pub fn codex_config(&self) -> String {
        let provider = format!(
            "name = \"mock\"\nbase_url = \"{}/v1\"\nenv_key = \"MOCK_KEY\"\nwire_api = \"responses\"",
            self.url
        );
        format!(
            "model = \"mock-model\"\nmodel_provider = \"mock\"\ncheck_for_update_on_startup = false\n\
             analytics.enabled = false\nfeedback.enabled = false\n\n[model_providers.mock]\n{provider}\n"
        )
    }

    /// From now on, the model makes these tool calls, in order, before it answers.
    /// Codex's tools in a namespace are named `namespace.tool`.
    pub fn call_tools(&self, calls: &[(&str, Value)]) {
        self.state.lock().unwrap().tool_calls =
            calls.iter().map(|(name, input)| (name.to_string(), input.clone())).collect();
    }

    pub fn new_tag(&self) -> String {
        format!("run-{}-tag", self.tags.fetch_add(1, Ordering::Relaxed))
    }

    /// The requests that hold `tag`.
    pub fn sent(&self, tag: &str, stderr: String) -> Sent {
        let state = self.state.lock().unwrap();
        let requests = state.requests.iter().filter(|request| request.to_string().contains(tag));
        Sent { requests: requests.cloned().collect(), stderr }
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn answer(mut request: tiny_http::Request, state: &Mutex<State>) {
    let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
    let mut state = state.lock().unwrap();
    let events = match request.url().split('?').next() {
        Some("/v1/messages") => anthropic_events(&body, &state.tool_calls),
        Some("/v1/responses") => openai_events(&body, &state.tool_calls),
        Some("/v1/chat/completions") => chat_events(&body, &state.tool_calls),
        Some(path) if path.ends_with(":streamGenerateContent") => gemini_events(),
        _ => return drop(request.respond(Response::empty(404))),
    };
    state.requests.push(body);
    let framed = |event: &Value| match event["type"].as_str() {
        Some(kind) => format!("event: {kind}\ndata: {event}\n\n"),
        None => format!("data: {event}\n\n"),
    };
    let stream: String = events.iter().map(framed).collect();
    let kind = Header::from_bytes("Content-Type", "text/event-stream").unwrap();
    let _ = request.respond(Response::from_data(stream).with_header(kind));
}

fn gemini_events() -> Vec<Value> {
    vec![
        json!({"candidates": [{"content": {"role": "model", "parts": [{"text": "Done."}]}, "finishReason": "STOP"}]}),
    ]
}

fn anthropic_events(request: &Value, tool_calls: &[(String, Value)]) -> Vec<Value> {
    let answered = request["messages"].to_string().matches(r#""type":"tool_result""#).count();
    let has_tools = request["tools"].as_array().is_some_and(|tools| !tools.is_empty());
    let (block, delta, stop) = match tool_calls.get(answered).filter(|_| has_tools) {
        Some((name, input)) => (
            json!({"type": "tool_use", "id": format!("toolu_{answered}"), "name": name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            "tool_use",
        ),
        None => {
            (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": "Done."}), "end_turn")
        }
    };
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let message = json!({
        "id": format!("msg_{answered}"), "type": "message", "role": "assistant", "model": request["model"],
        "content": [], "usage": usage,
    });
    vec![
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}),
        json!({"type": "message_stop"}),
    ]
}

fn openai_events(request: &Value, tool_calls: &[(String, Value)]) -> Vec<Value> {
    let answered = request["input"].to_string().matches(r#""type":"function_call_output""#).count();
    let item = match tool_calls.get(answered) {
        Some((name, input)) => {
            let (namespace, name) =
                name.split_once('.').map_or((None, name.as_str()), |(it, name)| (Some(it), name));
            json!({
                "type": "function_call", "call_id": format!("call_{answered}"), "namespace": namespace, "name": name,
                "arguments": input.to_string(),
            })
        }
        None => {
            json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]})
        }
    };
    vec![
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": "response"}}),
    ]
}

fn chat_events(request: &Value, tool_calls: &[(String, Value)]) -> Vec<Value> {
    let answered = request["messages"].to_string().matches(r#""role":"tool""#).count();
    let (delta, finish) = match tool_calls.get(answered).filter(|_| request["tools"][0].is_object()) {
        Some((name, input)) => {
            let function = json!({"name": name, "arguments": input.to_string()});
            let call = json!({"index": 0, "id": format!("call_{answered}"), "type": "function", "function": function});
            (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
        }
        None => (json!({"role": "assistant", "content": "Done."}), "stop"),
    };
    let chunk = |delta: Value, finish: Value| {
        json!({
            "id": format!("chat_{answered}"), "object": "chat.completion.chunk", "created": 1, "model": request["model"],
            "choices": [{"index": 0, "delta": delta, "finish_reason": finish}],
            "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        })
    };
    vec![chunk(delta, Value::Null), chunk(json!({}), finish.into())]
}

/// The requests of one run.
pub struct Sent {
    pub requests: Vec<Value>,
    pub stderr: String,
}

impl Sent {
    /// Every string of the fullest request, which repeats all that came before it.
    pub fn text(&self) -> String {
        fn strings(value: &Value) -> String {
            match value {
                Value::String(text) => format!("{text}\n"),
                Value::Array(items) => items.iter().map(strings).collect(),
                Value::Object(fields) => fields.values().map(strings).collect(),
                _ => String::new(),
            }
        }
        self.requests.iter().map(strings).max_by_key(String::len).unwrap_or_default()
    }

    pub fn count(&self, text: &str) -> usize {
        self.text().matches(text).count()
    }

    #[track_caller]
    pub fn has(&self, text: &str) -> &Self {
        assert!(self.count(text) > 0, "the model never got {text:?}\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn has_once(&self, text: &str) -> &Self {
        assert_eq!(self.count(text), 1, "times that the model got {text:?}\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn lacks(&self, text: &str) -> &Self {
        assert_eq!(self.count(text), 0, "times that the model got {text:?}\n{}", self.stderr);
        self
    }
}
