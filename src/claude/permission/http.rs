//! The loopback listener, which lets only the holder of the token through to an MCP server.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use http_body_util::{BodyExt as _, Full, LengthLimitError, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::AUTHORIZATION;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use rmcp::ServerHandler;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use subtle::ConstantTimeEq as _;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::system::file::MIB;

const BODY_LIMIT: usize = 4 * MIB;
/// A client has this long to send the headers, and as long again for the body.
const TIME_TO_SEND: Duration = Duration::from_secs(10);
const TIME_FOR_LAST_REPLIES: Duration = Duration::from_millis(500);

type Service<S> = StreamableHttpService<S, NeverSessionManager>;

/// Dropping it closes the port.
pub(super) struct Listener(Option<(oneshot::Sender<()>, JoinHandle<()>)>);

impl Listener {
    /// A request must have `authorization` in the header of that name.
    pub(super) fn start(
        server: impl ServerHandler + Clone,
        authorization: Arc<str>,
    ) -> io::Result<(Self, SocketAddr)> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let socket = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)))?;
        let address = socket.local_addr()?;
        // No origin is allowed, so that no web page can call the server.
        let config = StreamableHttpServerConfig::default()
            .enforce_origin_validation()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(BODY_LIMIT);
        let (stop, mut stopped) = oneshot::channel();
        let listen = async move {
            let service = Service::new(move || Ok(server.clone()), Arc::default(), config);
            let serve = |stream| serve(stream, service.clone(), Arc::clone(&authorization));
            let mut connections = JoinSet::new();
            loop {
                tokio::select! {
                    _ = &mut stopped => break,
                    Some(_) = connections.join_next() => {}
                    accepted = socket.accept() => match accepted {
                        Ok((stream, _)) => _ = connections.spawn(serve(stream)),
                        // We are out of file descriptors until some connection times out.
                        Err(_) => sleep(Duration::from_millis(100)).await,
                    },
                }
            }
            drop(socket);
            let _ = timeout(TIME_FOR_LAST_REPLIES, connections.join_all()).await;
        };
        let thread = thread::Builder::new().spawn(move || runtime.block_on(listen))?;
        Ok((Self(Some((stop, thread))), address))
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

async fn serve(stream: TcpStream, service: Service<impl ServerHandler>, authorization: Arc<str>) {
    let respond = service_fn(|request| async {
        match authorize(request, &authorization).await {
            Ok(request) => Ok(service.handle(request).await),
            Err(status) => Response::builder().status(status).body(Default::default()),
        }
    });
    // Each connection carries one request, so that none lies idle or times out just as it is reused.
    let _ = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(TIME_TO_SEND)
        .keep_alive(false)
        .serve_connection(TokioIo::new(stream), respond)
        .await;
}

async fn authorize(
    request: Request<Incoming>,
    authorization: &str,
) -> Result<Request<Full<Bytes>>, StatusCode> {
    let (head, body) = request.into_parts();
    let offered = head.headers.get(AUTHORIZATION).map_or(&[][..], |value| value.as_bytes());
    if !bool::from(offered.ct_eq(authorization.as_bytes())) {
        return Err(StatusCode::UNAUTHORIZED);
    }
    match timeout(TIME_TO_SEND, Limited::new(body, BODY_LIMIT).collect()).await {
        Ok(Ok(body)) => Ok(Request::from_parts(head, Full::new(body.to_bytes()))),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(StatusCode::PAYLOAD_TOO_LARGE),
        Ok(Err(_)) => Err(StatusCode::BAD_REQUEST),
        Err(_) => Err(StatusCode::REQUEST_TIMEOUT),
    }
}
