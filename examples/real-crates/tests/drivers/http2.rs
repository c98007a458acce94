//! One h2 stream, seen from both ends: an async driver on tokio with paused time.

use bytes::Bytes;
use h2::client::{ResponseFuture, SendRequest};
use h2::server::SendResponse;
use h2::{Reason, RecvStream, SendStream};
use http::{Request, Response};
use pac_runtime::{Action, pac_adequate};
use std::time::Duration;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::oneshot;

#[derive(Action, Clone, Copy, Debug)]
pub enum Call {
    Upload,
    FinishUpload,
    Cancel,
    SendHeaders,
    FinishDownload,
    Reject,
}

/// A request that the server has accepted.
pub struct Exchange {
    upload: SendStream<Bytes>,
    responder: SendResponse<Bytes>,
    download: Option<SendStream<Bytes>>,
    /// Dropping these would tell the other end that nobody is listening.
    _listeners: (SendRequest<Bytes>, ResponseFuture, Request<RecvStream>),
}

pub fn paused() -> Runtime {
    Builder::new_current_thread().enable_time().start_paused(true).build().unwrap()
}

pub async fn open() -> Exchange {
    let (near, far) = tokio::io::duplex(4096);
    let (hand_over, accepted) = oneshot::channel();
    tokio::spawn(async move {
        let mut server = h2::server::handshake(far).await.unwrap();
        hand_over.send(server.accept().await.unwrap().unwrap()).unwrap();
        // Waiting for a second request keeps the connection running.
        server.accept().await;
    });
    let (mut client, connection) = h2::client::handshake(near).await.unwrap();
    tokio::spawn(connection);
    let request = Request::put("http://localhost/file").body(()).unwrap();
    let (response, upload) = client.send_request(request, false).unwrap();
    let (request, responder) = accepted.await.unwrap();
    Exchange { upload, responder, download: None, _listeners: (client, response, request) }
}

#[pac_adequate(runtime = paused, init = open().await, min_states = 7)]
pub async fn stream(exchange: &mut Exchange, call: Call) -> Option<Result<(), h2::Error>> {
    let Exchange { upload, responder, download, .. } = exchange;
    let mut result = Ok(());
    match call {
        Call::Upload => result = upload.send_data(Bytes::from("chunk"), false),
        Call::FinishUpload => result = upload.send_data(Bytes::new(), true),
        Call::Cancel => upload.send_reset(Reason::CANCEL),
        Call::SendHeaders => {
            let sent = responder.send_response(Response::new(()), false);
            result = sent.map(|body| *download = Some(body));
        }
        Call::FinishDownload => result = download.as_mut()?.send_data(Bytes::new(), true),
        Call::Reject => responder.send_reset(Reason::REFUSED_STREAM),
    }
    // A paused clock moves only when every task is idle, so all frames arrive before the next step.
    tokio::time::sleep(Duration::from_millis(1)).await;
    Some(result)
}
