fn refusal() {
    // example: underline
}
