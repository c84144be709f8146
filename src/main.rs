/// The system's takes a fifth of a small run's time, and gives a large one no huge pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    volsim::internal::cli::main()
}
