// Seals a text to the home's public key, so that the plugin needs no secret. It is hybrid encryption (ECIES) with X25519,
// HKDF-SHA256 and ChaCha20-Poly1305. `cli/src/spool/envelope.rs` opens it, and describes the format.
import { createCipheriv, createPublicKey, diffieHellman, generateKeyPairSync, hkdfSync } from "node:crypto";

/** @typedef {{ version: number, publicKey: string, sealedSecret: string }} Recipient The home's `public-key.json`. */

const RECIPIENT_VERSION = 1;
const ENVELOPE_VERSION = 2;
const CONTEXT = "mymem envelope 2";
const KEY_BYTES = 32;
const TAG_BYTES = 16;
/** Each envelope has a key of its own, so the nonce can be fixed. */
const NONCE = Buffer.alloc(12);

/**
 * @param {string} text
 * @param {Recipient} recipient
 * @returns {string} The envelope, as JSON.
 */
export function seal(text, { version, publicKey, sealedSecret }) {
  if (version !== RECIPIENT_VERSION) throw new Error("public-key.json is that of a newer MyMem; run `mymem setup`");
  const ephemeral = generateKeyPairSync("x25519");
  const ephemeralKey = ephemeral.publicKey.export({ format: "jwk" }).x ?? "";
  const sharedSecret = diffieHellman({
    privateKey: ephemeral.privateKey,
    publicKey: createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "X25519", x: publicKey } }),
  });
  const salt = Buffer.concat([ephemeralKey, publicKey].map((key) => Buffer.from(key, "base64url")));
  const key = Buffer.from(hkdfSync("sha256", sharedSecret, salt, CONTEXT, KEY_BYTES));
  const cipher = createCipheriv("chacha20-poly1305", key, NONCE, { authTagLength: TAG_BYTES });
  const ciphertext = Buffer.concat([cipher.update(text, "utf8"), cipher.final(), cipher.getAuthTag()]);
  return JSON.stringify({
    version: ENVELOPE_VERSION,
    sealedSecret,
    ephemeralKey,
    ciphertext: ciphertext.toString("base64url"),
  });
}
