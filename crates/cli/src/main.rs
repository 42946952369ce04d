use std::process::ExitCode;

/// It asks for huge pages, which saves most page faults on a large file.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    laocoon_cli::run(std::env::args_os()).into()
}
