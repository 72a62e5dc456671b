//! What an embedder and a reranker both load.

use std::path::Path;

use super::bert::Bert;
use super::tokenizer::Tokenizer;

/// Loads the weights and the tokenizer in parallel, as a one-shot command waits for both.
pub fn load(folder: &Path) -> Result<(Bert, Tokenizer), String> {
    std::thread::scope(|scope| {
        let tokenizer = scope.spawn(|| Tokenizer::load(folder));
        let bert = Bert::load(folder);
        let tokenizer = tokenizer.join().map_err(|_| "its tokenizer.json is damaged")?;
        Ok((bert?, tokenizer?))
    })
}
