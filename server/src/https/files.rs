//! Picks up the operator's certificate when another program renews it.

use super::presented::Presented;
use crate::net::Certificate;
use std::time::Duration;

const LOOK_EVERY: Duration = Duration::from_secs(1);

/// A renewal writes two files, which do not fit each other in between. So files that cannot be
/// used leave the earlier certificate in place.
pub(super) async fn watch(files: &Certificate, presented: &Presented) {
    let mut reported = None;
    loop {
        tokio::time::sleep(LOOK_EVERY).await;
        match files.read() {
            Ok(found) => {
                reported = None;
                if presented.certificate().is_none_or(|current| current.cert != found.cert) {
                    presented.set_certificate(found);
                    tracing::info!("the page has a new certificate");
                }
            }
            Err(error) => {
                let error = error.to_string();
                if reported.as_ref() != Some(&error) {
                    tracing::warn!(error, "the page keeps its earlier certificate");
                    reported = Some(error);
                }
            }
        }
    }
}
