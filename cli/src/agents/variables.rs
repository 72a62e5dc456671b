//! The environment variables that MyMem's server needs from an agent that passes on only those that are listed.

use serde_json::Value;
use std::collections::BTreeSet;

/// Read without being named, once the config has this section.
const IMPLIED: [(&str, &[&str]); 4] =
    [("llm", FOR_MODELS), ("embedding", FOR_MODELS), ("retrieval", FOR_MODELS), ("storage", &["PGPASSWORD"])];
const FOR_MODELS: &[&str] = &[
    "OPENAI_API_KEY",
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "https_proxy",
    "http_proxy",
    "all_proxy",
    "no_proxy",
    "HF_HOME",
    "HF_HUB_CACHE",
    "XDG_CACHE_HOME",
];

/// OpenClaw's markers, and the variables that a config names or implies.
pub fn variables(config: &Value) -> Vec<String> {
    let implied = IMPLIED.iter().filter(|(section, _)| config[section].is_object()).flat_map(|(_, names)| *names);
    let mut names = named_in(config);
    names.extend(implied.map(|name| (*name).to_owned()));
    crate::openclaw::MARKERS.into_iter().map(str::to_owned).chain(names).collect()
}

/// Each `${VAR}`, and each of OpenClaw's references to the environment. The tokens of `mymem serve` are not read here.
pub fn named_in(config: &Value) -> BTreeSet<String> {
    match config {
        Value::String(text) => {
            text.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0.to_owned())).collect()
        }
        Value::Object(_) if config["source"] == "env" => config["id"].as_str().map(str::to_owned).into_iter().collect(),
        Value::Object(section) => {
            section.iter().filter(|(key, _)| *key != "serve").flat_map(|(_, value)| named_in(value)).collect()
        }
        Value::Array(items) => items.iter().flat_map(named_in).collect(),
        _ => BTreeSet::new(),
    }
}
