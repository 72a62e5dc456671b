//! A notebook that embeds MyMem, and keeps its memories in a SQLite file.
//!
//! ```sh
//! cargo run --release --example notebook -- notes.db remember "I take my coffee black"
//! cargo run --release --example notebook -- notes.db recall coffee
//! ```

use mymem_host::bindings::types::{Caller, RecallRequest, StoreRequest, WorkRequest};
use mymem_host::{Component, Memory, Result};
use mymem_storage::Location;
use std::path::Path;
use std::process::ExitCode;

struct Notebook {
    memory: Memory<Location>,
    /// It decides whose memories are reached, so it comes from the program and never from a model.
    caller: Caller,
}

impl Notebook {
    fn open(file: &Path) -> Result<Self> {
        let component = Component::compile_cached(mymem_component::BYTES, mymem_component::HASH)?;
        let memory = Memory::new(&component, Location::sqlite(file.to_owned()))?;
        Ok(Self { memory, caller: Caller::owner("main") })
    }

    /// Gives the new memory's id, and then any notices, such as that a secret was redacted.
    fn remember(&self, text: &str) -> Result<Vec<String>> {
        let request = StoreRequest {
            text: text.to_owned(),
            category: None,
            importance: None,
            scope: None,
            tags: Vec::new(),
            entities: Vec::new(),
        };
        let reply = self.memory.call(|api, store| api.call_mymem_store(store, &self.caller, &request))?;
        self.do_background_work()?;
        Ok([vec![reply.value.id], reply.notices].concat())
    }

    /// Gives the summary of each memory that matches, best first.
    fn recall(&self, query: &str) -> Result<Vec<String>> {
        let request = RecallRequest {
            query: query.to_owned(),
            limit: None,
            include_full_text: None,
            max_chars_per_item: None,
            scope: None,
            category: None,
            type_: None,
            tags: Vec::new(),
            as_of: None,
        };
        let reply = self.memory.call(|api, store| api.call_mymem_recall(store, &self.caller, &request))?;
        Ok(reply.value.memories.into_iter().map(|hit| hit.summary).collect())
    }

    /// A program that keeps running would do this on a thread of its own.
    fn do_background_work(&self) -> Result<()> {
        let request = WorkRequest { flush_since: None, cool: None };
        while self.memory.call(|api, store| api.call_work(store, request))?.value.did.is_some() {}
        Ok(())
    }
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [file, "remember", text] => Notebook::open(file.as_ref()).and_then(|notebook| notebook.remember(text)),
        [file, "recall", query] => Notebook::open(file.as_ref()).and_then(|notebook| notebook.recall(query)),
        _ => {
            eprintln!("usage: notebook FILE remember TEXT\n       notebook FILE recall QUERY");
            return ExitCode::from(2);
        }
    };
    match outcome {
        Ok(lines) => {
            lines.iter().for_each(|line| println!("{line}"));
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("notebook: {error}");
            ExitCode::FAILURE
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_one_run_remembers_the_next_recalls() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("notes.db");
        let first = Notebook::open(&file).unwrap();
        first.remember("I take my coffee black").unwrap();
        first.remember("The spare key is in the shed").unwrap();
        drop(first);

        let second = Notebook::open(&file).unwrap();
        assert_eq!(second.recall("coffee").unwrap(), ["I take my coffee black"]);
        assert!(second.recall("oboe").unwrap().is_empty());
    }
}
