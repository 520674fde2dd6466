//! The `secondwind` program.

mod cli;

/// A step is full of small allocations, many of which another thread frees.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    secondwind::withhold_huge_pages();
    cli::main()
}
