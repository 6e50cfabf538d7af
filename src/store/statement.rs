//! A statement that runs on either database.

use std::fmt::Write;

use sqlx::error::BoxDynError;
use sqlx::postgres::{PgArguments, PgRow};
use sqlx::sqlite::{SqliteArguments, SqliteRow};
use sqlx::{
    Arguments, AssertSqlSafe, Decode, PgConnection, Postgres, Row as _, Sqlite, SqliteConnection,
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
    /// SQLite compiles a statement for each number of rows. It keeps a large one only for a multiple
    /// of this, since the others would crowd its cache and seldom come again.
    pub const ROUND_ROWS: usize = 64;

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
        let worth_caching = self.arguments.iter().all(|argument| match argument {
            Argument::One(_) => true,
            Argument::Table { width, cells } => {
                cells.len() <= 1200 || cells.len().is_multiple_of(width * Statement::ROUND_ROWS)
            }
        });
        let (text, arguments) = self.render(push_for_sqlite)?;
        let rows = sqlx::query_with(text, arguments)
            .persistent(worth_caching)
            .fetch_all(connection)
            .await?;
        Ok(rows.into_iter().map(Row::Sqlite).collect())
    }

    pub async fn fetch_postgres(
        self,
        connection: &mut PgConnection,
    ) -> Result<Vec<Row>, sqlx::Error> {
        let (text, arguments) = self.render(push_for_postgres)?;
        let rows = sqlx::query_with(text, arguments)
            .fetch_all(connection)
            .await?;
        Ok(rows.into_iter().map(Row::Postgres).collect())
    }

    fn render<Bound: Default>(
        self,
        push: fn(&mut String, &mut Bound, Argument) -> Result<(), BoxDynError>,
    ) -> Result<(AssertSqlSafe<String>, Bound), sqlx::Error> {
        // SQLite would take a forgotten argument for NULL.
        if self.text.matches('?').count() != self.arguments.len() {
            return Err(sqlx::Error::InvalidArgument(format!(
                "wrong number of arguments for {}",
                self.text
            )));
        }
        let (mut text, mut bound) = (String::with_capacity(self.text.len() * 2), Bound::default());
        let mut arguments = self.arguments.into_iter();
        for piece in self.text.split('?') {
            text.push_str(piece);
            if let Some(argument) = arguments.next() {
                push(&mut text, &mut bound, argument).map_err(sqlx::Error::Encode)?;
            }
        }
        Ok((AssertSqlSafe(text), bound))
    }
}

fn push_for_sqlite(
    text: &mut String,
    bound: &mut SqliteArguments,
    argument: Argument,
) -> Result<(), BoxDynError> {
    let values = match argument {
        Argument::One(value) => {
            text.push('?');
            vec![value]
        }
        Argument::Table { width, cells } => {
            let row = format!("({}?)", "?,".repeat(width - 1));
            let more_rows = (cells.len() / width)
                .checked_sub(1)
                .ok_or("a table has no row")?;
            write!(
                text,
                "(VALUES {row}{})",
                format!(",{row}").repeat(more_rows)
            )?;
            cells
        }
    };
    bound.reserve(values.len(), 0);
    values.into_iter().try_for_each(|value| match value {
        Value::Int(number) => bound.add(number),
        Value::Text(text) => bound.add(text),
    })
}

/// A table goes as an array for each column, so that every size is the same prepared statement.
fn push_for_postgres(
    text: &mut String,
    bound: &mut PgArguments,
    argument: Argument,
) -> Result<(), BoxDynError> {
    let (width, cells) = match argument {
        Argument::One(value) => {
            match value {
                Value::Int(number) => bound.add(number),
                Value::Text(text) => bound.add(text),
            }?;
            return Ok(write!(text, "${}", bound.len())?);
        }
        Argument::Table { width, cells } => (width, cells),
    };
    let mut columns = vec![(Vec::new(), Vec::new()); width];
    for (index, cell) in cells.into_iter().enumerate() {
        match cell {
            Value::Int(number) => columns[index % width].0.push(number),
            Value::Text(text) => columns[index % width].1.push(text),
        }
    }
    let (mut arrays, mut names) = (Vec::new(), Vec::new());
    for ((numbers, texts), column) in columns.into_iter().zip(1..) {
        if texts.is_empty() {
            bound.add(numbers)?;
        } else {
            bound.add(texts)?;
        }
        arrays.push(format!("${}", bound.len()));
        names.push(format!("column{column}"));
    }
    let [arrays, names] = [arrays, names].map(|list| list.join(","));
    Ok(write!(
        text,
        "(SELECT * FROM unnest({arrays}) AS bound({names}))"
    )?)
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
