//! What was said is kept, found, shown and forgotten.

mod backfill;
mod forgetting;
mod history;
mod keeping;
mod recall;
mod requests;

use crate::Engine;
use crate::api::*;
use crate::model::Timestamp;
use crate::search;
use crate::testing::*;

const ASKED: &str = "Can you recommend a quiet hotel in Lisbon?";
const ADVISED: &str = "Try the Casa Andorinha. It has a roof terrace, and no traffic passes it.";
const LATER: &str = "What was that hotel you recommended?";

fn history_request() -> HistoryRequest {
    HistoryRequest { query: None, since: None, until: None, memory_id: None, limit: None, scope: None }
}

impl Rig {
    /// A whole conversation in a session of its own. The caller is then in yet another.
    fn converse(&mut self, turns: &[(&str, &str)]) {
        self.pass(Timestamp::MINUTE);
        self.caller.session = Some(format!("past {}", self.host.world.now.get()));
        turns.iter().for_each(|(said, answer)| self.chat(said, answer));
        self.pass(Timestamp::MINUTE);
        self.caller.session = Some(format!("next {}", self.host.world.now.get()));
    }

    fn hits(&mut self, query: &str) -> Vec<Hit> {
        self.call(Engine::mymem_recall, &search::plain_request(query)).unwrap().memories
    }

    /// All the text that a recall gives.
    fn recalled(&mut self, query: &str) -> String {
        self.hits(query).into_iter().map(|hit| hit.content.unwrap_or(hit.summary) + "\n").collect()
    }

    fn history(&mut self, request: HistoryRequest) -> History {
        self.call(Engine::mymem_history, &request).unwrap()
    }

    /// Every message that history shows, the newest conversation first.
    fn transcript(&mut self) -> Vec<String> {
        let conversations = self.history(history_request()).conversations;
        let open = |it: PastConversation| {
            self.history(HistoryRequest { memory_id: Some(it.id), ..history_request() }).messages
        };
        conversations.into_iter().flat_map(open).map(|said| said.text).collect()
    }

    fn passage_id(&mut self, words: &str) -> String {
        let request = HistoryRequest { query: Some(words.into()), ..history_request() };
        self.history(request).messages.into_iter().find(|said| said.text.contains(words)).unwrap().id
    }

    fn undo_latest(&mut self, id: Option<&str>) {
        self.call(Engine::mymem_undo, &UndoRequest { memory_id: id.map(str::to_owned) }).unwrap();
    }

    fn export_all(&mut self) -> Vec<String> {
        let mut request = ExportRequest { after: None, scope: None };
        let mut lines = Vec::new();
        loop {
            let page = self.call(Engine::export_lines, &request).unwrap();
            lines.extend(page.lines);
            request.after = page.next;
            if request.after.is_none() {
                return lines;
            }
        }
    }

    fn cool(&mut self) {
        let request = WorkRequest { flush_since: Some(self.host.world.now.get()), cool: Some(true) };
        while self.call(|engine, _, request| engine.work(request), &request).unwrap().did.is_some() {}
    }
}
