"""The sensors' keywords. `checks/test_sensors.py` puts their files through real tools."""

import os
import sys
import threading
import zlib

import pandas as pd
import pytest

import laocoon


def test_the_places_are_those_of_the_positions_file(tmp_path):
    network = laocoon.sensors(target="asic", die=(400, 200), grid=(1, 2), load=8, load_at=(310, 50), output=tmp_path)
    assert network.load.position == [310, 50] and network.load.nearest_ring == "ro2"
    assert network.to_frame().to_dict() == pd.read_csv(tmp_path / "positions.csv").to_dict()


def test_a_refusal_names_the_keyword():
    with pytest.raises(laocoon.Error, match="load_at") as refusal:
        laocoon.sensors(board="icebreaker", load=8, load_at=(99, 1))
    assert refusal.value.code == "off-the-die"


@pytest.mark.skipif(sys.platform != "linux", reason="needs a pseudo-terminal")
def test_a_capture_appends_to_its_table(tmp_path):
    board, terminal = os.openpty()

    def answer():
        digits = b"10%02X0001" % os.read(board, 1)[0] + b"%08X" * 3 % (10_000_000, 1000, 150)
        os.write(board, b":%s%08X\n" % (digits, zlib.crc32(digits)))

    threading.Thread(target=answer, daemon=True).start()
    result = laocoon.capture(os.ttyname(terminal), chip="a", readings=1, timeout=30, output=tmp_path / "lot.csv")
    os.close(board)
    os.close(terminal)
    assert result.rings[0].mean_mhz == 1.5
    assert (tmp_path / "lot.csv").read_text() == "chip,ro1\na,1.5\n"
