fn main() -> std::process::ExitCode {
    volsim::cli::main()
}
