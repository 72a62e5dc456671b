//! Whose certificate a PostgreSQL server may show.

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use rustls_platform_verifier::BuilderVerifierExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tokio_postgres_rustls::MakeRustlsConnect;

#[derive(Clone, PartialEq)]
pub enum Trust {
    /// Encrypts without asking who the server is, as libpq's `prefer` and `require` do.
    Anyone,
    System,
    /// The authorities in a PEM file, and no others.
    File(PathBuf),
}

impl Trust {
    pub fn connector(&self) -> anyhow::Result<MakeRustlsConnect> {
        #[allow(deprecated, reason = "the model clients use ring too, and it needs no C++ toolchain")]
        let provider = Arc::new(crypto::ring::default_provider());
        let anyone = Arc::new(Anyone(provider.signature_verification_algorithms));
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        let builder = match self {
            Self::Anyone => builder.dangerous().with_custom_certificate_verifier(anyone),
            Self::System => builder.with_platform_verifier()?,
            Self::File(path) => builder.with_root_certificates(
                roots(path).map_err(|cause| anyhow::anyhow!("sslrootcert {}: {cause}", path.display()))?,
            ),
        };
        let mut config = builder.with_no_client_auth();
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(MakeRustlsConnect::new(config))
    }
}

fn roots(path: &Path) -> anyhow::Result<RootCertStore> {
    let text = mymem_files::decode(std::fs::read(path)?)?;
    let mut roots = RootCertStore::empty();
    for certificate in CertificateDer::pem_slice_iter(text.as_bytes()) {
        roots.add(certificate?)?;
    }
    anyhow::ensure!(!roots.is_empty(), "it holds no PEM certificate");
    Ok(roots)
}

/// Still checks that the server holds its certificate's key, on which channel binding relies.
#[derive(Debug)]
struct Anyone(WebPkiSupportedAlgorithms);

impl ServerCertVerifier for Anyone {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
