#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| inlay::fuzz::remote_url(data));
