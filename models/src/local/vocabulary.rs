//! Reads `tokenizer.json`, and keeps a binary copy that loads several times faster. The copy is only a cache:
//! when it cannot be read or written, the JSON is converted again.

use std::io::{self, Write};
use std::path::Path;

use kitoken::Definition;
use ring::digest::{SHA256, SHA256_OUTPUT_LEN, digest};

use super::files::{hexadecimal, read_file};
use crate::text;

pub fn load(json_path: &Path, cache: &Path) -> Result<Definition, String> {
    let json = read_file(json_path)?;
    let copy = cache.join(format!("{}-{}", env!("CARGO_PKG_VERSION"), hexadecimal(digest(&SHA256, &json).as_ref())));
    if let Some(definition) = read_copy(&copy) {
        return Ok(definition);
    }
    let definition =
        Definition::from_tokenizers_slice(text::decode(&json).as_bytes()).map_err(|error| error.to_string())?;
    write_copy(cache, &copy, &definition).ok();
    Ok(definition)
}

fn read_copy(path: &Path) -> Option<Definition> {
    let bytes = std::fs::read(path).ok()?;
    let (checksum, body) = bytes.split_at_checked(SHA256_OUTPUT_LEN)?;
    (digest(&SHA256, body).as_ref() == checksum).then(|| Definition::from_slice(body).ok())?
}

/// A reader that meets a half-written copy sees a wrong checksum.
fn write_copy(folder: &Path, path: &Path, definition: &Definition) -> io::Result<()> {
    let body = definition.to_vec();
    std::fs::create_dir_all(folder)?;
    let mut file = std::fs::File::create(path)?;
    file.write_all(digest(&SHA256, &body).as_ref())?;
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
        let converted = load(&json, &cache).unwrap().to_vec();
        let copy = std::fs::read_dir(&cache).unwrap().next().unwrap().unwrap().path();
        assert_eq!(read_copy(&copy).unwrap().to_vec(), converted);

        let mut bytes = std::fs::read(&copy).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        std::fs::write(&copy, bytes).unwrap();
        assert!(read_copy(&copy).is_none());
        assert_eq!(load(&json, &cache).unwrap().to_vec(), converted);
        assert!(read_copy(&copy).is_some());
    }
}
