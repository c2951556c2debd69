fn main() -> std::process::ExitCode {
    inlay::list_setters()
}
