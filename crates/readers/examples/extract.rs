//! `lineal extract` without the server, which builds in a fraction of the time. For work on the readers:
//!
//!     cargo run -p lineal-readers --example extract -- PATH [--dialect D]

use std::error::Error;
use std::io::{BufWriter, stdout};
use std::path::Path;

use lineal_readers::{Cache, Options, Selection, collect, compute};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).skip_while(|word| word == "extract").collect();
    let mut options = Options::default();
    if let Some([_, dialect]) = arguments.windows(2).find(|pair| pair[0] == "--dialect") {
        options.dialects.insert("files".into(), dialect.parse()?);
    }
    let path = arguments.first().ok_or("usage: extract PATH [--dialect D]")?;
    let collected = collect(Path::new(path), "files", &Selection::default(), &|_, _| ())?;
    let cache = Cache::default();
    let graph = compute(&collected.documents, &options, &cache);
    serde_json::to_writer(BufWriter::with_capacity(1 << 16, stdout().lock()), &graph)?;
    std::process::exit(0)
}
