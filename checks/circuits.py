"""What the netlist checks share: our simulator and Icarus Verilog behind one interface."""

import json
import os
import random
import subprocess
from pathlib import Path


def run(*command, **options):
    result = subprocess.run([*map(str, command)], capture_output=True, text=True, check=False, timeout=300, **options)
    assert result.returncode == 0, result.stderr + result.stdout[-2000:]
    return result.stdout


def score(laocoon, *arguments, flags=""):
    """The scorer's summary of `scan` with these flags."""
    command = f"{laocoon.path} scan {{}} --format iccad {flags}"
    return json.loads(run(os.environ["LAOCOON_SCORER"], *arguments, "--run", command).splitlines()[-1])


def icarus(folder, *arguments):
    """Compiles and runs Verilog, and returns the lines that it prints."""
    run("iverilog", "-o", folder / "simulation", *arguments)
    return run("vvp", "-n", folder / "simulation").splitlines()


def liberty_models(library, folder):
    """Yosys's own reading of a Liberty file, as Verilog whose stored bits start at 0."""
    models = folder / "liberty_models.v"
    script = f"read_liberty -ignore_miss_func -ignore_miss_data_latch {library}; setundef -zero -init -params"
    run("yosys", "-q", "-p", f"{script}; zinit -all; opt_clean -purge; write_verilog -noattr {models}")
    return models


class Design:
    """A line of a stimulus, or of a response, has the ports in order, each from its lowest bit."""

    def __init__(self, laocoon, path, *libraries):
        self.laocoon, self.path, self.libraries = laocoon, Path(path), libraries
        self.summary = laocoon.json("inspect", path, *(f"--lib={library}" for library in libraries))
        self.levels = self.driver("controls")

    def driver(self, job, **options):
        return run(self.laocoon.examples / "netlist_driver", job, self.path, *self.libraries, **options)

    def ports(self, direction):
        return [port for port in self.summary["ports"] if port["direction"] == direction]

    def names(self, direction):
        return [(port["name"], bit) for port in self.ports(direction) for bit in range(port["width"])]

    def random_stimulus(self, cycles, seed=0, control_rate=0.03):
        """Resets and scan enables are active in `control_rate` of the cycles."""
        rng = random.Random(seed)

        def bit(level):
            if level in "01":
                return str(int(level) ^ (rng.random() < control_rate))
            return "0" if level == "c" else rng.choice("01")

        return ["".join(map(bit, self.levels)) for _ in range(cycles)]

    def simulate(self, stimulus):
        return self.driver("replay", input="\n".join(stimulus)).splitlines()

    def in_icarus(self, stimulus, folder, *sources, watch="1'b0"):
        """The response of the module in `sources`, and the value of the expression `watch` in each cycle."""
        connections = []
        for bus, direction in [("in", "input"), ("out", "output")]:
            start = 0
            for port in self.ports(direction):
                connections.append(f".\\{port['name']} ({bus}[{start + port['width'] - 1}:{start}])")
                start += port["width"]
        inputs, outputs = len(self.levels), len(self.names("output"))
        clocks = "".join("1" if level == "c" else "0" for level in reversed(self.levels))
        (folder / "vectors.txt").write_text("\n".join(line[::-1] for line in stimulus) + "\n")
        (folder / "check.v").write_text(f"""
            module check;
              reg [{inputs - 1}:0] vectors [0:{len(stimulus) - 1}], in;
              wire [{outputs - 1}:0] out;
              integer cycle;
              \\{self.summary["design"]} dut ({", ".join(connections)});
              initial begin
                $readmemb("{folder / "vectors.txt"}", vectors);
                for (cycle = 0; cycle < {len(stimulus)}; cycle = cycle + 1) begin
                  in = vectors[cycle];
                  #1 $display("%b %b", out, {watch});
                  in = in | {inputs}'b{clocks};
                  #1 in = vectors[cycle];
                  #1;
                end
              end
            endmodule""")
        lines = [line.split() for line in icarus(folder, "-s", "check", folder / "check.v", *sources)]
        return [outputs[::-1] for outputs, _ in lines], "".join(watched for _, watched in lines)

    def icarus_sources(self, folder):
        """The design's own text with its flip-flops starting at 0, and models of its cells."""
        (folder / "design.v").write_text(self.path.read_text().replace("reg Q;", "reg Q = 0;"))
        if self.libraries:
            return folder / "design.v", liberty_models(self.libraries[0], folder)
        (folder / "models.v").write_text(self.driver("models"))
        return folder / "design.v", folder / "models.v"


def resynthesise(design, output, script="abc -g AND,NAND,OR,NOR,XOR,XNOR,MUX"):
    """Yosys's optimised copy of a design, in its own gates and with none of the inner names."""
    folder = output.parent
    source, models = design.icarus_sources(folder)
    models.write_text(models.read_text().replace("$time > 0 && ", ""))
    steps = f"synth -flatten -top {design.summary['design']} -noabc; {script}; opt_clean -purge; rename -hide w:* c:*"
    run("yosys", "-q", "-p", f"read_verilog {source} {models}; {steps}; write_verilog -noattr -noexpr {output}")
    return output


def yosys_finds_equal(first, second, folder):
    """Whether two combinational designs of library cells compute the same function."""
    steps = []
    for name, design in [("gold", first), ("gate", second)]:
        (folder / f"{name}.v").write_text(design.driver("models"))
        top = design.summary["design"]
        steps.append(f"read_verilog -overwrite {folder / name}.v {design.path}; rename {top} {name}")
    steps.append("miter -equiv -flatten -make_assert gold gate miter; hierarchy -top miter; opt -fast")
    script = "; ".join([*steps, "sat -verify -prove-asserts"])
    result = subprocess.run(["yosys", "-q", "-p", script], capture_output=True, text=True, check=False, timeout=100)
    assert result.returncode == 0 or "proof did fail" in result.stderr, result.stderr
    return result.returncode == 0
