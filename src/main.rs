fn main() -> std::process::ExitCode {
    volsim::internal::cli::main()
}
