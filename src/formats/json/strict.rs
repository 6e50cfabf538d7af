//! Field readers for `deserialize_with` that refuse what serde would let through: an array in place
//! of an object, and a name that comes twice in a map.

use std::fmt;
use std::marker::PhantomData;

use indexmap::IndexMap;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::domain::excerpt;

type Named<T> = Option<IndexMap<String, T>>;

pub fn object<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<Option<T>, D::Error> {
    Ok(Option::deserialize(from)?.map(|Object(value)| value))
}

pub fn map<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<Named<T>, D::Error> {
    Ok(Option::deserialize(from)?.map(|Unique(map)| map))
}

pub fn map_of_objects<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<Named<Option<T>>, D::Error> {
    let unwrap = |(name, value): (_, Option<Object<T>>)| (name, value.map(|Object(value)| value));
    Ok(map(from)?.map(|map| map.into_iter().map(unwrap).collect()))
}

struct Object<T>(T);
struct Unique<T>(IndexMap<String, T>);
struct Reader<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Reader::<Self>(PhantomData))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Reader<Object<T>> {
    type Value = Object<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Object<T>, A::Error> {
        T::deserialize(MapAccessDeserializer::new(fields)).map(Object)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Unique<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Reader::<Self>(PhantomData))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Reader<Unique<T>> {
    type Value = Unique<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Unique<T>, A::Error> {
        let mut map = IndexMap::new();
        while let Some(name) = entries.next_key::<String>()? {
            if map.contains_key(&name) {
                return Err(Error::custom(format_args!(
                    "`{}` comes twice",
                    excerpt(&name)
                )));
            }
            map.insert(name, entries.next_value()?);
        }
        Ok(Unique(map))
    }
}
