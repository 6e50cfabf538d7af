//! Whole tables, as the schema itself describes them, so that a new one cannot be left out of a copy.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Db, Lane, Statement, Value};
use crate::store::Result;

/// A page of rows grows or shrinks towards this size.
const PAGE_BYTES: usize = 4 << 20;

const SQLITE_COLUMNS: &str = "SELECT t.name AS table_name, c.name AS column_name, lower(c.type) AS data_type, c.pk AS key_place \
    FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' ORDER BY 1, c.pk = 0, c.pk, 2";
const POSTGRES_COLUMNS: &str = "SELECT t.relname::text AS table_name, a.attname::text AS column_name, \
    format_type(a.atttypid, NULL) AS data_type, coalesce(array_position(k.conkey, a.attnum), 0)::bigint AS key_place \
    FROM pg_class t JOIN pg_attribute a ON a.attrelid = t.oid LEFT JOIN pg_constraint k ON k.conrelid = t.oid AND k.contype = 'p' \
    WHERE t.relnamespace = current_schema()::regnamespace AND t.relkind = 'r' AND a.attnum > 0 AND NOT a.attisdropped \
    ORDER BY 1, array_position(k.conkey, a.attnum), a.attname COLLATE \"C\"";

pub struct Table {
    pub name: &'static str,
    /// Those of the primary key come first.
    columns: Vec<&'static str>,
    /// A null of each column's type.
    types: Vec<Value>,
    key_length: usize,
}

/// Stands for some rows, in any order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Digest {
    pub rows: u64,
    sum: u64,
}

impl Db {
    /// It leaks their names, since SQL is made only of text that lives for ever.
    pub async fn tables(&self) -> Result<Vec<Table>> {
        let mut tables = Vec::<Table>::new();
        let select = if self.is_postgres() {
            POSTGRES_COLUMNS
        } else {
            SQLITE_COLUMNS
        };
        for row in self.rows(Statement::new(select)).await? {
            let name: String = row.get("table_name")?;
            if tables.last().is_none_or(|table| table.name != name) {
                tables.push(Table {
                    name: name.leak(),
                    columns: Vec::new(),
                    types: Vec::new(),
                    key_length: 0,
                });
            }
            if let Some(table) = tables.last_mut() {
                table.columns.push(row.get::<String>("column_name")?.leak());
                table.key_length += usize::from(row.get::<i64>("key_place")? > 0);
                table
                    .types
                    .push(match row.get::<String>("data_type")?.as_str() {
                        "text" => Value::Text(None),
                        "blob" | "bytea" => Value::Bytes(None),
                        _ => Value::Int(None),
                    });
            }
        }
        tables
            .retain(|table| !table.name.starts_with("_sqlx") && !table.name.starts_with("sqlite_"));
        Ok(tables)
    }
}

fn list(names: impl IntoIterator<Item = &'static str>) -> Statement {
    let commas = std::iter::once("").chain(std::iter::repeat(", "));
    commas
        .zip(names)
        .fold(Statement::default(), |sql, (comma, name)| {
            sql.sql(comma).sql(name)
        })
}

impl Table {
    pub async fn is_empty(&self, db: &Db) -> Result<bool> {
        let select = Statement::new("SELECT 1 FROM ")
            .sql(self.name)
            .sql(" LIMIT 1");
        Ok(db.rows(select).await?.is_empty())
    }

    pub async fn clear(&self, db: &Db) -> Result<()> {
        let mut tx = db.begin(Lane::General).await?;
        tx.run(Statement::new("DELETE FROM ").sql(self.name))
            .await?;
        tx.commit().await
    }

    /// Reads every row of `from`, and writes it to `to` if that is given.
    pub async fn read(&self, from: &Db, to: Option<&Db>) -> Result<Digest> {
        let (width, key) = (
            self.columns.len(),
            list(self.columns[..self.key_length].to_vec()),
        );
        let (mut digest, mut last, mut size) = (Digest::default(), Vec::new(), 4_usize);
        loop {
            let mut select = Statement::new("SELECT ")
                .append(&list(self.columns.clone()))
                .sql(" FROM ")
                .sql(self.name);
            if !last.is_empty() {
                let marks = list(vec!["?"; self.key_length]);
                select = select
                    .sql(" WHERE (")
                    .append(&key)
                    .sql(") > (")
                    .append(&marks)
                    .sql(")");
                select = last
                    .into_iter()
                    .fold(select, |select, value: Value| select.bind(value));
            }
            let select = select
                .sql(" ORDER BY ")
                .append(&key)
                .sql(" LIMIT ?")
                .bind(size as i64);
            let mut cells = Vec::new();
            for row in from.rows(select.by_index()).await? {
                for (name, like) in self.columns.iter().zip(&self.types) {
                    cells.push(row.value(name, like)?);
                }
            }
            let Some(last_row) = cells.rchunks(width).next() else {
                return Ok(digest);
            };
            last = last_row[..self.key_length].to_vec();
            for row in cells.chunks(width) {
                digest.add(row);
            }
            let bytes: usize = cells.iter().map(Value::bytes).sum();
            size = if bytes > PAGE_BYTES {
                size.div_ceil(2)
            } else {
                (size * 2).min(Statement::MAX_ROWS)
            };
            if let Some(to) = to {
                self.write(to, cells).await?;
            }
        }
    }

    async fn write(&self, to: &Db, cells: Vec<Value>) -> Result<()> {
        let mut tx = to.begin(Lane::General).await?;
        let insert = tx
            .insert_into(self.name)
            .sql(" (")
            .append(&list(self.columns.clone()));
        tx.run(
            insert
                .sql(") SELECT * FROM ? AS new")
                .cells(self.columns.clone(), cells),
        )
        .await?;
        tx.commit().await
    }
}

impl Digest {
    fn add(&mut self, row: &[Value]) {
        let mut hasher = DefaultHasher::new();
        row.hash(&mut hasher);
        (self.rows, self.sum) = (self.rows + 1, self.sum.wrapping_add(hasher.finish()));
    }
}

impl Value {
    fn bytes(&self) -> usize {
        match self {
            Value::Text(Some(text)) => text.len(),
            Value::Bytes(Some(bytes)) => bytes.len(),
            _ => 8,
        }
    }
}
