//! `mymem rpc`: JSON-RPC 2.0, one object a line, on standard input and output.

use super::lent_chat::Peer;
use super::render::{self, Reader};
use crate::dispatch;
use crate::failure::{Failure, Kind, Result};
use crate::service::{self, Request, Service};
use crate::spool;
use mymem_host::manifest::MANIFEST;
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
    service.start_background();
    if is_gateway {
        super::coding_agents::watch_abandoned(service);
    }
    let peer = Arc::new(Peer::default());
    std::thread::scope(|scope| {
        let (mut input, mut line) = (std::io::stdin().lock(), Vec::new());
        while let Some(fits) = next_line(&mut input, &mut line) {
            if !fits {
                send_error(&leading_id(&line), INVALID_REQUEST, &service::too_large().message);
            } else if !line.trim_ascii().is_empty() {
                receive(scope, service, &peer, &String::from_utf8_lossy(&line));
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

/// Requests run here in the order they came. One gets a thread only when it has to wait for a model.
fn receive<'scope>(scope: &'scope Scope<'scope, '_>, service: &'scope Service, peer: &Arc<Peer>, line: &str) {
    let mut message =
        match serde_json::from_str(&crate::encoding::repair_surrogates(line.trim_start_matches('\u{feff}'))) {
            Ok(message @ Value::Object(_)) => message,
            Ok(_) => return send_error(&Value::Null, INVALID_REQUEST, "a line must hold one request object"),
            Err(error) => {
                let cause = format!("the line is not JSON: {}", crate::encoding::json_error(&error));
                // A caller that sent too deep a request is waiting for its id.
                let id = if cause.contains("nests") { leading_id(line.as_bytes()) } else { Value::Null };
                return send_error(&id, PARSE_ERROR, &cause);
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
    if method == "host.announce" {
        *service.lent_chat.write() = (params["args"]["chat"] == true).then(|| peer.as_model());
        // The calls that follow meet the same faults, and name them.
        let _ = service.publish_key();
        service.wake();
        return reply.send(Ok(json!({})));
    }
    let request =
        if method == "host.deliver" { unseal(service, &params["args"]) } else { Request::from_params(&method, params) };
    let request = match request {
        Ok(request) if dispatch::is_compound(&request) => {
            return drop(scope.spawn(move || reply.send(dispatch::call(service, request))));
        }
        Ok(request) => request,
        Err(failure) => return reply.send(Err(failure)),
    };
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
