//! Names and ids that are derived from content, and so are the same on every machine.

use sha2::{Digest as _, Sha256};
use uuid::Uuid;

/// The SHA-256 of some bytes, in hexadecimal.
pub(crate) fn hex(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The first half of the SHA-256 of some bytes.
pub(crate) fn number(bytes: &[u8]) -> u128 {
    let digest = Sha256::digest(bytes);
    u128::from_be_bytes(std::array::from_fn(|index| digest[index]))
}

/// Shaped like a random UUID, but always the same for one seed.
pub(crate) fn uuid(seed: &str) -> Uuid {
    uuid::Builder::from_random_bytes(number(seed.as_bytes()).to_be_bytes()).into_uuid()
}
