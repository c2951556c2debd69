fn main() -> std::process::ExitCode {
    inlay::set_image()
}
