//! A statement that runs on either database.

use std::fmt::Write;

use futures_util::TryStreamExt;
use futures_util::stream::BoxStream;
use sqlx::error::BoxDynError;
use sqlx::postgres::{PgArguments, PgQueryResult};
use sqlx::sqlite::{SqliteArguments, SqliteQueryResult};
use sqlx::{Arguments, AssertSqlSafe, Either, Executor, PgConnection, SqliteConnection};

use super::{Record, Row, Value};

/// SQLite compiles a statement for each number of rows. It keeps a large one only for a multiple
/// of this, since the others would crowd its cache and seldom come again.
const ROUND_ROWS: usize = 64;
/// The cells in a table that SQLite always keeps, and in a piece of one that is larger.
const SMALL_TABLE_CELLS: usize = 1280;

#[derive(Clone, Debug)]
enum Argument {
    One(Value),
    Table {
        names: Vec<&'static str>,
        cells: Vec<Value>,
    },
}

/// SQL with a `?` for each argument. The text can only come from literals, so no input can become SQL.
#[derive(Clone, Debug, Default)]
pub struct Statement {
    text: String,
    arguments: Vec<Argument>,
    is_by_index: bool,
}

/// What running a statement gave.
#[derive(Default)]
pub struct Done {
    pub rows: Vec<Row>,
    /// The number of rows that an `UPDATE` or a `DELETE` changed.
    pub changed: usize,
}

impl Done {
    async fn gather<Count, Found>(
        mut steps: BoxStream<'_, sqlx::Result<Either<Count, Found>>>,
        changed: fn(&Count) -> u64,
        row: fn(Found) -> Row,
    ) -> sqlx::Result<Done> {
        let mut done = Done::default();
        while let Some(step) = steps.try_next().await? {
            match step {
                Either::Left(count) => done.changed = changed(&count) as usize,
                Either::Right(found) => done.rows.push(row(found)),
            }
        }
        Ok(done)
    }
}

impl Statement {
    /// With the widest table's 15 columns, this stays well under SQLite's 32,766 arguments.
    pub const MAX_ROWS: usize = 1000;

    pub fn rows_on_sqlite<R: Record>() -> usize {
        (SMALL_TABLE_CELLS / R::columns().len() / ROUND_ROWS).max(1) * ROUND_ROWS
    }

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

    /// Writes the names of a record's columns.
    pub fn columns<R: Record>(mut self) -> Statement {
        self.text.push_str(&R::columns().join(", "));
        self
    }

    /// Binds a subquery of 1 to [`Statement::MAX_ROWS`] rows.
    pub fn table<R: Record>(self, rows: &[R]) -> Statement {
        let names = R::columns();
        let mut cells = Vec::with_capacity(names.len() * rows.len());
        for row in rows {
            row.write(&mut cells);
        }
        self.cells(names, cells)
    }

    /// A table, row after row.
    pub(super) fn cells(mut self, names: Vec<&'static str>, cells: Vec<Value>) -> Statement {
        self.arguments.push(Argument::Table { names, cells });
        self
    }

    /// Binds a one-column table, as for `IN ?`.
    pub fn list(mut self, values: impl IntoIterator<Item = impl Into<Value>>) -> Statement {
        self.arguments.push(Argument::Table {
            names: vec!["item"],
            cells: values.into_iter().map(Into::into).collect(),
        });
        self
    }

    /// For a query that is written for one plan, an index and nested loops, where Postgres would
    /// choose another: its statistics lag behind a table that fills fast, and it has none for a bound
    /// table. In a transaction this holds from here on.
    pub fn by_index(mut self) -> Statement {
        self.is_by_index = true;
        self
    }

    pub(super) fn is_by_index(&self) -> bool {
        self.is_by_index
    }

    pub(super) async fn fetch_sqlite(
        self,
        connection: &mut SqliteConnection,
    ) -> sqlx::Result<Done> {
        let worth_caching = self.arguments.iter().all(|argument| match argument {
            Argument::One(_) => true,
            Argument::Table { names, cells } => {
                cells.len() <= SMALL_TABLE_CELLS
                    || cells.len().is_multiple_of(names.len() * ROUND_ROWS)
            }
        });
        let (text, arguments) = self.render(push_for_sqlite)?;
        let query = sqlx::query_with(text, arguments).persistent(worth_caching);
        Done::gather(
            connection.fetch_many(query),
            SqliteQueryResult::rows_affected,
            Row::Sqlite,
        )
        .await
    }

    pub(super) async fn fetch_postgres(self, connection: &mut PgConnection) -> sqlx::Result<Done> {
        let (text, arguments) = self.render(push_for_postgres)?;
        // Without arguments, several statements can go in one round trip.
        let steps = match arguments.len() {
            0 => connection.fetch_many(sqlx::raw_sql(text)),
            _ => connection.fetch_many(sqlx::query_with(text, arguments)),
        };
        Done::gather(steps, PgQueryResult::rows_affected, Row::Postgres).await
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
            // SQLite may plan by the value of a bare argument, and then compiles the statement again at each run.
            text.push_str("+?");
            vec![value]
        }
        Argument::Table { names, cells } => {
            let width = names.len();
            let named = |(name, place)| format!("column{place} AS {name}");
            let names: Vec<_> = names.iter().zip(1..).map(named).collect();
            let row = format!("({}?)", "?,".repeat(width - 1));
            let more_rows = (cells.len() / width)
                .checked_sub(1)
                .ok_or("a table has no row")?;
            write!(
                text,
                "(SELECT {} FROM (VALUES {row}{}))",
                names.join(","),
                format!(",{row}").repeat(more_rows)
            )?;
            cells
        }
    };
    bound.reserve(values.len(), 0);
    values.into_iter().try_for_each(|value| match value {
        Value::Int(number) => bound.add(number),
        Value::Text(text) => bound.add(text),
        Value::Bytes(bytes) => bound.add(bytes),
    })
}

/// A table goes as an array for each column, so that every size is the same prepared statement.
fn push_for_postgres(
    text: &mut String,
    bound: &mut PgArguments,
    argument: Argument,
) -> Result<(), BoxDynError> {
    let (names, cells) = match argument {
        Argument::One(value) => {
            match value {
                Value::Int(number) => bound.add(number),
                Value::Text(text) => bound.add(text),
                Value::Bytes(bytes) => bound.add(bytes),
            }?;
            return Ok(write!(text, "${}", bound.len())?);
        }
        Argument::Table { names, cells } => (names, cells),
    };
    let width = names.len();
    let mut columns = vec![(Vec::new(), Vec::new(), Vec::new()); width];
    for (index, cell) in cells.into_iter().enumerate() {
        match cell {
            Value::Int(number) => columns[index % width].0.push(number),
            Value::Text(text) => columns[index % width].1.push(text),
            Value::Bytes(bytes) => columns[index % width].2.push(bytes),
        }
    }
    let mut arrays = Vec::new();
    for (numbers, texts, bytes) in columns {
        match (texts.is_empty(), bytes.is_empty()) {
            (false, _) => bound.add(texts)?,
            (_, false) => bound.add(bytes)?,
            _ => bound.add(numbers)?,
        }
        arrays.push(format!("${}", bound.len()));
    }
    let (arrays, names) = (arrays.join(","), names.join(","));
    Ok(write!(
        text,
        "(SELECT * FROM unnest({arrays}) AS bound({names}))"
    )?)
}
