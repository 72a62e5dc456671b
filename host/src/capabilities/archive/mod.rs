//! The `archive` import: named objects in a folder or an S3 bucket. Nothing here knows what they hold.

mod config;
mod folder;
mod reseal;
mod s3;

use super::broker::{self, Exchange, Question, mismatch};
use super::store::Location;
use super::{Fault, wit};
use std::fmt::Display;
use std::io::Read;
use std::time::{Duration, Instant};

pub const ABSENT: &str = "no archive is configured; set archive.folder or archive.s3 to where it is";
/// Twice what the component stores, which leaves room for encryption.
const MOST_BYTES: u64 = 2 << 20;
const LONGEST_NAME: usize = 200;

/// An error is its cause, in words that hold no secret.
type Outcome<T> = Result<T, String>;

/// A kind of archive. Its text says where it is.
trait Objects: Display + Send + Sync {
    fn get(&self, name: &str, deadline: Instant) -> Outcome<Option<Vec<u8>>>;
    /// Whole or not at all, and durably.
    fn put(&self, name: &str, content: &[u8], deadline: Instant) -> Outcome<()>;
    fn delete(&self, name: &str, deadline: Instant) -> Outcome<()>;
    fn list(&self, folder: &str, deadline: Instant) -> Outcome<Vec<String>>;
}

pub struct Archive {
    objects: Box<dyn Objects>,
    /// The store whose key, if it has one, the objects are sealed with.
    store: Location,
    pub timeout: Duration,
}

#[derive(Debug, Clone, Hash)]
pub enum Request {
    Fetch(String),
    Put(String, Vec<u8>),
    Discard(String),
    Names(String),
}

#[derive(Debug, Clone)]
pub enum Reply {
    Content(Option<Vec<u8>>),
    Names(Vec<String>),
}

impl Archive {
    pub fn serve(&self, request: &Request, deadline: Instant) -> Outcome<Reply> {
        let objects = &self.objects;
        let cause = |fault| crate::failure::Failure::from(fault).message;
        let fetch = |name: &str| {
            let content = objects.get(name, deadline)?.map(|content| self.store.unseal(name, content));
            content.transpose().map(Reply::Content).map_err(cause)
        };
        let reply = match request {
            Request::Fetch(name) => fetch(name),
            Request::Put(name, content) => {
                let sealed = self.store.seal(name, content.clone()).map_err(cause)?;
                objects.put(name, &sealed, deadline).and_then(|()| fetch(name))
            }
            Request::Discard(name) => objects.delete(name, deadline).map(|()| Reply::Content(None)),
            Request::Names(folder) => objects.list(folder, deadline).map(|mut names| {
                names.retain(|name| is_name(name));
                Reply::Names(names)
            }),
        };
        reply.map_err(|cause| format!("the archive {objects} failed: {cause}"))
    }
}

/// The component chooses names, so this is what keeps it inside the archive.
fn is_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.chars().all(|character| character.is_ascii_alphanumeric() || character == '.')
    };
    name.len() <= LONGEST_NAME && name.split('/').all(is_part)
}

fn read_bounded(reader: impl Read) -> Outcome<Vec<u8>> {
    let content = crate::encoding::read_up_to(reader, MOST_BYTES).map_err(|error| error.to_string())?;
    content.ok_or_else(|| format!("an object is over the limit of {} MiB", MOST_BYTES >> 20))
}

impl Exchange {
    fn ask_archive(&mut self, request: Request) -> Result<Reply, Fault> {
        let is_sound = match &request {
            Request::Fetch(name) | Request::Discard(name) => is_name(name),
            Request::Put(name, content) => is_name(name) && content.len() as u64 <= MOST_BYTES / 2,
            Request::Names(folder) => folder.strip_suffix('/').is_some_and(is_name),
        };
        if !is_sound {
            return Err(Fault::Rejected("the archive takes no such name or size".into()));
        }
        if self.broker.archive.is_none() {
            return Err(Fault::Unavailable(ABSENT.into()));
        }
        let broker::Reply::Archive(reply) = self.answer(Question::Archive(request))? else { return Err(mismatch()) };
        Ok(reply)
    }
}

impl wit::archive::Host for Exchange {
    fn locate(&mut self) -> Option<String> {
        self.broker.archive.as_ref().map(|archive| archive.objects.to_string())
    }

    fn fetch(&mut self, name: String) -> Result<Option<Vec<u8>>, Fault> {
        let Reply::Content(content) = self.ask_archive(Request::Fetch(name))? else { return Err(mismatch()) };
        Ok(content)
    }

    fn put(&mut self, name: String, content: Vec<u8>) -> Result<Vec<u8>, Fault> {
        let Reply::Content(read) = self.ask_archive(Request::Put(name, content))? else { return Err(mismatch()) };
        read.ok_or_else(|| Fault::Unavailable("the archive took an object, and then did not have it".into()))
    }

    fn discard(&mut self, name: String) -> Result<(), Fault> {
        self.ask_archive(Request::Discard(name)).map(drop)
    }

    fn names(&mut self, folder: String) -> Result<Vec<String>, Fault> {
        let Reply::Names(names) = self.ask_archive(Request::Names(folder))? else { return Err(mismatch()) };
        Ok(names)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_leads_out_of_the_archive() {
        assert!(is_name("0a1b/2c3d.jsonl.zst"));
        for name in ["", "/etc", "../a", "a/../b", "a//b", "a/", "a\\b", "C:a", ".tmp", "a?b", "a%2e"] {
            assert!(!is_name(name), "{name}");
        }
    }
}
