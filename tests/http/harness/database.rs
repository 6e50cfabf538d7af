use std::path::{Path, PathBuf};

use sqlx::{AssertSqlSafe, Connection, PgConnection, SqliteConnection};
use tempfile::TempDir;

const POSTGRES: &str = "PLYBOARD_TEST_POSTGRES";

/// An empty database and a folder to run in. Both are removed on drop.
pub struct Database {
    pub url: String,
    folder: TempDir,
    /// The URL that created this database, and its name.
    postgres: Option<(String, String)>,
}

impl Database {
    /// On Postgres if the environment names a server, else SQLite.
    pub fn fresh() -> Database {
        match std::env::var(POSTGRES) {
            Ok(url) if !url.is_empty() => Database::postgres(),
            _ => Database::sqlite(),
        }
    }

    pub fn sqlite() -> Database {
        let mut database = Database {
            url: String::new(),
            folder: TempDir::new().unwrap(),
            postgres: None,
        };
        database.url = format!("sqlite://{}", database.sqlite_file().display());
        database
    }

    pub fn postgres() -> Database {
        let admin = super::required_setting(POSTGRES);
        let name = format!("plyboard_test_{:016x}", rand::random::<u64>());
        execute(&admin, &format!("CREATE DATABASE {name}")).unwrap();
        let (address, options) = admin.split_at(admin.find('?').unwrap_or(admin.len()));
        let server: Vec<&str> = address.split('/').take(3).collect();
        Database {
            url: format!("{}/{name}{options}", server.join("/")),
            folder: TempDir::new().unwrap(),
            postgres: Some((admin, name)),
        }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn sqlite_file(&self) -> PathBuf {
        self.folder().join("games.db")
    }

    /// Runs SQL behind the server's back. Gives the number of rows affected.
    pub fn execute(&self, sql: &str) -> u64 {
        execute(&self.url, sql).unwrap()
    }

    /// Every row of every table, as its table's name and its values.
    pub fn dump(&self) -> Vec<String> {
        let selects = if self.postgres.is_some() {
            "SELECT format('SELECT %L || t::text FROM %I t', tablename || ' ', tablename) FROM pg_tables WHERE schemaname = 'public'"
        } else {
            "SELECT format('SELECT concat_ws('' '', %Q, %s) FROM %s', t.name, \
             group_concat(format(iif(c.type = 'BLOB', 'hex(\"%w\")', '\"%w\"'), c.name)), t.name) \
             FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' GROUP BY t.name"
        };
        texts(&self.url, &texts(&self.url, selects).join(" UNION ALL "))
    }

    /// Cuts every connection to this Postgres database and refuses new ones, or allows them again.
    pub fn set_reachable(&self, reachable: bool) {
        let (admin, name) = self.postgres.as_ref().expect("a Postgres database");
        let door = format!("ALTER DATABASE {name} ALLOW_CONNECTIONS {reachable}");
        execute(admin, &door).unwrap();
        if !reachable {
            let sessions = format!("pg_stat_activity WHERE datname = '{name}'");
            let cut = format!("SELECT pg_terminate_backend(pid) FROM {sessions}");
            execute(admin, &cut).unwrap();
        }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Some((admin, name)) = &self.postgres
            && let Err(error) = execute(admin, &format!("DROP DATABASE {name} WITH (FORCE)"))
        {
            eprintln!("could not drop {name}: {error}");
        }
    }
}

fn execute(url: &str, sql: &str) -> sqlx::Result<u64> {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let statement = sqlx::raw_sql(AssertSqlSafe(sql));
    runtime.enable_all().build()?.block_on(async {
        if url.starts_with("sqlite:") {
            let mut connection = SqliteConnection::connect(url).await?;
            let rows = statement.execute(&mut connection).await?.rows_affected();
            connection.close().await.map(|()| rows)
        } else {
            let mut connection = PgConnection::connect(url).await?;
            let rows = statement.execute(&mut connection).await?.rows_affected();
            connection.close().await.map(|()| rows)
        }
    })
}

/// The one column that `sql` selects.
fn texts(url: &str, sql: &str) -> Vec<String> {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let texts = runtime.enable_all().build().unwrap().block_on(async {
        if url.starts_with("sqlite:") {
            let mut connection = SqliteConnection::connect(url).await?;
            sqlx::query_scalar(AssertSqlSafe(sql))
                .fetch_all(&mut connection)
                .await
        } else {
            let mut connection = PgConnection::connect(url).await?;
            sqlx::query_scalar(AssertSqlSafe(sql))
                .fetch_all(&mut connection)
                .await
        }
    });
    texts.unwrap()
}
