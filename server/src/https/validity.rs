//! When a certificate is due for renewal.

use rustls::sign::CertifiedKey;
use simple_asn1::ASN1Block::{self, GeneralizedTime, Sequence, UTCTime};
use std::time::SystemTime;

/// After two thirds of its life, as Let's Encrypt advises. `None` if it does not say how long that is.
pub(super) fn renewal_time(certificate: &CertifiedKey) -> Option<SystemTime> {
    let blocks = simple_asn1::from_der(certificate.cert.first()?).ok()?;
    let signed_part = fields(fields(blocks.first()?).first()?);
    // The validity is its only field that is a pair of times (RFC 5280, 4.1).
    let (begins, ends) = signed_part.iter().find_map(|field| match fields(field) {
        [begins, ends] => time(begins).zip(time(ends)),
        _ => None,
    })?;
    Some(begins + ends.duration_since(begins).ok()? * 2 / 3)
}

fn fields(block: &ASN1Block) -> &[ASN1Block] {
    if let Sequence(_, fields) = block { fields } else { &[] }
}

fn time(block: &ASN1Block) -> Option<SystemTime> {
    match block {
        UTCTime(_, time) | GeneralizedTime(_, time) => Some(time.assume_utc().into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::net::certificate::crypto_provider;
    use rcgen::{CertificateParams, KeyPair, date_time_ymd};

    #[test]
    fn a_certificate_of_ninety_days_is_renewed_after_sixty() {
        // X.509 writes its dates in another way from 2050 on.
        for year in [2027, 2051] {
            let mut params = CertificateParams::new(["game.test".into()]).unwrap();
            params.not_before = date_time_ymd(year, 1, 1);
            params.not_after = date_time_ymd(year, 4, 1);
            let key = KeyPair::generate().unwrap();
            let chain = vec![params.self_signed(&key).unwrap().into()];
            let certificate = CertifiedKey::from_der(chain, key.into(), &crypto_provider());
            assert_eq!(renewal_time(&certificate.unwrap()), Some(date_time_ymd(year, 3, 2).into()));
        }
    }
}
