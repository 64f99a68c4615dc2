use crate::reader::*;

fn keeping(mut log: UartLog) -> Outcome {
    // example: history_words
}

fn freezing(mut history: History<Monitor>, mut log: UartLog, mut table: FrameTable) -> Outcome {
    // example: freeze_over
}

fn overlay(history: History<Monitor>, mut screen: Uart) -> Outcome {
    // example: history.last()
    Ok(())
}

fn tracing() -> Outcome {
    // example: CallSlot
    Ok(())
}
