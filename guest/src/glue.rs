//! Joins the library to the component's imports and exports.
#![allow(unsafe_code)]

use crate::api::bindings::exports::mymem::memory::memory::Guest;
use crate::api::bindings::mymem::memory::views::{CodedMessage, MessageValue};
use crate::api::bindings::mymem::memory::{archive, clock, log, models, random, store};
use crate::api::*;
use crate::{Engine, Host};
use mymem_messages::Message;
use std::cell::RefCell;
use std::rc::Rc;

/// The default one takes about twice as long.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

struct Imports;

impl Host for Imports {
    fn get(&self, keys: &[String]) -> Result<Vec<Option<Entry>>> {
        store::get(keys)
    }
    fn scan(&self, start: &str, end: &str, limit: u32) -> Result<Vec<Entry>> {
        store::scan(start, end, limit)
    }
    fn commit(&self, expect: &[Expectation], writes: &[Write], erase: bool) -> Result<()> {
        store::commit(expect, writes, erase)
    }
    fn changes(&self, since: Option<Position>, limit: u32) -> Result<ChangePage> {
        store::changes(since, limit)
    }
    fn describe(&self) -> ModelSet {
        models::describe()
    }
    fn embed(&self, texts: &[String], purpose: Purpose) -> Result<Vec<Vec<f32>>> {
        models::embed(texts, purpose)
    }
    fn rerank(&self, query: &str, texts: &[String]) -> Result<Vec<f32>> {
        models::rerank(query, texts)
    }
    fn chat(&self, request: &ChatRequest) -> Result<ChatReply> {
        models::chat(request)
    }
    fn locate(&self) -> Option<String> {
        archive::locate()
    }
    fn fetch(&self, name: &str) -> Result<Option<Vec<u8>>> {
        archive::fetch(name)
    }
    fn put(&self, name: &str, content: &[u8]) -> Result<Vec<u8>> {
        archive::put(name, content)
    }
    fn discard(&self, name: &str) -> Result<()> {
        archive::discard(name)
    }
    fn names(&self, folder: &str) -> Result<Vec<String>> {
        archive::names(folder)
    }
    fn now(&self) -> i64 {
        clock::now()
    }
    fn ticks(&self) -> u64 {
        clock::ticks()
    }
    fn seed(&self) -> u64 {
        random::seed()
    }
    fn log(&self, level: Level, message: &str) {
        log::write(level, message);
    }
}

thread_local! {
    static ENGINE: RefCell<Option<Engine>> = const { RefCell::new(None) };
    /// What the last call wrote, for `coded-messages`.
    static LAST_MESSAGES: RefCell<Vec<Message>> = const { RefCell::new(Vec::new()) };
}

/// Runs a call, and keeps its messages in place of the last one's.
fn keeping_messages<T>(call: impl FnOnce() -> T) -> T {
    let (outcome, messages) = mymem_messages::collect(call);
    LAST_MESSAGES.set(messages);
    outcome
}

fn run<T>(call: impl FnOnce(&mut Engine) -> Result<T>) -> Result<T> {
    keeping_messages(|| with_engine(call))
}

fn with_engine<T>(call: impl FnOnce(&mut Engine) -> Result<T>) -> Result<T> {
    ENGINE.with_borrow_mut(|engine| call(engine.as_mut().ok_or(Fault::Invalid("call `open` first".into()))?))
}

macro_rules! forward {
    ($($name:ident($request:ty) -> $reply:ty;)*) => {$(
        fn $name(caller: Caller, request: $request) -> Result<$reply> {
            run(|engine| engine.$name(&caller, &request))
        }
    )*};
}

struct Component;

impl Guest for Component {
    fn open(config: String) -> Result<Opened> {
        // A trap carries no text. Only the location is logged, since a panic's message can quote a user's words.
        std::panic::set_hook(Box::new(|panic| {
            let location = panic.location().map(ToString::to_string).unwrap_or_default();
            log::write(Level::Error, &format!("panic at {location}"));
        }));
        keeping_messages(|| {
            ENGINE.with_borrow_mut(|engine| engine.get_or_insert_with(|| Engine::new(Rc::new(Imports))).open(&config))
        })
    }

    forward! {
        mymem_store(StoreRequest) -> Stored;
        keep_secret(StoreRequest) -> Stored;
        mymem_recall(RecallRequest) -> Recalled;
        mymem_explain(ExplainRequest) -> Explanation;
        mymem_history(HistoryRequest) -> History;
        mymem_profile(StatsRequest) -> Profile;
        mymem_agenda(AgendaRequest) -> Agenda;
        mymem_unpin(MemoryRequest) -> Updated;
        mymem_update(UpdateRequest) -> Updated;
        mymem_forget(ForgetRequest) -> Forgotten;
        mymem_undo(UndoRequest) -> Undone;
        mymem_changes(ChangesRequest) -> ChangeLog;
        mymem_find(FindRequest) -> Findings;
        mymem_bulk(BulkRequest) -> Changed;
        mymem_revise(ReviseRequest) -> Changed;
        mymem_revive(MemoryRequest) -> Changed;
        mymem_to_review(StatsRequest) -> ReviewList;
        mymem_settle(SettleRequest) -> Changed;
        mymem_preview(PreviewRequest) -> Preview;
        mymem_promote(MemoryRequest) -> Updated;
        mymem_archive(MemoryRequest) -> Updated;
        mymem_compact(StatsRequest) -> Compacted;
        mymem_scenes(StatsRequest) -> Scenes;
        mymem_batches(BatchesRequest) -> Batches;
        mymem_audit(AuditRequest) -> Trail;
        mmr_write(HandoffRequest) -> HandoffFile;
        mmr_read(HandoffQuery) -> HandoffFile;
        mmr_verify(ChainRequest) -> ChainReport;
        on_command(MessageRequest) -> CommandReply;
        mymem_link(LinkRequest) -> Edge;
        mymem_show(MemoryRequest) -> Shown;
        mymem_list(ListRequest) -> Listed;
        mymem_stats(StatsRequest) -> Statistics;
        mymem_directory(StatsRequest) -> Directory;
        mymem_overview(OverviewRequest) -> Overview;
        mymem_browse(BrowseRequest) -> Browsed;
        mymem_graph(GraphRequest) -> Graph;
        mymem_prompts(StatsRequest) -> PastPrompts;
        mymem_rate(RateRequest) -> ();
        mymem_resolve(ResolveRequest) -> Updated;
        mymem_journal(StatsRequest) -> Journal;
        mymem_doctor(DoctorRequest) -> Diagnosis;
        mymem_move(MoveRequest) -> Moved;
        team_follow(TeamRequest) -> TeamSync;
        team_share(TeamRequest) -> TeamSync;
        team_leave(TeamRequest) -> TeamSync;
        import_lines(ImportRequest) -> Imported;
        import_messages(PastMessages) -> MessagesImported;
        import_notes(NotesRequest) -> NotesRead;
        mirror_notes(NotesRequest) -> NotesRead;
        list_notes(StatsRequest) -> Mirror;
        find_excerpts(ExcerptsRequest) -> Excerpts;
        mymem_intent(IntentRequest) -> IntentList;
        unpack_handoff(HandoffText) -> Unpacked;
        export_lines(ExportRequest) -> Exported;
        on_message(MessageRequest) -> ();
        on_prompt_build(PromptRequest) -> Injection;
        mymem_context(PromptRequest) -> Injection;
        on_turn_end(TurnRequest) -> ();
        on_reset(ResetRequest) -> ();
    }

    fn work(request: WorkRequest) -> Result<Progress> {
        run(|engine| engine.work(&request))
    }

    fn examine(request: ExamineRequest) -> Result<Examination> {
        run(|engine| engine.examine(&request))
    }

    fn review_mistakes(request: ExamineRequest) -> Result<Mistakes> {
        run(|engine| engine.review_mistakes(&request))
    }

    fn notices() -> Result<Vec<String>> {
        with_engine(Engine::notices)
    }

    fn coded_messages() -> Result<Vec<CodedMessage>> {
        let to_wit = |Message { text, code, values }| {
            let values = values.into_iter().map(|(name, text)| MessageValue { name, text }).collect();
            CodedMessage { text, code, values }
        };
        Ok(LAST_MESSAGES.take().into_iter().map(to_wit).collect())
    }

    fn apply_tombstones(tombstones: Vec<String>) -> Result<TombstonesApplied> {
        run(|engine| engine.apply_tombstones(&tombstones))
    }

    fn save_prompts() -> Result<()> {
        run(Engine::save_prompts)
    }

    fn heartbeat() -> Result<()> {
        run(Engine::heartbeat)
    }
}

crate::api::bindings::export!(Component);
