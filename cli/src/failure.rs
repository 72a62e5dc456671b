//! Why a request failed, in a form that each front end can report its own way.

use mymem_host::Fault;
use mymem_messages as messages;
use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The arguments are wrong.
    Invalid,
    UnknownMethod,
    Config,
    /// The home folder or the store cannot be used.
    Storage,
    /// The component trapped or passed a limit, and the next call starts a new instance.
    Trapped,
    /// Anything else: no such memory, not allowed.
    Failed,
}

#[derive(Debug, Clone)]
pub struct Failure {
    pub kind: Kind,
    /// Names the cause, and is fit to show to a user.
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Failure>;

impl Kind {
    pub fn because(self, message: impl fmt::Display) -> Failure {
        Failure { kind: self, message: message.to_string() }
    }
}

/// For the host's own use of a store.
impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Storage(cause) | Fault::Unavailable(cause) => Kind::Storage.because(cause),
            other => Kind::Failed.because(other.into_message()),
        }
    }
}

/// For a call into the component.
impl From<mymem_host::Error> for Failure {
    fn from(error: mymem_host::Error) -> Self {
        use mymem_host::Error;
        let kind = match error {
            Error::Arguments(_) | Error::Fault(Fault::Invalid(_)) => Kind::Invalid,
            Error::Closed => return Kind::Failed.because(messages::shutting_down()),
            Error::Config(_) => Kind::Config,
            Error::Fault(Fault::Storage(_)) => Kind::Storage,
            Error::Trap { .. } => Kind::Trapped,
            _ => Kind::Failed,
        };
        kind.because(error)
    }
}

impl From<mymem_config::Error> for Failure {
    fn from(error: mymem_config::Error) -> Self {
        Kind::Config.because(error.message())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}
