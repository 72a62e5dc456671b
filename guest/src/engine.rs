//! One instance of the memory. It owns all lasting state, and hands each operation only the parts that it needs.

use crate::api::*;
use crate::call::Call;
use crate::config::{self, Config};
use crate::conversation::LiveState;
use crate::embedding::Embedder;
use crate::forget::{self, PartialErasures};
use crate::history;
use crate::index::IndexCache;
use crate::model::{Id, Timestamp};
use crate::queue::lease;
use crate::search::{self, Searcher};
use crate::worker::Worker;
use crate::{
    Host, agenda, capture, cold, command, edit, handoff, inject, intents, learn, mistakes, notes, profile, repair,
    report, team, transfer,
};
use std::rc::Rc;

/// Lost commits that are retried here before the host is asked to repeat the call.
const COMMIT_ATTEMPTS: usize = 8;

/// The memory. Each public method is the export of the same name in `wit/memory.wit`.
pub struct Engine {
    host: Rc<dyn Host>,
    config: Config,
    /// Names this instance in leases.
    instance: Id,
    /// What the last call had to tell its caller beside its result.
    notices: Vec<String>,
    state: State,
}

/// What operations keep from one call to the next. None of it is needed after a restart.
struct State {
    indexes: IndexCache,
    searcher: Searcher,
    live: LiveState,
    erasures: PartialErasures,
    readings: notes::Readings,
    worker: Worker,
}

/// Defines the exports that have a caller. The brackets name the parts of [`State`] that each is given.
macro_rules! operations {
    ($($name:ident($request:ty) -> $reply:ty = $($operation:ident)::+[$($($part:ident).+),*];)*) => {$(
        #[doc = concat!("See `", stringify!($name), "` in `wit/memory.wit`.")]
        pub fn $name(&mut self, caller: &Caller, request: &$request) -> Result<$reply> {
            self.run(|call, state| {
                let access = call.access(&mut state.indexes, caller)?;
                $($operation)::+(call, $(&mut state.$($part).+,)* &access, request)
            })
        }
    )*};
}

impl Engine {
    /// An instance with the default config. It has not touched the store yet.
    pub fn new(host: Rc<dyn Host>) -> Self {
        let config = Config::default();
        let state = State {
            indexes: IndexCache::new(Rc::clone(&host), config.budget),
            searcher: Searcher::default(),
            live: LiveState::default(),
            erasures: PartialErasures::default(),
            readings: notes::Readings::default(),
            worker: Worker::default(),
        };
        let instance = Id(fastrand::Rng::with_seed(host.seed()).u64(1..));
        Self { host, config, instance, notices: Vec::new(), state }
    }

    /// Takes a config. A wrong one leaves the previous one in force.
    pub fn open(&mut self, config: &str) -> Result<Opened> {
        self.config = Config::parse(config)?;
        self.state.indexes.budget = self.config.budget;
        self.state.searcher.embedder = Embedder::default();
        self.state.worker.reset_work_lists();
        Ok(Opened { config_keys: config::keys(), deadline_ms: self.config.deadline_ms })
    }

    operations! {
        mymem_store(StoreRequest) -> Stored = edit::store[indexes, searcher.embedder];
        keep_secret(StoreRequest) -> Stored = edit::keep_secret[indexes, searcher.embedder];
        mymem_recall(RecallRequest) -> Recalled = inject::recall[indexes, searcher, live.offers];
        mymem_explain(ExplainRequest) -> Explanation = search::explain[indexes, searcher];
        mymem_history(HistoryRequest) -> History = history::history[indexes, searcher];
        mymem_update(UpdateRequest) -> Updated = edit::update[indexes, searcher.embedder];
        mymem_forget(ForgetRequest) -> Forgotten = forget::forget[indexes, searcher, erasures];
        mymem_undo(UndoRequest) -> Undone = edit::undo[indexes];
        mymem_changes(ChangesRequest) -> ChangeLog = edit::list_changes[indexes];
        mymem_find(FindRequest) -> Findings = report::find[indexes];
        mymem_bulk(BulkRequest) -> Changed = edit::bulk[indexes];
        mymem_revise(ReviseRequest) -> Changed = edit::revise[indexes, searcher.embedder];
        mymem_revive(MemoryRequest) -> Changed = edit::revive[indexes];
        mymem_to_review(StatsRequest) -> ReviewList = edit::to_review[indexes];
        mymem_settle(SettleRequest) -> Changed = edit::settle[indexes];
        mymem_preview(PreviewRequest) -> Preview = inject::preview[indexes, searcher];
        mymem_promote(MemoryRequest) -> Updated = edit::promote[indexes];
        mymem_unpin(MemoryRequest) -> Updated = edit::unpin[indexes];
        mymem_profile(StatsRequest) -> Profile = profile::show[indexes];
        mymem_agenda(AgendaRequest) -> Agenda = agenda::show[indexes];
        mymem_archive(MemoryRequest) -> Updated = edit::archive[indexes];
        mymem_compact(StatsRequest) -> Compacted = learn::compact[indexes];
        mymem_scenes(StatsRequest) -> Scenes = learn::scenes::list[indexes];
        mymem_batches(BatchesRequest) -> Batches = cold::report::batches[indexes];
        mymem_audit(AuditRequest) -> Trail = report::audit[];
        mmr_write(HandoffRequest) -> HandoffFile = handoff::write[];
        mmr_read(HandoffQuery) -> HandoffFile = handoff::read[];
        mmr_verify(ChainRequest) -> ChainReport = handoff::verify[];
        on_command(MessageRequest) -> CommandReply = command::on_command[indexes, searcher, live, erasures];
        mymem_link(LinkRequest) -> Edge = edit::link[indexes];
        mymem_show(MemoryRequest) -> Shown = report::show[indexes];
        mymem_list(ListRequest) -> Listed = report::list[indexes];
        mymem_stats(StatsRequest) -> Statistics = report::stats[indexes, live.prompts];
        mymem_directory(StatsRequest) -> Directory = report::directory[indexes];
        mymem_overview(OverviewRequest) -> Overview = report::overview[indexes];
        mymem_browse(BrowseRequest) -> Browsed = report::browse[indexes];
        mymem_graph(GraphRequest) -> Graph = report::graph[indexes];
        mymem_prompts(StatsRequest) -> PastPrompts = report::prompts[indexes, live.prompts];
        mymem_rate(RateRequest) -> () = edit::rate[indexes, live.prompts];
        mymem_resolve(ResolveRequest) -> Updated = edit::resolve[indexes];
        mymem_journal(StatsRequest) -> Journal = report::journal[];
        mymem_doctor(DoctorRequest) -> Diagnosis = report::doctor[indexes, searcher];
        mymem_move(MoveRequest) -> Moved = edit::move_memories[indexes];
        team_follow(TeamRequest) -> TeamSync = team::follow[indexes];
        team_share(TeamRequest) -> TeamSync = team::share[indexes];
        team_leave(TeamRequest) -> TeamSync = team::leave[indexes];
        import_lines(ImportRequest) -> Imported = transfer::import[indexes];
        import_messages(PastMessages) -> MessagesImported = transfer::import_messages[indexes];
        import_notes(NotesRequest) -> NotesRead = notes::import[indexes, readings];
        mirror_notes(NotesRequest) -> NotesRead = notes::mirror[indexes, readings];
        list_notes(StatsRequest) -> Mirror = notes::list[];
        find_excerpts(ExcerptsRequest) -> Excerpts = inject::excerpts[indexes, searcher, live.offers];
        mymem_intent(IntentRequest) -> IntentList = intents::manage[];
        unpack_handoff(HandoffText) -> Unpacked = transfer::unpack_handoff[];
        export_lines(ExportRequest) -> Exported = transfer::export[];
        on_message(MessageRequest) -> () = inject::on_message[indexes, searcher, live.offers];
        on_prompt_build(PromptRequest) -> Injection = inject::on_prompt_build[indexes, searcher, live];
        mymem_context(PromptRequest) -> Injection = inject::context[indexes, searcher, live];
        on_reset(ResetRequest) -> () = capture::on_reset[indexes, live.recent];
    }

    /// See `on_turn_end` in `wit/memory.wit`.
    pub fn on_turn_end(&mut self, caller: &Caller, request: &TurnRequest) -> Result<()> {
        self.run(|call, State { indexes, live, .. }| {
            let access = call.access(indexes, caller)?;
            forget::request::on_turn_end(call, indexes, &mut live.forgettings, &access, request)
        })?;
        self.run(|call, State { indexes, live, .. }| {
            let access = call.access(indexes, caller)?;
            capture::on_turn_end(call, indexes, live, &access, request)
        })
    }

    /// Does one step of background work.
    pub fn work(&mut self, request: &WorkRequest) -> Result<Progress> {
        self.run(|call, State { indexes, searcher, live, worker, .. }| {
            worker.work(call, indexes, &mut searcher.embedder, live, request)
        })
    }

    /// Looks for damage in one page of records.
    pub fn examine(&mut self, request: &ExamineRequest) -> Result<Examination> {
        self.run(|call, _| repair::examine(call, request))
    }

    /// Looks for what the rules of 1.0 got wrong, in one page of memories.
    pub fn review_mistakes(&mut self, request: &ExamineRequest) -> Result<Mistakes> {
        self.run(|call, state| mistakes::review(call, &mut state.indexes, request))
    }

    /// What the last call had to tell its caller.
    pub fn notices(&mut self) -> Result<Vec<String>> {
        Ok(std::mem::take(&mut self.notices))
    }

    /// Repeats erases on a copy of the store.
    pub fn apply_tombstones(&mut self, tombstones: &[String]) -> Result<TombstonesApplied> {
        self.run(|call, state| forget::apply_tombstones(call, &mut state.indexes, tombstones))
    }

    /// Stores what went with this instance's prompts.
    pub fn save_prompts(&mut self) -> Result<()> {
        while self.run(|call, state| state.live.prompts.save_overdue(call, true))? {}
        Ok(())
    }

    /// Extends this instance's leases.
    pub fn heartbeat(&mut self) -> Result<()> {
        self.run(|call, _| lease::renew_leases(call))
    }

    /// Catches up with the store, runs an operation, and starts over if its commit lost a race.
    fn run<T>(&mut self, mut operation: impl FnMut(&Call, &mut State) -> Result<T>) -> Result<T> {
        let now = Timestamp(self.host.now());
        for _ in 0..COMMIT_ATTEMPTS {
            let seed = self.host.seed();
            self.notices.clear();
            self.state.indexes.catch_up()?;
            let call = Call::new(&*self.host, &self.config, &self.state.indexes, self.instance, now, seed);
            let outcome = operation(&call, &mut self.state);
            self.notices = call.take_notices();
            match outcome {
                Err(Fault::Conflict) => {}
                Err(Fault::Storage(_)) if self.state.indexes.drop_unreadable()? => {}
                outcome => return outcome,
            }
        }
        Err(Fault::Again)
    }
}

/// For tests that look at the indexes, or write what no export would.
#[cfg(test)]
impl Engine {
    pub(crate) fn indexes(&mut self) -> &mut IndexCache {
        &mut self.state.indexes
    }

    pub(crate) fn transaction(&mut self) -> Result<crate::store::Transaction> {
        self.run(|call, _| Ok(call.transaction()))
    }
}
