mod binary;
mod classifier;
mod databases;
mod delimited;
mod figures;
mod statistical;
mod stored;

use lineal_discovery::{Error, Profile, Settings, profile_file};

fn read(name: &str, bytes: impl AsRef<[u8]>, settings: &Settings) -> Result<Profile, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    profile_file(&folder.path().join(name), settings)
}

fn csv(bytes: impl AsRef<[u8]>) -> Profile {
    read("data.csv", bytes, &Settings::default()).unwrap()
}

fn json(value: &impl serde::Serialize) -> serde_json::Value {
    serde_json::to_value(value).unwrap()
}
