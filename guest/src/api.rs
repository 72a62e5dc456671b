//! The types of `wit/`, which the library uses as its own. They are documented there.

#[allow(missing_docs, unsafe_code, clippy::all, clippy::unwrap_used)]
pub(crate) mod bindings {
    wit_bindgen::generate!({
        path: "../wit",
        world: "mymem",
        additional_derives: [PartialEq],
        generate_unused_types: true,
        pub_export_macro: true,
        default_bindings_module: "crate::api::bindings",
    });
}

pub use bindings::mymem::memory::changes::{
    BulkAction, BulkRequest, ChangeLog, Changed, ChangesRequest, Concern, FindRequest, Found as Findings, FoundMemory,
    LoggedChange, MemoryKind, Preview, PreviewRequest, ReviewItem, ReviewList, ReviseRequest, SettleRequest,
    Verdict as ReviewVerdict,
};
pub use bindings::mymem::memory::documents::{
    Block, BlockKind, Excerpt as FileExcerpt, Excerpts, ExcerptsRequest, HandoffText, LineRange, Mirror, MirroredFile,
    NoteFile, NotesRead, NotesRequest, Omission, Unpacked,
};
pub use bindings::mymem::memory::episodes::{
    Conversation as PastConversation, History, HistoryRequest, Importer, MessagesImported, PastMessages, Said,
};
pub use bindings::mymem::memory::faults::Fault;
pub use bindings::mymem::memory::intents::{
    Intent as IntentView, IntentAction, IntentList, IntentRequest, IntentScope, IntentStatus, SenderScope,
};
pub use bindings::mymem::memory::log::Level;
pub use bindings::mymem::memory::models::{ChatReply, ChatRequest, Model, ModelSet, Purpose};
pub use bindings::mymem::memory::personal::{Agenda, AgendaItem, AgendaRequest, Profile, ProfileLine};
pub use bindings::mymem::memory::sharing::{MoveRequest, Moved, TeamLine, TeamRequest, TeamSync};
pub use bindings::mymem::memory::store::{ChangePage, Entry, Expectation, Position, Value, Write};
pub use bindings::mymem::memory::types::*;
pub use bindings::mymem::memory::views::{
    AgentView, BrowseRequest, Browsed, Card, Day, Directory, EntityNode, Finding, GivenMemory, Graph, GraphRequest,
    Journal, Overview, OverviewRequest, PastPrompt, PastPrompts, PlaceView, RateRequest, ResolveRequest, Review,
    WaitingJob,
};

/// The outcome of any call, in either direction.
pub type Result<T> = std::result::Result<T, Fault>;

impl Caller {
    /// The owner, in private and in no conversation.
    pub fn owner_of(agent: &str) -> Self {
        Self {
            agent: agent.into(),
            session: None,
            sender: None,
            owner: true,
            chat: ChatKind::Direct,
            channel: None,
            chat_id: None,
            trigger: None,
            zone: None,
        }
    }
}

impl Fault {
    /// The cause in words.
    pub fn cause(&self) -> &str {
        match self {
            Self::Pending => "a model has not answered yet",
            Self::Again => "the call must be repeated",
            Self::Conflict => "another process wrote first",
            Self::Invalid(cause)
            | Self::NotFound(cause)
            | Self::Denied(cause)
            | Self::Unavailable(cause)
            | Self::Rejected(cause)
            | Self::Storage(cause) => cause,
        }
    }
}

/// Sets a model's failure, which only degrades a stage, apart from faults that must end the call.
pub(crate) fn or_degrade<T>(outcome: Result<T>) -> Result<std::result::Result<T, String>> {
    match outcome {
        Ok(value) => Ok(Ok(value)),
        Err(Fault::Unavailable(cause) | Fault::Rejected(cause)) => Ok(Err(cause)),
        Err(fault) => Err(fault),
    }
}
