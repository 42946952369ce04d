"""Scan a netlist for a Trojan, and find inputs that fire it. The Trojan is put in first, so the truth is known."""

from pathlib import Path

import laocoon

laocoon.insert(example=True, trigger="comparator", payload="flip", output="infected.v")

result = laocoon.scan("infected.v", prove=True)
print(result)
result.save_report("design.html")

finding = result.findings[0]
print("A testbench that fires it:", finding.proof.testbench)

found, inserted = {gate.name for gate in finding.gates}, set(Path("infected.labels").read_text().split())
print(f"{len(found & inserted)} of the Trojan's {len(inserted)} gates are named, and {len(found - inserted)} others")
assert result.verdict == "suspect" and len(found & inserted) > len(found ^ inserted)
