//! Whatever a chat model answers, the background goes on, and every record that it writes can be read.

use crate::api::{ChainRequest, ExportRequest};
use crate::llm::reply;
use crate::testing::{Rig, assistant, user};
use crate::{Engine, text};

const KEYS: [&str; 8] = ["memories", "task", "decisions", "preferences", "lessons", "openLoops", "relation", "summary"];

thread_local! {
    /// A store with a judgement, a capture and a review waiting for the model.
    static WAITING: (Rig, String) = {
        let mut rig = Rig::new();
        rig.script_chat(|_| Ok(String::new()));
        let known = rig.store("I keep bees in the orchard").id;
        ["The kiln fires at 1200 C", "The kiln fires at 1100 C"].into_iter().for_each(|text| drop(rig.store(text)));
        rig.reset(&[user("I keep bees on the roof now. 我下周去杭州。"), assistant("The next step is a new hive.")]);
        (rig, known)
    };
}

pub fn run(input: &[u8]) {
    let answer = String::from_utf8_lossy(input).into_owned();
    if reply::object_with(&answer, &KEYS).is_err() {
        return;
    }
    let mut rig = WAITING.with(|(rig, _)| super::copy_of(rig));
    rig.script_chat(move |_| Ok(answer.clone()));
    rig.maintain();
    assert!(rig.list().iter().all(|memory| !text::one_line(&memory.content, 10).is_empty()));
    rig.call(Engine::export_lines, &ExportRequest { after: None, scope: None }).expect("the records can be read");
    rig.call(Engine::mmr_verify, &ChainRequest { files: Vec::new() }).expect("the handoffs can be read");
}

pub fn seeds() -> Vec<Vec<u8>> {
    let known = WAITING.with(|(_, known)| known.clone());
    super::as_bytes(&[
        &format!(
            r#"{{"memories":[{{"summary":"User keeps bees on the roof","content":"Two hives","category":"profile",
            "importance":0.7,"entities":["Roof"],"quote":"bees","standing":false,"known":"{known}","relation":"replaces"}},
            {{"summary":"用户去杭州","quote":"杭州","until":"2031-03-15"}}]}}"#
        ),
        r#"<think>{"a":1}</think>```json
        {"memories":[],"task":{"text":"Bees","quote":"bees"},"decisions":[{"text":"Roof","quote":"roof"}],
        "preferences":[],"lessons":[{"text":"先看天气","quote":"杭州"}],"openLoops":[{"text":"A hive","quote":"hive"}]}```"#,
        r#"So {maybe}: {"relation":"replaces","summary":"Kilns"}"#,
    ])
}
