//! Perf's and PAPI's names, on every core.

use tickmark::armv7::{CortexA7, CortexA53, Monitor, cortex_a7};
use tickmark::catalog::ParseErrorKind::*;
use tickmark::catalog::{CoreInfo, Encoding, Listed, Visitor};
use tickmark::{Error, Event, Feature, Marks, Modes, Plan, Pmu, Preset, aarch64, mock};

fn encode(text: &str, core: &str) -> Encoding {
    Encoding::parse(text, CoreInfo::named(core)).unwrap_or_else(|error| panic!("{text}: {error}"))
}

/// Each core's `config` in Linux's driver, by name. `~` is approximate, and `-` unsupported.
const LINUX: &str = "
    name                      pi1 3ds a5  a7  a8  a9  a15 a17 a53 a57 a76 24k 74k
    cache-references          -   -   04  04  04  04  04  04  04  04  04  -   -
    cache-misses              -   -   03  03  03  03  03  03  03  03  03  -   -
    bus-cycles                -   -   -   1d  -   -   1d  1d  1d  1d  1d  -   -
    L1-dcache-stores          0a~ 0c~ 04~ 04~ 04~ 04~ 41  41  -   41  -   0a~ 97~
    L1-dcache-store-misses    0b~ 0d  03~ 03~ 03~ 03~ 43  03~ -   43  -   0b~ 98~
    L1-dcache-prefetches      -   -   c2  -   -   -   -   -   -   -   -   -   -
    L1-dcache-prefetch-misses -   -   c3  -   -   -   -   -   c2  -   -   -   -
    L1-icache-loads           -   -   14  14  50  -   14  14  14  14  14  09  06
    L1-icache-prefetches      -   -   c2~ -   -   -   -   -   -   -   -   14~ 34~
    L1-icache-prefetch-misses -   -   c3~ -   -   -   -   -   -   -   -   -   -
    LLC-loads                 -   -   -   16  43  -   50  50  -   -   36  95  9c
    LLC-stores                -   -   -   16~ 43~ -   51  51  -   -   -   95~ 9c~
    LLC-store-misses          -   -   -   17~ 44~ -   53  17~ -   -   -   16~ 1d~
    dTLB-loads                -   -   -   -   -   -   -   -   -   -   25  06  -
    dTLB-stores               -   -   -   -   -   -   -   -   -   -   -   06~ -
    dTLB-store-misses         04~ 04~ 05~ 05~ 05~ 05~ 4d  05~ -   4d  -   86~ -
    dTLB-prefetch-misses      -   -   -   -   -   -   -   e7  -   -   -   -   -
    iTLB-loads                -   -   -   -   -   -   -   -   -   -   26  05  04
    branch-loads              -   -   12  12  12  12  12  12  12  12  12  02  27
    branch-load-misses        -   -   10  10  10  10  10  10  10  10  10  82  a7
    node-loads                -   -   -   -   -   -   -   -   60  60  -   -   -
    node-stores               -   -   -   -   -   -   -   -   61  61  -   -   -";

/// The cores that share a column of `LINUX`.
fn cores_of(column: &str) -> Vec<String> {
    let names = match column {
        "pi1" => "arm1136 arm1176",
        "3ds" => "3ds",
        "a53" => "cortex_a53 cortex_a53_64",
        "a57" => "cortex_a57 cortex_a72 cortex_a72_32",
        "24k" => "mips_24k mips_34k mips_1004k",
        "74k" => "mips_74k",
        other => &format!("cortex_{other}"),
    };
    names.split(' ').map(String::from).collect()
}

#[test]
fn perfs_names_mean_what_linux_maps_them_to() {
    let rows = Vec::from_iter(
        LINUX
            .trim()
            .lines()
            .map(|line| Vec::from_iter(line.split_whitespace())),
    );
    let is_perfs = |preset: &&Preset| !preset.name().starts_with("PAPI_");
    for preset in Preset::ALL[Preset::BASIC.len()..].iter().filter(is_perfs) {
        let row = rows.iter().find(|row| row[0] == preset.name());
        for (column, heading) in rows[0].iter().enumerate().skip(1) {
            for core in cores_of(heading) {
                let encoding =
                    Encoding::parse(preset.name(), Some(CoreInfo::named(&core).unwrap()));
                let found = encoding.map_or("-".into(), |found| {
                    let mark = if found.approximate { "~" } else { "" };
                    format!("{:02x}{mark}", found.perf().unwrap().config)
                });
                assert_eq!(
                    found,
                    row.map_or("-", |row| row[column]),
                    "{preset:?} on {core}"
                );
            }
        }
    }
}

#[test]
fn loads_are_reads_alone_only_where_linux_counts_them_so() {
    let names = [
        "L1-dcache-loads",
        "L1-dcache-load-misses",
        "dTLB-load-misses",
    ];
    for (column, codes) in [
        ("a15", [0x40, 0x42, 0x4C]),
        ("a17", [0x40, 3, 5]),
        ("a57", [4, 3, 5]),
    ] {
        for core in cores_of(column) {
            assert_eq!(names.map(|name| encode(name, &core).code), codes, "{core}");
        }
    }
}

#[test]
fn papis_presets_are_one_event_or_unsupported() {
    #[rustfmt::skip]
    let cases = [
        ("PAPI_TOT_CYC", "pi2", Some("CPU_CYCLES")), ("PAPI_TOT_INS", "wii", Some("INSTRUCTIONS_COMPLETED")),
        ("PAPI_BR_MSP", "pi1", Some("BR_MISPREDICT")), ("PAPI_BR_INS", "wii", None),
        ("PAPI_L1_ICM", "mips_74k", Some("ICACHE_MISSES")), ("PAPI_L1_ICA", "pi4", Some("L1I_CACHE")),
        // Reads and writes together, where perf's nearest name counts reads alone.
        ("PAPI_L1_DCM", "cortex_a15", Some("L1D_CACHE_REFILL")), ("PAPI_L1_DCM", "3ds", None),
        ("PAPI_L1_DCA", "cortex_a17", Some("L1D_CACHE")), ("PAPI_TLB_DM", "cortex_a15", Some("L1D_TLB_REFILL")),
        ("PAPI_L2_DCM", "wii", Some("L2_DATA_MISSES")), ("PAPI_L2_TCM", "wii", None),
        ("PAPI_L2_TCM", "cortex_a8", Some("L2_CACHE_MISS")), ("PAPI_L2_TCA", "mips_24k", Some("L2_CACHE_ACCESSES")),
        ("PAPI_LD_INS", "vita", Some("DATA_READ")), ("PAPI_SR_INS", "pi4", Some("ST_SPEC")),
        ("PAPI_FP_INS", "mips_74k", Some("FPU_INSNS")), ("PAPI_FP_INS", "pi2", None),
        ("PAPI_TLB_IM", "cortex_r5", None), ("PAPI_LST_INS", "wii", Some("LOADS_AND_STORES")),
    ];
    for (name, core, row) in cases {
        let found = Encoding::parse(name, CoreInfo::named(core));
        assert_eq!(
            found
                .map(|encoding| encoding.event().unwrap().name)
                .map_err(|error| error.kind()),
            row.ok_or(Refused(Error::Lacks(Feature::Preset))),
            "{name} on {core}"
        );
    }
}

#[test]
fn every_spelling_finds_its_preset() {
    use Preset::*;
    #[rustfmt::skip]
    let cases = [
        ("cpu-cycles", Some(Cycles)), ("branch-instructions", Some(Branches)), ("papi_tot_cyc", Some(Cycles)),
        ("idle-cycles-frontend", Some(StalledCyclesFrontend)), ("idle-cycles-backend", Some(StalledCyclesBackend)),
        ("cs", Some(ContextSwitches)), ("faults", Some(PageFaults)), ("migrations", Some(CpuMigrations)),
        ("L1-dcache", Some(L1DcacheLoads)), ("L1-dcache-misses", Some(L1DcacheLoadMisses)),
        ("l1d-miss-write", Some(L1DcacheStoreMisses)), ("L1-data-speculative-read-refs", Some(L1DcachePrefetches)),
        ("l1-i-loads-misses", Some(L1IcacheLoadMisses)), ("L2-stores", Some(LlcStores)),
        ("Data-TLB-read-access", Some(DtlbLoads)), ("btb-misses", Some(BranchLoadMisses)),
        ("branch-misses", Some(BranchMisses)), ("NODE_PREFETCH_MISSES", Some(NodePrefetchMisses)),
        ("iTLB-stores", None), ("L1-icache-stores", None), ("LLC-loads-stores", None),
        ("LLC-misses-refs", None), ("LLC-", None), ("LLCloads", None), ("cs-misses", None), ("", None),
    ];
    for (name, preset) in cases {
        assert_eq!(Preset::named(name), preset, "{name}");
    }
    for preset in Preset::ALL {
        for name in preset.aliases().chain([preset.name()]) {
            assert_eq!(Preset::named(name), Some(*preset), "{name}");
        }
    }
}

const SCRIPT: &str = "cpu-cycles,instructions,cache-references,cache-misses,branch-instructions,\
    branch-misses,bus-cycles,ref-cycles,idle-cycles-frontend,stalled-cycles-backend,task-clock,cs \
    L1-dcache-loads,L1-dcache-load-misses,L1-dcache-stores,L1-dcache-store-misses,L1-icache-loads,\
    L1-icache-load-misses,LLC-loads,LLC-load-misses,LLC-stores,LLC-store-misses \
    dTLB-loads,dTLB-load-misses,dTLB-store-misses,iTLB-load-misses,branch-loads,branch-load-misses,\
    page-faults,cycles:uk,cpu/instructions/,PAPI_TOT_CYC";

struct RunScript;

impl Visitor for RunScript {
    type Output = ();

    fn visit<C: Listed>(self) {
        for list in SCRIPT.split(' ') {
            let mut storage = [Event::<C>::CYCLES; 12];
            let events = Event::parse_list(list, &mut storage).unwrap();
            assert_eq!(events.len(), list.split(',').count());
            for (event, name) in events.iter().zip(list.split(',')) {
                let bare = name.trim_start_matches("cpu/").trim_end_matches(":uk");
                let meant = Event::<C>::from(Preset::named(bare.trim_end_matches('/')).unwrap());
                assert_eq!(Encoding::of(*event), Encoding::of(meant), "{event:?}");
                let cause = match meant.preset().unwrap().is_software() {
                    true => SoftwareEvent,
                    false => Refused(Error::Lacks(Feature::Preset)),
                };
                let encoding = Encoding::parse(name, Some(C::INFO)).map_err(|error| error.kind());
                assert_eq!(encoding, Encoding::of(meant).ok_or(cause), "{event:?}");
            }
        }
    }
}

#[test]
fn an_ordinary_perf_script_parses_on_every_core() {
    CoreInfo::all().for_each(|core| core.visit(RunScript));
}

#[test]
fn a_count_has_the_name_that_it_was_asked_by() {
    let cpu = mock::Cpu::<CortexA7>::new();
    let list =
        "cache-misses,task-clock,L1-dcache-stores:u,PAPI_L1_DCM,bus-cycles,BUS_CYCLES,PAPI_TOT_INS";
    let plan = Plan::<CortexA7, 7>::parse(list).unwrap();
    let labels = Vec::from_iter(plan.events().iter().map(Event::to_string));
    assert_eq!(
        labels.join(","),
        list.replace("PAPI_TOT_INS", "instructions")
    );

    let work = || cpu.emit(cortex_a7::L1D_CACHE_REFILL, 7);
    let ((), counts) = Monitor::new(&cpu).unwrap().measure(&plan, work).unwrap();
    assert_eq!(counts.get(Event::CACHE_MISSES).value(), Some(7));
    assert_eq!(counts.get(Event::L1_DCACHE_MISSES).value(), Some(7));
    assert_eq!(counts.get(Event::TASK_CLOCK).marks(), Marks::UNSUPPORTED);
}

#[test]
fn perfs_form_names_a_core_and_an_event() {
    #[rustfmt::skip]
    let cases = [
        ("armv7_cortex_a7/inst_retired/", "", "cortex_a7::INST_RETIRED:k=1:u=1"),
        ("armv7_cortex_a7/event=0x11/u", "wii", "cortex_a7::CPU_CYCLES:k=0:u=1"),
        ("armv7_cortex_a15/config=17/:k", "", "cortex_a15::CPU_CYCLES:k=1:u=0"),
        ("armv7_cortex_a9/l1d_cache_refill/", "", "cortex_a9::DCACHE_MISS"),
        ("armv7_cortex_a5/r3/uk", "", "cortex_a5::L1D_CACHE_REFILL"),
        ("armv7_cortex_a8/br_pred/", "", "cortex_a8::BR_PRED"),
        ("armv7_cortex_a12/cycles/", "", "cortex_a17::CPU_CYCLES:k=1:u=1"),
        ("armv6_1136/event=7/", "", "arm1136::INSTR_EXEC"),
        ("armv6_1176/name=a.b, event=0x1c /", "", "arm1176::r1c"),
        ("armv6_11mpcore/instructions/", "", "arm11mpcore::INSTR_EXEC"),
        ("armv8_cortex_a53/inst_retired/", "", "cortex_a53_64::INST_RETIRED:k=1:u=1"),
        ("armv8_cortex_a53/inst_retired/", "pi3", "cortex_a53::INST_RETIRED:k=1:u=1"),
        ("armv8_cortex_a57/event=0x40/", "", "cortex_a57::L1D_CACHE_RD:k=1:u=1"),
        ("armv8_cortex_a72/cache-misses/k", "", "cortex_a72::L1D_CACHE_REFILL:k=1:u=0"),
        ("armv8_cortex_a76/br_retired/", "", "cortex_a76::BR_RETIRED:k=1:u=1"),
        ("armv8_pmuv3_0/inst_retired/", "", "aarch64::INST_RETIRED:k=1:u=1"),
        ("armv8_pmuv3/event=0x8/", "pi4", "cortex_a72::INST_RETIRED:k=1:u=1"),
        ("cpu/branch-misses/", "wii", "broadway::BRANCHES_MISPREDICTED:k=1:u=1"),
        // Linux's bit 7 chooses between the even and the odd counters.
        ("cpu/event=0x06/u", "mips_74k", "mips_74k::ICACHE_ACCESSES:k=0:u=1:s=0:e=0"),
        ("cpu/event=0x86/u", "mips_74k", "mips_74k::ICACHE_MISSES:k=0:u=1:s=0:e=0"),
    ];
    for (text, default, canonical) in cases {
        assert_eq!(encode(text, default).to_string(), canonical, "{text}");
    }
}

#[test]
fn a_comma_between_slashes_does_not_end_an_item() {
    let list = "armv7_cortex_a7/event=0x08,name=work/u,cycles, cpu/name=x,br_pred/";
    let events = [
        cortex_a7::INST_RETIRED.in_modes(Modes::USER),
        Event::CYCLES,
        cortex_a7::BR_PRED,
    ];
    assert_eq!(Plan::<CortexA7, 3>::parse(list).unwrap().events(), events);
    let encodings = Encoding::parse_list(list, Some(CortexA7::INFO)).unwrap();
    assert!(encodings.map(Result::ok).eq(events.map(Encoding::of)));
}

#[test]
fn a_typed_string_may_name_its_own_monitor_only() {
    let text = "armv8_pmuv3_0/inst_retired/";
    assert_eq!(Event::<CortexA53>::parse(text).map(Event::code), Ok(8));
    assert_eq!(
        Event::<aarch64::CortexA76>::parse(text).map(Event::code),
        Ok(8)
    );
    let error = Event::<CortexA7>::parse(text).unwrap_err();
    assert_eq!((error.kind(), error.span()), (OtherCore, 0..13));
}
