//! The service spells a connector's UUID as `mcpsrv_01` and a base58 number.

use uuid::Uuid;

const TAG_AND_VERSION: &str = "mcpsrv_01";
const MAX_DIGITS: usize = 22;

/// The UUID in a tagged id. A plain UUID stands for itself.
pub(super) fn connector_uuid(id: &str) -> Option<Uuid> {
    let Some(digits) = id.strip_prefix(TAG_AND_VERSION) else {
        return id.parse().ok();
    };
    if !(1..=MAX_DIGITS).contains(&digits.len()) {
        return None;
    }
    // bs58 turns each padding `1` into a zero byte, so the bytes are read as a number.
    let bytes = bs58::decode(digits).into_vec().ok()?;
    let number = bytes
        .into_iter()
        .try_fold(0_u128, |number, byte| number.checked_mul(256)?.checked_add(byte.into()))?;
    Some(Uuid::from_u128(number))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{fuzz, samples, vectors};

    #[test]
    fn every_vector_decodes_or_is_refused() {
        for row in vectors("tagged-ids") {
            let decoded = connector_uuid(row["id"].as_str().unwrap()).map(|id| id.to_string());
            assert_eq!(decoded.as_deref(), row["uuid"].as_str(), "{row}");
        }
    }

    #[test]
    fn fuzz_tagged_ids() {
        fuzz(samples("tagged-ids", "id"), |id| {
            let Some(uuid) = connector_uuid(id) else { return false };
            if let Some(digits) = id.strip_prefix(TAG_AND_VERSION) {
                let encoded = bs58::encode(uuid.as_bytes()).into_string();
                assert_eq!(encoded.trim_start_matches('1'), digits.trim_start_matches('1'));
            } else {
                assert!(id.to_lowercase().replace('-', "").contains(&uuid.simple().to_string()));
            }
            true
        });
    }
}
