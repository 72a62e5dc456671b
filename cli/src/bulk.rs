//! The method `bulk` for any number of memories. The component takes a page at a time, so prompts run in between.

use crate::failure::{Kind, Result};
use crate::service::{Request, Service};
use mymem_messages as messages;
use serde_json::{Value, json};

pub const METHOD: &str = "bulk";
const PAGE: usize = 100;
const MAX_IDS: usize = 20_000;

/// All pages are one change.
pub fn call(service: &Service, mut request: Request) -> Result<Value> {
    let ids = match request.args.get_mut("memoryIds") {
        Some(Value::Array(ids)) if ids.len() > PAGE => std::mem::take(ids),
        _ => return service.call(request),
    };
    if ids.len() > MAX_IDS {
        return Err(Kind::Invalid.because(format!("one change takes at most {MAX_IDS} memories")));
    }
    let Request { method, caller, mut args, is_from_person } = request;
    let (mut memories, mut unreached, mut notices) = (Vec::new(), Vec::new(), Vec::new());
    for page in ids.chunks(PAGE) {
        args["memoryIds"] = page.into();
        let request = Request { method: method.clone(), caller: caller.clone(), args: args.clone(), is_from_person };
        let mut done = service.call(request).map_err(|failure| match args["change"].as_str() {
            Some(change) => failure.kind.because(messages::bulk_stopped(&failure, memories.len(), change)),
            None => failure,
        })?;
        if done["change"].is_string() {
            args["change"] = done["change"].take();
        }
        for (all, field) in [(&mut memories, "memories"), (&mut unreached, "unreached"), (&mut notices, "notices")] {
            all.extend(done[field].as_array().into_iter().flatten().cloned());
        }
    }
    let mut result = json!({"change": args["change"], "memories": memories, "unreached": unreached});
    if !notices.is_empty() {
        result["notices"] = notices.into();
    }
    Ok(result)
}
