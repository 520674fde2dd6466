//! Signed tickets, by which a matchmaker or a login service says who a player is.

use super::signatures;
use crate::names::{check_code, check_subject};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use secondwind_protocol::{Farewell, Goodbye, limits};
use serde::Deserialize;
use simple_asn1::ASN1Block;
use std::time::Duration;

/// The signer's clock may be this many seconds ahead of ours.
const CLOCK_SKEW_SECONDS: f64 = 60.0;

/// In seconds this is the year 5138, and in milliseconds 1973.
const LATEST_EXPIRY: f64 = 1e11;
const P256_POINT_BYTES: usize = 65;
/// The least that RFC 7518 allows.
const RSA_BITS: u64 = 2048;
const NOT_A_KEY: &str = "it is not an Ed25519, P-256 or RSA public key in PEM";

/// The public keys that tickets may be signed for, and the name that they must give this server.
#[derive(Clone, Debug)]
pub(crate) struct TicketKey {
    keys: Vec<(DecodingKey, Validation)>,
    audience: String,
}

/// What a ticket says.
#[derive(Deserialize)]
pub(super) struct Claims {
    /// Who the holder is, in the signer's own terms.
    #[serde(rename = "sub")]
    pub subject: String,
    #[serde(rename = "match")]
    pub match_code: Option<String>,
    pub team: Option<String>,
    exp: f64,
    nbf: Option<f64>,
}

impl TicketKey {
    /// Reads every key in a file. Each key decides its algorithm, and a ticket never does.
    pub fn from_pem(pem: &str, audience: &str) -> Result<Self, String> {
        if pem.contains("PRIVATE KEY") {
            let why =
                "it has a private key, which only the signer should have; give the public one";
            return Err(why.into());
        }
        signatures::install();
        let mut keys = Vec::new();
        for (block, number) in pem.split("-----BEGIN").skip(1).zip(1..) {
            let (key, algorithm) = read_key(format!("-----BEGIN{block}").as_bytes())
                .map_err(|why| format!("key {number}: {why}"))?;
            let mut validation = Validation::new(algorithm);
            validation.set_required_spec_claims(&["sub", "aud", "exp"]);
            validation.set_audience(&[audience]);
            // The library would read the system's clock, and the pure server knows only the time it is told.
            validation.validate_exp = false;
            keys.push((key, validation));
        }
        if keys.is_empty() {
            return Err(NOT_A_KEY.into());
        }
        Ok(Self { keys, audience: audience.to_owned() })
    }

    /// The claims of a ticket that is good at `now`, which is the time since the Unix epoch.
    pub(super) fn check(&self, ticket: Option<&str>, now: Duration) -> Result<Claims, Goodbye> {
        let refuse = |why: String| Goodbye::new(Farewell::BadTicket, why);
        let ticket = ticket.ok_or_else(|| refuse("this server needs a ticket to log in".into()))?;
        let claims = self.decode(ticket.trim()).map_err(refuse)?;
        if claims.exp > LATEST_EXPIRY {
            return Err(refuse("the ticket's `exp` must be in seconds, not milliseconds".into()));
        }
        let now = now.as_secs_f64();
        if claims.exp <= now {
            return Err(refuse(format!("the ticket expired {:.0} s ago", now - claims.exp)));
        }
        if claims.nbf.is_some_and(|starts| starts > now + CLOCK_SKEW_SECONDS) {
            return Err(refuse("the ticket is not valid yet".into()));
        }
        let checks = [
            ("sub", check_subject(&claims.subject)),
            ("match", claims.match_code.as_deref().map_or(Ok(()), check_code)),
            ("team", claims.team.as_deref().map_or(Ok(()), limits::check_name)),
        ];
        for (claim, checked) in checks {
            checked.map_err(|why| refuse(format!("the ticket's `{claim}` is bad: {why}")))?;
        }
        Ok(claims)
    }

    fn decode(&self, ticket: &str) -> Result<Claims, String> {
        for (key, validation) in &self.keys {
            match jsonwebtoken::decode(ticket, key, validation).map_err(|error| error.into_kind()) {
                Ok(decoded) => return Ok(decoded.claims),
                Err(ErrorKind::InvalidSignature | ErrorKind::InvalidAlgorithm) => {}
                Err(fault) => return Err(self.explain(&fault)),
            }
        }
        Err("the ticket was not signed with this server's key".into())
    }

    fn explain(&self, fault: &ErrorKind) -> String {
        match fault {
            ErrorKind::InvalidAudience => {
                format!("the ticket is for another server; this one's `aud` is {}", self.audience)
            }
            ErrorKind::MissingRequiredClaim(claim) => format!("the ticket has no `{claim}`"),
            ErrorKind::Json(why) => format!("the ticket cannot be read: {why}"),
            _ => "the ticket is not a signed JWT".into(),
        }
    }
}

fn read_key(pem: &[u8]) -> Result<(DecodingKey, Algorithm), String> {
    let (key, algorithm) = DecodingKey::from_ed_pem(pem)
        .map(|key| (key, Algorithm::EdDSA))
        .or_else(|_| DecodingKey::from_ec_pem(pem).map(|key| (key, Algorithm::ES256)))
        .or_else(|_| DecodingKey::from_rsa_pem(pem).map(|key| (key, Algorithm::RS256)))
        .map_err(|_| NOT_A_KEY)?;
    let bytes = key.try_get_as_bytes().map_err(|_| NOT_A_KEY)?;
    if algorithm == Algorithm::ES256 && bytes.len() != P256_POINT_BYTES {
        return Err("its curve is not P-256, which is the one that ES256 uses".into());
    }
    if algorithm == Algorithm::RS256 {
        let bits = modulus_bits(bytes).ok_or(NOT_A_KEY)?;
        if bits < RSA_BITS {
            return Err(format!("RSA of {bits} bits can be broken; use at least {RSA_BITS}"));
        }
    }
    Ok((key, algorithm))
}

/// The size of an RSA public key, given as PKCS #1.
fn modulus_bits(der: &[u8]) -> Option<u64> {
    let blocks = simple_asn1::from_der(der).ok()?;
    let ASN1Block::Sequence(_, fields) = blocks.first()? else { return None };
    let ASN1Block::Integer(_, modulus) = fields.first()? else { return None };
    Some(modulus.bits())
}
