//! The user's own variables.

use std::sync::Arc;

use indexmap::IndexMap;
use minijinja::Value;
use minijinja::value::{Enumerator, Object};
use serde::{Serialize, Serializer};

use crate::input::value;
use crate::place::Place;

/// Variables in the order in which they were given. This is also the `vars` of a template.
///
/// They are kept in shared layers, of which the later wins, so that each of many templates can add
/// its defaults without a copy of the rest.
#[derive(Clone, Debug, Default)]
pub(crate) struct Vars(Vec<Arc<IndexMap<String, Var>>>);

/// One variable's value, and how it was given.
#[derive(Clone, Debug)]
pub(crate) struct Var {
    pub(crate) value: Value,
    /// Set if the value is from a file.
    pub(crate) place: Option<Place>,
    /// Whether it is one key of a file, which may serve other templates too.
    pub(crate) is_shared: bool,
    /// Whether its declaration states a `type`.
    pub(crate) has_type: bool,
}

impl Var {
    pub(crate) fn new(value: impl Into<Value>) -> Self {
        Self { value: value.into(), place: None, is_shared: false, has_type: false }
    }

    pub(super) fn in_file(value: Value, place: Place) -> Self {
        Self { place: Some(place), is_shared: true, ..Self::new(value) }
    }
}

impl Vars {
    /// One variable for each key, or `None` if `mapping` is no mapping.
    pub(crate) fn of_mapping(mapping: &Value, place: &Place) -> Option<Self> {
        let var =
            |(name, value): (Value, _)| (name.to_string(), Var::in_file(value, place.clone()));
        Some(value::entries(mapping)?.map(var).collect())
    }

    /// Adds variables, which replace those of the same names.
    pub(crate) fn with(mut self, later: Self) -> Self {
        self.0.extend(later.0);
        self
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Var> {
        self.0.iter().rev().find_map(|layer| layer.get(name))
    }

    pub(crate) fn all(&self) -> IndexMap<&str, &Var> {
        let entries = self.0.iter().flat_map(|layer| layer.iter());
        entries.map(|(name, var)| (name.as_str(), var)).collect()
    }
}

impl FromIterator<(String, Var)> for Vars {
    fn from_iter<I: IntoIterator<Item = (String, Var)>>(vars: I) -> Self {
        Self(vec![Arc::new(vars.into_iter().collect())])
    }
}

impl From<&Vars> for Value {
    fn from(vars: &Vars) -> Self {
        Self::from_object(vars.clone())
    }
}

impl Object for Vars {
    fn get_value(self: &Arc<Self>, name: &Value) -> Option<Value> {
        Some(self.get(name.as_str()?)?.value.clone())
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.all().into_keys().map(Value::from).collect())
    }
}

impl Serialize for Vars {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.all().into_iter().map(|(name, var)| (name, &var.value)))
    }
}
