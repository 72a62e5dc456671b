//! One instance of the memory, and the frame around every call.

use crate::access::Access;
use crate::api::*;
use crate::capture::RecentTurns;
use crate::config::{self, Config};
use crate::embedding::EmbedderState;
use crate::index::{Corpus, Library};
use crate::model::{Id, Moment, Place};
use crate::{
    Host, capture, cold, command, govern, inject, jobs, learn, mistakes, mmr, recall, repair, report, team, transfer,
};
use std::rc::Rc;

/// Lost commits that are retried here before the host is asked to repeat the call.
const COMMIT_ATTEMPTS: usize = 8;

/// The memory. Each public method is the export of the same name in `wit/memory.wit`.
pub struct Engine {
    pub(crate) host: Rc<dyn Host>,
    pub(crate) config: Config,
    pub(crate) library: Library,
    pub(crate) embedder: EmbedderState,
    pub(crate) recent: RecentTurns,
    pub(crate) offers: learn::Offers,
    pub(crate) prompts: inject::history::Noted,
    pub(crate) yardsticks: recall::Yardsticks,
    pub(crate) jobs: jobs::State,
    pub(crate) cooling: cold::Pass,
    pub(crate) erasing: govern::forget::slices::Progress,
    /// What the current call has to tell its caller beside its result.
    pub(crate) notices: Vec<String>,
    /// Names this instance in leases.
    pub(crate) instance: Id,
    /// The time of the current call.
    pub(crate) now: Moment,
    random: fastrand::Rng,
}

macro_rules! operations {
    ($($name:ident($request:ty) -> $reply:ty = $operation:path;)*) => {$(
        #[doc = concat!("See `", stringify!($name), "` in `wit/memory.wit`.")]
        pub fn $name(&mut self, caller: &Caller, request: &$request) -> Result<$reply> {
            self.run(|engine| {
                let access = engine.access(caller)?;
                $operation(engine, &access, request)
            })
        }
    )*};
}

impl Engine {
    /// An instance with the default config. It has not touched the store yet.
    pub fn new(host: Rc<dyn Host>) -> Self {
        let mut random = fastrand::Rng::with_seed(host.seed());
        Self {
            config: Config::default(),
            library: Library::default(),
            embedder: EmbedderState::default(),
            recent: RecentTurns::default(),
            offers: learn::Offers::default(),
            prompts: inject::history::Noted::default(),
            yardsticks: recall::Yardsticks::default(),
            jobs: jobs::State::default(),
            cooling: cold::Pass::default(),
            erasing: Default::default(),
            notices: Vec::new(),
            instance: Id(random.u64(1..)),
            now: Moment(host.now()),
            random,
            host,
        }
    }

    /// Takes a config. A wrong one leaves the previous one in force.
    pub fn open(&mut self, config: &str) -> Result<Opened> {
        self.config = Config::parse(config)?;
        self.library.budget = self.config.budget;
        self.embedder = EmbedderState::default();
        // What waits may have waited for the old config.
        self.jobs.agendas = Default::default();
        let config_keys = config::keys();
        Ok(Opened { config_keys, deadline_ms: self.config.deadline_ms })
    }

    operations! {
        mymem_store(StoreRequest) -> Stored = govern::store;
        keep_secret(StoreRequest) -> Stored = govern::keep_secret;
        mymem_recall(RecallRequest) -> Recalled = inject::recall;
        mymem_explain(ExplainRequest) -> Explanation = recall::explain;
        mymem_update(UpdateRequest) -> Updated = govern::update;
        mymem_forget(ForgetRequest) -> Forgotten = govern::forget;
        mymem_undo(UndoRequest) -> Undone = govern::undo;
        mymem_promote(MemoryRequest) -> Updated = govern::promote;
        mymem_archive(MemoryRequest) -> Updated = govern::archive;
        mymem_compact(StatsRequest) -> Compacted = learn::compact;
        mymem_scenes(StatsRequest) -> Scenes = learn::scenes::list;
        mymem_batches(BatchesRequest) -> Batches = cold::report::batches;
        mymem_audit(AuditRequest) -> Trail = report::audit;
        mmr_write(HandoffRequest) -> HandoffFile = mmr::write;
        mmr_read(HandoffQuery) -> HandoffFile = mmr::read;
        mmr_verify(ChainRequest) -> ChainReport = mmr::verify;
        on_command(MessageRequest) -> CommandReply = command::on_command;
        mymem_link(LinkRequest) -> Edge = govern::link;
        mymem_show(MemoryRequest) -> Shown = report::show;
        mymem_list(ListRequest) -> Listed = report::list;
        mymem_stats(StatsRequest) -> Statistics = report::stats;
        mymem_directory(StatsRequest) -> Directory = report::directory;
        mymem_overview(OverviewRequest) -> Overview = report::overview;
        mymem_browse(BrowseRequest) -> Browsed = report::browse;
        mymem_graph(GraphRequest) -> Graph = report::graph;
        mymem_prompts(StatsRequest) -> PastPrompts = inject::history::prompts;
        mymem_rate(RateRequest) -> () = inject::history::rate;
        mymem_resolve(ResolveRequest) -> Updated = govern::resolve;
        mymem_journal(StatsRequest) -> Journal = report::journal;
        mymem_doctor(DoctorRequest) -> Diagnosis = report::doctor;
        mymem_move(MoveRequest) -> Moved = govern::move_memories;
        team_follow(TeamRequest) -> TeamSync = team::follow;
        team_share(TeamRequest) -> TeamSync = team::share;
        team_leave(TeamRequest) -> TeamSync = team::leave;
        import_lines(ImportRequest) -> Imported = transfer::import;
        export_lines(ExportRequest) -> Exported = transfer::export;
        on_message(MessageRequest) -> () = inject::on_message;
        on_prompt_build(PromptRequest) -> Injection = inject::on_prompt_build;
        on_turn_end(TurnRequest) -> () = capture::on_turn_end;
        on_reset(ResetRequest) -> () = capture::on_reset;
    }

    /// Does one step of background work.
    pub fn work(&mut self, request: &WorkRequest) -> Result<Progress> {
        self.run(|engine| {
            if inject::history::save_overdue(engine, request.flush_since.is_some())? {
                let did = Some("recorded what went with a prompt".into());
                return Ok(Progress { did, held: false, wait_ms: None, waiting: Vec::new() });
            }
            jobs::work(engine, request)
        })
    }

    /// Looks for damage in one page of records.
    pub fn examine(&mut self, request: &ExamineRequest) -> Result<Examination> {
        self.run(|engine| repair::examine(engine, request))
    }

    /// Looks for what the rules of 1.0 got wrong, in one page of memories.
    pub fn review_mistakes(&mut self, request: &ExamineRequest) -> Result<Mistakes> {
        self.run(|engine| mistakes::review(engine, request))
    }

    /// What the last call had to tell its caller.
    pub fn notices(&mut self) -> Result<Vec<String>> {
        Ok(std::mem::take(&mut self.notices))
    }

    /// Repeats erases on a copy of the store.
    pub fn apply_tombstones(&mut self, tombstones: &[String]) -> Result<TombstonesApplied> {
        self.run(|engine| govern::forget::apply_tombstones(engine, tombstones))
    }

    /// Extends this instance's leases.
    pub fn heartbeat(&mut self) -> Result<()> {
        self.run(jobs::renew_leases)
    }

    /// Catches up with the store, runs an operation, and starts over if its commit lost a race.
    fn run<T>(&mut self, mut operation: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        self.now = Moment(self.host.now());
        for _ in 0..COMMIT_ATTEMPTS {
            self.random.seed(self.host.seed());
            self.notices.clear();
            self.library.catch_up(&*self.host)?;
            match operation(self) {
                Err(Fault::Conflict) => {}
                Err(fault) if self.library.pass_over(&*self.host, &fault)? => {}
                outcome => return outcome,
            }
        }
        Err(Fault::Again)
    }

    /// Resolves a caller against the config, and its patterns against the store.
    pub(crate) fn access(&mut self, caller: &Caller) -> Result<Access> {
        let mut access = Access::new(caller, &self.config)?;
        if access.has_patterns() {
            access.add_matching(self.library.places(&*self.host)?);
        }
        Ok(access)
    }

    pub(crate) fn new_id(&mut self) -> Id {
        Id(self.random.u64(1..))
    }

    /// A random number from 0 to 1.
    pub(crate) fn roll(&mut self) -> f32 {
        self.random.f32()
    }

    /// Loads the indexes of some places, for [`Engine::corpus`].
    pub(crate) fn load(&mut self, places: &[Place]) -> Result<()> {
        self.library.load(&*self.host, places)
    }

    /// The memories of places that are loaded.
    pub(crate) fn corpus(&self, places: &[Place]) -> Corpus<'_> {
        self.library.corpus(&*self.host, places)
    }
}
