//! The files of a KubeEdge node: `edgecore.yaml`, and the SQLite store `edgecore.db`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use crate::base::fault::{Fault, FaultKind};
use crate::base::files::{Files, Gzip};
use crate::base::paths::relative_path;
use crate::base::sorting::CollectMap;
use crate::project::model::node_files::{EdgeConfig, EdgeStore};
use crate::syntax::yaml::{self, Place};

const WAIT_FOR_LOCK: Duration = Duration::from_millis(250);

pub fn read_config(tree: &dyn Files, root: &Path, path: &Path, named_at: &Place) -> Result<EdgeConfig, Fault> {
    let source = tree.read_source(path, &relative_path(root, path), Gzip::Unpack)?;
    // It holds the token with which the node joins its cluster.
    source.mark_confidential();
    let parsed = yaml::parse(source);
    let Some(config) = parsed.root else {
        let at = parsed.faults.into_iter().find(|fault| fault.kind == FaultKind::Syntax).map(|fault| fault.span);
        return Err(Fault::new(FaultKind::Syntax, at.unwrap_or_else(|| named_at.span()), "it is not valid YAML"));
    };
    Ok(EdgeConfig { report_event: config.path("modules.edged.reportEvent") })
}

pub fn read_store(tree: &dyn Files, _: &Path, path: &Path, named_at: &Place) -> Result<EdgeStore, Fault> {
    let store = open(tree, path).and_then(|connection| classes(&connection));
    store.map_err(|error| Fault::new(FaultKind::BadCopy, named_at, error.to_string()))
}

/// Even a read-only connection creates `-wal` and `-shm` files beside a database in WAL mode, unless told otherwise.
fn open(tree: &dyn Files, path: &Path) -> Result<Connection> {
    let path = tree.real_path(path)?;
    if !tree.is_on_disk(&path) {
        bail!("SQLite can open only the version that is on the disk");
    }
    let [log, index, journal] = ["-wal", "-shm", "-journal"].map(|suffix| {
        let mut name = path.clone().into_os_string();
        name.push(suffix);
        PathBuf::from(name)
    });
    if [&log, &index, &journal].iter().any(|file| tree.exists(file) && !tree.is_file(file)) {
        bail!("one of SQLite's files next to it is not a regular file");
    }
    let header = tree.read_start(&path, 20)?;
    let option = match (tree.read_start(&log, 1).is_ok_and(|start| !start.is_empty()), tree.exists(&index)) {
        (true, true) => "readonly_shm=1",
        (true, false) => bail!("its latest changes are in a `-wal` file, which cannot be read without the `-shm` file"),
        (false, _) if header.last() == Some(&2) => "immutable=1",
        (false, _) => "mode=ro",
    };
    let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02X}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    // rusqlite's error would spell out the whole URI.
    let Ok(connection) = Connection::open_with_flags(format!("file:{escaped}?{option}"), flags) else {
        bail!("SQLite cannot open it");
    };
    connection.busy_timeout(WAIT_FOR_LOCK)?;
    // A view in a table's place could compute forever.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    Ok(connection)
}

/// The store also holds the node's Secrets, so no other row is fetched.
fn classes(connection: &Connection) -> Result<EdgeStore> {
    let served = records(connection, "meta_v2", "/node.k8s.io/*/runtimeclasses/*")?;
    let older = match connection.table_exists(None::<&str>, "meta")? {
        true => records(connection, "meta", "*/runtimeclass/*")?,
        false => Vec::new(),
    };
    let names = served.iter().map(|(name, _)| name.clone()).collect();
    Ok(EdgeStore { classes: older.into_iter().chain(served).collect_map(), served: names })
}

/// The name and handler in each row whose key matches.
fn records(connection: &Connection, table: &str, keys: &str) -> Result<Vec<(String, Option<String>)>> {
    let query = format!("SELECT CAST(key AS TEXT), CAST(value AS TEXT) FROM {table} WHERE CAST(key AS TEXT) GLOB ?1");
    let mut statement = connection.prepare(&query)?;
    let rows = statement.query_map([keys], |row| {
        let (key, value): (String, Option<String>) = (row.get(0)?, row.get(1)?);
        let object: serde_json::Value = value.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
        Ok((key.rsplit('/').next().unwrap_or_default().to_owned(), object["handler"].as_str().map(str::to_owned)))
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}
