//! The types and functions of `wit/`, as wasmtime's `bindgen!` generates them. Each WIT interface is a module.

#[allow(missing_docs, reason = "the WIT documents what is not obvious")]
mod generated {
    wasmtime::component::bindgen!({ path: "../wit", world: "mymem", additional_derives: [PartialEq] });
}

pub(crate) use generated::Mymem as World;
/// The component's exports. The WIT function `mymem-store` is the method `call_mymem_store`, and so on.
pub use generated::exports::mymem::memory::memory::Guest as Exports;
pub use generated::mymem::memory::*;

impl faults::Fault {
    /// The cause in words that are fit to show to a user.
    pub fn into_message(self) -> String {
        match self {
            Self::Pending => "a model or the archive has not answered yet".into(),
            Self::Again | Self::Conflict => "another process has just changed the store; try again".into(),
            Self::Invalid(cause)
            | Self::NotFound(cause)
            | Self::Denied(cause)
            | Self::Unavailable(cause)
            | Self::Rejected(cause)
            | Self::Storage(cause) => cause,
        }
    }
}

impl types::Caller {
    /// The owner of the memory, talking to an agent in private.
    pub fn owner(agent: &str) -> Self {
        Self {
            agent: agent.to_owned(),
            session: None,
            sender: None,
            owner: true,
            chat: types::ChatKind::Direct,
            channel: None,
            chat_id: None,
            trigger: None,
            zone: None,
        }
    }
}
