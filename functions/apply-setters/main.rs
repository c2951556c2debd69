fn main() -> std::process::ExitCode {
    inlay::apply_setters()
}
