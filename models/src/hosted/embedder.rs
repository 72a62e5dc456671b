//! OpenAI-compatible embeddings.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::failure::{Failure, Kind};
use super::service::Service;
use crate::text::truncate;
use crate::{Embedder, ModelError, Purpose};

/// DashScope's limit, the lowest among common services.
const DEFAULT_BATCH_SIZE: u32 = 10;
const MAX_CHARACTERS: usize = 6_000;
const MIN_CHARACTERS: usize = 64;
const OPTIONAL_FIELDS: [&str; 3] = ["dimensions", "encoding_format", "task"];

pub struct EmbeddingOptions {
    pub dimensions: Option<u32>,
    pub query_task: Option<String>,
    pub passage_task: Option<String>,
    pub batch_size: Option<u32>,
}

pub struct HostedEmbedder {
    service: Service,
    model: String,
    options: EmbeddingOptions,
    batch_size: AtomicUsize,
    refused_fields: Mutex<Vec<&'static str>>,
}

/// The state of one `embed` call.
struct Call {
    purpose: Purpose,
    deadline: Instant,
    /// Whether the service is known to work, so that a refusal can be blamed on the input.
    service_works: bool,
    /// How many texts were refused alone.
    bad_texts: usize,
}

impl Embedder for HostedEmbedder {
    fn embed(
        &self,
        texts: &[String],
        purpose: Purpose,
        deadline: Instant,
    ) -> Result<Vec<Option<Vec<f32>>>, ModelError> {
        let (positions, inputs): (Vec<_>, Vec<_>) = texts
            .iter()
            .map(|text| truncate(text.trim(), MAX_CHARACTERS))
            .enumerate()
            .filter(|(_, text)| !text.is_empty())
            .unzip();
        let found = self.in_batches(&inputs, &mut Call { purpose, deadline, service_works: false, bad_texts: 0 })?;
        let mut lengths = found.iter().flatten().map(Vec::len);
        if lengths.next().is_some_and(|first| lengths.any(|length| length != first)) {
            return Err(self.service.faulty("the vectors differ in length").into());
        }
        let mut vectors = vec![None; texts.len()];
        for (position, vector) in positions.into_iter().zip(found) {
            vectors[position] = vector;
        }
        Ok(vectors)
    }
}

impl HostedEmbedder {
    pub fn new(service: Service, model: String, options: EmbeddingOptions) -> Self {
        let batch_size = AtomicUsize::new(options.batch_size.unwrap_or(DEFAULT_BATCH_SIZE) as usize);
        Self { service, model, options, batch_size, refused_fields: Mutex::default() }
    }

    fn in_batches(&self, mut texts: &[&str], call: &mut Call) -> Result<Vec<Option<Vec<f32>>>, ModelError> {
        let mut vectors = Vec::new();
        while !texts.is_empty() {
            let (batch, rest) = texts.split_at(self.batch_size.load(Ordering::Relaxed).min(texts.len()));
            vectors.extend(self.batch(batch, call)?);
            texts = rest;
        }
        Ok(vectors)
    }

    fn batch(&self, texts: &[&str], call: &mut Call) -> Result<Vec<Option<Vec<f32>>>, ModelError> {
        let failure = match self.request(texts, call) {
            Ok(vectors) => {
                call.service_works = true;
                return Ok(vectors.into_iter().map(Some).collect());
            }
            Err(failure) if failure.kind == Kind::Refused => failure,
            Err(failure) => return Err(failure.into()),
        };
        if !call.service_works {
            // A wrong model name is refused too, and must not mark every text as bad for good.
            self.request(&["hello"], call).map_err(|failure| ModelError::Unavailable(failure.message))?;
            call.service_works = true;
        }
        if let [text] = texts {
            call.bad_texts += 1;
            let half = text.chars().count() / 2;
            let can_shrink = failure.is_about_length() && half >= MIN_CHARACTERS;
            return if can_shrink { self.batch(&[truncate(text, half)], call) } else { Ok(vec![None]) };
        }
        // Bisection finds the refused texts. If there is none, the batch was too large.
        let bad_before = call.bad_texts;
        let half = texts.len().div_ceil(2);
        let mut vectors = self.in_batches(&texts[..half], call)?;
        vectors.extend(self.in_batches(&texts[half..], call)?);
        if call.bad_texts == bad_before {
            self.batch_size.fetch_min(half, Ordering::Relaxed);
        }
        Ok(vectors)
    }

    fn request(&self, texts: &[&str], call: &Call) -> Result<Vec<Vec<f32>>, Failure> {
        let task = match call.purpose {
            Purpose::Query => &self.options.query_task,
            Purpose::Passage => &self.options.passage_task,
        };
        loop {
            let mut body = json!({"model": self.model, "input": texts});
            for (field, value) in
                OPTIONAL_FIELDS.into_iter().zip([json!(self.options.dimensions), json!("float"), json!(task)])
            {
                if !value.is_null() && !self.refused_fields.lock().contains(&field) {
                    body[field] = value;
                }
            }
            let failure = match self.service.post_json(&body, call.deadline) {
                Ok(reply) => {
                    let vectors = vectors(&reply, texts.len()).map_err(|problem| self.service.unusable(problem))?;
                    return self.check_width(&vectors, body["dimensions"].as_u64()).map(|()| vectors);
                }
                Err(failure) => failure,
            };
            let is_blamed =
                |field: &&str| body.get(field).is_some() && failure.mentions(&[field.trim_end_matches('s')]);
            match OPTIONAL_FIELDS.into_iter().find(is_blamed) {
                Some(field) if failure.kind == Kind::Refused => self.refused_fields.lock().push(field),
                _ => return Err(failure),
            }
        }
    }

    /// The component compares the length with that of the stored vectors.
    fn check_width(&self, vectors: &[Vec<f32>], requested: Option<u64>) -> Result<(), Failure> {
        let length = vectors.first().map_or(0, Vec::len);
        if vectors.iter().any(|vector| vector.len() != length) {
            return Err(self.service.faulty("the vectors differ in length"));
        }
        if let Some(requested) = requested.filter(|requested| *requested != length as u64) {
            return Err(self.service.faulty(&format!(
                "its vectors have {length} values, but embedding.dimensions is {requested}; correct or remove that key"
            )));
        }
        Ok(())
    }
}

fn vectors(reply: &Value, count: usize) -> Result<Vec<Vec<f32>>, &'static str> {
    let rows = reply["data"].as_array().ok_or("the reply holds no vectors")?;
    if rows.len() != count {
        return Err("the reply has the wrong number of vectors");
    }
    let mut vectors = vec![None; count];
    for (position, row) in rows.iter().enumerate() {
        let index = row["index"].as_u64().map_or(position, |index| index as usize);
        let vector = numbers(&row["embedding"])
            .filter(|vector| vector.iter().all(|value| value.is_finite()) && vector.iter().any(|&value| value != 0.0));
        *vectors.get_mut(index).ok_or("a vector has a wrong index")? =
            Some(vector.ok_or("a vector is empty, all zeros or not numbers")?);
    }
    vectors.into_iter().collect::<Option<_>>().ok_or("two vectors have the same index")
}

fn numbers(embedding: &Value) -> Option<Vec<f32>> {
    let Some(encoded) = embedding.as_str() else {
        return embedding.as_array()?.iter().map(|value| Some(value.as_f64()? as f32)).collect();
    };
    let bytes = BASE64_STANDARD.decode(encoded).ok()?;
    let (words, rest) = bytes.as_chunks();
    rest.is_empty().then(|| words.iter().copied().map(f32::from_le_bytes).collect())
}
