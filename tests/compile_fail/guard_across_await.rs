// error: future cannot be sent between threads safely
fn spawn(_task: impl Future + Send) {}

fn main() {
    spawn(async {
        tickmark::region!("load");
        std::future::ready(()).await;
    });
}
