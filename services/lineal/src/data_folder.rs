//! The data folder: the private Neo4j, the administrator's token, sign-ins, and the address of a running `serve`.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use lineal_neo4j::{create_private_folder, read_or_create_secret, try_lock};

use crate::settings::Settings;

const SERVE_LOCK: &str = "serve.lock";
/// Apart from the lock, since Windows lets nobody read a locked file.
const SERVE_URL: &str = "serve.url";

#[derive(Clone)]
pub struct DataFolder(PathBuf);

/// Tells other commands where `serve` listens, for as long as it is held.
pub struct Announcement {
    url_file: PathBuf,
    _lock: File,
}

impl Drop for Announcement {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.url_file);
    }
}

impl DataFolder {
    /// Where it is, whether or not it exists.
    pub fn find(settings: &Settings) -> Option<DataFolder> {
        settings.data_dir.clone().or_else(|| Some(dirs::data_local_dir()?.join("lineal"))).map(DataFolder)
    }

    pub fn open(settings: &Settings) -> anyhow::Result<DataFolder> {
        let folder = DataFolder::find(settings).context("This account has no data folder: set LINEAL_DATA_DIR.")?;
        create_private_folder(folder.path())?;
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn neo4j(&self) -> PathBuf {
        self.0.join("neo4j")
    }

    pub fn token_file(&self) -> PathBuf {
        self.0.join("admin.token")
    }

    pub fn admin_token(&self) -> anyhow::Result<String> {
        let path = self.token_file();
        let token = read_or_create_secret(&path)?;
        anyhow::ensure!(
            token.len() >= lineal_gateway::SHORTEST_TOKEN,
            "The token in {} is too short: delete it to get a new one.",
            path.display()
        );
        Ok(token)
    }

    /// Ends the administrator's token, in a running `serve` too, and gives a new one.
    pub fn replace_admin_token(&self) -> anyhow::Result<String> {
        let path = self.token_file();
        if path.exists() {
            fs::remove_file(&path).with_context(|| format!("Cannot replace {}", path.display()))?;
        }
        self.admin_token()
    }

    fn login_file(&self, server: &str) -> PathBuf {
        self.0.join(format!("login-{:016x}.token", lineal_store::keys::of(&[server])))
    }

    /// The token that `lineal login` got from this server.
    pub fn login(&self, server: &str) -> Option<String> {
        let text = fs::read_to_string(self.login_file(server)).ok()?;
        text.split_once('\n').filter(|(own, _)| *own == server).map(|(_, token)| token.into())
    }

    /// Only its owner can read a temporary file, and it keeps those rights.
    pub fn save_login(&self, server: &str, token: &str) -> anyhow::Result<()> {
        let file = tempfile::NamedTempFile::new_in(&self.0)?;
        fs::write(&file, format!("{server}\n{token}"))?;
        file.persist(self.login_file(server))?;
        Ok(())
    }

    pub fn forget_login(&self, server: &str) -> std::io::Result<()> {
        fs::remove_file(self.login_file(server))
    }

    /// `None` if another `serve` runs in this folder.
    pub fn announce(&self, url: &str) -> anyhow::Result<Option<Announcement>> {
        // A command that is looking for a server holds the lock for a moment.
        for _ in 0..10 {
            if let Some(lock) = try_lock(&self.0.join(SERVE_LOCK))? {
                let url_file = self.0.join(SERVE_URL);
                fs::write(&url_file, url).with_context(|| format!("Cannot write {}", url_file.display()))?;
                return Ok(Some(Announcement { url_file, _lock: lock }));
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(None)
    }

    /// Where the `serve` of this folder listens, if one runs.
    pub fn running_server(&self) -> anyhow::Result<Option<String>> {
        let url_file = self.0.join(SERVE_URL);
        if let Some(_lock) = try_lock(&self.0.join(SERVE_LOCK))? {
            // A server that was killed left this, and its port may be another program's by now.
            let _ = fs::remove_file(url_file);
            return Ok(None);
        }
        Ok(fs::read_to_string(url_file).ok().filter(|url| !url.is_empty()))
    }
}
