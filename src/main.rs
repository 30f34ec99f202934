fn main() -> std::process::ExitCode {
    schedule_prompt::main()
}
