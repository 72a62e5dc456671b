//! A running `mymem serve`, and as much of an MCP client as a test of the store needs.

use crate::harness::{Home, eventually};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

pub const TOKEN: &str = "a-token-for-the-tests";

/// A config for a team's server.
pub fn config(url: &str) -> Value {
    json!({"storage": {"url": url}, "serve": {"tokens": {"all": {"agent": "main", "token": TOKEN}}}})
}

/// It is killed when this is dropped.
pub struct Served {
    child: Child,
    address: String,
    log: String,
}

impl Served {
    pub fn start(home: &Home) -> Self {
        let mut command = home.command();
        let log = home.file("serve.log", "");
        command.args(["serve", "--port", "0"]).stdout(Stdio::piped()).stderr(std::fs::File::create(&log).unwrap());
        let mut child = command.spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let served = Self { child, address: line.split('/').nth(2).unwrap_or_default().to_owned(), log };
        assert!(!served.address.is_empty(), "{}", served.log());
        served
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    pub fn await_health(&self, status: u16) {
        eventually(&format!("health {status}"), || self.request("GET /health", "").0 == status);
    }

    /// A tool's structured result, or the text of its error.
    pub fn call(&self, tool: &str, args: Value) -> Result<Value, String> {
        let call =
            json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": args}});
        let (_, body) = self.request("POST /mcp", &call.to_string());
        let mut result = serde_json::from_str::<Value>(&body).expect(&body)["result"].take();
        if result["isError"] == false { Ok(result["structuredContent"].take()) } else { Err(body) }
    }

    /// Asks it to stop as a service manager does, and gives its exit status.
    pub fn stop(&mut self) -> Option<i32> {
        assert!(
            Command::new("sh").args(["-c", &format!("kill -TERM {}", self.child.id())]).status().unwrap().success()
        );
        self.child.wait().unwrap().code()
    }

    fn request(&self, target: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let mut response = String::new();
        let headers = format!(
            "host: team.example\r\nauthorization: Bearer {TOKEN}\r\ncontent-type: application/json\r\n\
             accept: application/json, text/event-stream\r\ncontent-length: {}",
            body.len()
        );
        stream.write_all(format!("{target} HTTP/1.0\r\n{headers}\r\n\r\n{body}").as_bytes()).unwrap();
        stream.read_to_string(&mut response).unwrap();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
