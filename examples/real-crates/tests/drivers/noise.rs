//! A Noise handshake in snow: typestate, and a goal that random sequences seldom reach.

use pac_runtime::{Action, pac_adequate};
use snow::{Builder, Error, HandshakeState, TransportState};

#[derive(Action, Clone, Copy, Debug)]
pub enum Side {
    Initiator,
    Responder,
}

#[derive(Action, Clone, Copy, Debug)]
pub enum Call {
    /// This side writes a message, and the other reads it.
    Send(Side),
    EnterTransport(Side),
}

enum Phase {
    Handshake(Box<HandshakeState>),
    Transport(Box<TransportState>),
}

/// A peer is `None` once a failed `into_transport_mode` has consumed it.
pub struct Peers {
    initiator: Option<Phase>,
    responder: Option<Phase>,
}

impl Default for Peers {
    fn default() -> Self {
        let builder = || Builder::new("Noise_NN_25519_ChaChaPoly_SHA256".parse().unwrap());
        let start = |state: Result<_, Error>| Some(Phase::Handshake(Box::new(state.unwrap())));
        Self {
            initiator: start(builder().build_initiator()),
            responder: start(builder().build_responder()),
        }
    }
}

fn send(from: &mut Phase, to: &mut Phase) -> Result<(), Error> {
    let (mut wire, mut payload) = ([0; 128], [0; 128]);
    let length = match from {
        Phase::Handshake(state) => state.write_message(&[], &mut wire),
        Phase::Transport(state) => state.write_message(&[], &mut wire),
    }?;
    match to {
        Phase::Handshake(state) => state.read_message(&wire[..length], &mut payload),
        Phase::Transport(state) => state.read_message(&wire[..length], &mut payload),
    }?;
    Ok(())
}

fn enter_transport(peer: &mut Option<Phase>) -> Option<Result<(), Error>> {
    let Phase::Handshake(state) = peer.take_if(|phase| matches!(phase, Phase::Handshake(_)))?
    else {
        return None;
    };
    Some(state.into_transport_mode().map(|state| *peer = Some(Phase::Transport(Box::new(state)))))
}

#[pac_adequate(min_states = 13)]
pub fn session(peers: &mut Peers, call: Call) -> Option<Result<(), Error>> {
    let Peers { initiator, responder } = peers;
    match call {
        Call::Send(Side::Initiator) => Some(send(initiator.as_mut()?, responder.as_mut()?)),
        Call::Send(Side::Responder) => Some(send(responder.as_mut()?, initiator.as_mut()?)),
        Call::EnterTransport(Side::Initiator) => enter_transport(initiator),
        Call::EnterTransport(Side::Responder) => enter_transport(responder),
    }
}

/// `min_states` above depends on this: the driver can reach transport mode on both sides.
#[test]
fn both_peers_talk_in_transport_mode_after_the_handshake() {
    let round_trip = [Call::Send(Side::Initiator), Call::Send(Side::Responder)];
    let switch = [Call::EnterTransport(Side::Initiator), Call::EnterTransport(Side::Responder)];
    let mut peers = Peers::default();
    for call in [round_trip, switch, round_trip].concat() {
        assert_eq!(session(&mut peers, call), Some(Ok(())), "{call:?}");
    }
}
