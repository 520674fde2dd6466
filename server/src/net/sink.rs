//! What the network hands its connections and their packets to.

use crate::{ConnId, Host};
use secondwind_protocol::{Name, Packet};
use std::net::IpAddr;
use std::time::Duration;

/// A host, or the router above many. The methods are those of [`Host`].
pub(crate) trait PacketSink {
    fn connect_from(&mut self, ip: IpAddr) -> ConnId;
    fn set_round_trip(&mut self, conn: ConnId, round_trip: Duration);
    fn receive(&mut self, conn: ConnId, packet: Packet);
    fn name_on(&self, conn: ConnId) -> Option<Name>;
}

impl PacketSink for Host {
    fn connect_from(&mut self, ip: IpAddr) -> ConnId {
        Host::connect_from(self, ip)
    }

    fn set_round_trip(&mut self, conn: ConnId, round_trip: Duration) {
        Host::set_round_trip(self, conn, round_trip);
    }

    fn receive(&mut self, conn: ConnId, packet: Packet) {
        Host::receive(self, conn, packet);
    }

    fn name_on(&self, conn: ConnId) -> Option<Name> {
        Host::name_on(self, conn)
    }
}
