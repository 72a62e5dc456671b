//! What the front ends that speak HTTP share: listening, tokens and stopping.

use crate::failure::{Failure, Kind, Result};
use std::io;
use std::net::TcpListener;
use subtle::ConstantTimeEq;
use tokio::runtime::Runtime;

/// One thread serves the sockets. Calls into the service block, so they belong in `spawn_blocking`.
pub fn runtime() -> Result<Runtime> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(|error| Kind::Failed.because(format!("cannot start the server: {error}")))
}

/// An address that cannot be listened on.
pub struct ListenError {
    address: String,
    cause: io::Error,
}

impl ListenError {
    pub fn is_in_use(&self) -> bool {
        self.cause.kind() == io::ErrorKind::AddrInUse
    }
}

impl From<ListenError> for Failure {
    fn from(ListenError { address, cause }: ListenError) -> Self {
        Kind::Failed.because(format!("cannot listen on {address}: {cause}"))
    }
}

/// A listener that is ready for `tokio::net::TcpListener::from_std`.
pub fn listen(host: &str, port: u16) -> std::result::Result<TcpListener, ListenError> {
    let listener = TcpListener::bind((host.trim_matches(['[', ']']), port));
    let listener = listener.and_then(|listener| listener.set_nonblocking(true).map(|()| listener));
    listener.map_err(|cause| ListenError { address: format!("{host}:{port}"), cause })
}

/// 256 random bits, in hex.
pub fn new_token() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| Kind::Failed.because(format!("cannot make a token: {error}")))?;
    Ok(hex::encode(bytes))
}

/// Compares in a time that does not depend on where the two differ.
pub fn is_same_token(given: &str, known: &str) -> bool {
    given.as_bytes().ct_eq(known.as_bytes()).into()
}

/// Ends at Ctrl-C, or at the signal with which a service manager stops a process.
pub async fn stop_signal() {
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        return tokio::select! {
            _ = terminate.recv() => {}
            _ = tokio::signal::ctrl_c() => {}
        };
    }
    let _ = tokio::signal::ctrl_c().await;
}
