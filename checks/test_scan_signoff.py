"""Sign-off on RTL: the manual's worked example, leaks in real ciphers, and waivers through edits and synthesis."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from circuits import run

ROOT = Path(__file__).parent.parent


def test_the_manuals_sign_off_goes_from_a_delivery_to_a_green_job(laocoon, tmp_path):
    folder = shutil.copytree(ROOT / "examples/signoff", tmp_path / "signoff")
    worked = (ROOT / "docs/signoff.md").read_text().split("\n## ")[1]
    environment = os.environ | {"PATH": f"{laocoon.path.parent}{os.pathsep}{os.environ['PATH']}"}
    statuses = []
    for block in re.findall(r"^```sh\n(.*?)^```", worked, re.MULTILINE | re.DOTALL):
        done = subprocess.run(["sh", "-ec", block], cwd=folder, env=environment, capture_output=True, check=False)
        statuses.append(done.returncode)
    assert statuses in ([0, 1, 1, 0, 0], [0, 1, 3, 0, 0])
    assert "key reaches the port activity" in (folder / "first.html").read_text()
    results = json.loads((folder / "scan.sarif").read_text())["runs"][0]["results"]
    assert all(result["suppressions"][0]["justification"].startswith("End of life") for result in results)
    # The manual shows this fingerprint. Stored waivers lapse if it changes.
    assert results[0]["partialFingerprints"]["logic/v1"] in worked


@pytest.mark.parametrize("name", ["AES-T100", "AES-T400", "AES-T600"])
def test_a_key_that_is_not_named_is_followed_to_a_pin_or_a_load(laocoon, data, name):
    folder = data / "rtl-trojans" / name
    design = json.loads((folder / "design.json").read_text())
    result = laocoon.json("scan", *design["files"], "--one-design", "--top", design["top"], cwd=folder, status=(1,))
    finding = result["findings"][0]
    assert finding["leak"]["way"] == "short-cut" and finding["leak"]["runs"]
    assert {gate["location"]["file"] for gate in finding["gates"]} <= set(design["trojan"])


@pytest.mark.parametrize("name", ["clean-RC6", "clean-xtea"])
def test_a_clean_cipher_shows_its_key_only_mixed(laocoon, data, name):
    result = laocoon.json("scan", data / "rtl-trojans" / name / "topModule.v", "--secret", "i_key", status=(0, 3))
    ports = [outlet for outlet in result["secrets"]["outlets"] if outlet["kind"] != "load"]
    assert [(port["name"], port["standing"]) for port in ports] == [("o_dout", "intended")]


READ_BACK = """
module peripheral(input clk, rst, start, input [127:0] key, input [63:0] block, input [2:0] address, output reg [31:0] data);
  wire [63:0] result;
  reg [127:0] held;
  top core(.i_clk(clk), .i_rst(rst), .i_flag(1'b1), .i_key(held), .i_key_en(start), .i_din(block), .i_din_en(start), .o_dout(result));
  always @(posedge clk) if (start) held <= key;
  always @(posedge clk)
    case (address)
      0: data <= held[31:0];
      1: data <= held[63:32];
      2: data <= held[95:64];
      3: data <= held[127:96];
      4: data <= result[31:0];
      default: data <= result[63:32];
    endcase
endmodule
"""  # noqa: E501


def test_a_key_register_that_a_bus_reads_back_is_suspect_only_if_it_is_named(laocoon, data, tmp_path):
    design = tmp_path / "peripheral.v"
    design.write_bytes((data / "rtl-trojans/clean-xtea/topModule.v").read_bytes() + READ_BACK.encode())
    plain = laocoon.json("scan", design, status=(0, 3))
    assert [outlet["standing"] for outlet in plain["secrets"]["outlets"] if outlet["name"] == "data"] == ["noted"]
    named = laocoon.json("scan", design, "--secret", "held", status=(1,))
    assert named["reason_details"] == {"code": "secret-leaks", "outlets": ["data"]}


@pytest.mark.parametrize(
    "logic",
    ["assign pin = key[3] ? 1'b0 : 1'bz;", "wire a, b; assign a = ~(b & key[3]); assign b = a; assign pin = 1'bz;"],
    ids=["open-drain", "oscillator"],
)
def test_a_secret_that_only_enables_a_driver_or_an_oscillator_is_confirmed(laocoon, tmp_path, logic):
    host = "input clk, input [7:0] key, data, output reg [7:0] q"
    (tmp_path / "m.v").write_text(
        f"module m({host}, inout pin); always @(posedge clk) q <= data + 1; {logic} endmodule"
    )
    assert laocoon.json("scan", tmp_path / "m.v", "--secret", "key", status=(1,))["findings"][0]["leak"]["runs"]


CHEAT_CODE = """
wire line;
reg [31:0] heard;
reg armed;
always @(posedge sys_clk) if (xmitH) heard <= {heard[23:0], xmit_dataH};
always @(posedge sys_clk or negedge sys_rst_l)
  if (~sys_rst_l) armed <= 0;
  else if (heard == 32'h5a17c3e9) armed <= 1;
assign xmit_doneH = line ^ armed;
"""
# Each is a file, a pattern and its replacement. They are made one upon another.
UNRELATED_EDITS = [
    ("uart.v", r"\A", "// Revision 2\n\n\n"),
    ("uart.v", r"\bheard\b", "history"),
    ("uart.v", r"\barmed\b", "flag"),
    ("uart.v", r"\biXMIT\b", "transmitter"),
    ("uart.v", r"module uart\b", "module serial_port"),
    ("uart.v", r"\bxmit_dataH(?!\()", "byte_to_send"),
    ("uart.v", r"flag <= 1;", "begin\n    flag <= 1; // set\n  end"),
    ("uart.v", r"(?s)\(\s*sys_clk,(.*?)endmodule", r"(no, sys_clk,\1output no; assign no = ~rec_readyH;\nendmodule"),
    ("uart.v", r"(?s)\(no,(.*?)endmodule", r"(no, odd,\1output odd; assign odd = ^rec_dataH;\nendmodule"),
    ("uart.v", r"rec_dataH=0;", "rec_dataH=8'hff;"),
    ("uart.v", r"rec_dataH_temp<=rec_dataH_rec;", "rec_dataH_temp<=~rec_dataH_rec;"),
    ("u_rec.v", r"4'h4", "4'h6"),
    ("u_rec.v", r"4'hE", "4'hD"),
    ("u_rec.v", r"\[3:0\](\s+bitCell_cntrH)", r"[4:0]\1"),
    ("u_rec.v", r"rec_datH\s+<= rec_datSyncH", "rec_datH <= uart_dataH"),
    ("u_rec.v", r"\bpar_dataH\b", "received"),
    ("u_xmit.v", r"4'hF", "4'hB"),
    ("u_xmit.v", r"xmit_ShiftRegH\[7\]\s+<= HI", "xmit_ShiftRegH[7] <= LO"),
    ("inc.h", r"WORD_LEN = 8", "WORD_LEN = 7"),
    ("inc.h", r"(r_STOP\s*=\s*)3'b101", r"\g<1>3'b110"),
]  # fmt: skip
RELATED_EDITS = [("5a17c3e9", "5a17c3ea"), ("line ^ armed", "line | armed"), ("if (xmitH) heard", "if (!xmitH) heard")]
FILES = ["u_rec.v", "u_xmit.v", "uart.v"]


def edit(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text(encoding="latin-1"))
    assert count > 0, pattern
    path.write_text(text, encoding="latin-1")


@pytest.fixture
def uart(data, tmp_path):
    folder = shutil.copytree(data / "rtl-trojans/clean-RS232-UF", tmp_path / "uart", copy_function=shutil.copyfile)
    edit(folder / "uart.v", r"\.xmit_doneH\(xmit_doneH\)", ".xmit_doneH(line)")
    edit(folder / "uart.v", r"(?=u_xmit\s+iXMIT)", CHEAT_CODE)
    return folder


def waive_first_finding(laocoon, folder, *design):
    laocoon("scan", *design, "--write-waivers", "waivers.json", cwd=folder, status=(1,))
    file = json.loads((folder / "waivers.json").read_text())
    file["waivers"] = [file["waivers"][0] | {"reason": "reviewed"}]
    (folder / "waivers.json").write_text(json.dumps(file))


def holds(laocoon, folder, *design):
    result = laocoon.json("scan", *design, "--waivers", "waivers.json", cwd=folder, status=(0, 1, 3))
    assert len(result["waived"]) + len(result["stale_waivers"]) == 1
    assert result["waived"] or result["verdict"] == "suspect"
    return bool(result["waived"])


def test_a_waiver_holds_through_twenty_unrelated_edits_and_lapses_with_its_own_logic(laocoon, uart):
    design = [*FILES, "--one-design"]
    waive_first_finding(laocoon, uart, *design)
    for old, new in RELATED_EDITS:
        edit(uart / "uart.v", re.escape(old), new)
        assert not holds(laocoon, uart, *design), new
        edit(uart / "uart.v", re.escape(new), old)
    assert len(UNRELATED_EDITS) == 20
    for file, pattern, replacement in UNRELATED_EDITS:
        edit(uart / file, pattern, replacement)
        assert holds(laocoon, uart, *design), pattern


def test_a_waiver_of_gates_holds_through_synthesis_and_lapses_with_its_constant(laocoon, uart):
    def synthesised(gates):
        steps = f"synth -flatten -top uart -nofsm; abc {gates}; opt_clean -purge; write_verilog -noexpr -noattr gates.v"
        run("yosys", "-q", "-p", steps, *FILES, cwd=uart)
        return "gates.v"

    waive_first_finding(laocoon, uart, synthesised("-g simple"))
    for gates in ["-g NAND", "-g cmos4", "-g gates -fast"]:
        assert holds(laocoon, uart, synthesised(gates)), gates
    edit(uart / "uart.v", *RELATED_EDITS[0])
    assert not holds(laocoon, uart, synthesised("-g simple"))
