//! The `secondwind` program.

mod cli;

/// A tick makes many small allocations, for which this is quicker than the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
