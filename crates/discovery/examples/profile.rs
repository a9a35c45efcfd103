//! Prints the profiles of files as JSON, one a line and with no sampling. It is `lineal profile` without the rest of
//! the binary, which makes it quick to build for a timing.

use lineal_discovery::{Settings, profile_file};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    let mut settings = Settings::default();
    settings.sampling.percent = 100;
    for path in std::env::args_os().skip(1) {
        match profile_file(path.as_ref(), &settings) {
            Ok(profile) => println!("{}", serde_json::json!(profile)),
            Err(error) => println!("{}", serde_json::json!({ "error": error.to_string() })),
        }
    }
}
