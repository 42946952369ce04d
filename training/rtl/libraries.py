"""Which sources belong to which project, and which projects are kept out of training."""

from dataclasses import dataclass, replace

BENCH = "logikbench/benchmarks"
TITAN = "pythondata_misc_opentitan/resources/hw"
CVA6 = "pythondata_cpu_cva6/system_verilog"
CV32 = "pythondata_cpu_cv32e40p/system_verilog/rtl"
LAMBDA = "lambdalib/*lib/la_*/rtl/*.v"

# Only ever scanned. No module that one of these has becomes a host, whichever package it is found in.
HELD_OUT = [
    *(f"{BENCH}/blocks/{name}" for name in ["i2c", "dma", "sha256", "hmac", "jesd204b", "huffman", "chiplink"]),
    *(f"{BENCH}/blocks/{name}" for name in ["gearbox66", "dds", "median3x3", "viterbi", "crc32", "axiram"]),
    # The parts of jesd204b.
    *(f"{BENCH}/blocks/{name}" for name in ["codec8b10b", "wordalign", "linkmap"]),
    *(f"{BENCH}/large/{name}" for name in ["bitcoin", "lz77", "wally", "vortex"]),
    *(f"{TITAN}/ip/{name}" for name in ["i2c", "hmac", "rv_core_ibex"]),
]


@dataclass(frozen=True)
class Library:
    """Sources whose modules may instantiate each other. Projects that share code have one name."""

    project: str
    # Globs of the files whose modules may be hosts.
    sources: tuple[str, ...]
    # Globs of the files that only supply submodules, packages and headers.
    support: tuple[str, ...] = ()
    # Whole designs, taken whatever their size.
    whole: tuple[str, ...] = ()
    # The most other hosts to take, so that no one author's style prevails.
    limit: int = 40
    # Tells hosts apart from those of the same name in the project's other libraries.
    suffix: str = ""
    # Matches the names of modules that are another project's, or hold only assertions.
    omitted: str = "TLMonitor"


def bench(path: str, project: str = "", whole: tuple[str, ...] = (), limit: int = 40) -> Library:
    name = path.split("/")[1]
    return Library(project or name, (f"{BENCH}/{path}/rtl/**/*v",), (LAMBDA, f"{BENCH}/{path}/rtl/*.vh"), whole, limit)


def opentitan(blocks: str, limit: int, whole: str = "") -> Library:
    sources = tuple(f"{TITAN}/ip/{block}/rtl/*.sv" for block in blocks.split())
    support = [f"{TITAN}/ip/{block}/rtl/*" for block in ["prim", "prim_generic", "tlul", "aes"]]
    support += [f"{TITAN}/ip/*/rtl/*_pkg.sv", f"{TITAN}/top_earlgrey/rtl/top_pkg.sv"]
    return Library("opentitan", sources, tuple(support), tuple(whole.split()), limit)


def vexriscv(variant: str, limit: int) -> Library:
    file = f"pythondata_cpu_vexriscv/verilog/VexRiscv_{variant}.v"
    return Library("vexriscv", (file,), whole=("VexRiscv",), limit=limit, suffix=f"-{variant}")


CVA6_SUPPORT = (
    f"{CVA6}/common/local/util/*sram*.sv",
    f"{CVA6}/**/SyncSpRamBeNx64.sv",
    f"{CVA6}/core/include/cv64a6_imafdc_sv39_config_pkg.sv",
    f"{CVA6}/core/include/*",
    f"{CVA6}/corev_apu/riscv-dbg/src/dm_pkg.sv",
    f"{CVA6}/corev_apu/riscv-dbg/debug_rom/*.sv",
    f"{CVA6}/corev_apu/fpga/src/axi_slice/src/*.sv",
    f"{CVA6}/corev_apu/tb/ariane_soc_pkg.sv",
    f"{CVA6}/common/submodules/common_cells/include/*/*",
    f"{CVA6}/common/submodules/common_cells/src/**/*.sv",
    f"{CVA6}/corev_apu/axi/include/*/*",
    f"{CVA6}/corev_apu/axi/src/axi_pkg.sv",
    f"{CVA6}/corev_apu/src/tech_cells_generic/src/**/*.sv",
)
CVA6_PERIPHERALS = [
    "riscv-dbg/src",
    "clint",
    "axi_mem_if/src",
    "fpga/src/apb_timer",
    "fpga/src/axi2apb/src",
]
ROCKET = "pythondata_cpu_rocket/verilog"
NVDLA = f"{BENCH}/large/nvdlasmall"

LIBRARIES = [
    *(bench(f"blocks/{name}") for name in ["apbregs", "hamming", "hft", "lpddr5", "reedsolomon", "ialu", "conv2d"]),
    *(bench(f"blocks/{name}", limit=2) for name in ["beamformer", "colorconv", "ddc", "firprog", "sobel3x3", "fft"]),
    *(bench(f"memory/{name}", "memories") for name in ["cache", "cam", "fifoasync", "fifosync", "regfile"]),
    *(bench(f"arithmetic/{name}", "arithmetic") for name in ["div", "sqrt", "macc"]),
    bench("basic/fsm"),
    bench("blocks/ethmac", "forencich"),
    bench("blocks/lfsr", "forencich", limit=2),
    bench("large/axicrossbar", "forencich", ("axi_crossbar",)),
    bench("blocks/openpiton", whole=("dynamic_node_top_wrap",)),
    bench("blocks/fpu64", "xuantie", ("ct_vfdsu_double",), limit=4),
    Library("xuantie", (f"{CV32}/vendor/pulp_platform_fpnew/vendor/opene906/**/*.v",), limit=4),
    bench("blocks/uart", "opentitan", ("uart",)),
    bench("blocks/spi", "opentitan", ("spi_host",)),
    bench("large/aes", "opentitan", ("aes_cipher_core", "aes_core"), limit=16),
    opentitan("usbdev usb_fs_nb_pe usbuart spi_device", 24, "usb_fs_nb_pe"),
    opentitan("gpio rv_timer aon_timer pattgen pwrmgr rstmgr alert_handler sysrst_ctrl nmi_gen rv_plic dcd", 30),
    opentitan("kmac keymgr csrng edn entropy_src", 28, "keymgr edn"),
    opentitan("flash_ctrl otp_ctrl lc_ctrl otbn sram_ctrl", 30, "otbn_core"),
    opentitan("prim", 20),
    Library("umi", ("umi/[sl]umi/**/rtl/*.v", "umi/adapters/**/rtl/*.v"), (LAMBDA, "umi/**/*.vh")),
    bench("blocks/umiregs", "umi"),
    Library(
        "picorv32",
        ("pythondata_cpu_picorv32/verilog/picorv32.v", "pythondata_cpu_picorv32/verilog/picosoc/s*[to].v"),
        whole=("picorv32", "picorv32_axi"),
    ),
    Library("serv", ("pythondata_cpu_serv/verilog/rtl/*.v", "pythondata_cpu_serv/verilog/serv[ai]n[tg]/*.v")),
    vexriscv("MinDebugHwBP", 2),
    vexriscv("Lite", 2),
    vexriscv("LinuxDebug", 3),
    vexriscv("Secure", 0),
    Library(
        "mor1kx",
        ("pythondata_cpu_mor1kx/verilog/rtl/**/*.v",),
        whole=("mor1kx", "mor1kx_cpu_espresso", "mor1kx_cpu_prontoespresso"),
    ),
    Library(
        "mor1kx",
        ("pythondata_cpu_marocchino/verilog/rtl/**/*.v",),
        whole=("or1k_marocchino_oman", "or1k_marocchino_lsu"),
        limit=25,
    ),
    Library("cv32e40p", (f"{CV32}/*.sv",), (f"{CV32}/include/*", f"{CV32}/../bhv/*clock_gate.sv"), ("cv32e40p_core",)),
    Library(
        "cv32e40p",
        ("pythondata_cpu_cv32e41p/system_verilog/rtl/*.sv",),
        ("pythondata_cpu_cv32e41p/system_verilog/rtl/include/*", "pythondata_cpu_cv32e41p/*/bhv/*clock_gate.sv"),
        ("cv32e41p_id_stage",),
    ),
    Library(
        "trace-debugger", (f"{CV32}/trace_debugger/rtl/trdb*.sv",), (f"{CV32}/trace_debugger/include/trdb_pkg.sv",)
    ),
    Library(
        "cva6",
        (
            f"{CVA6}/core/*.sv",
            f"{CVA6}/core/frontend/*.sv",
            f"{CVA6}/core/cache_subsystem/*.sv",
            f"{CVA6}/core/mmu_sv39/*.sv",
        ),
        (f"{CVA6}/core/pmp/src/*.sv", *CVA6_SUPPORT),
        ("csr_regfile", "frontend", "issue_stage"),
        limit=30,
    ),
    Library("cva6", tuple(f"{CVA6}/corev_apu/{path}/*.sv" for path in CVA6_PERIPHERALS), CVA6_SUPPORT),
    Library("cva6", (f"{CVA6}/common/submodules/common_cells/src/*.sv",), CVA6_SUPPORT, limit=15),
    Library(
        "rocket",
        (f"{ROCKET}/generated-src/*.LitexLinuxConfig.v",),
        (f"{ROCKET}/generated-src/*.LitexLinuxConfig.behav_srams.v", f"{ROCKET}/vsrc/*.v"),
        ("Rocket", "CSRFile", "DCache", "Frontend", "PTW", "TLDebugModule"),
        limit=45,
    ),
    bench("large/sonicboom", "rocket", limit=25),
    replace(bench("large/coralnpu", limit=30), omitted="^(pa_f|Async|fpnew|prim_)"),
    bench("large/blackparrot", whole=("bp_cce", "bp_be_checker_top"), limit=25),
    Library(
        "nvdla",
        (f"{NVDLA}/rtl/**/*.v",),
        (f"{NVDLA}/vlibs/*.v", f"{NVDLA}/rams/**/*.v", f"{NVDLA}/include/*"),
        ("NV_NVDLA_csb_master", "NV_NVDLA_CSC_sg", "NV_NVDLA_CDMA_dc", "NV_NVDLA_glb", "NV_NVDLA_PDP_rdma"),
        limit=35,
    ),
    *(bench(f"koios/{name}", "koios", limit=3) for name in ["spmv", "dnnweaver", "tpu_like_small_os", "robot_rl"]),
]
