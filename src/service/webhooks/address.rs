//! Which addresses a webhook may reach. Nothing here touches the network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::{IpNet, Ipv4Net, Ipv6Net};
use url::{Host, Url};

use crate::domain::game::Invalid;

const LONGEST_URL: usize = 2000;

pub const NOT_PUBLIC: &str = "The URL's host has no public address. A webhook reaches another address \
    only if the server's operator lists it in PLYBOARD_WEBHOOK_NETWORKS.";

const fn v4(a: u8, b: u8, c: u8, d: u8, prefix: u8) -> Ipv4Net {
    Ipv4Net::new_assert(Ipv4Addr::new(a, b, c, d), prefix)
}

const fn v6(a: u16, b: u16, prefix: u8) -> Ipv6Net {
    Ipv6Net::new_assert(Ipv6Addr::new(a, b, 0, 0, 0, 0, 0, 0), prefix)
}

const RESERVED_V4: [Ipv4Net; 15] = [
    v4(0, 0, 0, 0, 8),        // this network
    v4(10, 0, 0, 0, 8),       // private
    v4(100, 64, 0, 0, 10),    // shared by a carrier
    v4(127, 0, 0, 0, 8),      // loopback
    v4(168, 63, 129, 16, 32), // looks public, but is the host of an Azure machine
    v4(169, 254, 0, 0, 16),   // link-local
    v4(172, 16, 0, 0, 12),    // private
    v4(192, 0, 0, 0, 24),     // protocols
    v4(192, 0, 2, 0, 24),     // documentation
    v4(192, 88, 99, 0, 24),   // 6to4 relays
    v4(192, 168, 0, 0, 16),   // private
    v4(198, 18, 0, 0, 15),    // benchmarks
    v4(198, 51, 100, 0, 24),  // documentation
    v4(203, 0, 113, 0, 24),   // documentation
    v4(224, 0, 0, 0, 3),      // multicast, reserved and broadcast
];

/// Every public IPv6 address is in here.
const GLOBAL_V6: Ipv6Net = v6(0x2000, 0, 3);
const RESERVED_V6: [Ipv6Net; 4] = [
    v6(0x2001, 0, 23),     // protocols, among them Teredo's tunnels to IPv4
    v6(0x2001, 0xdb8, 32), // documentation
    v6(0x2002, 0, 16),     // 6to4's tunnels
    v6(0x3fff, 0, 20),     // documentation
];
/// How a network with only IPv6 reaches the IPv4 address in the last 32 bits.
const NAT64: Ipv6Net = v6(0x64, 0xff9b, 96);

/// Whether `address` is public, or in one of the operator's `exceptions`.
pub fn is_allowed(address: IpAddr, exceptions: &[IpNet]) -> bool {
    let address = address.to_canonical();
    is_public(address) || exceptions.iter().any(|network| network.contains(&address))
}

fn is_public(address: IpAddr) -> bool {
    let v6 = match address {
        IpAddr::V4(v4) => return !RESERVED_V4.iter().any(|network| network.contains(&v4)),
        IpAddr::V6(v6) => v6,
    };
    let embedded = IpAddr::V4(Ipv4Addr::from_bits(v6.to_bits() as u32));
    if NAT64.contains(&v6) {
        return is_public(embedded);
    }
    // An ISATAP tunnel can have any prefix.
    let is_tunnel = matches!(v6.segments(), [.., 0 | 0x200, 0x5efe, _, _]);
    GLOBAL_V6.contains(&v6)
        && !RESERVED_V6.iter().any(|network| network.contains(&v6))
        && (!is_tunnel || is_public(embedded))
}

/// The host, unless it is a name. Parsing has turned every spelling of an address, such as `0x7f.1`, into that address.
pub fn literal(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.into()),
        Host::Domain(_) => None,
    }
}

/// A receiver's URL, in the one spelling that is stored and connected to.
pub fn read_url(typed: &str) -> Result<Url, Invalid> {
    let refuse = |need: &str| Err(Invalid::Request(format!("The field url {need}.")));
    let too_long = || refuse(&format!("has up to {LONGEST_URL} characters"));
    let typed = typed.trim();
    if typed.chars().count() > LONGEST_URL {
        return too_long();
    }
    let mut url = match Url::parse(typed) {
        Ok(url) if ["http", "https"].contains(&url.scheme()) => url,
        Err(url::ParseError::IdnaError) if !typed.is_ascii() => {
            return refuse("needs its host in ASCII, in the form that begins with xn--");
        }
        _ => return refuse("must be a whole URL that begins with https:// or http://"),
    };
    if !url.username().is_empty() || url.password().is_some() {
        return refuse("may have no user name or password. The signature shows who is sending");
    }
    url.set_fragment(None);
    if url.as_str().len() > LONGEST_URL {
        return too_long();
    }
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(host: &str, exceptions: &[IpNet]) -> bool {
        let url = read_url(&format!("http://{host}/hook")).expect(host);
        is_allowed(literal(&url).expect(host), exceptions)
    }

    #[test]
    fn no_spelling_of_an_address_that_is_not_public_is_allowed() {
        let v4 = "0.0.0.0 0.1.2.3 10.0.0.1 10.255.255.255 100.64.0.1 100.127.255.255 127.0.0.1 127.255.0.9 \
            168.63.129.16 169.254.169.254 172.16.0.1 172.31.255.255 192.0.0.192 192.0.2.1 192.88.99.1 192.168.1.1 \
            198.18.0.1 198.19.255.255 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255";
        let odd = "0 127.1 127.0.1 2130706433 0x7f000001 0X7F.1 0177.0.0.1 017700000001 127.0.0.1. \
            %31%32%37.0.0.1 0xa.0x0.0x0.0x1 127.0.0.1:8080";
        let v6 = "[::] [::1] [0:0:0:0:0:0:0:1] [fe80::1] [fec0::1] [fc00::1] [fd00:ec2::254] [ff02::1] [100::1] \
            [2001:db8::1] [2001:2::1] [3fff::1] [5f00::1]";
        let embedding = "[::ffff:127.0.0.1] [::ffff:a9fe:a9fe] [::FFFF:10.0.0.1] [::127.0.0.1] [::8.8.8.8] \
            [::ffff:0:10.0.0.1] [64:ff9b::127.0.0.1] [64:ff9b::a00:1] [64:ff9b:1::808:808] [2002:7f00:1::] \
            [2002:c0a8:101::1] [2001:0:4136:e378:8000:63bf:80ff:fffe] [2a00:1::5efe:10.0.0.1] [2a00:1::200:5efe:7f00:1]";
        for host in [v4, odd, v6, embedding].join(" ").split_whitespace() {
            assert!(!allows(host, &[]), "{host}");
        }
    }

    #[test]
    fn public_addresses_are_allowed_up_to_the_edges_of_the_reserved_ones() {
        let hosts = "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 \
            169.253.255.255 172.15.255.255 172.32.0.0 192.167.255.255 192.169.0.0 198.20.0.0 223.255.255.255 \
            0x8080808 [2001:200::1] [2a00:1::1] [::ffff:8.8.8.8] [64:ff9b::8.8.8.8]";
        for host in hosts.split_whitespace() {
            assert!(allows(host, &[]), "{host}");
        }
    }

    #[test]
    fn an_exception_opens_only_its_own_network() {
        let exceptions = ["10.1.0.0/16", "fd00:1::/64"].map(|network| network.parse().unwrap());
        for host in ["10.1.2.3", "[::ffff:10.1.2.3]", "[fd00:1::9]", "8.8.8.8"] {
            assert!(allows(host, &exceptions), "{host}");
        }
        for host in [
            "10.2.0.1",
            "127.0.0.1",
            "[fd00:2::9]",
            "[64:ff9b::10.1.2.3]",
        ] {
            assert!(!allows(host, &exceptions), "{host}");
        }
    }

    #[test]
    fn a_url_is_tidied_or_refused() {
        let url = read_url(" HTTPS://Bridge.Example:443/a b?c=d#e\r\n").unwrap();
        assert_eq!(url.as_str(), "https://bridge.example/a%20b?c=d");
        let long = format!("https://bridge.example/{}", "é".repeat(400));
        let wrong = "bridge.example/hook file:///etc/passwd ftp://bridge.example http:// http://[fe80::1%25eth0]/ \
            http://1.2.3.4.5/ https://ada:secret@bridge.example/ https://bridge.example@10.0.0.1/";
        for typed in wrong.split_whitespace().chain(["", &long]) {
            assert!(read_url(typed).is_err(), "{typed}");
        }
    }
}
