fn main() -> std::process::ExitCode {
    inlay::inlay()
}
