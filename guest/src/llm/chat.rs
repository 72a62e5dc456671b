//! One job's use of the chat model.

use crate::Host;
use crate::api::{ChatReply, ChatRequest, Result};
use crate::model::scope;

/// Leaves room for a model that reasons before it answers.
const MAX_TOKENS: u32 = 4096;

pub struct Chat<'a> {
    host: &'a dyn Host,
    agent: String,
    /// Kept so that the call is counted, even if its text is of no use.
    pub reply: Option<ChatReply>,
}

impl<'a> Chat<'a> {
    pub fn new(host: &'a dyn Host, agent: &str) -> Self {
        // A host that lends each assistant's own model knows nothing of projects.
        let agent = if scope::is_project(agent) { scope::MAIN_AGENT } else { agent };
        Self { host, agent: agent.to_owned(), reply: None }
    }

    /// Asks for a JSON object, and gives the reply as the model wrote it.
    pub fn ask(&mut self, system: &str, prompt: String) -> Result<String> {
        let request = ChatRequest {
            agent: self.agent.clone(),
            system: system.into(),
            prompt,
            json: true,
            max_tokens: MAX_TOKENS,
        };
        Ok(self.reply.insert(self.host.chat(&request)?).text.clone())
    }
}
