//! Fetches a file over HTTP or HTTPS.

use std::sync::Arc;
use std::time::Duration;

use ureq::Agent;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::{redact, redact_in};
use crate::diagnostic::{Code, Diagnostic, Result};

const CONNECT_TIME: Duration = Duration::from_secs(30);
const TOTAL_TIME: Duration = Duration::from_secs(120);
/// The most bytes in a remote file.
const MAX_SIZE: u64 = 128 << 20;

/// A client that trusts the system's certificates, and uses the proxy that the environment names.
pub struct Client(Agent);

impl Client {
    pub fn new() -> Self {
        let roots = rustls_native_certs::load_native_certs().certs;
        let roots: Vec<Certificate> = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
        // The other provider adds post-quantum key exchange, but is a far larger C library to compile and to ship.
        #[allow(deprecated)]
        let provider = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(Arc::new(provider))
            .root_certs(RootCerts::new_with_certs(&roots));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("inlay/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(Some(CONNECT_TIME))
            .timeout_global(Some(TOTAL_TIME));
        Self(config.build().into())
    }

    pub fn get(&self, url: &str) -> Result<Vec<u8>> {
        let fetch = || {
            let mut response = self.0.get(url).call()?;
            if !response.status().is_success() {
                return Err(ureq::Error::StatusCode(response.status().as_u16()));
            }
            response.body_mut().with_config().limit(MAX_SIZE).read_to_vec()
        };
        fetch().map_err(|error| {
            let (reason, hint) = match error {
                ureq::Error::StatusCode(status) => (format!("the server answers with status {status}"), "check the URL"),
                ureq::Error::BodyExceedsLimit(_) => {
                    (format!("it is larger than the limit of {} MiB", MAX_SIZE >> 20), "check the URL")
                }
                _ => (
                    redact_in(&error.to_string(), url),
                    "check the URL and the network; HTTPS_PROXY names a proxy, and SSL_CERT_FILE the trusted certificates",
                ),
            };
            Diagnostic::new(Code::FetchFailed, format!("cannot fetch {}: {reason}", redact(url))).hint(hint)
        })
    }
}
