//! A statement that runs on either database.

use std::fmt::Write;

use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{
    Database, Decode, PgConnection, Postgres, QueryBuilder, Row as _, Sqlite, SqliteConnection,
    Type,
};

use super::{GameKey, StoreError};

/// The schema has only these two types. A null keeps its type, because Postgres asks for it.
#[derive(Clone, Debug)]
pub enum Value {
    Int(Option<i64>),
    Text(Option<String>),
}

macro_rules! values_from {
    ($($source:ty => |$from:ident| $value:expr,)*) => {
        $(impl From<$source> for Value {
            fn from($from: $source) -> Value {
                $value
            }
        })*
    };
}

values_from! {
    i64 => |number| Value::Int(Some(number)),
    u32 => |number| Value::Int(Some(number.into())),
    GameKey => |key| Value::Int(Some(key.0)),
    Option<i64> => |number| Value::Int(number),
    &str => |text| Value::Text(Some(text.into())),
    String => |text| Value::Text(Some(text)),
    Option<&str> => |text| Value::Text(text.map(String::from)),
    Option<String> => |text| Value::Text(text),
}

#[derive(Clone, Debug)]
enum Argument {
    One(Value),
    Table { width: usize, cells: Vec<Value> },
}

/// SQL with a `?` for each argument. The text can only come from literals, so no input can become SQL.
#[derive(Clone, Debug, Default)]
pub struct Statement {
    text: String,
    arguments: Vec<Argument>,
}

impl Statement {
    /// With the widest table's 15 columns, this stays well under SQLite's 32,766 arguments.
    pub const MAX_ROWS: usize = 1000;

    pub fn new(sql: &'static str) -> Statement {
        Statement::default().sql(sql)
    }

    pub fn sql(mut self, more: &'static str) -> Statement {
        self.text.push_str(more);
        self
    }

    pub fn append(mut self, more: &Statement) -> Statement {
        self.text.push_str(&more.text);
        self.arguments.extend_from_slice(&more.arguments);
        self
    }

    pub fn bind(mut self, value: impl Into<Value>) -> Statement {
        self.arguments.push(Argument::One(value.into()));
        self
    }

    /// Binds a subquery of 1 to [`Statement::MAX_ROWS`] rows, with columns `column1`, `column2` and so on.
    pub fn table<const WIDTH: usize>(
        mut self,
        rows: impl IntoIterator<Item = [Value; WIDTH]>,
    ) -> Statement {
        self.arguments.push(Argument::Table {
            width: WIDTH,
            cells: rows.into_iter().flatten().collect(),
        });
        self
    }

    /// Binds a one-column table, as for `IN ?`.
    pub fn list(self, values: impl IntoIterator<Item = impl Into<Value>>) -> Statement {
        self.table(values.into_iter().map(|value| [value.into()]))
    }

    pub async fn fetch_sqlite(
        self,
        connection: &mut SqliteConnection,
    ) -> Result<Vec<Row>, sqlx::Error> {
        // Each size of table is a statement of its own, and the large ones would crowd the cache.
        let is_large = |argument: &Argument| matches!(argument, Argument::Table { cells, .. } if cells.len() > 1200);
        let worth_caching = !self.arguments.iter().any(is_large);
        let mut query = self.render(push_for_sqlite)?;
        let rows = query
            .build()
            .persistent(worth_caching)
            .fetch_all(connection)
            .await?;
        Ok(rows.into_iter().map(Row::Sqlite).collect())
    }

    pub async fn fetch_postgres(
        self,
        connection: &mut PgConnection,
    ) -> Result<Vec<Row>, sqlx::Error> {
        let rows = self
            .render(push_for_postgres)?
            .build()
            .fetch_all(connection)
            .await?;
        Ok(rows.into_iter().map(Row::Postgres).collect())
    }

    fn render<DB: Database>(
        self,
        push: fn(&mut QueryBuilder<DB>, Argument),
    ) -> Result<QueryBuilder<DB>, sqlx::Error> {
        // SQLite would take a forgotten argument for NULL.
        if self.text.matches('?').count() != self.arguments.len() {
            return Err(sqlx::Error::InvalidArgument(format!(
                "wrong number of arguments for {}",
                self.text
            )));
        }
        let mut query = QueryBuilder::new(String::with_capacity(self.text.len() * 2));
        let mut arguments = self.arguments.into_iter();
        for piece in self.text.split('?') {
            query.push(piece);
            arguments
                .next()
                .into_iter()
                .for_each(|argument| push(&mut query, argument));
        }
        Ok(query)
    }
}

fn push_for_sqlite(query: &mut QueryBuilder<Sqlite>, argument: Argument) {
    match argument {
        Argument::One(Value::Int(number)) => query.push_bind(number),
        Argument::One(Value::Text(text)) => query.push_bind(text),
        Argument::Table { width, cells } => {
            for (index, cell) in cells.into_iter().enumerate() {
                query.push(match (index, index % width) {
                    (0, _) => "(VALUES (",
                    (_, 0) => "),(",
                    _ => ",",
                });
                push_for_sqlite(query, Argument::One(cell));
            }
            query.push("))")
        }
    };
}

/// A table goes as an array for each column, so that every size is the same prepared statement.
fn push_for_postgres(query: &mut QueryBuilder<Postgres>, argument: Argument) {
    match argument {
        Argument::One(Value::Int(number)) => query.push_bind(number),
        Argument::One(Value::Text(text)) => query.push_bind(text),
        Argument::Table { width, cells } => {
            let mut columns = vec![(Vec::new(), Vec::new()); width];
            for (index, cell) in cells.into_iter().enumerate() {
                match cell {
                    Value::Int(number) => columns[index % width].0.push(number),
                    Value::Text(text) => columns[index % width].1.push(text),
                }
            }
            let mut names = String::new();
            query.push("(SELECT * FROM unnest(");
            for (index, (numbers, texts)) in columns.into_iter().enumerate() {
                let comma = if index == 0 { "" } else { "," };
                let _ = write!(names, "{comma}column{}", index + 1);
                query.push(comma);
                if texts.is_empty() {
                    query.push_bind(numbers)
                } else {
                    query.push_bind(texts)
                };
            }
            query.push(format_args!(") AS bound({names}))"))
        }
    };
}

pub enum Row {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

impl Row {
    pub fn get<'r, T>(&'r self, column: usize) -> Result<T, StoreError>
    where
        T: Decode<'r, Sqlite> + Type<Sqlite> + Decode<'r, Postgres> + Type<Postgres>,
    {
        Ok(match self {
            Row::Sqlite(row) => row.try_get(column),
            Row::Postgres(row) => row.try_get(column),
        }?)
    }

    /// The row of a query that always has one.
    pub fn only(rows: &[Row]) -> Result<&Row, StoreError> {
        rows.first()
            .ok_or_else(|| StoreError::Failed("a table that must have a row is empty".into()))
    }
}
