//! Rows as structs, bound and read by the names of their columns.

use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{Decode, Postgres, Row as _, Sqlite, Type};

use crate::domain::game::{Damaged, Moment};
use crate::store::{Result, StoreError};

/// The schema has only these three types. A null keeps its type, because Postgres asks for it.
#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Value {
    Int(Option<i64>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
}

/// What one column can hold.
pub trait Column: Sized {
    const NULL: Value;

    fn write(&self) -> Value;

    fn read(value: Value) -> Option<Self>;
}

/// Implements [`Column`], given how a type is written as a [`Value`] and read back.
macro_rules! stored_as {
    ($type:ty as $variant:ident, $write:expr, $read:expr) => {
        impl Column for $type {
            const NULL: Value = Value::$variant(None);

            fn write(&self) -> Value {
                Value::$variant(Some(self).map($write))
            }

            fn read(value: Value) -> Option<Self> {
                match value {
                    Value::$variant(stored) => stored.and_then($read),
                    _ => None,
                }
            }
        }
    };
}

stored_as!(i64 as Int, i64::clone, Some);
stored_as!(u32 as Int, |&number| number.into(), |number| number
    .try_into()
    .ok());
stored_as!(bool as Int, |&is| is.into(), |number| Some(number != 0));
stored_as!(
    f64 as Int,
    |figure| figure.to_bits().cast_signed(),
    |bits| Some(f64::from_bits(bits.cast_unsigned()))
);
stored_as!(Moment as Int, |at| at.0, |ms| Some(Moment(ms)));
stored_as!(String as Text, String::clone, Some);
stored_as!(Vec<u8> as Bytes, Vec::clone, Some);

impl<T: Column> Column for Option<T> {
    const NULL: Value = T::NULL;

    fn write(&self) -> Value {
        self.as_ref().map_or(T::NULL, T::write)
    }

    fn read(value: Value) -> Option<Self> {
        if value == T::NULL {
            return Some(None);
        }
        T::read(value).map(Some)
    }
}

impl<T: Column> From<T> for Value {
    fn from(column: T) -> Value {
        column.write()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value::Text(Some(text.into()))
    }
}

/// A struct whose fields are columns of the same names; or two such, side by side.
pub trait Record {
    fn columns() -> Vec<&'static str>;

    fn write(&self, cells: &mut Vec<Value>);
}

pub trait FromRow: Sized {
    fn read(row: &Row) -> Result<Self>;
}

/// Declares structs with [`Record`] and [`FromRow`]. sqlx derives only the reading half.
macro_rules! records {
    ($($(#[$doc:meta])* $seen:vis struct $name:ident { $($(#[$note:meta])* $shown:vis $field:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug)]
        $seen struct $name {
            $($(#[$note])* $shown $field: $type,)*
        }

        impl $crate::store::db::Record for $name {
            fn columns() -> Vec<&'static str> {
                vec![$(stringify!($field).trim_start_matches("r#")),*]
            }

            fn write(&self, cells: &mut Vec<$crate::store::db::Value>) {
                $(cells.push($crate::store::db::Column::write(&self.$field));)*
            }
        }

        impl $crate::store::db::FromRow for $name {
            fn read(row: &$crate::store::db::Row) -> $crate::store::Result<Self> {
                Ok($name { $($field: row.get(stringify!($field).trim_start_matches("r#"))?,)* })
            }
        }
    )*};
}

impl<A: Record, B: Record> Record for (A, B) {
    fn columns() -> Vec<&'static str> {
        [A::columns(), B::columns()].concat()
    }

    fn write(&self, cells: &mut Vec<Value>) {
        self.0.write(cells);
        self.1.write(cells);
    }
}

impl<R: Record> Record for &R {
    fn columns() -> Vec<&'static str> {
        R::columns()
    }

    fn write(&self, cells: &mut Vec<Value>) {
        R::write(self, cells);
    }
}

pub enum Row {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

impl Row {
    pub fn get<T: Column>(&self, name: &str) -> Result<T> {
        let value = self.value(name, &T::NULL)?;
        Ok(T::read(value).ok_or_else(|| Damaged(format!("its {name} is missing or malformed")))?)
    }

    /// Reads a column of the same type as `like`.
    pub(super) fn value(&self, name: &str, like: &Value) -> Result<Value> {
        Ok(match like {
            Value::Int(_) => Value::Int(self.decode(name)?),
            Value::Text(_) => Value::Text(self.decode(name)?),
            Value::Bytes(_) => Value::Bytes(self.decode(name)?),
        })
    }

    fn decode<'r, T>(&'r self, name: &str) -> sqlx::Result<T>
    where
        T: Decode<'r, Sqlite> + Type<Sqlite> + Decode<'r, Postgres> + Type<Postgres>,
    {
        match self {
            Row::Sqlite(row) => row.try_get(name),
            Row::Postgres(row) => row.try_get(name),
        }
    }

    /// The row of a query that always has one.
    pub fn only(rows: &[Row]) -> Result<&Row> {
        rows.first()
            .ok_or_else(|| StoreError::Failed("a table that must have a row is empty".into()))
    }
}
