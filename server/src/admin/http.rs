//! Serves the admin routes on a thread of their own, so that no HTTP client can slow the tick.

use super::Control;
use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;
use tokio::net::TcpListener;
use tokio::runtime::{self, Runtime};
use tokio::sync::{Semaphore, oneshot};

/// The most connections that are served at once. Others wait in the system's queue.
const CONNECTIONS: u32 = 256;
/// The longest request line and headers.
const HEAD_BYTES: usize = 16 * 1024;
/// How long a client has to send its headers, and then as long again for its body.
pub(super) const READ_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a stopping server lets its last answers travel.
const LINGER: Duration = Duration::from_millis(500);

/// The admin port, bound but not yet served.
pub(crate) struct HttpListener {
    listener: TcpListener,
    runtime: Runtime,
}

/// The thread that serves it.
pub(crate) struct HttpServer {
    done: oneshot::Sender<()>,
    thread: JoinHandle<()>,
}

impl HttpListener {
    pub fn bind(addr: SocketAddr) -> io::Result<Self> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        Ok(Self { listener: runtime.block_on(TcpListener::bind(addr))?, runtime })
    }

    pub fn addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Takes new requests until the server is told to halt.
    pub fn serve(self, routes: Router, control: Control) -> HttpServer {
        let (done, finished) = oneshot::channel();
        let serve = async move {
            let slots = Arc::new(Semaphore::new(CONNECTIONS as usize));
            tokio::select! {
                () = accept(self.listener, routes, slots.clone()) => {}
                _ = control.halted() => {}
            }
            let _ = finished.await;
            let _ = tokio::time::timeout(LINGER, slots.acquire_many(CONNECTIONS)).await;
        };
        HttpServer { done, thread: thread::spawn(move || self.runtime.block_on(serve)) }
    }
}

impl HttpServer {
    /// Lets the answers that have been given go out, and ends the thread.
    pub fn finish(self) {
        drop(self.done);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    }
}

async fn accept(mut listener: TcpListener, routes: Router, slots: Arc<Semaphore>) {
    while let Ok(slot) = slots.clone().acquire_owned().await {
        // axum's `accept` waits out errors, such as having no file descriptor to spare.
        let (stream, peer) = axum::serve::Listener::accept(&mut listener).await;
        let _ = stream.set_nodelay(true);
        let routes = hyper::service::service_fn({
            let routes = TowerToHyperService::new(routes.clone());
            move |mut request: hyper::Request<hyper::body::Incoming>| {
                request.extensions_mut().insert(peer);
                hyper::service::Service::call(&routes, request)
            }
        });
        // One request a connection: a client that never reads cannot keep its slot by asking more.
        let connection = http1::Builder::new()
            .keep_alive(false)
            .timer(TokioTimer::new())
            .header_read_timeout(READ_TIMEOUT)
            .max_buf_size(HEAD_BYTES)
            .serve_connection(TokioIo::new(stream), routes);
        tokio::spawn(async move {
            if let Err(error) = connection.await {
                tracing::debug!(%peer, %error, "an HTTP connection broke");
            }
            drop(slot);
        });
    }
}
