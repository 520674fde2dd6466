//! Signed tickets, by which a matchmaker or a login service says who a player is.

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use secondwind_protocol::{Farewell, Goodbye, limits};
use serde::Deserialize;
use std::time::Duration;

/// The signer's clock may be this many seconds ahead of ours.
const CLOCK_SKEW_SECONDS: f64 = 60.0;

const P256_POINT_BYTES: usize = 65;

/// The public key that tickets must be signed for, and the name that they must give this server.
#[derive(Clone, Debug)]
pub(crate) struct TicketKey {
    key: DecodingKey,
    validation: Validation,
    audience: String,
}

/// What a ticket says.
#[derive(Deserialize)]
pub(super) struct Claims {
    #[serde(rename = "sub")]
    pub name: String,
    #[serde(rename = "match")]
    pub match_code: Option<String>,
    pub team: Option<String>,
    exp: f64,
    nbf: Option<f64>,
}

impl TicketKey {
    /// Reads an Ed25519, P-256 or RSA public key. The key decides the algorithm, never the ticket.
    pub fn from_pem(pem: &str, audience: &str) -> Result<Self, &'static str> {
        if pem.contains("PRIVATE KEY") {
            return Err(
                "it is a private key, which only the signer should have; give the public one",
            );
        }
        let pem = pem.trim_start_matches('\u{feff}').as_bytes();
        let (key, algorithm) = DecodingKey::from_ed_pem(pem)
            .map(|key| (key, Algorithm::EdDSA))
            .or_else(|_| DecodingKey::from_ec_pem(pem).map(|key| (key, Algorithm::ES256)))
            .or_else(|_| DecodingKey::from_rsa_pem(pem).map(|key| (key, Algorithm::RS256)))
            .map_err(|_| "it is not an Ed25519, P-256 or RSA public key in PEM")?;
        let is_p256 = key.try_get_as_bytes().is_ok_and(|point| point.len() == P256_POINT_BYTES);
        if algorithm == Algorithm::ES256 && !is_p256 {
            return Err("its curve is not P-256, which is the one that ES256 uses");
        }
        let mut validation = Validation::new(algorithm);
        validation.set_required_spec_claims(&["sub", "aud", "exp"]);
        validation.set_audience(&[audience]);
        // The library would read the system's clock, and the pure server knows only the time it is told.
        validation.validate_exp = false;
        Ok(Self { key, validation, audience: audience.to_owned() })
    }

    /// The claims of a ticket that is good at `now`, which is the time since the Unix epoch.
    pub(super) fn check(&self, ticket: Option<&str>, now: Duration) -> Result<Claims, Goodbye> {
        let refuse = |why: String| Goodbye::new(Farewell::BadTicket, why);
        let ticket = ticket.ok_or_else(|| refuse("this server needs a ticket to log in".into()))?;
        let decoded = jsonwebtoken::decode::<Claims>(ticket.trim(), &self.key, &self.validation);
        let claims = decoded.map_err(|error| refuse(self.explain(error.kind())))?.claims;
        let now = now.as_secs_f64();
        if claims.exp <= now {
            return Err(refuse(format!("the ticket expired {:.0} s ago", now - claims.exp)));
        }
        if claims.nbf.is_some_and(|starts| starts > now + CLOCK_SKEW_SECONDS) {
            return Err(refuse("the ticket is not valid yet".into()));
        }
        let names = [
            ("sub", Some(&claims.name)),
            ("match", claims.match_code.as_ref()),
            ("team", claims.team.as_ref()),
        ];
        for (claim, name) in names {
            let checked = name.map_or(Ok(()), |name| limits::check_name(name));
            checked.map_err(|why| refuse(format!("the ticket's `{claim}` is bad: {why}")))?;
        }
        Ok(claims)
    }

    fn explain(&self, fault: &ErrorKind) -> String {
        match fault {
            ErrorKind::InvalidSignature | ErrorKind::InvalidAlgorithm => {
                "the ticket was not signed with this server's key".into()
            }
            ErrorKind::InvalidAudience => {
                format!("the ticket is for another server; this one's `aud` is {}", self.audience)
            }
            ErrorKind::MissingRequiredClaim(claim) => format!("the ticket has no `{claim}`"),
            ErrorKind::Json(why) => format!("the ticket cannot be read: {why}"),
            _ => "the ticket is not a signed JWT".into(),
        }
    }
}
