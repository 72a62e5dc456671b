//! Asks the user before `setup` wires a coding agent, and before a command spends their money.

use super::Context;
use crate::agents::Agent;
use crate::projects::PREFIX;
use std::io::{IsTerminal, Write};

/// What MyMem will capture from an agent, and with whom it is shared, in one line.
pub fn terms(context: &Context, agent: Agent) -> String {
    let config = context.service.sources.read().unwrap_or_default();
    let has_rules = config["scopes"]["agentAccess"].to_string().contains(&format!("\"{PREFIX}"));
    let sharing = match context.caller["agent"].as_str().filter(|agent| *agent != "main") {
        Some(name) => format!("in the memory of agent {name}, which all repositories share"),
        None if has_rules => "in a memory for each repository, shared as scopes.agentAccess says".into(),
        None => {
            "in a memory for each repository; only habits that you state for all projects are shared between them, \
            and nothing with your assistant"
                .into()
        }
    };
    format!("MyMem captures facts, instructions and handoffs from your conversations with {}, {sharing}.", agent.name())
}

pub fn ask(agent: Agent, terms: &str) -> bool {
    confirm(&format!("{terms}\nWire {}?", agent.name()))
}

pub fn can_ask() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// No is the answer if there is no terminal, and to anything but a yes.
pub fn confirm(question: &str) -> bool {
    if !can_ask() {
        return false;
    }
    let _ = write!(std::io::stderr(), "{question} [y/N] ");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer).is_ok()
        && matches!(&*answer.trim().to_lowercase(), "y" | "yes" | "是" | "好")
}
