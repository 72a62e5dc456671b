//! Hybrid encryption (ECIES), so that a process with no secret can seal what only the store's key opens.
//!
//! A recipient is an X25519 key pair, whose secret is sealed with the store's key. An envelope has an ephemeral key.
//! HKDF-SHA256 turns their shared secret into a key for ChaCha20-Poly1305, salted with both public keys. Binary fields
//! are base64url without padding. `plugin/src/envelope.js` seals in the same way.

use crate::failure::{Failure, Kind, Result};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use mymem_storage::Location;
use mymem_storage::encryption::Key;
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce};
use ring::hkdf::{HKDF_SHA256, Salt};
use serde::{Deserialize, Serialize};
use x25519_dalek::{X25519_BASEPOINT_BYTES, x25519};

const RECIPIENT_VERSION: u64 = 1;
/// Version 1 is a file in clear.
pub const VERSION: u64 = 2;
const CONTEXT: &[u8] = b"mymem envelope 2";
/// The name that a recipient's secret is sealed under.
const SECRET_NAME: &str = "a turn that waits in the home";
/// Each envelope has a key of its own, so the nonce can be fixed.
const NONCE: [u8; NONCE_LEN] = [0; NONCE_LEN];

type KeyBytes = [u8; 32];

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Recipient {
    version: u64,
    public_key: String,
    sealed_secret: String,
}

/// It carries its recipient's sealed secret, so it opens even after the home has another recipient.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope {
    version: u64,
    sealed_secret: String,
    ephemeral_key: String,
    ciphertext: String,
}

impl Recipient {
    pub fn generate(key: &Key) -> Result<Self> {
        let secret = random_secret()?;
        Ok(Self {
            version: RECIPIENT_VERSION,
            public_key: BASE64.encode(public_key_of(secret)),
            sealed_secret: BASE64.encode(key.seal(SECRET_NAME, secret.into())?),
        })
    }

    /// The id of the store's key that opens its envelopes. None if it cannot be used.
    pub fn key_id(&self) -> Option<String> {
        let is_usable = self.version == RECIPIENT_VERSION && decode_key(&self.public_key).is_ok();
        key_id_on(&self.sealed_secret).filter(|_| is_usable)
    }

    pub fn seal(&self, mut bytes: Vec<u8>) -> Result<Envelope> {
        let ephemeral_secret = random_secret()?;
        let ephemeral_key = public_key_of(ephemeral_secret);
        let public_key = decode_key(&self.public_key)?;
        cipher(x25519(ephemeral_secret, public_key), ephemeral_key, public_key)?
            .seal_in_place_append_tag(Nonce::assume_unique_for_key(NONCE), Aad::empty(), &mut bytes)
            .map_err(|_| Kind::Storage.because("a turn is too large to encrypt"))?;
        Ok(Envelope {
            version: VERSION,
            sealed_secret: self.sealed_secret.clone(),
            ephemeral_key: BASE64.encode(ephemeral_key),
            ciphertext: BASE64.encode(bytes),
        })
    }
}

impl Envelope {
    pub fn key_id(&self) -> Option<String> {
        key_id_on(&self.sealed_secret)
    }

    /// A missing key is a fault of [`Kind::Storage`], and damage is one of [`Kind::Invalid`].
    pub fn open(&self, location: &Location) -> Result<Vec<u8>> {
        let key = location.keyring.find(&self.key_id().ok_or_else(damaged)?, &SECRET_NAME)?;
        let secret = key.open(SECRET_NAME, &decode(&self.sealed_secret)?).ok_or_else(damaged)?;
        let secret = KeyBytes::try_from(secret).map_err(|_| damaged())?;
        let ephemeral_key = decode_key(&self.ephemeral_key)?;
        let mut bytes = decode(&self.ciphertext)?;
        let opened = cipher(x25519(secret, ephemeral_key), ephemeral_key, public_key_of(secret))?
            .open_in_place(Nonce::assume_unique_for_key(NONCE), Aad::empty(), &mut bytes)
            .map_err(|_| damaged())?;
        Ok(opened.to_vec())
    }
}

pub fn damaged() -> Failure {
    Kind::Invalid.because(format!("{SECRET_NAME} is damaged"))
}

fn cipher(shared_secret: KeyBytes, ephemeral_key: KeyBytes, public_key: KeyBytes) -> Result<LessSafeKey> {
    let root = Salt::new(HKDF_SHA256, &[ephemeral_key, public_key].concat()).extract(&shared_secret);
    let key = root.expand(&[CONTEXT], &CHACHA20_POLY1305).map_err(|_| damaged())?;
    Ok(LessSafeKey::new(key.into()))
}

fn public_key_of(secret: KeyBytes) -> KeyBytes {
    x25519(secret, X25519_BASEPOINT_BYTES)
}

fn random_secret() -> Result<KeyBytes> {
    let mut secret = KeyBytes::default();
    getrandom::fill(&mut secret)
        .map_err(|error| Kind::Storage.because(format!("the system gives no randomness: {error}")))?;
    Ok(secret)
}

fn key_id_on(sealed_secret: &str) -> Option<String> {
    Key::id_on(&decode(sealed_secret).ok()?)
}

fn decode(field: &str) -> Result<Vec<u8>> {
    BASE64.decode(field).map_err(|_| damaged())
}

fn decode_key(field: &str) -> Result<KeyBytes> {
    decode(field)?.try_into().map_err(|_| damaged())
}
