//! Searches through the engine, on the in-memory host.

mod account;
mod graphs;
mod prompts;
mod ranking;
mod text;

use super::plain_request;
use crate::Engine;
use crate::api::*;
use crate::model::Timestamp;
use crate::testing::{self, Rig};
use serde_json::{Value, json};

const EVERYDAY: [&str; 16] = [
    "I am allergic to peanuts",
    "My daughter takes violin lessons on Saturdays",
    "The spare key is under the blue flower pot",
    "I drive a Volvo estate",
    "We deploy the billing service every Thursday night",
    "The user prefers oat milk in coffee",
    "Our cat eats only wet food",
    "I grew up in a fishing village",
    "I hurt my knee while skiing",
    "The mortgage is due on the fifth",
    "I grow tomatoes and basil on the balcony",
    "The backup failed because the disk was full",
    "My passport expires in June 2031",
    "用户正在学葡萄牙语",
    "房贷每月五号还款",
    "我们去京都度了蜜月",
];

/// A store whose memories are named by their texts.
struct Shelf(Rig);

impl Shelf {
    fn with(texts: &[&str]) -> Self {
        let mut shelf = Self(Rig::new());
        shelf.add(texts);
        shelf
    }

    /// Unrelated facts, as a background.
    fn everyday() -> Self {
        Self::with(&EVERYDAY)
    }

    fn embedded(self) -> Self {
        self.embedded_by(bag_of_words)
    }

    fn embedded_by(mut self, embed: impl Fn(&str) -> Vec<f32> + 'static) -> Self {
        self.0.host.embedder.replace(Some(("scripted".into(), Box::new(move |text| Ok(embed(text))))));
        self.0.maintain();
        self
    }

    fn rerank_by(&mut self, score: impl Fn(&str) -> Result<f32> + 'static) {
        self.0.host.reranker.replace(Some(Box::new(move |_, text| score(text))));
    }

    fn configure(&mut self, config: &Value) -> Result<Opened> {
        self.0.engine.open(&config.to_string())
    }

    fn days_ago(&self, days: i64) -> String {
        Timestamp(self.0.host.world.now.get()).plus(-days * Timestamp::DAY).to_string()
    }

    fn add(&mut self, texts: &[&str]) {
        self.import(&texts.iter().map(|text| json!({"text": text})).collect::<Vec<_>>());
    }

    fn import(&mut self, lines: &[Value]) {
        for batch in lines.chunks(1000) {
            self.0.import(batch).unwrap();
        }
        self.0.maintain();
    }

    fn id(&mut self, text: &str) -> String {
        let list =
            |state| ListRequest { limit: Some(500), offset: None, scope: None, category: None, state: Some(state) };
        let states = [State::Current, State::Superseded, State::Forgotten].into_iter();
        let mut all = states.flat_map(|state| self.0.call(Engine::mymem_list, &list(state)).unwrap().memories);
        all.find(|memory| memory.content == text).unwrap().id
    }

    fn link(&mut self, from: &str, to: &str, kind: LinkKind) {
        let request = LinkRequest { from: self.id(from), to: self.id(to), kind, weight: None };
        self.0.call(Engine::mymem_link, &request).unwrap();
    }

    fn update(&mut self, old: &str, text: Option<&str>, feedback: Option<Feedback>) {
        let request =
            UpdateRequest { text: text.map(String::from), feedback, ..testing::update_request(&self.id(old)) };
        self.0.call(Engine::mymem_update, &request).unwrap();
    }

    fn forget(&mut self, text: &str) {
        let id = self.id(text);
        self.0.forget(&id, false).unwrap();
    }

    fn ask(&mut self, request: &RecallRequest) -> Result<Recalled> {
        self.0.call(Engine::mymem_recall, request)
    }

    fn texts(&mut self, request: &RecallRequest) -> Vec<String> {
        self.ask(request).unwrap().memories.into_iter().map(|hit| hit.summary).collect()
    }

    fn recall(&mut self, query: &str) -> Vec<String> {
        self.texts(&plain_request(query))
    }

    fn first(&mut self, query: &str) -> String {
        self.recall(query).into_iter().next().unwrap_or_default()
    }

    fn explain(&mut self, request: &ExplainRequest) -> Explanation {
        self.0.call(Engine::mymem_explain, request).unwrap()
    }

    /// One signal's part of a result's score.
    fn signal(&mut self, query: &str, text: &str, name: &str) -> f64 {
        let hit = self.explain(&explain_request(query)).memories.into_iter().find(|hit| hit.summary == text).unwrap();
        hit.signals.into_iter().find(|(known, _)| known == name).unwrap().1
    }

    fn inject(&mut self, prompt: &str) -> Vec<String> {
        self.inject_after(&[], prompt)
    }

    fn inject_after(&mut self, turns: &[(Role, &str)], prompt: &str) -> Vec<String> {
        let messages = turns.iter().map(|(role, text)| Message { role: *role, ..testing::user(text) }).collect();
        let injection =
            self.0.call(Engine::on_prompt_build, &PromptRequest { prompt: prompt.into(), messages }).unwrap();
        injection.memories.iter().map(|injected| self.0.show(&injected.id).unwrap().memory.content).collect()
    }
}

fn explain_request(query: &str) -> ExplainRequest {
    let RecallRequest { query, limit, scope, category, type_, tags, as_of, .. } = plain_request(query);
    ExplainRequest { query, limit, scope, category, type_, tags, as_of, memory_id: None }
}

/// A unit vector that is close to another as far as their texts share terms.
fn bag_of_words(text: &str) -> Vec<f32> {
    let vector = testing::word_embedder("words", 320).unwrap().1(text).unwrap();
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt().max(1e-6);
    vector.iter().map(|value| value / length).collect()
}
