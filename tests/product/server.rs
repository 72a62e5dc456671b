//! An OpenAI-compatible server on loopback, for the models that cannot run in a test.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

#[derive(Clone, Copy, PartialEq)]
pub enum Mood {
    Working,
    Down,
    /// Accepts a request and never answers.
    Hanging,
}

struct State {
    mood: Mood,
    dimensions: usize,
    chat_reply: String,
    requests: Vec<Value>,
}

pub struct Server {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Server {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let state =
            State { mood: Mood::Working, dimensions: 96, chat_reply: r#"{"ok": true}"#.into(), requests: vec![] };
        let server = Self { url, state: Arc::new(Mutex::new(state)) };
        let state = Arc::clone(&server.state);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = Arc::clone(&state);
                std::thread::spawn(move || serve(stream, &state));
            }
        });
        server
    }

    /// A config section for one of its models.
    pub fn model(&self, name: &str) -> Value {
        json!({"baseURL": self.url, "apiKey": "test-key-123", "model": name})
    }

    pub fn set_mood(&self, mood: Mood) {
        self.state.lock().unwrap().mood = mood;
    }

    pub fn set_dimensions(&self, dimensions: usize) {
        self.state.lock().unwrap().dimensions = dimensions;
    }

    pub fn set_chat_reply(&self, reply: &Value) {
        self.state.lock().unwrap().chat_reply = reply.to_string();
    }

    /// The bodies received so far that hold these words.
    pub fn requests_with(&self, words: &str) -> Vec<Value> {
        self.state.lock().unwrap().requests.iter().filter(|body| body.to_string().contains(words)).cloned().collect()
    }
}

fn serve(mut stream: TcpStream, state: &Mutex<State>) -> std::io::Result<()> {
    let mut reader = BufReader::new(stream.try_clone()?);
    let head: Vec<String> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    let request: Value = serde_json::from_slice(&body)?;
    let mut state = state.lock().unwrap();
    state.requests.push(request.clone());
    let (status, reply) = match state.mood {
        Mood::Hanging => {
            drop(state);
            return reader.read_to_end(&mut body).map(drop);
        }
        Mood::Down => (503, json!({"error": {"message": "overloaded", "type": "server_error"}})),
        Mood::Working if head[0].contains("/embeddings") => {
            let item = |(index, text): (usize, &Value)| json!({"index": index, "embedding": vector(text.as_str().unwrap(), state.dimensions)});
            (200, json!({"data": request["input"].as_array().unwrap().iter().enumerate().map(item).collect::<Value>()}))
        }
        Mood::Working => {
            let choice =
                json!({"message": {"role": "assistant", "content": state.chat_reply}, "finish_reason": "stop"});
            (200, json!({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}))
        }
    };
    let reply = reply.to_string();
    let head = format!("HTTP/1.1 {status} X\r\ncontent-type: application/json\r\nconnection: close");
    write!(stream, "{head}\r\ncontent-length: {}\r\n\r\n{reply}", reply.len())
}

/// Texts are as close as the words they share. It knows one synonym, which a keyword search does not.
fn vector(text: &str, dimensions: usize) -> Vec<f32> {
    let mut vector = vec![0.0; dimensions];
    for word in text.to_lowercase().replace("zorble", "canoe").split_whitespace() {
        for (seed, value) in (0..).zip(&mut vector) {
            *value += (xxhash_rust::xxh3::xxh3_64_with_seed(word.as_bytes(), seed) % 201) as f32 - 100.0;
        }
    }
    vector
}
