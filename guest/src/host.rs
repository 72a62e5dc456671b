//! The capabilities, as a trait, so that the library also runs natively.

use crate::api::{
    ChangePage, ChatReply, ChatRequest, Entry, Expectation, Level, ModelSet, Position, Purpose, Result, Write,
};

/// Everything the core can reach. Each method is the import of the same name in `wit/capabilities.wit`.
#[allow(missing_docs)]
pub trait Host {
    fn get(&self, keys: &[String]) -> Result<Vec<Option<Entry>>>;
    fn scan(&self, start: &str, end: &str, limit: u32) -> Result<Vec<Entry>>;
    fn commit(&self, expect: &[Expectation], writes: &[Write], erase: bool) -> Result<()>;
    fn changes(&self, since: Option<Position>, limit: u32) -> Result<ChangePage>;

    fn describe(&self) -> ModelSet;
    fn embed(&self, texts: &[String], purpose: Purpose) -> Result<Vec<Vec<f32>>>;
    fn rerank(&self, query: &str, texts: &[String]) -> Result<Vec<f32>>;
    fn chat(&self, request: &ChatRequest) -> Result<ChatReply>;

    fn locate(&self) -> Option<String>;
    fn fetch(&self, name: &str) -> Result<Option<Vec<u8>>>;
    fn put(&self, name: &str, content: &[u8]) -> Result<Vec<u8>>;
    fn discard(&self, name: &str) -> Result<()>;
    fn names(&self, folder: &str) -> Result<Vec<String>>;

    fn now(&self) -> i64;
    fn ticks(&self) -> u64;
    fn seed(&self) -> u64;
    fn log(&self, level: Level, message: &str);
}
