//! The status codes. Their values never change.

/// `TICKMARK_OK`, or a negative `TICKMARK_ERROR_` code. Later versions may add codes.
pub type Status = i32;

/// Success.
pub const TICKMARK_OK: Status = 0;

/// A pointer is null.
pub const TICKMARK_ERROR_NULL: Status = -1;
/// A pointer is not aligned for its type.
pub const TICKMARK_ERROR_MISALIGNED: Status = -2;
/// The handle is not open, or has been moved.
pub const TICKMARK_ERROR_NOT_OPEN: Status = -3;
/// The handle is open already.
pub const TICKMARK_ERROR_ALREADY_OPEN: Status = -4;
/// This platform does not take these flags.
pub const TICKMARK_ERROR_BAD_FLAGS: Status = -5;
/// This archive has no core of that name.
pub const TICKMARK_ERROR_UNKNOWN_CORE: Status = -6;
/// User mode cannot identify the core: name it.
pub const TICKMARK_ERROR_CORE_NEEDED: Status = -7;
/// Load ScePerf, then call `tickmark_open_vita`.
pub const TICKMARK_ERROR_MODULE_NEEDED: Status = -8;
/// This platform does not offer that call.
pub const TICKMARK_ERROR_NOT_ON_PLATFORM: Status = -9;
/// No events are chosen: call `tickmark_select` first.
pub const TICKMARK_ERROR_NO_EVENTS: Status = -10;
/// The counters are in use for totals, regions or sampling.
pub const TICKMARK_ERROR_COUNTERS_IN_USE: Status = -11;
/// Regions have not begun: call `tickmark_regions_begin` first.
pub const TICKMARK_ERROR_NO_REGIONS: Status = -12;
/// Samples have no room: call `tickmark_sampling_buffer` first.
pub const TICKMARK_ERROR_NO_BUFFER: Status = -13;
/// Earlier samples are waiting: drain or log them first.
pub const TICKMARK_ERROR_SAMPLES_WAITING: Status = -14;
/// No log has begun: call `tickmark_log_begin` first.
pub const TICKMARK_ERROR_NO_LOG: Status = -15;
/// No region or event has that number.
pub const TICKMARK_ERROR_NO_SUCH_INDEX: Status = -16;
/// The write callback gave up.
pub const TICKMARK_ERROR_WRITE: Status = -17;
/// A string is not UTF-8.
pub const TICKMARK_ERROR_NOT_TEXT: Status = -18;
/// A refusal that has no code of its own: `tickmark_report_error` names it.
pub const TICKMARK_ERROR_OTHER: Status = -19;
/// Frames are not being kept: call `tickmark_history_begin` first.
pub const TICKMARK_ERROR_NO_HISTORY: Status = -20;
/// The core "clock" is opened with `tickmark_open_clock`.
pub const TICKMARK_ERROR_CLOCK_NEEDED: Status = -21;
/// The clock does not tick.
pub const TICKMARK_ERROR_CLOCK_STOPPED: Status = -22;
/// The clock runs the other way than the flags say, or beyond its top.
pub const TICKMARK_ERROR_CLOCK_ERRATIC: Status = -23;
/// No capture has begun: call `tickmark_capture_begin` first.
pub const TICKMARK_ERROR_NO_CAPTURE: Status = -24;

/// The capture's file cannot be created. `detail` is `errno`.
pub const TICKMARK_ERROR_NO_FILE: Status = -40;
/// The host is not four numbers with dots between, or the port is 0.
pub const TICKMARK_ERROR_BAD_ADDRESS: Status = -41;
/// The console's network does not start. `detail` is the system's code.
pub const TICKMARK_ERROR_NO_NETWORK: Status = -42;
/// Nothing accepts the connection. `detail` is `errno`.
pub const TICKMARK_ERROR_NO_LISTENER: Status = -43;
/// Neither 3dslink nor nxlink sent the program, so its host is unknown.
pub const TICKMARK_ERROR_NO_LOADER: Status = -44;
/// That slot has no USB Gecko.
pub const TICKMARK_ERROR_NO_GECKO: Status = -45;

/// The ID register, in `detail`, names another core.
pub const TICKMARK_ERROR_WRONG_CORE: Status = -100;
/// The core was built without counters.
pub const TICKMARK_ERROR_NO_COUNTERS: Status = -101;
/// The core shows fewer counters than it should have.
pub const TICKMARK_ERROR_TOO_FEW_COUNTERS: Status = -102;
/// The counters are closed to user mode.
pub const TICKMARK_ERROR_ACCESS_CLOSED: Status = -103;
/// The call needs a privileged mode.
pub const TICKMARK_ERROR_UNPRIVILEGED: Status = -104;
/// MIPS: nothing counts while Status.ERL is set.
pub const TICKMARK_ERROR_ERROR_LEVEL: Status = -105;
/// The core or the system lacks the event, module or feature.
pub const TICKMARK_ERROR_LACKS: Status = -106;
/// The monitor has no such counter.
pub const TICKMARK_ERROR_NO_SUCH_COUNTER: Status = -107;
/// That counter cannot count the event.
pub const TICKMARK_ERROR_CANNOT_COUNT: Status = -108;
/// The events compete for too few counters.
pub const TICKMARK_ERROR_DOES_NOT_FIT: Status = -109;
/// The list has more than `TICKMARK_MAX_EVENTS`, or takes too many turns.
pub const TICKMARK_ERROR_TOO_MANY_EVENTS: Status = -110;
/// A value is too wide for its field.
pub const TICKMARK_ERROR_VALUE_TOO_WIDE: Status = -111;
/// A period, a rate, a depth or a kind of walk is out of range.
pub const TICKMARK_ERROR_OUT_OF_RANGE: Status = -112;
/// An event would count in no mode.
pub const TICKMARK_ERROR_NO_MODE: Status = -113;
/// The core has one mode filter, and the events differ in theirs.
pub const TICKMARK_ERROR_MIXED_MODES: Status = -114;
/// The hardware cannot do these things together.
pub const TICKMARK_ERROR_CONFLICTING_CONTROLS: Status = -115;
/// PowerPC: `tickmark_allow_interrupts` must come first.
pub const TICKMARK_ERROR_INTERRUPT_ERRATUM: Status = -116;
/// The system will not count the event whose code is in `detail`.
pub const TICKMARK_ERROR_EVENT_REFUSED: Status = -117;
/// A system call failed with the result in `detail`.
pub const TICKMARK_ERROR_SYSTEM: Status = -118;
/// Other code changed the counters, or the thread changed cores.
pub const TICKMARK_ERROR_DISTURBED: Status = -119;
/// The array needs as many items as `detail` says.
pub const TICKMARK_ERROR_STORAGE_TOO_SMALL: Status = -120;
/// The call interrupted, or came from within, another on this handle.
pub const TICKMARK_ERROR_BUSY: Status = -121;
/// There is nothing to stop, or it runs already.
pub const TICKMARK_ERROR_OUT_OF_ORDER: Status = -122;
/// The handle's regions are another thread's.
pub const TICKMARK_ERROR_OTHER_THREAD: Status = -123;
/// Another thread's regions have this core's counters, and no switch hook keeps the two apart.
pub const TICKMARK_ERROR_CORE_IN_USE: Status = -124;

/// A string has more than 256 bytes.
pub const TICKMARK_ERROR_TOO_LONG: Status = -200;
/// The call takes one event, not a list.
pub const TICKMARK_ERROR_UNEXPECTED_LIST: Status = -201;
/// An event names a core other than the open one.
pub const TICKMARK_ERROR_OTHER_CORE: Status = -202;
/// There is nothing where an event's name belongs.
pub const TICKMARK_ERROR_MISSING_EVENT: Status = -203;
/// The core has no event or preset of that name.
pub const TICKMARK_ERROR_UNKNOWN_EVENT: Status = -204;
/// A raw code is too wide for its field.
pub const TICKMARK_ERROR_CODE_TOO_WIDE: Status = -205;
/// On this core a raw code needs `:counter=N`.
pub const TICKMARK_ERROR_COUNTER_NEEDED: Status = -206;
/// No modifier has that name.
pub const TICKMARK_ERROR_UNKNOWN_MODIFIER: Status = -207;
/// A modifier does not take that value.
pub const TICKMARK_ERROR_BAD_VALUE: Status = -208;
/// A modifier came before, with another value.
pub const TICKMARK_ERROR_CONFLICTING_MODIFIER: Status = -209;
/// The core cannot count in just those modes.
pub const TICKMARK_ERROR_NO_MODE_FILTER: Status = -210;
