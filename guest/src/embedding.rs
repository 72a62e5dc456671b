//! Gets vectors from this process's embedder, and keeps them in the store's active space.

use crate::api::{Fault, Purpose, Result, or_degrade};
use crate::call::Call;
use crate::index::{Space, Vector};
use crate::model::Timestamp;
use crate::store::keys;
use crate::text;

/// Characters of a text that go to the embedder. The start of a long text stands for all of it.
const EMBEDDED_CHARS: usize = 2000;
const WIDTH_PROBES: usize = 12;
const PROBE_PAUSE: i64 = 10 * Timestamp::MINUTE;

/// What this instance has learned of its embedder.
#[derive(Default)]
pub struct Embedder {
    /// The store has used this process's embedder since the config was read. If it now uses another, a process
    /// with a newer config chose that, and this one must not switch it back.
    was_active: bool,
    /// When its replies last disagreed about their width.
    wavered_at: Option<Timestamp>,
}

/// What became of a request for vectors.
pub enum Embedded<T> {
    Ready(T),
    /// No embedder is configured.
    Off,
    /// With the cause.
    Failed(String),
}

impl<T> Embedded<T> {
    pub fn ready(self) -> Option<T> {
        if let Self::Ready(value) = self { Some(value) } else { None }
    }
}

impl Embedder {
    /// The name of the embedder that this process may use.
    pub fn name(&mut self, call: &Call) -> Embedded<String> {
        let Some(model) = call.host.describe().embedder else { return Embedded::Off };
        match (model.problem, call.space()) {
            (Some(problem), _) => Embedded::Failed(problem),
            (None, Some(active)) if active.name != model.name && self.was_active => Embedded::Failed(format!(
                "the store now uses the embedder {}, and this process was started with {}",
                active.name, model.name
            )),
            (None, active) => {
                self.was_active |= active.is_some_and(|active| active.name == model.name);
                Embedded::Ready(model.name)
            }
        }
    }

    /// One entry per text; None for a text that the model refuses.
    ///
    /// A new embedder becomes the active one only here, once it has answered, so a mistyped config discards no
    /// vectors. That is a commit of its own, after which the call starts over.
    pub fn embed(&mut self, call: &Call, texts: &[String], purpose: Purpose) -> Result<Embedded<Vec<Option<Vector>>>> {
        let name = match self.name(call) {
            Embedded::Ready(name) => name,
            Embedded::Off => return Ok(Embedded::Off),
            Embedded::Failed(cause) => return Ok(Embedded::Failed(cause)),
        };
        let texts: Vec<String> =
            texts.iter().map(|text| text::redact(&text.chars().take(EMBEDDED_CHARS).collect::<String>())).collect();
        let raw = match or_degrade(call.host.embed(&texts, purpose))? {
            Ok(raw) => raw,
            Err(cause) => return Ok(Embedded::Failed(cause)),
        };
        let dimensions = raw.iter().map(Vec::len).max().unwrap_or(0);
        if raw.len() != texts.len() || raw.iter().any(|vector| !vector.is_empty() && vector.len() != dimensions) {
            return Ok(Embedded::Failed(format!("{name} gave the wrong number of vectors, or mixed lengths")));
        }
        let active = call.space().filter(|active| active.name == name && dimensions > 0);
        if let Some(stored) = active.map(|active| active.dimensions).filter(|stored| *stored != dimensions)
            && !self.confirms_width(call, dimensions)?
        {
            let cause = format!("{name} gave {dimensions} values a text, and the stored vectors have {stored}");
            return Ok(Embedded::Failed(cause));
        }
        let space = Space { name, dimensions };
        if dimensions > 0 && call.space() != Some(&space) {
            let mut transaction = call.transaction();
            transaction.put(keys::EMBEDDER.into(), &space);
            transaction.commit()?;
            return Err(Fault::Again);
        }
        Ok(Embedded::Ready(raw.iter().map(|vector| Vector::quantize(vector)).collect()))
    }

    /// Tells a model that has changed under its name from one odd reply: many requests in a row must agree.
    fn confirms_width(&mut self, call: &Call, dimensions: usize) -> Result<bool> {
        if self.wavered_at.is_some_and(|at| (at..at.plus(PROBE_PAUSE)).contains(&call.now)) {
            return Ok(false);
        }
        // All are asked for before any is waited for, so that they take one round.
        let probe = |number| call.host.embed(&[format!("width probe {number}")], Purpose::Query);
        let replies: Vec<_> = (0..WIDTH_PROBES).map(probe).collect();
        let mut agree = true;
        for reply in replies {
            agree &= or_degrade(reply)?.is_ok_and(|vectors| vectors.iter().map(Vec::len).eq([dimensions]));
        }
        self.wavered_at = (!agree).then_some(call.now);
        Ok(agree)
    }

    pub fn embed_one(&mut self, call: &Call, text: &str, purpose: Purpose) -> Result<Embedded<Vector>> {
        Ok(match self.embed(call, &[text.to_owned()], purpose)? {
            Embedded::Ready(mut vectors) => vectors
                .pop()
                .flatten()
                .map_or(Embedded::Failed("the embedder refused the text".into()), Embedded::Ready),
            Embedded::Off => Embedded::Off,
            Embedded::Failed(cause) => Embedded::Failed(cause),
        })
    }
}
