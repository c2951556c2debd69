fn main() -> std::process::ExitCode {
    inlay::create_setters()
}
