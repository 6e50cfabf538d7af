//! Brings a database's schema up to date.

use sqlx::SqlSafeStr;
use sqlx::migrate::{AppliedMigration, Migrate, MigrateError, Migration, MigrationType, Migrator};

use crate::domain::excerpt;
use crate::store::OpenError;
use crate::store::error::message_of;

const TABLE: &str = "_sqlx_migrations";

/// The files of `migrations/ENGINE`, in order. A released one is never edited: its checksum is stored.
macro_rules! migrations {
    ($engine:literal) => {
        migrations!($engine: "0001_games", "0002_jobs", "0003_archive", "0004_accounts", "0005_tournaments", "0006_imports", "0007_change_log", "0008_review_queue", "0009_admins", "0010_renamings", "0011_scopes", "0012_webhooks", "0013_messages", "0014_corrections", "0015_books")
    };
    ($engine:literal: $($file:literal),*) => {
        migrator(&[$(($file, include_str!(concat!("../../../migrations/", $engine, "/", $file, ".sql")))),*])
    };
}

pub fn for_sqlite() -> Migrator {
    migrations!("sqlite")
}

pub fn for_postgres() -> Migrator {
    migrations!("postgres")
}

/// Not `sqlx::migrate!`, which compiles both drivers a second time and misses a new file.
fn migrator(files: &[(&'static str, &'static str)]) -> Migrator {
    let migration = |(&(file, sql), version): (&(&'static str, &'static str), i64)| {
        let name = file.split_once('_').map_or(file, |(_, name)| name);
        Migration::new(
            version,
            name.into(),
            MigrationType::Simple,
            sql.into_sql_str(),
            false,
        )
    };
    Migrator::with_migrations(files.iter().zip(1..).map(migration).collect())
}

/// Empty if there is no list of them yet.
pub async fn applied(connection: &mut impl Migrate) -> Vec<AppliedMigration> {
    let applied = connection.list_applied_migrations(TABLE).await;
    applied.unwrap_or_default()
}

/// `tables` are those that the database has. The caller lists them first, so that any which another
/// server is creating have their migration on record by now. `database` names it, for an error.
pub async fn run(
    migrator: Migrator,
    connection: &mut impl Migrate,
    tables: &[String],
    database: &str,
) -> Result<(), OpenError> {
    let failed = OpenError::about(database);
    let foreign = |table: &str| {
        failed(&format_args!(
            "its table {} belongs to another program; give Plyboard a database of its own",
            excerpt(table)
        ))
    };
    let applied = match connection.list_applied_migrations(TABLE).await {
        Err(error) if tables.iter().any(|table| table == TABLE) => return Err(failed(&error)),
        applied => applied.unwrap_or_default(),
    };
    let is_ours = |done: &&AppliedMigration| {
        (migrator.iter()).any(|ours| ours.version == done.version && ours.checksum == done.checksum)
    };
    match applied.iter().filter(is_ours).count() {
        // Even with nothing to do, sqlx would need the right to create tables.
        ours if ours == applied.len() && ours == migrator.iter().count() => return Ok(()),
        0 if !applied.is_empty() => return Err(foreign(TABLE)),
        _ => {}
    }
    // A database that is ours already may be shared, unless a migration to come needs the same name.
    let is_in_the_way = |table: &&String| {
        let creation = format!("CREATE TABLE {table} (");
        let mut all = migrator.iter();
        let creator = all.find(|migration| migration.sql.as_str().contains(&creation));
        match creator {
            Some(creator) => applied.iter().all(|done| done.version != creator.version),
            None => applied.is_empty() && *table != TABLE,
        }
    };
    if let Some(table) = tables.iter().find(is_in_the_way) {
        return Err(foreign(table));
    }
    let migrated = migrator.run_direct(None, connection, false).await;
    migrated.map_err(|error| match error {
        MigrateError::VersionMissing(found) => OpenError::NewerSchema {
            database: database.into(),
            found,
        },
        MigrateError::VersionMismatch(_) => {
            failed(&"its schema was not made by a release of Plyboard")
        }
        MigrateError::Execute(cause) => failed(&message_of(&cause)),
        MigrateError::ExecuteMigration(cause, version) => failed(&format!(
            "migration {version} failed: {}",
            message_of(&cause)
        )),
        other => failed(&other),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::db::{Statement, testing};

    #[test]
    fn every_migration_file_is_listed() {
        for (engine, migrator) in [("sqlite", for_sqlite()), ("postgres", for_postgres())] {
            let folder = format!("{}/migrations/{engine}", env!("CARGO_MANIFEST_DIR"));
            assert_eq!(
                std::fs::read_dir(folder).unwrap().count(),
                migrator.iter().count()
            );
        }
    }

    #[tokio::test]
    #[ignore = "needs PLYBOARD_TEST_POSTGRES"]
    async fn both_schemas_have_the_same_tables_columns_and_indexes() {
        let queries = [
            "SELECT t.name || '.' || c.name || ' ' || replace(replace(lower(c.type), 'integer', 'bigint'), 'blob', 'bytea') || ' ' || \
             CASE WHEN c.\"notnull\" OR c.pk THEN 'NO' ELSE 'YES' END AS item \
             FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' \
             UNION SELECT name FROM sqlite_schema WHERE type = 'index' AND sql IS NOT NULL",
            "SELECT table_name || '.' || column_name || ' ' || data_type || ' ' || is_nullable AS item \
             FROM information_schema.columns WHERE table_schema = 'public' UNION SELECT indexname::text \
             FROM pg_indexes WHERE schemaname = 'public' AND indexname NOT IN (SELECT conname FROM pg_constraint)",
        ];
        let mut schemas = Vec::new();
        for ((db, _home), query) in testing::databases().await.into_iter().zip(queries) {
            let rows = db.rows(Statement::new(query)).await.unwrap();
            let mut items: Vec<String> = rows.iter().map(|row| row.get("item").unwrap()).collect();
            items.retain(|item| !item.starts_with("_sqlx"));
            items.sort();
            schemas.push(items);
        }
        assert!(schemas[0].contains(&"games.id text NO".into()));
        assert_eq!(schemas[0], schemas[1]);
    }
}
