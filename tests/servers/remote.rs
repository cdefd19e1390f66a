//! A loopback MCP server, which keeps what it is sent.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

type Headers = BTreeMap<String, String>;

pub struct Remote {
    pub url: String,
    server: Arc<Server>,
    /// By path and query.
    seen: Arc<Mutex<BTreeMap<String, Headers>>>,
}

impl Remote {
    pub fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let seen = Arc::<Mutex<_>>::default();
        let (listener, shared) = (server.clone(), Arc::clone(&seen));
        std::thread::spawn(move || listener.incoming_requests().for_each(|request| answer(request, &shared)));
        Self { url: format!("http://{}", server.server_addr()), server, seen }
    }

    /// The headers that each path was sent, with their names in lower case.
    pub fn seen(&self) -> BTreeMap<String, Headers> {
        self.seen.lock().unwrap().clone()
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn answer(mut request: Request, seen: &Mutex<BTreeMap<String, Headers>>) {
    let Ok(message) = serde_json::from_reader::<_, Value>(request.as_reader()) else {
        return drop(request.respond(Response::empty(405)));
    };
    let headers = request.headers().iter();
    let headers = headers.map(|header| (header.field.to_string().to_lowercase(), header.value.to_string()));
    seen.lock().unwrap().insert(request.url().to_owned(), headers.collect());

    let mut reply = json!({"jsonrpc": "2.0", "id": message["id"]});
    match message["method"].as_str() {
        _ if message["id"].is_null() => return drop(request.respond(Response::empty(202))),
        Some("initialize") => {
            let info = json!({"name": "remote", "version": "1"});
            reply["result"] =
                json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info});
        }
        Some("tools/list") => {
            let tool = json!({"name": "ask", "description": "Asks.", "inputSchema": {"type": "object"}});
            reply["result"] = json!({"tools": [tool]});
        }
        _ => reply["error"] = json!({"code": -32601, "message": "unknown"}),
    }
    let kind = Header::from_bytes("Content-Type", "application/json").unwrap();
    let _ = request.respond(Response::from_data(reply.to_string()).with_header(kind));
}
