//! Why the component did not load, or a call gave no result.

use crate::bindings::faults::Fault;

/// The result of a call into the component.
pub type Result<T> = std::result::Result<T, Error>;

/// Why the component did not load, or a call gave no result. Its text is fit to show to a user.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// The bytes are not a component that the manifest allows. It holds the cause.
    #[error("{0}")]
    Load(String),
    /// The component refused the config.
    #[error("{0}")]
    Config(String),
    /// The JSON arguments do not fit the export's WIT types.
    #[error("{0}")]
    Arguments(String),
    /// The component answered with a fault of its own.
    #[error("{}", .0.clone().into_message())]
    Fault(Fault),
    /// The component trapped or passed a limit. The next call gets a new instance.
    #[error("the memory component was stopped in {export}: {cause}. Nothing stored was lost")]
    Trap {
        /// What was running.
        export: String,
        /// Why it was stopped.
        cause: TrapCause,
    },
    /// The component lacks an export, or its types are not those of the WIT.
    #[error("{0}")]
    Incompatible(String),
    /// The export, which this names, kept asking to be repeated.
    #[error("the memory component did not finish {0}")]
    Unfinished(String),
    /// [`Memory::close`](crate::Memory::close) has been called.
    #[error("MyMem is shutting down")]
    Closed,
}

/// Why an instance was stopped. Each number is the limit that it passed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum TrapCause {
    /// One entry ran for too many milliseconds.
    #[error("it ran past its limit of {0} ms")]
    Timeout(u64),
    /// Its linear memory would have had too many bytes.
    #[error("it needs more than its limit of {} MiB of memory", .0 >> 20)]
    MemoryLimit(usize),
    /// A table would have had too many elements.
    #[error("it needs more than its limit of {0} table elements")]
    TableLimit(usize),
    /// It handed the host too many bytes at once.
    #[error("it handed out more than its limit of {} MiB at once", .0 >> 20)]
    ReplyLimit(usize),
    /// The message of a panic, or else wasmtime's account of the trap.
    #[error("{0}")]
    Other(String),
}
