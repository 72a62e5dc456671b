//! Reads `tokenizer.json`, and keeps a binary copy that loads in milliseconds. The copy is only a cache:
//! when it cannot be read or written, the JSON is converted again.

use std::io::{self, Write};
use std::path::Path;

use kitoken::Definition;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::files::read_file;
use super::unigram::Unigram;
use crate::text;

/// The version of the copy's format: a checksum, the definition's length, the definition, and any unigram table.
const FORMAT: u32 = 2;

pub struct Vocabulary {
    /// It has no pieces if there is a unigram table.
    pub definition: Definition,
    pub unigram: Option<Unigram>,
}

pub fn load(json_path: &Path, cache: &Path) -> Result<Vocabulary, String> {
    let copy = cache.join(copy_name(json_path).map_err(|error| error.to_string())?);
    if let Some(vocabulary) = read_copy(&copy) {
        return Ok(vocabulary);
    }
    let json = read_file(json_path)?;
    let mut definition =
        Definition::from_tokenizers_slice(text::decode(&json).as_bytes()).map_err(|error| error.to_string())?;
    let vocabulary = Vocabulary { unigram: Unigram::take_from(&mut definition), definition };
    write_copy(cache, &copy, &vocabulary).ok();
    Ok(vocabulary)
}

/// Names the JSON by its path, size and time, since reading it would take longer than loading the copy.
fn copy_name(json_path: &Path) -> io::Result<String> {
    let path = json_path.canonicalize()?;
    let metadata = path.metadata()?;
    let identity = format!("{} {} {:?}", path.display(), metadata.len(), metadata.modified()?);
    Ok(format!("{}-{FORMAT}-{:032x}", env!("CARGO_PKG_VERSION"), xxh3_128(identity.as_bytes())))
}

fn read_copy(path: &Path) -> Option<Vocabulary> {
    let bytes = std::fs::read(path).ok()?;
    let (checksum, body) = bytes.split_first_chunk()?;
    let (length, body) = (xxh3_64(body) == u64::from_le_bytes(*checksum)).then_some(body)?.split_first_chunk()?;
    let (definition, table) = body.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    let unigram = if table.is_empty() { None } else { Some(Unigram::from_bytes(table)?) };
    Some(Vocabulary { definition: Definition::from_slice(definition).ok()?, unigram })
}

/// A reader that meets a half-written copy sees a wrong checksum.
fn write_copy(folder: &Path, path: &Path, vocabulary: &Vocabulary) -> io::Result<()> {
    let definition = vocabulary.definition.to_vec();
    let table = vocabulary.unigram.as_ref().map(Unigram::to_bytes).unwrap_or_default();
    let body = [&(definition.len() as u32).to_le_bytes()[..], &definition, &table].concat();
    std::fs::create_dir_all(folder)?;
    let mut file = std::fs::File::create(path)?;
    file.write_all(&xxh3_64(&body).to_le_bytes())?;
    file.write_all(&body)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_copy_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let json = folder.path().join("tokenizer.json");
        let cache = folder.path().join("cache");
        let unknown = serde_json::json!({
            "id": 0, "content": "<unk>", "special": true,
            "single_word": false, "lstrip": false, "rstrip": false, "normalized": false,
        });
        let model = serde_json::json!({"type": "Unigram", "unk_id": 0, "vocab": [["<unk>", 0.0], ["bee", -1.0]]});
        std::fs::write(&json, serde_json::json!({"added_tokens": [unknown], "model": model}).to_string()).unwrap();
        let tokens = |vocabulary: Vocabulary| vocabulary.unigram.unwrap().encode("bees", 0);
        assert_eq!(tokens(load(&json, &cache).unwrap()), [1, 0]);
        let copy = std::fs::read_dir(&cache).unwrap().next().unwrap().unwrap().path();
        assert_eq!(tokens(read_copy(&copy).unwrap()), [1, 0]);

        let mut bytes = std::fs::read(&copy).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        std::fs::write(&copy, bytes).unwrap();
        assert!(read_copy(&copy).is_none());
        assert_eq!(tokens(load(&json, &cache).unwrap()), [1, 0]);
        assert!(read_copy(&copy).is_some());
    }
}
