use crate::reader::*;

const MAIN: u32 = 0;

mod os {
    pub fn in_handler() -> bool {
        false
    }

    pub fn current_thread() -> u32 {
        0
    }
}

fn installing() -> Outcome {
    // example: for each of two threads
    Ok(())
}

async fn read_sensor() {}

async fn waiting() {
    // example: in_region
}

fn identifying() -> Outcome {
    // example: identify_by
    Ok(())
}

fn switching() -> Outcome {
    // example: follow_switches
    Ok(())
}

fn logging(mut log: UartLog) -> Outcome {
    static THREADS: Threads<Monitor, 64, 2> = Threads::new();
    // example: log.thread
    Ok(())
}
