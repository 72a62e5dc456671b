//! `mymem rpc`: JSON-RPC 2.0, one object a line, on standard input and output.

use super::lent_chat::Peer;
use super::render::{self, Reader};
use crate::dispatch;
use crate::encoding;
use crate::failure::{Failure, Kind, Result};
use crate::service::{self, Request, Service};
use crate::{notes, spool};
use mymem_host::manifest::MANIFEST;
use serde::Deserialize;
use serde_json::{Value, json};
use std::io::{BufRead, Read, Write};
use std::sync::Arc;
use std::thread::Scope;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;

/// Serves until standard input closes and every request has its reply.
pub fn serve(service: &Arc<Service>, is_gateway: bool) -> Result<()> {
    if is_gateway && let Err(failure) = service.sources.mirror() {
        crate::warn(failure);
    }
    // A wrong config is no reason to exit: each request names it, and mending it takes effect at once.
    match service.settings() {
        Ok(settings) if is_gateway => super::dashboard::start(service, &settings.document),
        Ok(_) => {}
        Err(failure) => {
            crate::warn(failure);
            // The page is where a person can read what is wrong.
            if let Some(document) = service.sources.read().ok().filter(|_| is_gateway) {
                super::dashboard::start(service, &document);
            }
        }
    }
    if is_gateway {
        notes::link(&service.sources.home).unwrap_or_else(crate::warn);
        // Before the first prompt, at which one of them may fire.
        if service.settings().is_ok() {
            notes::adopt_intents(service).map(drop).unwrap_or_else(crate::warn);
        }
    }
    service.start_background();
    notes::watch(service);
    if is_gateway {
        super::coding_agents::watch_abandoned(service);
    }
    let peer = Arc::new(Peer::default());
    std::thread::scope(|scope| {
        let mut input = std::io::stdin().lock();
        let mut line = Vec::new();
        while let Some(fits) = next_line(&mut input, &mut line) {
            if !fits {
                send_error(&leading_id(&line), INVALID_REQUEST, &service::too_large().message);
            } else if !line.trim_ascii().is_empty() {
                receive(scope, service, &peer, &mymem_files::decode_lossy(&line));
            }
        }
        peer.hang_up();
    });
    service.settings().map(drop)
}

/// Reads a line and says whether it is within the limit. Of a longer one, only the start is kept.
fn next_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> Option<bool> {
    let limit = MANIFEST.limits.request_bytes;
    line.clear();
    line.shrink_to(1 << 16);
    input.take(limit as u64 + 1).read_until(b'\n', line).ok().filter(|length| *length > 0)?;
    if line.len() > limit && !line.ends_with(b"\n") {
        input.skip_until(b'\n').ok()?;
    }
    Some(line.len() <= limit)
}

/// The id of a request that is too long to parse, if it comes before the params.
fn leading_id(line: &[u8]) -> Value {
    let start = String::from_utf8_lossy(&line[..line.len().min(512)]);
    let head = start.split_once("\"params\"").map(|(head, _)| format!("{head}\"params\":0}}"));
    head.and_then(|head| serde_json::from_str::<Value>(&head).ok()).map_or(Value::Null, |mut head| head["id"].take())
}

/// Handles one line, which is a request, or the response to one of this process's own.
fn receive<'scope>(scope: &'scope Scope<'scope, '_>, service: &'scope Service, peer: &Arc<Peer>, line: &str) {
    let line = encoding::repair_surrogates(line);
    let mut message = match serde_json::from_str(&line) {
        Ok(message @ Value::Object(_)) => message,
        Ok(_) => return send_error(&Value::Null, INVALID_REQUEST, "a line must hold one request object"),
        Err(error) => {
            let cause = format!("the line is not JSON: {}", encoding::json_error(&error));
            return send_error(&id_of_refused(&line), PARSE_ERROR, &cause);
        }
    };
    let Value::String(method) = message["method"].take() else {
        if message.get("result").is_some() || message.get("error").is_some() {
            return peer.deliver(message);
        }
        return send_error(&message["id"], INVALID_REQUEST, "a request needs a method");
    };
    let params = message["params"].take();
    let reply = Reply { id: message.get("id").cloned(), render: params["render"] == true, method: method.clone() };
    let request = match method.as_str() {
        "host.announce" => {
            announce(service, peer, &params["args"]);
            return reply.send(Ok(json!({})));
        }
        "host.deliver" => unseal(service, &params["args"]),
        _ => Request::from_params(&method, params),
    };
    match request {
        Ok(request) => start(scope, service, request, reply),
        Err(failure) => reply.send(Err(failure)),
    }
}

/// The id of a request that is well-formed but passes a limit of the parser, such as its depth. Its sender is waiting.
fn id_of_refused(line: &str) -> Value {
    /// serde_json skips the other fields without recursion.
    #[derive(Deserialize)]
    struct Head {
        id: Value,
    }
    serde_json::from_str::<Head>(line).map_or(Value::Null, |head| head.id)
}

/// The runtime says whether it lends its chat model.
fn announce(service: &Service, peer: &Arc<Peer>, args: &Value) {
    *service.lent_chat.write() = (args["chat"] == true).then(|| peer.as_model());
    peer.show_lending(&service.sources.home, args["chat"] == true);
    // The calls that follow meet the same faults, and name them.
    let _ = service.publish_key();
    service.wake();
}

/// Requests run on this thread, in the order they came. One gets a thread of its own only when it has to wait.
fn start<'scope>(scope: &'scope Scope<'scope, '_>, service: &'scope Service, request: Request, reply: Reply) {
    if dispatch::is_compound(&request) {
        scope.spawn(move || reply.send(dispatch::call(service, request)));
        return;
    }
    dispatch::prepare(service, &request);
    match service.begin(request).and_then(|mut running| Ok((running.advance()?, running))) {
        Ok((Some(result), _)) => reply.send(Ok(result)),
        Ok((None, running)) => drop(scope.spawn(move || reply.send(running.finish()))),
        Err(failure) => reply.send(Err(failure)),
    }
}

/// The request in a sealed file of the spool, which the plugin cannot open.
fn unseal(service: &Service, envelope: &Value) -> Result<Request> {
    let mut call = spool::open(&service.settings()?.location, envelope)?;
    let params = call.get_mut("params").map(Value::take).unwrap_or_default();
    Request::from_params(call["method"].as_str().unwrap_or_default(), params)
}

struct Reply {
    /// None for a notification, which gets no reply.
    id: Option<Value>,
    method: String,
    /// Whether the caller also wants text for a model.
    render: bool,
}

impl Reply {
    fn send(self, outcome: Result<Value>) {
        match (self.id, outcome) {
            (None, Ok(_)) => {}
            (None, Err(failure)) => crate::warn(failure),
            (Some(id), Err(failure)) => send_error(&id, code(&failure), &failure.message),
            (Some(id), Ok(mut result)) => {
                if self.render {
                    result = json!({"text": render::text(&self.method, &result, Reader::Model), "details": result});
                }
                let mut reply = json!({"jsonrpc": "2.0", "id": id});
                reply["result"] = result;
                send(&reply);
            }
        }
    }
}

fn code(failure: &Failure) -> i32 {
    match failure.kind {
        Kind::UnknownMethod => -32601,
        Kind::Invalid => -32602,
        Kind::Config | Kind::Storage | Kind::Trapped | Kind::Failed => -32000,
    }
}

fn send_error(id: &Value, code: i32, message: &str) {
    send(&json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}}));
}

pub(super) fn send(message: &Value) {
    let mut line = Vec::with_capacity(8192);
    // A value always has a JSON form, and memory takes any.
    let _ = serde_json::to_writer(&mut line, message);
    line.push(b'\n');
    // If the peer has gone, standard input closes too, and that ends the process.
    let _ = std::io::stdout().lock().write_all(&line);
}
