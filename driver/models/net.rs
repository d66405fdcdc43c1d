//! IP addresses, as the bytes that they are.

macro_rules! address {
    ($name:ident, $bits:ty, $length:literal) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name {
            octets: [u8; $length],
        }

        impl $name {
            pub fn octets(&self) -> [u8; $length] {
                self.octets
            }
        }

        impl core::hash::Hash for $name {
            fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
                <$bits>::from_ne_bytes(self.octets).hash(state)
            }
        }

        impl From<[u8; $length]> for $name {
            fn from(octets: [u8; $length]) -> Self {
                $name { octets }
            }
        }

        impl From<$bits> for $name {
            fn from(bits: $bits) -> Self {
                $name { octets: bits.to_be_bytes() }
            }
        }

        impl From<$name> for $bits {
            fn from(address: $name) -> Self {
                <$bits>::from_be_bytes(address.octets)
            }
        }
    };
}

address!(Ipv4Addr, u32, 4);
address!(Ipv6Addr, u128, 16);

impl Ipv4Addr {
    pub fn new(a: u8, b: u8, c: u8, d: u8) -> Self {
        Ipv4Addr { octets: [a, b, c, d] }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IpAddr {
    V4(Ipv4Addr),
    V6(Ipv6Addr),
}
