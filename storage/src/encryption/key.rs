//! A key, and bytes sealed with it under a name.
//!
//! ```text
//! "MYMEM" 0xE1, the key's id (8 bytes), a random nonce (12), the ciphertext, the tag (16)
//! ```
//! The cipher is ChaCha20-Poly1305. The name is associated data, so sealed bytes open only where they were put.

use mymem_host::Fault;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce};
use ring::hkdf::{HKDF_SHA256, Salt};
use std::sync::Arc;

/// Its last byte holds the version.
const MAGIC: &[u8] = b"MYMEM\xe1";
const SECRET_BYTES: usize = 32;
const ID_BYTES: usize = 8;

/// An AEAD key and its public id, both derived from one secret by HKDF-SHA256.
#[derive(Clone)]
pub struct Key {
    id: [u8; ID_BYTES],
    cipher: Arc<LessSafeKey>,
}

impl Key {
    /// The text of a new key.
    pub fn generate() -> Result<String, Fault> {
        Ok(hex::encode(random::<SECRET_BYTES>()?))
    }

    /// None unless the text is 64 hex digits. Spaces and line breaks do not count.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.chars().filter(|character| !character.is_whitespace()).map(|digit| digit.to_digit(16));
        let digits: [u32; 2 * SECRET_BYTES] = digits.collect::<Option<Vec<_>>>()?.try_into().ok()?;
        let secret: Vec<u8> = digits.as_chunks().0.iter().map(|[high, low]| (high << 4 | low) as u8).collect();
        let root = Salt::new(HKDF_SHA256, b"mymem").extract(&secret);
        let mut id = [0; SECRET_BYTES];
        root.expand(&[b"id"], HKDF_SHA256).ok()?.fill(&mut id).ok()?;
        let cipher = LessSafeKey::new(root.expand(&[b"cipher"], &CHACHA20_POLY1305).ok()?.into());
        Some(Self { id: *id.first_chunk()?, cipher: Arc::new(cipher) })
    }

    /// Tells keys apart, and says nothing of their secrets.
    pub fn id(&self) -> String {
        hex::encode(self.id)
    }

    /// The id of the key that some bytes were sealed with, if they were.
    pub fn id_on(bytes: &[u8]) -> Option<String> {
        bytes.strip_prefix(MAGIC)?.first_chunk::<ID_BYTES>().map(hex::encode)
    }

    /// Encrypts bytes that will be kept under `name`.
    pub fn seal(&self, name: &str, mut bytes: Vec<u8>) -> Result<Vec<u8>, Fault> {
        let nonce = random::<NONCE_LEN>()?;
        let tag =
            self.cipher.seal_in_place_separate_tag(Nonce::assume_unique_for_key(nonce), Aad::from(name), &mut bytes);
        let tag = tag.map_err(|_| Fault::Storage(format!("{name} is too large to encrypt")))?;
        Ok([MAGIC, &self.id, &nonce, &bytes, tag.as_ref()].concat())
    }

    /// None if they were changed, or sealed with another key or under another name.
    pub fn open(&self, name: &str, sealed: &[u8]) -> Option<Vec<u8>> {
        let (nonce, rest) = sealed.strip_prefix(MAGIC)?.strip_prefix(&self.id)?.split_first_chunk()?;
        let mut bytes = rest.to_vec();
        let length =
            self.cipher.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::from(name), &mut bytes).ok()?.len();
        bytes.truncate(length);
        Some(bytes)
    }
}

fn random<const LENGTH: usize>() -> Result<[u8; LENGTH], Fault> {
    let mut bytes = [0; LENGTH];
    getrandom::fill(&mut bytes).map_err(|error| Fault::Storage(format!("the system gives no randomness: {error}")))?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sealed_bytes_open_only_unchanged_with_their_key_and_name() {
        let [key, other] = [(); 2].map(|()| Key::parse(&Key::generate().unwrap()).unwrap());
        let sealed = key.seal("a", b"green tea".into()).unwrap();
        assert_eq!((key.open("a", &sealed), Key::id_on(&sealed)), (Some(b"green tea".into()), Some(key.id())));
        assert_ne!(key.seal("a", b"green tea".into()).unwrap(), sealed);
        assert_eq!((key.open("b", &sealed), other.open("a", &sealed)), (None, None));
        for index in 0..sealed.len() {
            let mut changed = sealed.clone();
            changed[index] ^= 1;
            assert_eq!((key.open("a", &changed), key.open("a", &sealed[..index])), (None, None), "byte {index}");
        }
    }
}
