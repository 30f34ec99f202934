//! Readers for serde: of a template's values, and of a struct that must be written as an object.

use std::fmt;
use std::marker::PhantomData;

use minijinja::Value;
use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::explain::invalid;
use crate::error::Problem;
use crate::input::value::Mapping;
use crate::text;

/// Any JSON value. Unlike Jinja's own reader, this one builds a compact [`Mapping`] for an object.
pub(crate) struct Data(pub(crate) Value);

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        Keys::AsWritten.deserialize(json).map(Self)
    }
}

/// Reads any value, and says what becomes of its keys at every depth.
#[derive(Clone, Copy)]
pub(super) enum Keys<'a> {
    AsWritten,
    /// The keys inside the top-level keys `verbatim` stay as written.
    LowerCase {
        verbatim: &'a [&'a str],
    },
}

impl<'de> DeserializeSeed<'de> for Keys<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Value, D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Keys<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(().into())
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(number.into())
    }

    /// serde_json rounds an integer beyond 64 bits to a float, which would print other digits.
    fn visit_f64<E: Error>(self, number: f64) -> Result<Value, E> {
        if number <= i64::MIN as f64 || number >= u64::MAX as f64 {
            let message = "this number is too large to be kept exactly";
            return Err(invalid(Problem::new(message, "put it in quotes")));
        }
        Ok(number.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(self)? {
            items.push(item);
        }
        Ok(Value::from_object(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Value, A::Error> {
        let mut mapping = Mapping::new();
        while let Some(Data(key)) = object.next_key()? {
            let Self::LowerCase { verbatim } = self else {
                mapping.insert(key, object.next_value_seed(self)?);
                continue;
            };
            let key = key.to_string().to_ascii_lowercase();
            let inside = match verbatim.contains(&key.as_str()) {
                true => Self::AsWritten,
                false => Self::LowerCase { verbatim: &[] },
            };
            if mapping.insert(key.as_str().into(), object.next_value_seed(inside)?).is_some() {
                return Err(Error::custom(format!("duplicate field {}", text::cited(&key))));
            }
        }
        Ok(mapping.into())
    }
}

/// A struct that is read only from an object. Left to itself, serde would also take a list of its
/// fields.
pub(crate) struct Object<T>(pub(crate) T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_map(Fields(PhantomData)).map(Self)
    }
}

struct Fields<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Fields<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map))
    }
}
