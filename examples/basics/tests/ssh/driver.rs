use pac_examples::ssh::Direction::{Receive, Send};
use pac_examples::ssh::{Client, Unexpected};
use pac_runtime::Action;

#[derive(Action, Clone, Copy, Debug)]
pub enum Op {
    Connect,
    SendVersion,
    RecvVersion,
    SendKexInit,
    RecvKexInit,
    SendDhInit,
    RecvDhReply,
    SendNewKeys,
    RecvNewKeys,
    SendServiceRequest,
    RecvServiceAccept,
    SendAuthRequest,
    RecvAuthFailure,
    RecvAuthSuccess,
    OpenChannel,
    Data,
    CloseChannel,
    Disconnect,
}

pub fn apply(client: &mut Client, op: Op) -> Result<(), Unexpected> {
    match op {
        Op::Connect => client.connect(),
        Op::SendVersion => client.version(Send),
        Op::RecvVersion => client.version(Receive),
        Op::SendKexInit => client.kex_init(Send),
        Op::RecvKexInit => client.kex_init(Receive),
        Op::SendDhInit => client.send_dh_init(),
        Op::RecvDhReply => client.receive_dh_reply(),
        Op::SendNewKeys => client.new_keys(Send),
        Op::RecvNewKeys => client.new_keys(Receive),
        Op::SendServiceRequest => client.send_service_request(),
        Op::RecvServiceAccept => client.receive_service_accept(),
        Op::SendAuthRequest => client.send_auth_request(),
        Op::RecvAuthFailure => client.receive_auth_result(false),
        Op::RecvAuthSuccess => client.receive_auth_result(true),
        Op::OpenChannel => client.open_channel(),
        Op::Data => client.send_data(),
        Op::CloseChannel => client.close_channel(),
        Op::Disconnect => client.disconnect(),
    }
}

pub fn apply_all(ops: &[Op]) -> Result<(), Unexpected> {
    let mut client = Client::default();
    ops.iter().try_for_each(|op| apply(&mut client, *op))
}
