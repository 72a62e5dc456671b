//! Asks the reranker about the best candidates. Its opinion is one more signal: alone, it orders them worse.

use crate::api::{Result, or_degrade};
use crate::model::Memory;
use crate::{Host, text};

/// How many candidates it sees.
pub const DEPTH: usize = 20;
const READ_CHARS: usize = 1000;

/// For each memory, its z-score less that of the worst, whatever the model's scale.
/// The inner error is why the model gave no usable answer.
pub fn opinions(
    host: &dyn Host,
    question: &str,
    memories: &[&Memory],
) -> Result<std::result::Result<Vec<f32>, String>> {
    let texts: Vec<String> =
        memories.iter().map(|memory| memory.mask(&text::shorten(&memory.searchable(), READ_CHARS))).collect();
    Ok(or_degrade(host.rerank(&text::redact(question), &texts))?.and_then(|scores| {
        if scores.len() != texts.len() || scores.iter().any(|score| !score.is_finite()) {
            return Err(format!("it gave {} scores for {} texts, or one that is no number", scores.len(), texts.len()));
        }
        let mean = scores.iter().sum::<f32>() / scores.len() as f32;
        let deviation = (scores.iter().map(|score| (score - mean).powi(2)).sum::<f32>() / scores.len() as f32).sqrt();
        let worst = scores.iter().copied().fold(f32::MAX, f32::min);
        Ok(scores.iter().map(|score| (score - worst) / deviation.max(1e-6)).collect())
    }))
}
