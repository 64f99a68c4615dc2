mod first_count {
    // example: fn misses
}

mod first_profile {
    // example: Capture::to_file
}
