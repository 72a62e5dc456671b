//! `mymem hook`: one hook, in MyMem's own format or in another program's.

use super::{Context, input, print};
use crate::agents::Agent;
use crate::encoding;
use crate::failure::{Kind, Result};
use crate::frontends::coding_agents;
use crate::openclaw;
use crate::service::Request;
use mymem_host::manifest::MANIFEST;
use serde_json::Value;

#[derive(clap::Args)]
pub struct Hook {
    /// prompt-build, message, command, turn-end or reset; with --from, that program's name for the event
    event: String,
    /// Speak this program's format, and always exit with 0
    #[arg(long, value_name = "PROGRAM", value_enum)]
    from: Option<Agent>,
}

/// Whether this process is another program's hook, however wrong its other arguments. Coding agents take the exit
/// status 2 for an order to block the user's prompt.
pub fn must_not_fail() -> bool {
    let arguments: Vec<_> = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned()).collect();
    let has = |words: &[&str]| arguments.windows(words.len()).any(|window| window == words);
    let is_from = |program: Agent| has(&["--from", program.name()]) || has(&[&format!("--from={}", program.name())]);
    has(&["hook"]) && Agent::ALL.into_iter().any(is_from)
}

impl Hook {
    pub fn run(&self, context: &Context) -> Result<()> {
        match self.from {
            Some(program) => self.run_for_agent(context, program),
            None => self.run_native(context),
        }
    }

    fn run_for_agent(&self, context: &Context, program: Agent) -> Result<()> {
        let input = read("")?;
        if openclaw::is_started_by_openclaw() {
            return Ok(());
        }
        if let Some(output) = coding_agents::run(context, program, &self.event, &input)? {
            print(&output.to_string());
        }
        Ok(())
    }

    fn run_native(&self, context: &Context) -> Result<()> {
        let method = format!("hook.{}", self.event.trim_start_matches("hook."));
        if !MANIFEST.is_hook(&method) {
            let events: Vec<_> = MANIFEST.hooks.iter().map(|hook| &hook.name["hook.".len()..]).collect();
            let events = events.join(", ");
            return Err(Kind::Invalid.because(format!("there is no event {:?}; there are {events}", self.event)));
        }
        let mut params = read(r#": {"caller": {…}, "args": {…}}"#)?;
        fill_in_caller(&mut params["caller"], &context.caller);
        print(&context.service.call(Request::from_params(&method, params)?)?.to_string());
        context.service.save_prompts();
        Ok(())
    }
}

/// Takes from the command line what the input leaves out.
fn fill_in_caller(caller: &mut Value, default: &Value) {
    let names_nobody = caller["owner"].is_null() && caller["sender"].is_null();
    if caller.is_null() {
        *caller = default.clone();
    } else if caller.is_object() && caller["agent"].is_null() {
        caller["agent"] = default["agent"].clone();
    }
    // A caller that names nobody would be taken for the local user.
    if openclaw::is_started_by_openclaw() && names_nobody && caller.is_object() {
        caller["owner"] = false.into();
    }
}

fn read(shape: &str) -> Result<Value> {
    let cause = match serde_json::from_str(&encoding::repair_surrogates(&input::request_text()?)) {
        Ok(input @ Value::Object(_)) => return Ok(input),
        Ok(_) => String::new(),
        Err(error) => format!(" ({})", encoding::json_error(&error)),
    };
    Err(Kind::Invalid.because(format!("standard input must hold one JSON object{shape}{cause}")))
}
