//! YAML reads the version `3.10` as the number 3.1. A second pass puts back what was typed.

use std::fmt;

use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize as _, Deserializer};
use serde_json::Value;

/// Turns each decimal that would not print as it was typed into text.
pub(super) struct AsTyped<'a>(pub(super) &'a mut Value);

impl<'de> DeserializeSeed<'de> for AsTyped<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, yaml: D) -> Result<(), D::Error> {
        match &self.0 {
            Value::Array(_) | Value::Object(_) => yaml.deserialize_any(self),
            Value::Number(number) if number.is_f64() => {
                let typed = String::deserialize(yaml)?;
                // Jinja prints no exponent.
                if typed != number.to_string() || typed.contains('e') {
                    *self.0 = typed.into();
                }
                Ok(())
            }
            _ => IgnoredAny::deserialize(yaml).map(drop),
        }
    }
}

impl<'de> Visitor<'de> for AsTyped<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("what the first pass read")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        for item in self.0.as_array_mut().into_iter().flatten() {
            list.next_element_seed(AsTyped(item))?;
        }
        list.next_element::<IgnoredAny>().map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let mut values = self.0.as_object_mut().into_iter().flat_map(|map| map.values_mut());
        while map.next_key::<IgnoredAny>()?.is_some() {
            map.next_value_seed(AsTyped(values.next().unwrap_or(&mut Value::Null)))?;
        }
        Ok(())
    }
}
