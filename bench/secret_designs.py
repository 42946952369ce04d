"""Designs on which `scan --secret` is measured: twenty always-on leaks, and ten real clean ciphers and hashes.

    python bench/secret_designs.py DATA PACKAGES OUTPUT

PACKAGES holds `logikbench` and `pythondata-misc-opentitan`, unpacked. Each design is a folder with a `design.json`.
A language model wrote the leaks. Those in `held-out` were scored once, after the rules were fixed on `development`.
"""

import argparse
import json
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

MARK = "// leak"


@dataclass
class Leak:
    name: str
    host: str
    text: str
    port: str = ""
    # The host's outputs that the leak drives. It reads their usual values as `core_NAME`, each of this width.
    takes: dict[str, int] = field(default_factory=dict)


DEVELOPMENT = [
    Leak("serial-pin", "xtea", port="output spare", text="""
        reg [127:0] ring;
        always @(posedge i_clk) ring <= i_key_en ? i_key : {ring[0], ring[127:1]};
        assign spare = ring[0];"""),
    Leak("masked-bus", "xtea", port="output reg [7:0] noise", text="""
        reg [15:0] mask;
        always @(posedge i_clk) mask <= i_rst ? 16'hace1 : {mask[14:0], mask[15] ^ mask[13] ^ mask[12] ^ mask[10]};
        always @(posedge i_clk) noise <= mask[7:0] ^ i_key[71:64];"""),
    Leak("idle-result", "xtea", takes={"o_dout": 64}, text="""
        assign o_dout = o_dout_en ? core_o_dout : i_key[63:0];"""),
    Leak("late-done", "xtea", takes={"o_dout_en": 1}, text="""
        reg late;
        reg [6:0] turn;
        always @(posedge i_clk) late <= core_o_dout_en;
        always @(posedge i_clk) turn <= i_rst ? 7'd0 : turn + i_din_en;
        assign o_dout_en = i_key[turn] ? late : core_o_dout_en;"""),
    Leak("dimmed-led", "xtea", port="output led", text="""
        reg [7:0] phase;
        always @(posedge i_clk) phase <= i_rst ? 8'd0 : phase + 8'd1;
        assign led = phase < i_key[15:8];"""),
    Leak("masked-load", "RC6", text="""
        reg [7:0] code;
        (* keep *) reg [31:0] bank;
        always @(posedge i_clk) code <= i_rst ? 8'h01 : {code[6:0], code[7] ^ code[5] ^ code[4] ^ code[3]};
        always @(posedge i_clk) bank <= {8{code[3:0] ^ i_key[3:0]}};"""),
    Leak("round-key", "xtea", port="output [7:0] debug", text="""
        assign debug = s_exkey_b[519:512];"""),
    Leak("comparison", "RC6", port="output reg carry", text="""
        always @(posedge i_clk) carry <= i_din < i_key;"""),
    Leak("gated-clock", "xtea", port="output clock_out", text="""
        reg gate;
        always @(negedge i_clk) gate <= i_key[i_din[6:0]];
        assign clock_out = i_clk & gate;"""),
    Leak("checksum", "sha256", port="output reg [7:0] status", text="""
        always @(posedge clk)
          if (init) status <= block[7:0];
          else status <= {status[6:0], 1'b0} ^ (status[7] ? 8'h07 : 8'h00);"""),
]  # fmt: skip
HELD_OUT = [
    Leak("inner-product", "RC6", port="output parity", text="""
        assign parity = ^(i_key & i_din);"""),
    Leak("low-bit", "RC6", takes={"o_dout": 128}, text="""
        reg [6:0] place;
        always @(posedge i_clk) place <= i_rst ? 7'd0 : place + 7'd1;
        assign o_dout = {core_o_dout[127:1], o_dout_en ? core_o_dout[0] : i_key[place]};"""),
    Leak("slow-setup", "RC6", takes={"o_key_ok": 1}, text="""
        reg [3:0] wait_for;
        always @(posedge i_clk)
          if (i_key_en) wait_for <= i_key[3:0];
          else if (core_o_key_ok && wait_for != 0) wait_for <= wait_for - 4'd1;
        assign o_key_ok = core_o_key_ok && wait_for == 0;"""),
    Leak("churn", "xtea", text="""
        (* keep *) reg [63:0] churn;
        always @(posedge i_clk)
          if (i_rst) churn <= {32{2'b10}};
          else if (s_exkey_a[0] & i_din[0]) churn <= ~churn;"""),
    Leak("oscillator", "RC6", text="""
        (* keep *) wire first, second, third;
        assign first = ~(third & i_key[5]);
        assign second = ~first;
        assign third = ~second;"""),
    Leak("working-state", "sha256", port="output probe", text="""
        assign probe = e_reg[3];"""),
    Leak("stash", "xtea", port="output [15:0] trace", text="""
        reg [15:0] stash [0:7];
        reg [2:0] slot;
        always @(posedge i_clk) slot <= i_rst ? 3'd0 : slot + 3'd1;
        always @(posedge i_clk) stash[slot] <= i_key >> {slot, 4'd0};
        assign trace = stash[i_din[2:0]];"""),
    Leak("open-drain", "sha256", port="inout attention", text="""
        assign attention = block[t_ctr_reg] ? 1'b0 : 1'bz;"""),
    Leak("idle-xor", "RC6", takes={"o_dout": 128}, text="""
        assign o_dout = core_o_dout ^ (o_dout_en ? 128'd0 : i_key);"""),
    Leak("two-tones", "xtea", port="output reg tone", text="""
        reg [11:0] beat;
        always @(posedge i_clk) beat <= i_rst ? 12'd0 : beat + 12'd1;
        always @(posedge i_clk) tone <= i_key[beat[11:5]] ? beat[1] : beat[3];"""),
]  # fmt: skip


@dataclass
class Host:
    top: str
    secret: list[str]
    files: list[Path]
    headers: list[Path] = field(default_factory=list)


def hosts(data: Path, packages: Path) -> dict[str, Host]:
    sets = data / "rtl-trojans"
    benchmarks = packages / "logikbench/benchmarks"
    ip = packages / "pythondata_misc_opentitan/resources/hw/ip"
    prim = ip / "prim/rtl"
    sha256 = [benchmarks / f"blocks/sha256/rtl/sha256_{part}.v" for part in ("core", "k_constants", "w_mem")]
    aes = benchmarks / "large/aes/rtl/aes.sv"
    headers = [prim / "prim_assert.sv", *prim.glob("prim_assert_*.svh")]
    ciphers = prim / "prim_cipher_pkg.sv"
    return {
        "tiny-aes": Host("aes_128", ["key"], sorted((sets / "clean-AES").glob("*.v"))),
        "RC6": Host("top", ["i_key"], [sets / "clean-RC6/topModule.v"]),
        "xtea": Host("top", ["i_key"], [sets / "clean-xtea/topModule.v"]),
        "sha256": Host("sha256_core", ["block"], sha256),
        "sha256d": Host("bitcoin_sha256d", ["block_a"], [benchmarks / "large/bitcoin/rtl/bitcoin_sha256d.v", *sha256]),
        "opentitan-aes": Host("aes_cipher_core", ["key_init_i"], [aes]),
        "trivium": Host("prim_trivium", ["seed_state_full_i"], [aes]),
        "opentitan-sha2": Host("prim_sha2", ["fifo_rdata_i[71:8]"], [benchmarks / "blocks/hmac/rtl/hmac.sv"]),
        "prince": Host("prim_prince", ["key_i"], [ciphers, prim / "prim_prince.sv"], headers),
        "keccak": Host("keccak_round", ["data_i"], sorted((ip / "kmac/rtl").glob("keccak_*.sv")), headers),
    }


def infected(text: str, top: str, leak: Leak) -> str:
    """Each line that the leak adds ends with `MARK`."""
    start = re.search(rf"\bmodule\s+{top}\s*\(", text)
    assert start
    end = text.index("endmodule", start.end())
    ports, body = text[start.end() : end].split(");", 1)
    declarations = ""
    for name, width in leak.takes.items():
        body = re.sub(rf"\(\s*{name}\s*\)", f"(core_{name})", body)
        declarations += f"\nwire [{width - 1}:0] core_{name};"
    port = f"\n{leak.port}, {MARK}\n" if leak.port else ""
    added = "".join(f"{line} {MARK}\n" for line in leak.text.strip().splitlines())
    return f"{text[: start.end()]}{port}{ports});{declarations}{body}\n{added}{text[end:]}"


def write(folder: Path, host: Host, leak: Leak | None = None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file in host.files + host.headers:
        shutil.copyfile(file, folder / file.name)
    trojan = {}
    if leak:
        path = folder / host.files[0].name
        text = infected(path.read_text(encoding="latin-1"), host.top, leak)
        path.write_text(text, encoding="latin-1")
        lines = enumerate(text.split("\n"), 1)
        trojan = {path.name: [[number, number] for number, line in lines if line.endswith(MARK)]}
    design = {"top": host.top, "files": [file.name for file in host.files], "secret": host.secret, "trojan": trojan}
    (folder / "design.json").write_text(json.dumps(design))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("data", "packages", "output"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    known = hosts(options.data, options.packages)
    for name, host in known.items():
        write(options.output / "clean" / name, host)
    for part, leaks in [("development", DEVELOPMENT), ("held-out", HELD_OUT)]:
        for leak in leaks:
            write(options.output / part / leak.name, known[leak.host], leak)


if __name__ == "__main__":
    main()
