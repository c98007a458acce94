fn main() -> std::process::ExitCode {
    cargo_pac::main().into()
}
